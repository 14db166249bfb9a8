//! The model's codes in plain words, for pages that people read. JSON, CSV and filters keep the codes.

use crate::checks::{Class, Confidence, Keywords, Need, Severity, Verdict};
use crate::history::{Delivery, JobState, Kind};
use crate::replay::NoticeKind;
use crate::say::{Say, Voice};

/// Implements `Say` for an enum, from each variant's English and Chinese.
macro_rules! terms {
    ($type:ident { $($variant:ident: $en:literal $zh:literal,)* }) => {
        impl Say for $type {
            fn say(&self, voice: Voice) -> String {
                match self {
                    $($type::$variant => voice.pick($en, $zh).to_owned(),)*
                }
            }
        }
    };
}
pub(super) use terms;

terms!(Verdict {
    Ok: "ok" "正常",
    Quiet: "quiet" "静默",
    Degraded: "degraded" "存疑",
    Undelivered: "not delivered" "未送达",
    SilentSuccess: "did no work" "未完成工作",
    Failed: "failed" "失败",
    Interrupted: "interrupted" "中断",
    Skipped: "skipped" "跳过",
    Running: "running" "运行中",
    Unrecognised: "unrecognised" "状态不明",
});

terms!(Confidence {
    Certain: "certain" "确定",
    Likely: "likely" "很可能",
    Unverified: "unverified" "未经核实",
});

terms!(Severity {
    Note: "note" "提示",
    Warning: "warning" "警告",
    Error: "error" "错误",
});

terms!(Class {
    Network: "network" "网络",
    Model: "model" "模型",
    Context: "context" "上下文",
    Business: "business" "业务",
    Config: "config" "配置",
    Auth: "auth" "认证",
    Script: "script" "脚本",
    Delivery: "delivery" "发送",
    Scheduler: "scheduler" "调度器",
});

terms!(Need {
    Status: "a status" "状态",
    Response: "the response" "回答内容",
    ToolResults: "tool results" "工具结果",
    Delivery: "a record of delivery" "送达记录",
    Duration: "start and end times" "起止时间",
    Tokens: "token counts" "token 用量",
    Schedule: "a schedule that the job has run on" "任务实际执行过的计划",
    JobList: "the list of jobs" "任务列表",
    Restarts: "a log of restarts" "重启日志",
});

terms!(Keywords {
    Clean: "clean" "无",
    Expected: "expected" "白名单",
    Vetoed: "vetoed" "已否决",
    Hit: "hit" "命中",
});

terms!(Delivery {
    Delivered: "delivered" "已送达",
    Failed: "send failed" "发送失败",
    Queued: "queued" "排队中",
    Suppressed: "not sent" "未发送",
    NotOwed: "no message owed" "无需发送",
    Unknown: "send not on record" "无发送记录",
});

terms!(JobState {
    Active: "active" "启用中",
    Paused: "paused" "已暂停",
    Suspended: "suspended" "已被停用",
    Completed: "completed" "已完成",
    Removed: "removed" "已删除",
    Gone: "no longer listed" "已不在任务列表",
    Unknown: "unlisted" "状态未知",
});

terms!(Kind {
    Agent: "agent job" "智能体任务",
    Script: "script job" "脚本任务",
});

terms!(NoticeKind {
    Open: "open" "触发",
    Repeat: "repeat" "重复",
    Recover: "recover" "恢复",
});
