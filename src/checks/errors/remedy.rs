//! Causes that call for something else than the rest of their class.

use crate::say::{Message, Words, say};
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
    /// Its owner paused it, and this command lifts the pause.
    Resume(&'static str),
    NoTarget,
    /// The advice in its scheduler's `Conventions`.
    OfItsScheduler(&'static Words),
}

impl Remedy {
    pub fn advice(self) -> Message {
        match self {
            Remedy::OfItsScheduler(advice) => (*advice).into(),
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
            Remedy::Resume(command) => say!(
                en: "If the pause has served its purpose, lift it with `{command}`.",
                zh: "若已无需暂停，请用 `{command}` 恢复。",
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
