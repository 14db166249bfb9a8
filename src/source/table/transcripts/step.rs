//! One thing that happened in an agent's run.
//!
//! The log of `run` stores steps as they serialise. Add fields with defaults; rename and remove none.

use serde::{Deserialize, Serialize};

use crate::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub event: StepEvent,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_subagent: bool,
    /// The line on which its message begins.
    #[serde(skip)]
    pub line: u64,
    #[serde(skip)]
    pub at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum StepEvent {
    Prompt {
        text: String,
    },
    Call {
        id: String,
        tool: String,
        /// Its command, statement, address or path.
        subject: String,
        /// Of all its arguments.
        digest: u32,
    },
    Result {
        id: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        failed: bool,
        /// The runtime says that it did not let the call run.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        refused: bool,
        /// The agent saw only a part of it.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
        /// Empty unless it is, or reads like, an error.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        error: String,
    },
    Text {
        text: String,
        ending: TextEnding,
    },
    /// The agent ran out of turns.
    TurnLimit,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextEnding {
    Whole,
    /// The model's output limit ended it.
    Cut,
    /// The runtime wrote it in the agent's place, as when the provider refuses.
    RuntimeError,
}
