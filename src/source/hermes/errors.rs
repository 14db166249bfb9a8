//! What Hermes's own error texts say about a run.

use crate::history::Setback;

fn opens(error: &str, starts: &[&str]) -> bool {
    let error = error.trim_start_matches("RuntimeError: ");
    starts.iter().any(|start| error.starts_with(start))
}

pub fn is_a_shutdown(error: &str) -> bool {
    error.trim() == "interrupted" || opens(error, &["Interrupted by gateway shutdown", "Interrupted by shutdown"])
}

/// It never started, as another held its claim: a second scheduler, or a dead one.
pub fn is_a_lost_claim(error: &str) -> bool {
    const LOST: [&str; 4] = [
        "Fire claim lost",
        "Fire claim was not acquired",
        "Fire claim ownership lost before execution",
        "Dispatch claim rejected",
    ];
    opens(error, &LOST)
}

/// Hermes has written this over runs that had finished and delivered.
pub fn may_hide_a_success(error: &str) -> bool {
    opens(error, &["Fire claim ownership lost before terminal completion"])
}

/// The job is to report to the chat in which it was made, and neither that nor a home channel exists.
pub fn is_a_missing_origin(error: &str) -> bool {
    error.contains("no delivery target resolved for deliver=origin")
}

pub fn setback(error: &str) -> Option<Setback> {
    const NOT_DISPATCHED: [&str; 6] = [
        "Fire claim",
        "Dispatch claim",
        "Executor dispatch failed",
        "Cron store unwritable",
        "Restart-safe cron worker dispatch failed",
        "Cron admission missing",
    ];
    if opens(error, &NOT_DISPATCHED) {
        Some(Setback::NotDispatched)
    } else if error.contains("to prevent unintended spend") {
        Some(Setback::ModelDrifted)
    } else if opens(error, &["[blocked_config"]) {
        Some(Setback::Refused)
    } else if opens(error, &["TimeoutError: Cron job "]) && error.contains(" idle for ") {
        let activity = error.split_once("last activity:").map_or("", |(_, activity)| activity);
        let is_in_a_tool = ["executing", "command running", "tool running"].iter().any(|sign| activity.contains(sign));
        Some(if is_in_a_tool { Setback::ToolHung } else { Setback::Stalled })
    } else if error.contains("Script execution failed") {
        Some(Setback::NotLaunched)
    } else {
        None
    }
}
