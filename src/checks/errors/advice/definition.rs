//! Advice on a job's definition, which needs no run.

use super::steps::with_command;
use crate::history::{Control, FlawKind, Job};
use crate::say::{Message, Words};

pub fn for_flaw(kind: FlawKind, job: &Job) -> Message {
    let (control, en, zh) = match kind {
        FlawKind::NoScript | FlawKind::ScriptOutOfReach => (
            Control::SetScript,
            "Put the script in the scheduler's `scripts` folder, and name it from there",
            "请把脚本放进调度器的 `scripts` 目录，并使用相对于该目录的名称",
        ),
        FlawKind::ScriptWithArguments => (
            Control::SetScript,
            "Put the command in a file of its own, and name that",
            "请把这条命令写进单独的文件，再指定该文件",
        ),
        FlawKind::NeverDue | FlawKind::InvalidSchedule => (
            Control::SetSchedule,
            "Give it a schedule of minute, hour, day, month and weekday, such as `'0 9 * * 1-5'`",
            "请按分、时、日、月、星期五个字段设置计划，例如 `'0 9 * * 1-5'`",
        ),
        FlawKind::Disabled => {
            (Control::Enable, "It stays off until you enable it again", "在你重新启用之前，它会一直停用")
        }
        FlawKind::PromptInMainSession => (Control::UseOwnSession, "Give it a session of its own", "请让它使用独立会话"),
        FlawKind::NoTarget | FlawKind::NoOrigin => (Control::SetTarget, "Name a chat", "请指定一个会话"),
    };
    with_command(Words { en, zh }, job.command(control))
}

pub fn for_a_copy(copy: &Job) -> Message {
    with_command(Words { en: "Switch this copy off", zh: "请停用这个副本" }, copy.command(Control::Disable))
}
