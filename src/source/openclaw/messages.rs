//! Reduces a message of a transcript to what it tells about a run.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::markers;
use crate::history::{CallOutcome, Role};
use crate::source::json::{nested, number, text, unquoted};
use crate::source::reading::Reading;
use crate::source::transcript::{
    CallId, CallRequest, FinalAnswer, MessageContent, ParsedCall, ToolResult, command, is_its_own_error, role_by_name,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RawMessage<'a> {
    #[serde(borrow)]
    pub role: Option<&'a RawValue>,
    content: Option<&'a RawValue>,
    pub timestamp: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    stop_reason: Option<&'a RawValue>,
    error_message: Option<&'a RawValue>,
    tool_call_id: Option<&'a RawValue>,
    tool_name: Option<&'a RawValue>,
    is_error: Option<&'a RawValue>,
    details: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct ContentBlock<'a> {
    #[serde(borrow, rename = "type")]
    kind: Option<&'a RawValue>,
    text: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    name: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ToolDetails<'a> {
    #[serde(borrow)]
    status: Option<&'a RawValue>,
    exit_code: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
}

/// A scheduled job makes the same calls run after run, so each is parsed once.
#[derive(Default)]
pub struct KnownCalls(FxHashMap<String, Rc<ParsedCall>>);

impl KnownCalls {
    /// A longer call holds a document, and will hardly come again.
    const LONGEST: usize = 2_000;

    fn call(&mut self, tool: &str, arguments: &str, reading: Reading) -> Rc<ParsedCall> {
        let parse = || Rc::new(ParsedCall::new(tool, arguments, role, reading));
        if arguments.len() > Self::LONGEST {
            return parse();
        }
        self.0.entry([tool, arguments].join("\0")).or_insert_with(parse).clone()
    }
}

impl RawMessage<'_> {
    pub fn text(&self) -> String {
        text_of(&blocks(self))
    }
}

fn blocks<'a>(body: &RawMessage<'a>) -> Vec<ContentBlock<'a>> {
    match body.content {
        Some(plain) if plain.get().starts_with('"') => {
            vec![ContentBlock { text: Some(plain), ..ContentBlock::default() }]
        }
        list => nested(list),
    }
}

fn text_of(blocks: &[ContentBlock]) -> String {
    blocks.iter().filter_map(|block| text(block.text)).collect::<Vec<_>>().join("\n")
}

pub fn by_the_agent(body: &RawMessage, row: i64, known: &mut KnownCalls, reading: Reading) -> MessageContent {
    // The gateway copies what it sent into the transcript.
    if matches!(text(body.model).as_deref(), Some("delivery-mirror" | "gateway-injected")) {
        return MessageContent::Other;
    }
    let blocks = blocks(body);
    let request = |block: &ContentBlock| {
        let (tool, arguments) =
            (text(block.name).unwrap_or_default(), block.arguments.map(unquoted).unwrap_or_default());
        let id = CallId::of(text(block.id).unwrap_or_default().as_bytes());
        CallRequest { id, call: known.call(&tool, &arguments, reading) }
    };
    let stop = text(body.stop_reason).unwrap_or_default();
    let failed_turn = matches!(&*stop, "error" | "aborted");
    let calls: Vec<CallRequest> =
        blocks.iter().filter(|block| text(block.kind).as_deref() == Some("toolCall")).map(request).collect();
    if !calls.is_empty() && !failed_turn {
        return MessageContent::Calls(calls);
    }
    let (text, unmasked) = if failed_turn {
        (reading.keep_error(&text(body.error_message).unwrap_or(format!("stopReason {stop}").into())).into(), None)
    } else {
        reading.keep_response(&markers::without_wrappers(&text_of(&blocks)))
    };
    MessageContent::Text(FinalAnswer { text, unmasked, row, cut: stop == "length", failed_turn })
}

pub fn by_a_tool(body: &RawMessage) -> MessageContent {
    let call_id = CallId::of(text(body.tool_call_id).unwrap_or_default().as_bytes());
    MessageContent::Result { call_id, tool: text(body.tool_name).map(Into::into), result: result_of(body) }
}

