//! OpenClaw's commands and settings, for advice.

use crate::history::{Control, TimeLimit};

pub const PROGRAM: &str = "openclaw";

pub fn command(control: Control) -> Option<&'static str> {
    match control {
        Control::RunNow => Some("cron run <job>"),
        Control::SetModel => Some("cron edit <job> --model <model>"),
        Control::SetDefaultModel => Some("models set <model>"),
        Control::Enable => Some("cron enable <job>"),
        Control::Disable => Some("cron disable <job>"),
        Control::SetPrompt => Some("cron edit <job> --session isolated --message <text>"),
        Control::SetSchedule => Some("cron edit <job> --cron <schedule>"),
        Control::SetTarget => Some("cron edit <job> --announce --channel <channel> --to <chat>"),
        Control::AddFallback => Some("models fallbacks add <model>"),
        Control::SetKey => Some("models auth paste-api-key --provider <provider>"),
        Control::SignIn => Some("models auth login --provider <provider>"),
        Control::AddChannel => Some("channels add"),
        Control::CheckChannels => Some("channels status --probe"),
        Control::UseOwnSession => Some("cron edit <job> --session isolated"),
        Control::Restart => Some("gateway restart"),
        Control::Raise(TimeLimit::Run) => Some("cron edit <job> --timeout-seconds <seconds>"),
        Control::Raise(TimeLimit::Script | TimeLimit::Idle) | Control::SetScript => None,
    }
}

/// A job of the main session has no model, chat or time limit of its own.
pub fn command_in_main_session(control: Control) -> Option<&'static str> {
    match control {
        Control::SetModel => command(Control::SetDefaultModel),
        Control::SetTarget | Control::Raise(_) => None,
        _ => command(control),
    }
}

pub fn setting(limit: TimeLimit) -> Option<&'static str> {
    (limit == TimeLimit::Run).then_some("timeoutSeconds")
}
