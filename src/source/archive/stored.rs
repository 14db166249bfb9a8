//! How format 1 spells the model's types, so that the model is free to change.
//!
//! Add fields with defaults; rename and remove none.

use arcstr::ArcStr;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::history::{CallOutcome, Invocation, Role, ToolCall, Transcript, Usage};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Usage")]
pub struct StoredUsage {
    #[serde(getter = "Usage::input_tokens")]
    input_tokens: Option<u32>,
    #[serde(getter = "Usage::output_tokens")]
    output_tokens: Option<u32>,
    #[serde(getter = "Usage::cost")]
    cost: Option<f64>,
}

impl From<StoredUsage> for Usage {
    fn from(stored: StoredUsage) -> Usage {
        Usage::new(stored.input_tokens, stored.output_tokens, stored.cost)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredTranscript {
    file: ArcStr,
    calls: Vec<StoredCall>,
    messages: u32,
    last_row: i64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    ends_at_compaction: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredCall {
    tool: Box<str>,
    subject: Box<str>,
    digest: u32,
    #[serde(with = "StoredRole")]
    role: Role,
    #[serde(with = "StoredOutcome")]
    outcome: CallOutcome,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    error: Option<ArcStr>,
    #[serde(default)]
    truncated: bool,
    #[serde(default)]
    delegated: bool,
    row: i64,
}

impl From<ToolCall> for StoredCall {
    fn from(ToolCall { asked, role, outcome, error, truncated, delegated, row, .. }: ToolCall) -> StoredCall {
        let (tool, subject, digest) = (asked.tool.clone(), asked.subject.clone(), asked.digest);
        StoredCall { tool, subject, digest, role, outcome, error, truncated, delegated, row }
    }
}

impl From<StoredCall> for ToolCall {
    fn from(stored: StoredCall) -> ToolCall {
        let StoredCall { tool, subject, digest, role, outcome, error, truncated, delegated, row } = stored;
        let asked = Invocation { tool, subject, digest }.into();
        ToolCall { asked, role, outcome, error, truncated, reads_saved_result: false, delegated, row }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Role", rename_all = "snake_case")]
enum StoredRole {
    Fetch,
    Act,
    Inspect,
    Write,
    Bookkeeping,
    Browse,
    Probe,
    Measure,
    SetUp,
    Report,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "CallOutcome", rename_all = "snake_case")]
enum StoredOutcome {
    Ok,
    Failed,
    Blocked,
    NoSuchTool,
    Detached,
    NoToolWorked,
    Unknown,
}

/// For `#[serde(with = "stored")]` on a transcript.
pub fn serialize<S: Serializer>(transcript: &Option<Transcript>, serializer: S) -> Result<S::Ok, S::Error> {
    let stored =
        transcript.clone().map(|Transcript { file, calls, messages, last_row, ends_at_compaction, .. }| {
            let calls = calls.into_iter().map(StoredCall::from).collect();
            StoredTranscript { file, calls, messages, last_row, ends_at_compaction }
        });
    stored.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Transcript>, D::Error> {
    let stored = Option::deserialize(deserializer)?;
    Ok(stored.map(|StoredTranscript { file, calls, messages, last_row, ends_at_compaction }| {
        let calls = calls.into_iter().map(ToolCall::from).collect();
        Transcript { file, table: None, calls, messages, last_row, ends_at_compaction }
    }))
}
