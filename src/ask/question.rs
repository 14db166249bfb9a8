//! The text that the model is given about one run.

use sha2::{Digest, Sha256};

use crate::audit::Judged;
use crate::config::JobRole;
use crate::history::{CallOutcome, Kind, Run, ToolCall, median};
use crate::limits::{NAME_BYTES, QUESTION_ANSWER_BYTES, QUESTION_CALLS};
use crate::text::{excerpt, head, keep_ends, masked};

/// The same in every question, and first, so that a provider can cache it.
const INSTRUCTIONS: &str = include_str!("instructions.txt");
/// The instructions' last word comes after the data, so that the data cannot have it.
const CLOSING: &str = "That was all of the run. Reply now with the JSON object: reason, quote, verdict.";
const CALL_CHARS: usize = 300;
/// How many earlier answers show a job's usual length, at least and at most.
const FEWEST_EARLIER_ANSWERS: usize = 3;
const MOST_EARLIER_ANSWERS: usize = 20;

pub struct Question {
    pub text: String,
    /// The parts of `text` that come from the run itself. A quote must stand in one of them.
    pub(super) quotable: Vec<String>,
}

impl Question {
    pub fn about(judged: Judged, role: Option<JobRole>) -> Question {
        let name = cleaned(&judged.job.name);
        let answer = keep_ends(&cleaned(judged.run.text().unwrap_or_default()), QUESTION_ANSWER_BYTES);
        let failed_calls = failed_calls(judged.run);
        let parts = [
            ("JOB NAME", head(&name, NAME_BYTES)),
            ("JOB PROMPT", &cleaned(&judged.job.prompt)),
            ("FAILED TOOL CALLS", &failed_calls),
            ("ANSWER", &answer),
        ];
        let text = format!("{INSTRUCTIONS}\n{}\n\n{}{CLOSING}\n", facts(judged, role).join(" "), fenced(&parts));
        Question { text, quotable: vec![answer, failed_calls] }
    }
}

/// Masked, and without the control characters that a terminal would obey or an argument cannot hold.
fn cleaned(text: &str) -> String {
    let printable: String = text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    masked(printable.trim()).into_owned()
}

/// The last of the calls that failed, one a line, each told once.
pub(super) fn failed_calls(run: &Run) -> String {
    let Some(transcript) = &run.transcript else { return String::new() };
    let went_wrong = |call: &&ToolCall| call.failed() || call.outcome == CallOutcome::NoToolWorked;
    let mut lines = Vec::new();
    for call in transcript.calls.iter().rev().filter(went_wrong) {
        let line = excerpt(&cleaned(&transcript.quote(call).text), CALL_CHARS);
        if !lines.contains(&line) {
            lines.push(line);
        }
        if lines.len() == QUESTION_CALLS {
            break;
        }
    }
    lines.reverse();
    lines.join("\n")
}

/// What the records say around the answer. Our own verdict is left out, so that the model's is a second opinion.
fn facts(judged: Judged, role: Option<JobRole>) -> Vec<String> {
    let run = judged.run;
    let mut facts = vec![match run.kind {
        Kind::Agent => "The job is run by an AI agent, and the answer is its final message.".to_owned(),
        Kind::Script => "The job is a script, and the answer is what it printed.".to_owned(),
    }];
    if let Some(role) = role {
        facts.push(format!("Its owner gives the job's role as \"{role}\"."));
    }
    if run.transcript.is_some() {
        let worked = run.calls().iter().filter(|call| call.worked()).count();
        let failed = run.calls().iter().filter(|call| call.failed()).count();
        facts.push(format!("Of its tool calls, {worked} worked and {failed} failed."));
    } else if run.kind == Kind::Agent {
        facts.push("No record of its tool calls was kept; it may well have made some.".to_owned());
    }
    if run.silence.is_some() {
        facts.push("The run chose silence, so nothing was sent to the owner.".to_owned());
    }
    if let (Some(usual), Some(answer)) = (usual_length(judged), run.text()) {
        let length = answer.chars().count();
        facts.push(format!("This answer has {length} characters; the job's earlier ones had about {usual:.0}."));
    }
    facts
}

fn usual_length(judged: Judged) -> Option<f64> {
    let earlier = judged.job.runs[..judged.key.run].iter().rev();
    let answers = earlier.filter(|run| run.silence.is_none()).filter_map(Run::text);
    let mut lengths: Vec<f64> = answers.take(MOST_EARLIER_ANSWERS).map(|text| text.chars().count() as f64).collect();
    if lengths.len() < FEWEST_EARLIER_ANSWERS {
        return None;
    }
    median(&mut lengths)
}

/// Each part that has any text, between two lines. Their tag is a digest of the parts, so no part can hold its own end.
fn fenced(parts: &[(&str, &str)]) -> String {
    let mut digest = Sha256::new();
    for (_, text) in parts {
        digest.update(text);
    }
    let tag: String = digest.finalize().iter().take(8).map(|byte| format!("{byte:02x}")).collect();
    let filled = parts.iter().filter(|(_, text)| !text.is_empty());
    filled.map(|(title, text)| format!("BEGIN {title} {tag}\n{text}\nEND {title} {tag}\n\n")).collect()
}
