//! Reads messages made of content blocks into steps. `docs/any-job.md` shows the shapes.

use std::borrow::Cow;

use chrono::DateTime;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::step::{Step, StepEvent, TextEnding};
use super::tools;
use crate::history::Usage;
use crate::limits;
use crate::source::json::{nested, number, text, unquoted};
use crate::source::table::words;
use crate::time::Time;

type Json<'a> = Option<&'a RawValue>;

/// What has been read of one run's messages.
#[derive(Default)]
pub struct Thread {
    pub steps: Vec<Step>,
    /// Whether the steps hold every call. Claude Code's closing line by itself gives only the answer.
    pub shows_calls: bool,
    pub model: Option<String>,
    pub usage: Usage,
}

/// A message, a line that wraps one, or the line with which Claude Code closes its output.
#[derive(Default, Deserialize)]
struct ThreadItem<'a> {
    #[serde(borrow, rename = "type")]
    kind: Json<'a>,
    #[serde(alias = "ROLE")]
    role: Json<'a>,
    content: Json<'a>,
    /// `THREAD_MESSAGES` of Snowflake has the message under its own name.
    #[serde(alias = "message_payload", alias = "MESSAGE_PAYLOAD")]
    message: Json<'a>,
    model: Json<'a>,
    stop_reason: Json<'a>,
    timestamp: Json<'a>,
    #[serde(alias = "isApiErrorMessage")]
    is_api_error_message: Json<'a>,
    #[serde(rename = "isMeta")]
    is_meta: Json<'a>,
    #[serde(rename = "isCompactSummary")]
    is_compact_summary: Json<'a>,
    #[serde(rename = "isSidechain")]
    is_sidechain: Json<'a>,
    parent_tool_use_id: Json<'a>,
}

#[derive(Default, Deserialize)]
struct MessageBlock<'a> {
    #[serde(borrow, rename = "type")]
    kind: Json<'a>,
    text: Json<'a>,
    /// Cortex puts the fields below one level down, under the name of the block's type.
    #[serde(alias = "tool_result")]
    tool_use: Json<'a>,
    id: Json<'a>,
    tool_use_id: Json<'a>,
    name: Json<'a>,
    input: Json<'a>,
    status: Json<'a>,
    is_error: Json<'a>,
    content: Json<'a>,
    json: Json<'a>,
}

/// The line of type `result`.
#[derive(Default, Deserialize)]
struct Closing<'a> {
    #[serde(borrow)]
    subtype: Json<'a>,
    is_error: Json<'a>,
    result: Json<'a>,
    errors: Json<'a>,
    stop_reason: Json<'a>,
    num_turns: Json<'a>,
    permission_denials: Json<'a>,
    total_cost_usd: Json<'a>,
    usage: Json<'a>,
}

#[derive(Default, Deserialize)]
struct TokenCounts<'a> {
    #[serde(borrow)]
    input_tokens: Json<'a>,
    cache_creation_input_tokens: Json<'a>,
    cache_read_input_tokens: Json<'a>,
    output_tokens: Json<'a>,
}

#[derive(Deserialize)]
struct Denial<'a> {
    #[serde(borrow)]
    tool_name: Json<'a>,
    tool_use_id: Json<'a>,
    tool_input: Json<'a>,
}

/// What all steps of one message share.
#[derive(Clone, Copy)]
struct MessageFacts {
    line: u64,
    at: Option<Time>,
    by_subagent: bool,
}

impl Thread {
    /// Adds the steps of one JSON object. Whatever is no message, as most of Claude Code's lines, adds none.
    pub fn add(&mut self, object: &RawValue, line: u64) {
        let item: ThreadItem = nested(Some(object));
        let at = text(item.timestamp).and_then(|at| DateTime::parse_from_rfc3339(&at).ok()).map(Time::from);
        let by_subagent = is_true(item.is_sidechain) || text(item.parent_tool_use_id).is_some();
        let stamp = MessageFacts { line, at, by_subagent };
        match text(item.kind).as_deref() {
            Some("result") => self.add_closing(&nested(Some(object)), stamp),
            None | Some("user" | "assistant" | "message") => self.add_message(&item, stamp),
            Some(_) => {}
        }
    }

    fn push(&mut self, event: StepEvent, MessageFacts { line, at, by_subagent }: MessageFacts) {
        self.steps.push(Step { event, by_subagent, line, at });
    }

