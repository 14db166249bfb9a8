//! The fixed strings that OpenClaw writes or honours.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::controls;
use crate::history::{Conventions, FailureNotices};
use crate::text::built_in;

const NO_REPLY: &str = "NO_REPLY";
const HEARTBEAT_OK: &str = "HEARTBEAT_OK";
/// What may stand beside `HEARTBEAT_OK` in a reply that is still held back.
const LONGEST_ACKNOWLEDGEMENT: usize = 300;

pub const CONVENTIONS: Conventions = Conventions {
    silence_markers: &[HEARTBEAT_OK, NO_REPLY],
    all_clear_marker: Some(HEARTBEAT_OK),
    failure_markers: &[],
    slips_at_clock_change: false,
    states_next_slot: true,
    alert_policy: Some("openclaw"),
    failure_notices: Some(FailureNotices { after: 2, repeat: f64::INFINITY, untold: &[] }),
    command: controls::command,
    time_limit_setting: controls::setting,
    ..Conventions::UNKNOWN
};

/// For a job that only hands a text to the main session.
pub const MAIN_SESSION_CONVENTIONS: Conventions =
    Conventions { command: controls::command_in_main_session, time_limit_setting: |_| None, ..CONVENTIONS };

/// Whether a status is that of a row of `task_runs` which failed. Only a row that has lost its details goes by it.
pub fn is_a_failed_task(status: &str) -> bool {
    matches!(status, "failed" | "timed_out")
}

/// Whether the whole reply is the token: in any case, repeated, in punctuation or as JSON.
pub fn is_no_reply(reply: &str) -> bool {
    static ALONE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r#"(?i)^[^\pL\pN]*(?:action"\s*:)?(?:[^\pL\pN]*NO_REPLY)+[^\pL\pN]*$"#));
    reply.len() < 200 && ALONE.is_match(reply)
}

/// What stands beside a token that opens or closes a reply.
fn beside<'a>(token: &str, reply: &'a str) -> Option<&'a str> {
    let bare = reply.trim_matches(|c: char| c.is_whitespace() || "*`_.!。".contains(c));
    bare.strip_prefix(token).or_else(|| bare.strip_suffix(token)).map(str::trim)
}

pub fn is_an_acknowledgement(reply: &str) -> bool {
    beside(HEARTBEAT_OK, reply).is_some_and(|rest| rest.chars().count() <= LONGEST_ACKNOWLEDGEMENT)
}

/// Releases differ on whether this silences a reply, so only a record of its delivery can tell.
pub fn has_a_token_at_an_end(reply: &str) -> bool {
    [NO_REPLY, HEARTBEAT_OK].iter().any(|token| beside(token, reply).is_some())
}

/// Without the model's reasoning, and the tags around its answer.
pub fn without_wrappers(reply: &str) -> Cow<'_, str> {
    static WRAPPERS: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?s)<think(?:ing)?>.*?</think(?:ing)?>|</?final>|\[\[\s*reply_to[a-z_]*(?::[^\]]*)?\s*\]\]")
    });
    WRAPPERS.replace_all(reply, "")
}

/// `⚠️ <icon> <Tool>: <what> failed: <why>`, which OpenClaw puts after an answer. Agents open with that sign too.
pub fn is_a_tool_warning(text: &str) -> bool {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?s)^⚠️ (?:[^\pL\pN\s*#]{1,4} [A-Z][A-Za-z ]{1,24}(?:: .{0,400}?)?|Exec|Bash) failed(?::|$)")
    });
    text.starts_with('⚠') && WARNING.is_match(text)
}

/// Whether a text is OpenClaw's own notice that the turn failed.
pub fn is_a_banner(text: &str) -> bool {
    static BANNER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x)^(?:⚠️\x20)?(?: API\x20rate\x20limit\x20reached | [^\n]{1,80}\x20returned\x20a\x20billing\x20error
              | Agent\x20(?:couldn't\x20generate|failed\x20before\x20reply) | LLM\x20(?:request\x20(?:timed|rejected|failed)|error)
              | Request\x20timed\x20out\x20before\x20a\x20response | Context\x20overflow: | All\x20models\x20failed
              | The\x20AI\x20service\x20is\x20temporarily | Message\x20ordering\x20conflict | (?:Failover|FallbackSummary)Error: )",
        )
    });
    BANNER.is_match(text) || is_a_tool_warning(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_reply_must_be_the_whole_reply() {
        for silent in ["no_reply", "**NO_REPLY**.", "NO_REPLY\nNO_REPLY", "\"NO_REPLY\"", r#"{"action": "NO_REPLY"}"#] {
            assert!(is_no_reply(silent), "{silent}");
        }
        assert!(is_no_reply(without_wrappers("<think>Calm.</think> <final>NO_REPLY</final>").trim()));
        assert!(!is_no_reply("水位正常。NO_REPLY") && has_a_token_at_an_end("水位正常。NO_REPLY"));
    }

    #[test]
    fn an_acknowledgement_is_short() {
        assert!(is_an_acknowledgement("HEARTBEAT_OK") && is_an_acknowledgement("All calm.\n\n**HEARTBEAT_OK**"));
        assert!(!is_an_acknowledgement(&format!("HEARTBEAT_OK {}", "rough ".repeat(60))));
        assert!(!is_an_acknowledgement("It answered HEARTBEAT_OK twice."));
    }

    #[test]
    fn an_agents_own_warning_is_no_banner() {
        for banner in
            ["⚠️ 🛠️ Exec: `./gauge` failed: exit 2", "⚠️ ✉️ Message failed", "⚠️ acme (m1) returned a billing error"]
        {
            assert!(is_a_banner(banner), "{banner}");
        }
        for own in
            ["⚠️ North pump failed: call the harbour", "⚠️ **Tide alert**: 2 gauges failed", "The API rate limit held."]
        {
            assert!(!is_a_banner(own), "{own}");
        }
    }
}
