//! Causes that call for something else than the rest of their class.

use std::sync::LazyLock;

use regex::Regex;

use super::Class;
use crate::say::{Message, say};
use crate::text::built_in;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Unpaid,
    SpentQuota,
    /// The scheduler itself waits for a quota, until then.
    QuotaHold(Time),
    RateLimit,
    ContentFilter,
    OutputLimit,
    NoSuchModel,
    ModelDrift,
    ModelStall,
    HungTool,
    ScriptTimeout,
    ScriptMissing,
    ScriptIsACommand,
    MissingProgram,
    FullDisk,
    /// The scheduler lives, and an error keeps it from starting runs.
    TickError,
    /// It was down, and is back.
    OutageOver,
    /// It goes down day after day.
    KeepsStopping,
    NoTarget,
}

/// In lower case. The first that matches counts.
const SIGNS: [(Remedy, &str); 13] = [
    (Remedy::FullDisk, r"no space left on device|disk (is )?full|disk quota exceeded|磁盘(已满|空间不足)"),
    (
        Remedy::ContentFilter,
        r"(?x) content.?(filter|polic|management|moderation|exists\x20risk) | safety\x20(filter|system)
          | data.?inspection | inappropriate\x20content | 内容(审核|安全|违规) | 敏感(内容|词|信息)",
    ),
    (
        Remedy::Unpaid,
        r"(?x) payment\x20required | insufficient.{0,9}(credit|balance|fund) | more\x20credits
          | out\x20of\x20credits | (balance|credit)\x20is\x20too\x20low | 余额不足 | 欠费",
    ),
    // A quota by the minute is back before anybody could act.
    (Remedy::RateLimit, r"(quota|limit|requests|tokens).{0,40}per.?(min|sec)|(?-u:\b)[rt]pm(?-u:\b)"),
    (
        Remedy::SpentQuota,
        r"(?x) (usage|daily|weekly|monthly|spending|plan)\x20limit | limit.{0,30}per.?day
          | quota.{0,24}(exceed|exhaust|reached|used\x20up|spent)
          | (exceeded|exhausted|insufficient|out\x20of).{0,20}quota
          | (额度|配额|用量).{0,6}(用完|用尽|耗尽|不足|上限|超)",
    ),
    (Remedy::RateLimit, r"rate.?limit|too many requests|限流"),
    (Remedy::OutputLimit, r"truncated due to output|output (length|token) limit|remained truncated"),
    (
        Remedy::NoSuchModel,
        r"(?x) no\x20model\x20configured | unknown\x20(provider|model)
          | model.{0,40}(not\x20(found|supported)|does\x20not\x20exist)",
    ),
    (Remedy::ScriptTimeout, r"^script timed out"),
    (
        Remedy::ScriptIsACommand,
        r"(?x) ^script\x20not\x20found.*(\.(py|sh|js|bat)\s+\S|[/\\]\#!|[/\\](bash|sh|python3?|node|uv|cd|echo|curl)\s)",
    ),
    (Remedy::ScriptMissing, r"^script not found"),
    (Remedy::NoTarget, r"no (delivery )?target"),
    (Remedy::MissingProgram, r"no module named|cannot find module|command not found|not found on path"),
];

impl Remedy {
    /// The one that an error's words call for.
    pub fn for_error(line: &str) -> Option<Remedy> {
        static PATTERNS: LazyLock<[(Remedy, Regex); SIGNS.len()]> =
            LazyLock::new(|| SIGNS.map(|(remedy, signs)| (remedy, built_in(signs))));
        let lower = line.to_lowercase();
        PATTERNS.iter().find(|(_, signs)| signs.is_match(&lower)).map(|(remedy, _)| *remedy)
    }

    /// `None` where that depends on what met the error.
    pub fn class(self) -> Option<Class> {
        Some(match self {
            Remedy::Unpaid | Remedy::SpentQuota | Remedy::QuotaHold(_) => Class::Business,
            Remedy::RateLimit | Remedy::ModelStall => Class::Network,
            Remedy::ContentFilter => Class::Model,
            Remedy::OutputLimit => Class::Context,
            Remedy::NoSuchModel | Remedy::ModelDrift | Remedy::ScriptMissing | Remedy::ScriptIsACommand => {
                Class::Config
            }
            Remedy::HungTool | Remedy::ScriptTimeout => Class::Script,
            Remedy::TickError | Remedy::OutageOver | Remedy::KeepsStopping => Class::Scheduler,
            Remedy::MissingProgram | Remedy::FullDisk | Remedy::NoTarget => return None,
        })
    }

