//! What came of a tool call.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::value::RawValue;

use super::{command, snippet};
use crate::history::CallOutcome;
use crate::source::json::unquoted;
use crate::text::built_in_for_bytes;

/// Output beyond this is data that happens to hold an error, not the error itself.
const SHORT_OUTPUT: usize = 3_000;

/// A result, read without knowing the call.
#[derive(Debug, PartialEq)]
pub struct ToolResult {
    pub outcome: CallOutcome,
    pub error: Option<String>,
    pub truncated: bool,
    /// Set where the outcome rests on a command's exit code or output, which only the command can explain.
    pub exit_code: Option<i64>,
}

impl ToolResult {
    pub fn new(outcome: CallOutcome, error: Option<&str>) -> ToolResult {
        ToolResult { outcome, error: error.map(str::to_owned), truncated: false, exit_code: None }
    }

    /// A failure, unless the command explains it.
    pub fn exited(code: i64, error: &str) -> ToolResult {
        ToolResult { exit_code: Some(code), ..ToolResult::new(CallOutcome::Failed, Some(error)) }
    }

    /// Clears a failure that is the command's way of answering, or a log's way of showing another's fault.
    pub fn in_light_of(mut self, command: &str, code: &str) -> ToolResult {
        let output = self.error.as_deref().unwrap_or_default();
        let harmless = match self.exit_code {
            Some(0) if command.is_empty() => snippet::reads_a_log(code),
            Some(0) => command::reads_a_log(command, output),
            Some(exit_code) => command::exit_is_an_answer(command, exit_code, output),
            None => false,
        };
        if harmless {
            (self.outcome, self.error) = (CallOutcome::Ok, None);
        }
        self
    }
}

/// A program's own error, at the start of a JSON string.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    built_in_for_bytes(
        r#"(?xi-u)^"(?:\\n|\x20)*(?:\[?(?:error|fatal|failed)\]?:?\x20|[a-z0-9_./-]{1,40}:\x20){0,3}(?:
                Traceback\x20\(most\x20recent | \([0-9]+\)\x20(?:failed|could|recv|operation|connect|ssl|the\x20requested|empty)
              | [a-z0-9_.]*(?:proxy|connect|connection|url|ssl|timeout)(?:refused|reset)?error | <urlopen\x20error
              | https?connectionpool | connection\x20(?:refused|reset|timed\x20out) | connect\x20(?:to\x20host|econn)
              | (?:could\x20not|couldn't|failed\x20to|unable\x20to)\x20(?:connect|resolve|access\x20'http)
              | getaddrinfo | network\x20is\x20unreachable | command\x20not\x20found | dial\x20tcp | connection\x20(?:error|failed):
              | (?u:连接失败|连接超时|连接被拒|无法连接) | \\u8fde\\u63a5\\u5931\\u8d25 | \\u65e0\\u6cd5\\u8fde\\u63a5
              # A line that calls itself an error may name the connection anywhere.
              | \[?(?:error|fatal|failed)[\]:\x20](?:[^\\"]|\\[^n])*?(?:
                    connection\x20(?:refused|reset|timed\x20out) | (?:can't|cannot|could\x20not|unable\x20to)\x20connect
                  | https?connectionpool | econnrefused | enotfound | name\x20resolution | no\x20route\x20to\x20host ) )"#,
    )
});

/// A server's refusal at the start of a JSON string: `curl` and many scripts print it and exit 0.
static HTTP_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    built_in_for_bytes(
        r#"(?xi-u)^"(?:\\[nr]|\x20)*(?:
              # A bare 404 may be the answer to "is it there yet?".
                http/[0-9.]+\x20(?:40[0137]|429|5[0-9]{2})\b
              | (?:\[?(?:error|fatal|failed)\]?:?\x20|[a-z0-9_.]*httperror:\x20){0,2}(?:
                    http\x20(?:error\x20|status\x20)?[45][0-9]{2}\b
                  | [45][0-9]{2}:?\x20(?:unauthori|forbidden|not\x20found|too\x20many|bad\x20(?:request|gateway)
                        | internal\x20server | service\x20(?:temporarily\x20)?unavail | gateway\x20time | (?:client|server)\x20error)
                  | (?:request\x20failed\x20with\x20status\x20code|error\x20code:)\x20[45][0-9]{2}\b )
              | <(?:!doctype|html)(?:[^"]|\\")*?<title>(?:[45][0-9]{2}\x20[a-z]|just\x20a\x20moment|access\x20denied)
              # A field of the outermost object. Its quotes are escaped.
              | \{(?:(?:[^{\["]|\\")*?,)?(?:\\[nrt]|\x20)*\\"(?:
                    error\\":\x20?(?:\\"[^\\]|\{(?:\\n|\x20)*\\"|true)
                  | (?:ok|success)\\":\x20?false
                  | (?:status|status_?code|code|cod|error_code)\\":\x20?(?:\\")?(?:40[0-9]|42[29]|50[0-4])\b ) )"#,
    )
});

/// A quick test of text that starts with a JSON string.
pub fn opens_like_an_error(json: &[u8]) -> bool {
    OPENING.is_match(json) || HTTP_ERROR.is_match(json)
}

/// Whether the output of a command that exited 0 is the command's own error.
pub fn is_its_own_error(output: &RawValue) -> bool {
    // "Connection reset: 12" counts what happened to others.
    static TALLY: LazyLock<Regex> = LazyLock::new(|| {
        built_in_for_bytes(r"^\s*[^:0-9\n]+(?:[:=] +|：|\t|  | [x×])[0-9]+ *(?:times|次)?(?:$|[\n,;|，])")
    });
    let json = output.get();
    if json.len() > SHORT_OUTPUT {
        return false;
    }
    if HTTP_ERROR.is_match(json.as_bytes()) {
        // A list of statuses, or a retry, also holds one that is fine.
        return !json.split(|c: char| !c.is_ascii_digit()).any(|number| number == "200");
    }
    OPENING.is_match(json.as_bytes()) && !TALLY.is_match(unquoted(output).as_bytes())
}