    fn add_message(&mut self, outer: &ThreadItem, stamp: MessageFacts) {
        // A column of Snowflake holds its JSON as a string.
        let wrapped = outer.message.map(unquoted).unwrap_or_default();
        let inner: ThreadItem = serde_json::from_str(&wrapped).unwrap_or_default();
        let Some(role) = text(inner.role).or(text(outer.role)).or(text(outer.kind)) else { return };
        let Some(content) = inner.content.or(outer.content) else { return };
        self.shows_calls = true;

        let mut said: Option<String> = None;
        for block in blocks(content) {
            match text(block.kind).as_deref() {
                None | Some("text") => append(&mut said, &block.text.map(unquoted).unwrap_or_default()),
                Some("tool_use") => {
                    // What an agent says before a call is an aside, and no answer.
                    said = None;
                    self.push(call(&block.unwrapped()), stamp);
                }
                Some("tool_result") => {
                    said = None;
                    self.push(result(&block.unwrapped()), stamp);
                }
                Some(_) => {}
            }
        }
        let Some(said) = said else { return };
        if stamp.by_subagent {
            return;
        }
        if role.eq_ignore_ascii_case("assistant") {
            let failed = is_true(outer.is_api_error_message);
            if !failed && let Some(model) = text(inner.model.or(outer.model)) {
                self.model = Some(model.into_owned());
            }
            self.push(
                StepEvent::Text { text: said, ending: ending(failed, inner.stop_reason.or(outer.stop_reason)) },
                stamp,
            );
        } else if role.eq_ignore_ascii_case("user") && !outer.is_the_runtimes(&said) {
            self.push(StepEvent::Prompt { text: said }, stamp);
        }
    }

    fn add_closing(&mut self, closing: &Closing, stamp: MessageFacts) {
        let tokens: TokenCounts = nested(closing.usage);
        let inputs = [tokens.input_tokens, tokens.cache_creation_input_tokens, tokens.cache_read_input_tokens];
        let input = inputs.into_iter().filter_map(count).reduce(u32::saturating_add);
        let cost = closing.total_cost_usd.and_then(|cost| words::dollars(&unquoted(cost)));
        self.usage = Usage::new(input, count(tokens.output_tokens), cost);
        if !self.shows_calls {
            self.add_denials(closing, stamp);
        }
        if text(closing.subtype).as_deref() == Some("error_max_turns") {
            self.push(StepEvent::TurnLimit, stamp);
        }
        let failed = is_true(closing.is_error);
        let errors: Vec<String> = nested(closing.errors);
        let said = match closing.result {
            Some(result) => unquoted(result).into_owned(),
            None if failed && errors.is_empty() => text(closing.subtype).unwrap_or_default().into_owned(),
            None if failed => errors.join("\n"),
            None => return,
        };
        // It repeats the last message.
        self.steps.pop_if(|step| matches!(step.event, StepEvent::Text { .. }));
        self.push(StepEvent::Text { text: said, ending: ending(failed, closing.stop_reason) }, stamp);
    }

    /// The closing line lists only the calls that were refused. They are all the calls if they fill every turn.
    fn add_denials(&mut self, closing: &Closing, stamp: MessageFacts) {
        let denials: Vec<Denial> = nested(closing.permission_denials);
        let turns = number(closing.num_turns).unwrap_or(f64::MAX);
        if denials.is_empty() || (denials.len() as f64) < turns - 1.0 {
            return;
        }
        self.shows_calls = true;
        for denial in denials.iter().take(limits::JSON_VALUES) {
            let block = MessageBlock {
                id: denial.tool_use_id,
                name: denial.tool_name,
                input: denial.tool_input,
                ..MessageBlock::default()
            };
            self.push(call(&block), stamp);
            let error = "permission denied: the call was not approved".to_owned();
            self.push(
                StepEvent::Result { id: block.call_id(), failed: true, refused: true, truncated: false, error },
                stamp,
            );
        }
    }
}

impl ThreadItem<'_> {
    /// Whether the runtime wrote a message in the user's name, as for a summary or a sub-agent's return.
    fn is_the_runtimes(&self, said: &str) -> bool {
        is_true(self.is_meta) || is_true(self.is_compact_summary) || said.starts_with("<task-notification>")
    }
}

