//! Reads a wrapped agent's output as it comes, in case it is a stream of messages, and keeps only its steps.

use serde_json::value::RawValue;

use super::row::LogRow;
use crate::limits;
use crate::source::json::nested;
use crate::source::table::transcripts::{Step, StepEvent, TextEnding, Thread};
use crate::text::{keep_ends, masked};

#[derive(Default)]
pub struct AgentOutput {
    thread: Thread,
    /// The line so far.
    line: Vec<u8>,
    /// That line is too long to hold, and is passed over.
    is_overlong: bool,
}

impl AgentOutput {
    pub fn push(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.is_overlong |= self.line.len() + part.len() > limits::AGENT_LINE_BYTES;
            if !self.is_overlong {
                self.line.extend_from_slice(part);
            }
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        let is_json = !self.is_overlong && matches!(self.line.first(), Some(b'{' | b'['));
        if is_json && let Ok(value) = serde_json::from_slice::<&RawValue>(&self.line) {
            let objects: Vec<&RawValue> = if value.get().starts_with('[') { nested(Some(value)) } else { vec![value] };
            for object in objects {
                add_bounded(&mut self.thread, object);
            }
        }
        self.line.clear();
        self.is_overlong = false;
    }

    /// If the output was such a stream, puts its answer and its steps in the row in place of the text. Returns the
    /// runtime's own error, if the run ended in one.
    pub fn fill(mut self, row: &mut LogRow) -> Option<String> {
        self.end_line();
        let Thread { steps, shows_calls, model, usage } = self.thread;
        let mut runtime_error = None;
        row.output = Some(match &steps.last()?.event {
            StepEvent::Text { text, ending: TextEnding::RuntimeError } => runtime_error.insert(text.clone()).clone(),
            StepEvent::Text { text, .. } => text.clone(),
            _ => String::new(),
        });
        row.model = model.map(|model| safe(&model, limits::NAME_BYTES));
        row.input_tokens = usage.input_tokens();
        row.output_tokens = usage.output_tokens();
        row.cost = usage.cost();
        if shows_calls || runtime_error.is_some() {
            row.steps = steps;
        }
        runtime_error
    }
}

/// Keeps memory flat however long the agent works: texts are cut, and the oldest steps go.
fn add_bounded(thread: &mut Thread, object: &RawValue) {
    let known = thread.steps.len();
    thread.add(object, 0);
    // The closing line replaces the step before it.
    thread.steps.iter_mut().skip(known.saturating_sub(1)).for_each(make_safe);
    thread.steps.retain(|step| !matches!(step.event, StepEvent::Prompt { .. }));
    // Only the last text can be the answer.
    let last = thread.steps.pop();
    thread.steps.retain(|step| !matches!(step.event, StepEvent::Text { .. }));
    thread.steps.extend(last);
    let excess = thread.steps.len().saturating_sub(limits::AGENT_STEPS);
    thread.steps.drain(..excess);
}

fn make_safe(step: &mut Step) {
    match &mut step.event {
        StepEvent::Call { id, tool, subject, .. } => {
            *id = keep_ends(id, limits::NAME_BYTES / 4);
            *tool = safe(tool, limits::NAME_BYTES / 4);
            *subject = safe(subject, limits::TOOL_ERROR_BYTES);
        }
        StepEvent::Result { id, error, .. } => {
            *id = keep_ends(id, limits::NAME_BYTES / 4);
            *error = safe(error, limits::TOOL_ERROR_BYTES);
        }
        StepEvent::Text { text, .. } => *text = safe(text, limits::RESPONSE_BYTES),
        StepEvent::Prompt { .. } | StepEvent::TurnLimit => {}
    }
}

/// Masked before it is cut, or the start of a secret could stay.
fn safe(text: &str, bytes: usize) -> String {
    keep_ends(&masked(text), bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::history::Kind;

    fn logged(stream: &[u8], chunk: usize) -> String {
        let mut output = AgentOutput::default();
        stream.chunks(chunk).for_each(|bytes| output.push(bytes));
        let mut row = LogRow::started("1".into(), "tides".into(), Kind::Agent, Default::default());
        output.fill(&mut row);
        serde_json::to_string(&row).unwrap()
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(60))]

        #[test]
        fn a_stream_is_logged_alike_however_it_arrives_and_with_no_key(
            noise in "[a-z{\\[\"潮 ]{0,12}",
            padding in 0..900usize,
            chunk in 1..70usize,
        ) {
            let secret = format!("{} sk-{}", "x".repeat(padding), "k7Rw2Xp9".repeat(4));
            let call = json!({"role": "assistant", "content": [{"type": "tool_use", "input": {"command": secret}}]});
            let result = json!({"role": "user", "content": [{"type": "tool_result", "is_error": true, "content": secret}]});
            let closing = json!({"type": "result", "result": secret});
            let stream = format!("{noise}\n{call}\n{result}\r\n{noise}\n{closing}");
            let row = logged(stream.as_bytes(), chunk);
            prop_assert_eq!(&row, &logged(stream.as_bytes(), stream.len()));
            prop_assert_eq!(row.matches("\"step\"").count(), 3);
            prop_assert!(!row.contains("k7Rw"));
        }
    }
}
