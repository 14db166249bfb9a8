//! Hermes's commands and settings, for advice.

use crate::history::{Control, TimeLimit};
use crate::source::scheduler::ROOT_PROFILE;
use crate::text::is_a_plain_name;

/// What a profile's commands begin with.
pub fn program(profile: &str) -> Option<String> {
    if profile == ROOT_PROFILE {
        return Some("hermes".to_owned());
    }
    is_a_plain_name(profile).then(|| format!("hermes -p {profile}"))
}

pub fn command(control: Control) -> Option<&'static str> {
    match control {
        Control::RunNow => Some("cron run <job>"),
        // Only the agent's own tool can set a job's model. A new default would stop the jobs that were made before it.
        Control::SetModel => None,
        Control::SetDefaultModel => Some("model"),
        Control::Enable => Some("cron resume <job>"),
        Control::Disable => Some("cron pause <job>"),
        Control::SetPrompt => Some("cron edit <job> --prompt <text>"),
        Control::SetSchedule => Some("cron edit <job> --schedule <schedule>"),
        Control::SetScript => Some("cron edit <job> --script <file>"),
        Control::SetTarget => Some("cron edit <job> --deliver <channel>:<chat>"),
        Control::AddFallback => Some("fallback add"),
        Control::SetKey | Control::SignIn => Some("auth add <provider>"),
        Control::AddChannel => Some("gateway setup"),
        Control::CheckChannels => Some("gateway status"),
        Control::Restart => Some("gateway restart"),
        Control::Raise(TimeLimit::Script) => Some("config set cron.script_timeout_seconds <seconds>"),
        Control::Raise(TimeLimit::Run | TimeLimit::Idle) | Control::UseOwnSession => None,
    }
}

pub fn setting(limit: TimeLimit) -> Option<&'static str> {
    match limit {
        TimeLimit::Script => Some("cron.script_timeout_seconds"),
        TimeLimit::Idle => Some("HERMES_CRON_TIMEOUT"),
        TimeLimit::Run => None,
    }
}