impl<'a> MessageBlock<'a> {
    fn unwrapped(self) -> MessageBlock<'a> {
        if self.tool_use.is_some() { nested(self.tool_use) } else { self }
    }

    fn call_id(&self) -> String {
        self.tool_use_id.or(self.id).map(unquoted).unwrap_or_default().into_owned()
    }
}

/// Plain text counts as one block.
fn blocks(content: &RawValue) -> impl Iterator<Item = MessageBlock<'_>> {
    let list: Vec<&RawValue> = if content.get().starts_with('[') { nested(Some(content)) } else { vec![content] };
    list.into_iter().take(limits::JSON_VALUES).map(|block| {
        if block.get().starts_with('"') {
            MessageBlock { text: Some(block), ..MessageBlock::default() }
        } else {
            nested(Some(block))
        }
    })
}

fn call(block: &MessageBlock) -> StepEvent {
    let input = block.input.map(unquoted).unwrap_or_default();
    StepEvent::Call {
        id: block.call_id(),
        tool: text(block.name).unwrap_or(Cow::Borrowed("tool")).into_owned(),
        subject: tools::subject(&input),
        digest: crate::text::digest(input.as_bytes()),
    }
}

fn result(block: &MessageBlock) -> StepEvent {
    let mut output = None;
    for part in block.content.into_iter().flat_map(blocks) {
        append(&mut output, &part.text.or(part.json).map(unquoted).unwrap_or_default());
    }
    let status = text(block.status).unwrap_or_default().to_lowercase();
    let is_flagged = is_true(block.is_error) || matches!(status.as_str(), "error" | "failed");
    tools::result(block.call_id(), is_flagged, &output.unwrap_or_default())
}

fn ending(failed: bool, stop_reason: Json) -> TextEnding {
    if failed {
        TextEnding::RuntimeError
    } else if text(stop_reason).as_deref() == Some("max_tokens") {
        TextEnding::Cut
    } else {
        TextEnding::Whole
    }
}

fn append(whole: &mut Option<String>, part: &str) {
    match whole {
        Some(whole) => whole.extend(["\n", part]),
        None => *whole = Some(part.to_owned()),
    }
}

fn count(value: Json) -> Option<u32> {
    words::count(&unquoted(value?))
}

fn is_true(value: Json) -> bool {
    value.is_some_and(|value| value.get() == "true")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn events(json: &str) -> Vec<StepEvent> {
        let mut thread = Thread::default();
        if let Ok(object) = serde_json::from_str(json) {
            thread.add(object, 1);
        }
        thread.steps.into_iter().map(|step| step.event).collect()
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(200))]

        #[test]
        fn both_shapes_give_the_same_steps(sql in "\\PC{0,20}", output in "\\PC{0,20}", failed: bool) {
            let content = json!([{"type": "text", "text": output}]);
            let status = if failed { "error" } else { "success" };
            let cortex = json!({"role": "assistant", "content": [
                {"type": "tool_use", "tool_use": {"tool_use_id": "t", "name": "sql_execute", "input": {"sql": sql}}},
                {"type": "tool_result", "tool_result": {"tool_use_id": "t", "status": status, "content": content}},
            ]});
            let claude = json!({"type": "assistant", "message": {"role": "assistant", "content": [
                {"type": "tool_use", "id": "t", "name": "sql_execute", "input": {"sql": sql}},
                {"type": "tool_result", "tool_use_id": "t", "is_error": failed, "content": output},
            ]}});
            let steps = events(&cortex.to_string());
            prop_assert_eq!(steps.len(), 2);
            prop_assert_eq!(steps, events(&claude.to_string()));
        }

        #[test]
        fn any_message_gives_steps_that_the_log_can_hold(
            json in r#"\{"(type|role)":"(result|user|assistant)"(,"(content|message|result|is_error|usage|permission_denials|num_turns)":(null|true|1|"潮"|"\{\}"|\{"input_tokens":-1\}|\[(1|"a"|\{\}|\{"type":"tool_(use|result)"(,"(tool_use|content|input)":(1|\[\]|\{"sql":1\}))?\})\])){0,3}\}"#,
        ) {
            let events = events(&json);
            prop_assert_eq!(serde_json::from_value::<Vec<StepEvent>>(json!(events)).unwrap(), events);
        }
    }
}