    pub fn advice(self) -> Message {
        match self {
            Remedy::Unpaid => say!(
                en: "The account has no credit left: top it up, or switch the provider.",
                zh: "账户余额不足：请充值，或更换服务商。",
            ),
            Remedy::SpentQuota => say!(
                en: "The quota is used up, and retrying will not help: top up, wait for its reset, or switch the model.",
                zh: "额度已用完，重试无济于事：请充值、等待额度重置，或更换模型。",
            ),
            Remedy::QuotaHold(until) => say!(
                en: "The scheduler holds the job until {until}, for its quota. Wait, or switch the model.",
                zh: "因额度用尽，调度器将该任务暂缓到 {until}。可以等待，或更换模型。",
                until,
            ),
            Remedy::RateLimit => say!(
                en: "It met a rate limit: retry later, or spread the jobs out in time.",
                zh: "触发了限流：请稍后重试，或错开各任务的时间。",
            ),
            Remedy::ContentFilter => say!(
                en: "A content filter refused it: reword the prompt, narrow what it reads, or switch the provider.",
                zh: "被内容审核拦截：请改写提示词、缩小读取范围，或更换服务商。",
            ),
            Remedy::OutputLimit => say!(
                en: "Ask for a shorter answer, or raise the output limit.",
                zh: "要求更短的回答，或提高输出上限。",
            ),
            Remedy::NoSuchModel => {
                say!(en: "Give the job a model that its provider offers.", zh: "为任务指定一个服务商确实提供的模型。",)
            }
            Remedy::ModelDrift => say!(
                en: "The default model has changed since the job was made: pin a provider and a model on the job.",
                zh: "默认模型在任务创建后变过：请为该任务固定服务商和模型。",
            ),
            Remedy::ModelStall => say!(
                en: "The model stopped answering. If it recurs, switch the model or add a fallback.",
                zh: "模型中途不再响应。若反复出现，请更换模型或配置备用模型。",
            ),
            Remedy::HungTool => say!(
                en: "A tool call hung: find the command that never returns, and give it a time limit.",
                zh: "工具调用卡住了：找出一直不返回的命令，并为它设置超时。",
            ),
            Remedy::ScriptTimeout => say!(
                en: "Run the script by hand to see where it waits; speed it up, or raise the scheduler's script timeout.",
                zh: "手动运行脚本，看它卡在哪里；加快脚本，或调高调度器的脚本超时。",
            ),
            Remedy::ScriptMissing => say!(
                en: "Put the script in the scheduler's scripts folder, or correct its name in the job.",
                zh: "把脚本放进调度器的脚本目录，或改正任务中的脚本名。",
            ),
            Remedy::ScriptIsACommand => say!(
                en: "A job's script is one file name, with no arguments or code: put the command in a script of its own.",
                zh: "任务的脚本只能是一个文件名，不能带参数或代码：请把这条命令写进单独的脚本。",
            ),
            Remedy::MissingProgram => say!(
                en: "Install what the error names, where the scheduler can find it.",
                zh: "安装错误中提到的程序或模块，并确保调度器能找到它。",
            ),
            Remedy::OutageOver => say!(
                en: "The scheduler is back. Find out why it stopped, and run by hand what it missed.",
                zh: "调度器已恢复。请查明停止原因，并手动补跑错过的任务。",
            ),
            Remedy::KeepsStopping => say!(
                en: "If the machine sleeps or is switched off, keep it awake or move the jobs to hours when it is on.",
                zh: "若是机器休眠或关机，请让它保持运行，或把任务改到开机的时段。",
            ),
            Remedy::NoTarget => say!(
                en: "The job has nowhere to send to: give it a chat by name. `why --full` shows the text.",
                zh: "任务没有可用的发送目标：请明确指定一个会话。可用 `why --full` 查看内容。",
            ),
            Remedy::FullDisk => say!(en: "Free some disk space.", zh: "清理磁盘空间。",),
            Remedy::TickError => say!(
                en: "The scheduler runs, but cannot start jobs: mend the error that it names, then restart it.",
                zh: "调度器仍在运行，却无法启动任务：请修复它报告的错误，然后重启。",
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cause_has_its_own_remedy() {
        for (error, remedy) in [
            ("HTTP 429: weekly usage limit reached", Some(Remedy::SpentQuota)),
            ("You exceeded your current quota; see the billing page", Some(Remedy::SpentQuota)),
            ("本月额度已用完", Some(Remedy::SpentQuota)),
            ("Quota exceeded: 60 requests per minute", Some(Remedy::RateLimit)),
            ("HTTP 429: Too Many Requests", Some(Remedy::RateLimit)),
            ("OSError: Disk quota exceeded", Some(Remedy::FullDisk)),
            ("content_policy_blocked: the reply was withheld", Some(Remedy::ContentFilter)),
            ("HTTP 404: model tern-2 not found", Some(Remedy::NoSuchModel)),
            ("Script not found: /srv/my home/tide table.py", Some(Remedy::ScriptMissing)),
            ("Script not found: /srv/tides.py --all", Some(Remedy::ScriptIsACommand)),
            ("Script not found: /srv/#!/bin/sh", Some(Remedy::ScriptIsACommand)),
            ("KeyError: 'quota'", None),
            ("the content is empty", None),
        ] {
            assert_eq!(Remedy::for_error(error), remedy, "{error}");
        }
    }
}
