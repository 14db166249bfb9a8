//! Reads what came of a tool call, in each shape that Hermes's tools answer in.

use std::borrow::Cow;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::history::CallOutcome;
use crate::source::json::unquoted;
use crate::source::transcript::{ToolResult, is_its_own_error, opens_like_an_error};
use crate::text::head;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields<'a> {
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    success: Option<&'a RawValue>,
    #[serde(rename = "isError")]
    is_error: Option<&'a RawValue>,
    status: Option<&'a RawValue>,
    mode: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
    exit_code: Option<&'a RawValue>,
    exit_code_meaning: Option<&'a RawValue>,
    stdout_truncated: Option<&'a RawValue>,
    results: Option<&'a RawValue>,
    tool_trace: Option<&'a RawValue>,
}

/// What a sub-agent's result says of one of its calls.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TracedCall {
    tool: String,
    status: String,
    result_bytes: usize,
}

impl TracedCall {
    /// The trace says `ok` of a tool that does not exist. With no tool at all, the length of the refusal gives it away.
    fn failed(&self) -> bool {
        let refusal = format!("Tool '{}' does not exist. Available tools: ", self.tool);
        self.status == "error" || self.result_bytes == refusal.len()
    }
}

/// Most results are long and fine, and this tells so without decoding or parsing them. Inside a JSON string every
/// quote is escaped, so each `":` ends a key. `None` if any key, at any depth, may bear bad news.
pub fn plainly_fine(content: &[u8]) -> Option<ToolResult> {
    static KEY_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("\":"));
    let is_harmless = |at: usize| {
        let (before, value) = (&content[..at], content[at + 2..].trim_ascii_start());
        match before {
            _ if before.ends_with(b"\"error") => value.starts_with(b"null"),
            _ if before.ends_with(b"\"exit_code") => value.starts_with(b"0,") || value.starts_with(b"0}"),
            _ if before.ends_with(b"\"success") => value.starts_with(b"true"),
            _ if before.ends_with(b"\"output") => !opens_like_an_error(value),
            _ => ![&b"\"status"[..], b"\"isError", b"\"stdout_truncated"].iter().any(|key| before.ends_with(key)),
        }
    };
    let is_fine = content.starts_with(b"{") && KEY_END.find_iter(content).all(is_harmless) && !cut_marker(content);
    is_fine.then(|| ToolResult::new(CallOutcome::Ok, None))
}

pub fn parse(content: &str) -> ToolResult {
    let payload = unwrapped(content.trim_start());
    let mut result = match fields(payload) {
        Some(fields) => from_fields(&fields),
        None => from_text(payload),
    };
    result.truncated |= cut_marker(content.as_bytes());
    result
}

/// Web and MCP results come inside a tag, after a paragraph of warning.
fn unwrapped(content: &str) -> &str {
    let inside = content.strip_prefix("<untrusted_tool_result").and_then(|rest| rest.split_once("\n\n"));
    inside.map_or(content, |(_, payload)| payload.trim_start())
}

/// The first JSON object; Hermes may append notes to it.
fn fields(payload: &str) -> Option<Fields<'_>> {
    payload.starts_with('{').then(|| Fields::deserialize(&mut serde_json::Deserializer::from_str(payload)).ok())?
}

fn cut_marker(content: &[u8]) -> bool {
    static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new("[OUTPUT TRUNCATED - "));
    // Source code and manuals hold the marker too, but with no count in it.
    let is_counted = |at: usize| content.get(at + MARKER.needle().len()).is_some_and(u8::is_ascii_digit);
    MARKER.find_iter(content).any(is_counted) || content.ends_with(b"Full output could not be saved to sandbox.]")
}

fn from_text(text: &str) -> ToolResult {
    const CLEARED: [&str; 2] = ["[Old tool output cleared", "[Duplicate tool output"];
    const FAILED: [&str; 4] =
        ["Error executing tool", "Error: ", "[Tool execution cancelled", "[Tool execution skipped"];
    let opens = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if text.starts_with("Tool '") && head(text, 200).contains("' does not exist") {
        ToolResult::new(CallOutcome::NoSuchTool, text.split(" Available tools:").next())
    } else if opens(&FAILED) {
        ToolResult::new(CallOutcome::Failed, Some(text))
    } else if opens(&CLEARED) {
        ToolResult::new(CallOutcome::Unknown, None)
    } else if opens(&["<persisted-output>", "[Truncated: tool response was "]) {
        let metadata = text.split_once("<tool-result-metadata>").and_then(|(_, rest)| fields(rest.trim_start()));
        ToolResult { truncated: true, ..from_fields(&metadata.unwrap_or_default()) }
    } else {
        ToolResult::new(CallOutcome::Ok, None)
    }
}

