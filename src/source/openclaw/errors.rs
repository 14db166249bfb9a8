//! What OpenClaw's own error texts say about a run.

use std::sync::LazyLock;

use regex::Regex;

use super::markers;
use super::records::RunRecord;
use crate::text::{built_in, head};

pub fn is_a_restart(error: &str) -> bool {
    error.contains("interrupted by gateway restart")
}

/// The job's kind of payload does not suit its session, so it can never run.
pub fn is_a_wrong_payload(reason: &str) -> bool {
    reason.contains("job requires")
}

/// A skip with no error is the job's own setting at work. With one, it is a fault unless the heartbeat was resting.
pub fn is_a_chosen_skip(reason: &str) -> bool {
    const CHOSEN: [&str; 6] =
        ["quiet-hours", "not-due", "no-tasks-due", "requests-in-flight", "cron-in-progress", "lanes-busy"];
    reason.trim().is_empty() || CHOSEN.iter().any(|chosen| reason.ends_with(chosen))
}

/// Whether an `error` record is of a run that answered, and whose answer could not be sent.
pub fn is_only_delivery(record: &RunRecord, error: &str) -> bool {
    static OF_DELIVERY: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?i-u)channel is required|requires target|(?:unsupported|unknown) channel|announce delivery failed|delivery target is|outbound not configured",
        )
    });
    static OF_THE_RUN: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?i-u)^(?:error: )?cron:|session file locked|command exited|agent-runner|model|provider|\bllm\b|api key|aborted",
        )
    });
    let bare = error.trim_start_matches("Error: ");
    let is_its_own = |summary: &&str| {
        !error.contains(head(summary, 60)) && !summary.contains(head(bare, 60)) && !markers::is_a_banner(summary)
    };
    if record.summary.as_deref().filter(is_its_own).is_none() {
        return false;
    }
    // A channel's library has errors of its own, in any words. They come only once there is an answer to send.
    let is_a_channels = || {
        !record.is_a_command
            && record.session_id.is_some()
            && !matches!(record.sending.status.as_deref(), Some("delivered" | "not-requested"))
            && !bare.starts_with('⚠')
            && !markers::is_a_banner(bare)
            && !OF_THE_RUN.is_match(error)
    };
    record.sending.is_at_fault || OF_DELIVERY.is_match(error) || is_a_channels()
}
