use chrono::Weekday;

use super::book::{Phrasebook, Tally};
use crate::checks::Need;
use crate::report::diary::attention::Standing;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    pick: |words| words.zh,

    colon: "：",
    comma: "，",
    list_comma: "、",
    full_stop: "。",
    space: "",
    quoted: |text| format!("“{text}”"),
    aside: |text| format!("（{text}）"),
    and_more: |names, more| format!("{names}，及另外 {more} 个"),
    scheduler: "调度器",

    title: |days| format!("运行日记 {days}"),
    weekday: |day| match day {
        Weekday::Mon => "周一",
        Weekday::Tue => "周二",
        Weekday::Wed => "周三",
        Weekday::Thu => "周四",
        Weekday::Fri => "周五",
        Weekday::Sat => "周六",
        Weekday::Sun => "周日",
    },
    range: |from, to| format!("{from} 至 {to}"),
    until: |time| format!("截至 {time}"),
    day_length: |hours| format!("时钟调整，全天 {hours} 小时"),

    jobs_need_you: |jobs| format!("{jobs} 个任务需要处理。"),
    scheduler_needs_you: "调度器需要处理。",
    no_evidence: "没有任何运行记录，无法判断是否正常。",
    unverified: "未发现需要处理的问题，但记录不足，无法确认。",
    settled: "出现过问题，目前无需处理。",
    healthy: "一切正常。",
    runs_on_record: |runs| format!("共记录 {runs} 次运行"),
    tally: |tally, runs| match tally {
        Tally::Reported => format!("{runs} 次有产出"),
        Tally::Quiet => format!("{runs} 次正常静默"),
        Tally::StatusOnly => format!("{runs} 次仅有成功状态"),
        Tally::InDoubt => format!("{runs} 次存疑"),
        Tally::WentWrong => format!("{runs} 次出错"),
        Tally::Running => format!("{runs} 次仍在运行"),
        Tally::Skipped => format!("{runs} 次跳过"),
        Tally::Unrecognised => format!("{runs} 次状态不明"),
    },

    needs_you: "需要处理",
    no_action: "无需处理",
    standing: |standing| match standing {
        Standing::New => "新出现",
        Standing::Ongoing => "仍在持续",
        Standing::Acknowledged => "已确认",
        Standing::Recovered => "已恢复",
        Standing::Ended => "已结束，未见正常运行",
    },
    since: |time| format!("自 {time} 起"),
    runs_hit: |runs| format!("{runs} 次运行"),
    spells: |spells| format!("反复 {spells} 次"),
    back_to_normal: "已恢复正常",
    more_open: |entries| format!("另有 {entries} 项未解决"),
    more_settled: |entries| format!("另有 {entries} 项已结束或已确认"),

    produced: "产出",
    latest_of: |reports| format!("{reports} 份中最新的一份"),
    not_delivered: "未送达",
    in_doubt: "存疑",
    text_not_kept: "已完成，但内容未留存",
    more_produced: |jobs, reports| format!("另有 {jobs} 个任务，共 {reports} 份报告"),

    quiet: "静默但正常",
    alive: |runs, last| format!("{runs} 次运行无事可报，最近一次在 {last}"),
    last_spoke: |time| format!("上次发消息在 {time}"),
    more_quiet: |jobs, runs| format!("另有 {jobs} 个任务，共 {runs} 次静默运行"),

    absent: "应运行而未运行",
    missed: |slots, when| format!("缺 {slots} 次，原定 {when}"),
    more_absent: |jobs, slots| format!("另有 {jobs} 个任务，共缺 {slots} 次"),

    spending: "用量与费用",
    tokens: "Token 用量",
    cost: "费用",
    of_usual: |percent, usual| format!("为平时（{usual}）的 {percent:.0}%"),
    no_usual: "此前天数太少，无法比较",
    top_spender: |job, percent| format!("{job} 用量最多，占 {percent:.0}%"),

    unseen: "未能查看",
    last_record: |time| format!("此前最后一次运行在 {time}。若读取的是副本，请加上 `--now latest`。"),
    damaged: "文件损坏，可能遗漏运行",
    skipped: |records| format!("{records} 条记录无法读取。"),
    unrecognised: |runs| format!("{runs} 次运行的状态无法识别。"),
    unaccounted: "按当前计划应已运行却没有记录，但无法证实漏跑",
    lacking: "缺少以下记录，相关检查未做",
    need: |need, runs| {
        let evidence = match need {
            Need::Status => "状态",
            Need::Response => "回复内容",
            Need::ToolResults => "工具结果",
            Need::Delivery => "送达记录",
            Need::Duration => "起止时间",
            Need::Tokens => "Token 用量",
            Need::Schedule => "运行计划",
            Need::JobList => "任务列表",
            Need::Restarts => "重启日志",
        };
        format!("{evidence}（{runs} 次运行）")
    },
    unproven: "无法确认是否漏跑",
    ignored: "已发现，但按配置忽略",
};