fn from_fields(fields: &Fields) -> ToolResult {
    let is = |field: Option<&RawValue>, value: &str| field.is_some_and(|field| field.get() == value);
    let (error, status) = (said(fields.error), said(fields.status).unwrap_or_default());
    let code = fields.exit_code.and_then(|code| code.get().parse::<i64>().ok());
    let mut result = if matches!(&*status, "blocked" | "disabled" | "pending_approval" | "approval_required")
        || error.as_ref().is_some_and(|error| error.starts_with("BLOCKED"))
    {
        ToolResult::new(CallOutcome::Blocked, Some(&error.unwrap_or_else(|| format!("not run: {status}").into())))
    } else if error.is_some() && !is(fields.success, "true") {
        let unknown = error.as_ref().is_some_and(|error| error.starts_with("Unknown tool"));
        ToolResult::new(if unknown { CallOutcome::NoSuchTool } else { CallOutcome::Failed }, error.as_deref())
    } else if status == "dispatched" && is(fields.mode, "\"background\"") {
        ToolResult::new(CallOutcome::Detached, None)
    } else if let Some(code) = code.filter(|code| *code != 0) {
        from_exit_code(code, fields)
    } else if is(fields.success, "false")
        || is(fields.is_error, "true")
        || matches!(&*status, "error" | "timeout" | "interrupted" | "failed")
    {
        let detail = said(fields.message).or_else(|| said(fields.output)).unwrap_or_else(|| status.clone());
        ToolResult::new(CallOutcome::Failed, Some(&*detail).filter(|detail| !detail.is_empty()))
    } else if let Some(output) = fields.output.filter(|output| is_its_own_error(output)) {
        ToolResult::exited(0, &unquoted(output))
    } else {
        fields.results.and_then(from_parts).unwrap_or(ToolResult::new(CallOutcome::Ok, None))
    };
    result.truncated = is(fields.stdout_truncated, "true");
    result
}

/// A field that says something.
fn said(field: Option<&RawValue>) -> Option<Cow<'_, str>> {
    field.map(unquoted).filter(|text| !matches!(text.trim(), "" | "false" | "0" | "[]" | "{}"))
}

fn from_exit_code(code: i64, fields: &Fields) -> ToolResult {
    let meaning = said(fields.exit_code_meaning).unwrap_or_default();
    if meaning.contains("not an error") || meaning.contains("No matches") {
        return ToolResult::new(CallOutcome::Ok, None);
    }
    let error = match said(fields.output) {
        Some(output) => format!("exit {code}: {}", output.trim()),
        None => format!("exit {code}: {meaning}").trim_end_matches([':', ' ']).to_owned(),
    };
    ToolResult::exited(code, &error)
}

/// What is wrong with a batch of pages or of sub-agents. `None` if any part is fine.
fn from_parts(results: &RawValue) -> Option<ToolResult> {
    let parts: Vec<&RawValue> = serde_json::from_str(results.get()).ok()?;
    let parts: Vec<Fields> = parts.iter().map(|part| fields(part.get())).collect::<Option<_>>()?;
    if let Some(errors) = parts.iter().map(error_of_a_part).collect::<Option<Vec<_>>>() {
        return Some(ToolResult::new(CallOutcome::Failed, Some(errors.first()?)));
    }
    if parts.iter().all(|part| error_of_a_part(part).is_some() || had_no_working_tool(part)) {
        return Some(ToolResult::new(CallOutcome::NoToolWorked, None));
    }
    None
}

fn error_of_a_part<'a>(part: &Fields<'a>) -> Option<Cow<'a, str>> {
    let status = said(part.status).filter(|status| matches!(&**status, "failed" | "error" | "interrupted" | "timeout"));
    said(part.error).or(status)
}

fn had_no_working_tool(sub_agent: &Fields) -> bool {
    let Some(trace) = sub_agent.tool_trace else { return false };
    serde_json::from_str::<Vec<TracedCall>>(trace.get()).is_ok_and(|calls| calls.iter().all(TracedCall::failed))
}

#[cfg(test)]
mod tests {
    use CallOutcome::*;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn shell(command: &str, output: &str, code: i64) -> CallOutcome {
        let content = json!({"output": output, "exit_code": code, "error": null}).to_string();
        parse(&content).in_light_of(command, "").outcome
    }

