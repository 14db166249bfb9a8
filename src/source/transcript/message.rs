//! A message, reduced to what it tells about a run.
//!
//! The archive stores `FinalAnswer` and `PromptFacts` as they serialise. Add fields with defaults; rename and remove none.

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};

use super::call::{CallId, CallRequest};
use super::result::ToolResult;
use crate::time::Time;

pub struct TranscriptMessage {
    pub id: i64,
    pub at: Option<Time>,
    /// Archived by in-place compaction, which may also have inserted it again.
    pub compacted: bool,
    pub said: MessageContent,
}

pub enum MessageContent {
    Prompt(PromptFacts),
    /// The runtime speaking as the user.
    Notice,
    TurnLimit,
    /// A summary that takes the place of earlier messages.
    Compaction,
    /// Sub-agents in the background report back.
    Homecoming,
    Calls(Vec<CallRequest>),
    Result {
        call_id: CallId,
        /// Only of a call that did not work.
        tool: Option<Box<str>>,
        result: ToolResult,
    },
    Text(FinalAnswer),
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FinalAnswer {
    pub text: ArcStr,
    #[serde(skip)]
    pub unmasked: Option<crate::history::Unmasked>,
    pub row: i64,
    /// The model's output limit ended it.
    pub cut: bool,
    /// The runtime wrote it, to close a turn that failed.
    pub failed_turn: bool,
}

/// What the assembled prompt tells; the prompt itself is not kept.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PromptFacts {
    pub script_error: Option<ArcStr>,
    pub missing_skills: Option<ArcStr>,
    pub fed: bool,
    /// The hint offers the failure marker, so that scheduler honours it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub offers_failure: bool,
    /// Of the job's own instructions.
    pub digest: Option<u32>,
    /// The message, or the line of an output file, that these facts stand in.
    pub place: i64,
}