/// `isError` misses most failures, so the details and the text are read too.
fn result_of(body: &RawMessage) -> ToolResult {
    let blocks = blocks(body);
    let first = blocks.iter().find_map(|block| block.text);
    let output = || text(first).unwrap_or_default();
    // Without details, a tool's error is a JSON object in its text.
    let in_text = body.details.is_none().then(output);
    let details: ToolDetails = match &in_text {
        Some(text) => serde_json::from_str(text).unwrap_or_default(),
        None => nested(body.details),
    };
    let (status, code) = (text(details.status).unwrap_or_default(), number(details.exit_code));
    let error = details.error.map(unquoted).filter(|error| !matches!(error.trim(), "" | "false"));
    let is_flagged = body.is_error.is_some_and(|flag| flag.get() == "true");
    let explained =
        |error: Cow<str>| text(details.message).map_or(error.to_string(), |more| format!("{error}: {more}"));
    if status.starts_with("approval-") || status == "forbidden" {
        ToolResult::new(CallOutcome::Blocked, Some(&error.unwrap_or_else(output)))
    } else if let Some(code) = code.filter(|code| *code != 0.0) {
        let output = output();
        let own = output.rsplit_once("(Command exited with code").map_or(&*output, |(own, _)| own).trim();
        ToolResult::exited(code as i64, format!("exit {code}: {own}").trim_end_matches([':', ' ']))
    } else if is_flagged || error.is_some() || matches!(&*status, "error" | "failed" | "timeout") {
        let error = error.map_or_else(|| output().into_owned(), explained);
        let is_unknown = error.starts_with("Tool ") && error.ends_with(" not found");
        ToolResult::new(if is_unknown { CallOutcome::NoSuchTool } else { CallOutcome::Failed }, Some(&error))
    } else if status == "running" {
        // It went to the background, and a later call may fetch its end.
        ToolResult::new(CallOutcome::Unknown, None)
    } else if code.is_some() && first.is_some_and(is_its_own_error) {
        ToolResult::exited(0, &output())
    } else {
        ToolResult::new(CallOutcome::Ok, None)
    }
}

pub fn role(tool: &str, subject: &str, _code: &str) -> Role {
    match tool {
        "exec" | "bash" => match command::role(subject) {
            // What it prints may stand in for a file that was not there, but never for a fetch or a program.
            Role::Bookkeeping if subject.starts_with("echo ") && !subject.contains('$') => Role::Inspect,
            role => role,
        },
        "read" | "grep" | "find" | "sessions_history" => Role::Inspect,
        "write" | "edit" | "apply_patch" => Role::Write,
        "message" | "sessions_send" | "tts" => Role::Report,
        "ls" | "memory_search" | "memory_get" | "session_status" | "sessions_list" | "sessions_yield"
        | "agents_list" | "update_plan" => Role::Bookkeeping,
        "browser" => Role::Fetch,
        _ => role_by_name(tool),
    }
}

#[cfg(test)]
mod tests {
    use CallOutcome::*;
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn outcome(text: &str, details: Value) -> CallOutcome {
        let body = json!({"content": [{"type": "text", "text": text}], "details": details, "isError": false});
        result_of(&serde_json::from_str(&body.to_string()).unwrap()).in_light_of("./gauge", "").outcome
    }

    #[test]
    fn a_failure_shows_without_its_flag() {
        assert_eq!(outcome("no space", json!({"status": "completed", "exitCode": 2})), Failed);
        assert_eq!(outcome("", json!({"status": "error", "error": "Tool gauge not found"})), NoSuchTool);
        assert_eq!(outcome("", json!({"error": "missing_api_key"})), Failed);
        assert_eq!(outcome(r#"{"status": "error", "error": "403"}"#, Value::Null), Failed);
        assert_eq!(outcome("Traceback (most recent call last):", json!({"exitCode": 0})), Failed);
        assert_eq!(outcome("Approval required", json!({"status": "approval-pending"})), Blocked);
        assert_eq!(outcome("Command still running", json!({"status": "running"})), Unknown);
        assert_eq!(outcome("0 errors", json!({"status": "completed", "exitCode": 0, "error": null})), Ok);
        assert_eq!(outcome("a page", json!({"status": 200})), Ok);
    }

    #[test]
    fn a_known_call_is_what_parsing_it_gives() {
        let (mut known, reading) = (KnownCalls::default(), Reading::for_tests());
        let (curl, date) = (r#"{"command": "curl x"}"#, r#"{"command": "date"}"#);
        for (tool, arguments) in [("exec", curl), ("exec", date), ("read", curl), ("exec", curl)] {
            let (recalled, parsed) =
                (known.call(tool, arguments, reading), ParsedCall::new(tool, arguments, role, reading));
            assert_eq!((&recalled.kept, recalled.role), (&parsed.kept, parsed.role));
        }
        assert_eq!(known.0.len(), 3);
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_message_is_read(
            json in r#"\{"role":"assistant"(,"(content|details|stopReason|isError)":(null|true|"(error|<think>|</final>|[a-z潮]{0,4}){0,3}"|\[(1|\{"type":"toolCall"\}|\{"text":(1|"\{")\})\]|\{"(exitCode|error)":(1e99|-1|\{\})\})){0,3}\}"#,
        ) {
            if let Result::Ok(body) = serde_json::from_str::<RawMessage>(&json) {
                by_the_agent(&body, 1, &mut KnownCalls::default(), Reading::for_tests());
                let result = result_of(&body);
                prop_assert_eq!(result.error.is_none(), matches!(result.outcome, Ok | Unknown));
            }
        }
    }
}