    #[test]
    fn an_exit_code_is_not_the_whole_story() {
        let trace = "Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 1";
        assert_eq!(shell("python3 a.py | tail", trace, 0), Failed);
        assert_eq!(shell("tail -n 3 worker.err", trace, 0), Ok);
        assert_eq!(shell("docker logs web", "ConnectionError: refused", 0), Ok);
        assert_eq!(shell("curl x | head", "curl: (6) Could not resolve host: x", 0), Failed);
        assert_eq!(shell("./count", "3 ConnectionError lines", 0), Ok);
        assert_eq!(shell("./count", "Connection reset: 12\nServed: 800", 0), Ok);
        assert_eq!(shell("./gauge", "Could not connect to gauge:8080", 0), Failed);
        assert_eq!(shell("./gauge", "ERROR reading \"north\": connection refused", 0), Failed);
        assert_eq!(shell("./gauge", "无法连接水位站", 0), Failed);
        assert_eq!(shell("./gauge", "Error budget is fine\nconnection refused twice", 0), Ok);
        for answer in [
            "HTTP/2 503\r\nserver: gauge",
            "HTTP Error 403: Forbidden",
            "Error: 429 Too Many Requests",
            "requests.exceptions.HTTPError: 500 Server Error",
            "<html>\r\n<head><title>502 Bad Gateway</title></head>",
            "{\n  \"error\": {\"code\": \"no_key\"}}",
            r#"{"ok":false,"description":"chat not found"}"#,
            r#"{"message": "Bad credentials", "status": "401"}"#,
        ] {
            assert_eq!(shell("curl -s gauge", answer, 0), Failed, "{answer}");
            assert_eq!(shell("cat last-answer", answer, 0), Ok, "{answer}");
        }
        for data in [
            "HTTP/1.1 404 Not Found",
            "HTTP 503 north\nHTTP 200 south",
            "500 boats came in",
            r#"{"error": null, "height": 4}"#,
            r#"{"error": "", "height": 4}"#,
            r#"{"error": 3, "warning": 9}"#,
            r#"{"piers": [{"status": 503}, {"status": 200}]}"#,
        ] {
            assert_eq!(shell("curl -s gauge", data, 0), Ok, "{data}");
        }
        assert_eq!(shell("grep x a", "", 1), Ok);
        assert_eq!(shell("./sync", "", 1), Failed);
    }

    #[test]
    fn reads_each_shape() {
        let wrapped = |payload: &str| {
            format!("<untrusted_tool_result source=\"w\">\nBeware.\n\n{payload}\n</untrusted_tool_result>")
        };
        let traced = |calls: &str| format!(r#"{{"results": [{{"status": "completed", "tool_trace": [{calls}]}}]}}"#);
        for (content, outcome) in [
            (r#"{"error": "no such page"} [Tool loop warning: x]"#.to_owned(), Failed),
            (r#"{"status": "dispatched", "mode": "background"}"#.to_owned(), Detached),
            (r#"{"success": false}"#.to_owned(), Failed),
            (r#"{"status": "pending_approval", "error": "", "exit_code": -1}"#.to_owned(), Blocked),
            (r#"{"status": "timeout", "output": ""}"#.to_owned(), Failed),
            (r#"{"content": "error", "truncated": true}"#.to_owned(), Ok),
            (wrapped(r#"{"results": [{"error": "403"}, {"error": "404"}]}"#), Failed),
            (wrapped(r#"{"results": [{"error": "403"}, {"error": null}]}"#), Ok),
            (wrapped(r#"{"results": []}"#), Ok),
            (traced(""), NoToolWorked),
            (traced(r#"{"tool": "web_search", "status": "ok", "result_bytes": 51}"#), NoToolWorked),
            (traced(r#"{"tool": "web_search", "status": "error", "result_bytes": 90}"#), NoToolWorked),
            (traced(r#"{"tool": "web_search", "status": "ok", "result_bytes": 900}"#), Ok),
            ("Tool 'x' does not exist. Available tools: y".to_owned(), NoSuchTool),
            ("Error executing tool 'x': boom".to_owned(), Failed),
        ] {
            let result = parse(&content);
            assert_eq!((result.outcome, result.truncated), (outcome, false), "{content}");
        }
        let spilled = parse("<persisted-output>\n<tool-result-metadata>{\"exit_code\": 2}</tool-result-metadata>");
        assert_eq!((spilled.outcome, spilled.truncated), (Failed, true));
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_result_reads_alike_both_ways(
            content in r#"(<persisted-output>|<untrusted_tool_result>\n\n)?\{("(error|output|status|exit_code|results|success)": ?(null|false|-?[0-9]{1,20}|"\PC{0,9}"|\[\{"error":"x"\}\]|\[{1,200}),?){0,4}\}?\PC{0,9}"#,
            command in "(grep |cat |\\PC{0,6}|[|;<>&(]{1,2}| ){0,8}",
        ) {
            crate::source::transcript::command::role(&command);
            if let Some(quick) = plainly_fine(content.as_bytes()) {
                prop_assert_eq!(quick, parse(&content));
            }
            let result = parse(&content).in_light_of(&command, &command);
            prop_assert!(result.error.is_none() || result.outcome != Ok);
        }
    }
}
