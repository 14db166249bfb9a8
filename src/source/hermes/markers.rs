//! The fixed strings that Hermes writes or honours.

use std::sync::LazyLock;

use arcstr::ArcStr;
use memchr::memmem::Finder;
use regex::Regex;

use super::controls;
use crate::history::{Conventions, Defect, FailureNotices};
use crate::text::{built_in, head};

pub const TURN_LIMIT_NOTICE: &str = "You've reached the maximum number of tool-calling iterations";
pub const FAILURE: &str = "[CRON_FAILURE]";

const EVERY_FAILURE: FailureNotices =
    FailureNotices { after: 1, repeat: 0.0, untold: &["produced empty response", ":silent]"] };

pub const CONVENTIONS: Conventions = Conventions {
    silence_markers: &["[SILENT]", "[Silent]", "[silent]", "SILENT"],
    failure_markers: &[FAILURE],
    slips_at_clock_change: true,
    states_next_slot: false,
    alert_policy: Some("hermes"),
    failure_notices: Some(EVERY_FAILURE),
    command: controls::command,
    time_limit_setting: controls::setting,
    ..Conventions::UNKNOWN
};

/// Since about 0.21.4, a failure that was told of is not told of again for 6 hours.
pub const RECENT_CONVENTIONS: Conventions = Conventions {
    failure_notices: Some(FailureNotices { repeat: 6.0 * crate::time::HOUR, ..EVERY_FAILURE }),
    ..CONVENTIONS
};

pub fn is_compaction_summary(content: &str) -> bool {
    content.starts_with("[CONTEXT COMPACTION") || content.starts_with("[CONTEXT SUMMARY]")
}

/// Hermes may append a note on failed writes to an answer. It does so on runs that recovered too.
pub fn strip_footer(response: &mut ArcStr) {
    if let Some(at) = footer_at(response) {
        *response = head(response, at).trim_end().into();
    }
}

fn footer_at(response: &str) -> Option<usize> {
    static FOOTER: LazyLock<Finder> = LazyLock::new(|| Finder::new("\n⚠️ File-mutation verifier: "));
    FOOTER.find(response.as_bytes())
}

pub fn says_turn_limit(response: &str) -> bool {
    response.starts_with("I reached the iteration limit") || response.starts_with("I reached the maximum iterations")
}

/// What stands above a closing notice that the turn broke off. A notice that the agent went on from is none.
fn above_a_break(response: &str) -> Option<&str> {
    let response = footer_at(response).map_or(response, |at| head(response, at).trim_end());
    let (above, last) = response.split_at_checked(memchr::memrchr(b'\n', response.as_bytes())?)?;
    let notice = last.strip_prefix("\n⚠")?.trim_start_matches(['\u{fe0f}', ' ']);
    let went_on = notice.split_once("want to continue.").is_some_and(|(_, more)| !more.trim().is_empty());
    (notice.starts_with("No reply: ") || (notice.starts_with("Stream stalled mid tool-call") && !went_on))
        .then_some(above)
}

/// The error that a response declares: what stands below the failure marker.
pub fn declared_failure(response: &str) -> Option<&str> {
    let below = response.strip_prefix(FAILURE)?;
    let is_alone = below.lines().next().is_none_or(|rest_of_line| rest_of_line.trim().is_empty());
    is_alone.then(|| Some(below.trim()).filter(|error| !error.is_empty()).unwrap_or("Cron agent reported failure."))
}

/// Why an agent's response is not its own answer, if it is not.
pub fn defect(response: &str) -> Option<Defect> {
    static RUNTIME: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)^(?:[*`]*\[CRON_FAILURE\] | (?:[⚠️❌⛔⏳]+\x20*)?(?:
                No\x20reply: | The\x20model\x20produced\x20only\x20internal\x20reasoning | Nous\x20Portal\x20rate\x20limit
              | Codex\x20(?:response\x20remained|app-server\x20turn\x20failed) | Incomplete\x20REASONING_SCRATCHPAD
              | Stream\x20(?:stalled|repeatedly\x20dropped)\x20mid | Context\x20overflow\x20and | First\x20response\x20truncated
              | max_tokens\x20exceeds\x20the | I\x20apologize,\x20but\x20I\x20encountered | I\x20stopped\x20retrying\x20
              | I\x20reached\x20the\x20(?:iteration\x20limit\x20and|maximum\x20iterations\x20\()
              | Your\x20request\x20was\x20not\x20processed | This\x20turn\x20did\x20not\x20complete
              | API\x20(?:call|request)\x20failed | Invalid\x20API\x20response | Operation\x20interrupted
              | (?:Error:\x20)?(?:Error\x20code:|HTTP)\x20[45][0-9][0-9](?::|\x20-) | Provider\x20(?:authentication|returned)
              | Context\x20length\x20exceeded | Request\x20payload\x20too\x20large | \*\*Thinking\x20Budget\x20Exhausted
              | Response\x20(?:remained\x20)?truncated | Model\x20generated\x20invalid\x20tool\x20call
              | Rate\x20limited\x20after | Billing\x20or\x20credits\x20exhausted | \[CONTEXT\x20(?:COMPACTION|SUMMARY) ))",
        )
    });
    let hollow = || !response.chars().any(|c| !c.is_whitespace() && !matches!(c, '.' | '…' | '-' | '\u{200b}'));
    if matches!(response, "(No response generated)" | "(empty)") || hollow() {
        Some(Defect::Placeholder)
    } else if RUNTIME.is_match(response) {
        Some(Defect::RuntimeError)
    } else if let Some(fragment) = above_a_break(response) {
        const SHORTEST_REPORT: usize = 400;
        let is_most_of_a_report = fragment.chars().nth(SHORTEST_REPORT).is_some();
        Some(if is_most_of_a_report { Defect::BrokenOff } else { Defect::RuntimeError })
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runtimes_banners_and_footers_are_no_answer() {
        let (broke, stalled) = ("⚠️ No reply: the stream ended.", "⚠ Stream stalled mid tool-call (patch); not run.");
        let report = "The gauge reads 4.2 m. ".repeat(30);
        for (response, expected) in [
            (
                "⚠️ The model produced only internal reasoning and no final answer.\n\nHm".into(),
                Some(Defect::RuntimeError),
            ),
            (format!("The\n\n{broke}"), Some(Defect::RuntimeError)),
            (format!("{report}\n\n{broke}"), Some(Defect::BrokenOff)),
            (format!("Saving.\n\n{stalled}\n\n⚠️ File-mutation verifier: 1 file\n- a"), Some(Defect::RuntimeError)),
            (format!("Saving.\n\n{stalled}\n\n{report}"), None),
            (format!("{report}\n\n⚠️ No reply from the south pier"), None),
        ] {
            assert_eq!(defect(&response), expected, "{response}");
        }
    }
}
