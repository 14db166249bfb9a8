//! What is kept of an agent's session: the outcome of each tool call, never the conversation.

use std::sync::Arc;

use arcstr::ArcStr;

use super::{Origin, Quote, StoreTable};

#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub file: ArcStr,
    /// Where its rows lie. With none, they are the lines of the file.
    pub table: Option<StoreTable>,
    /// In order, a sub-agent's after the call that started it.
    pub calls: Box<[ToolCall]>,
    pub messages: u32,
    /// The id of its last message.
    pub last_row: i64,
    /// The conversation was compacted, and no call came after that.
    pub ends_at_compaction: bool,
}

impl Transcript {
    pub fn origin(&self, row: i64) -> Origin {
        match self.table {
            Some(table) => Origin::row(&self.file, table, row),
            None => Origin::line(&self.file, row.unsigned_abs()),
        }
    }

    /// A call and what came of it, as evidence.
    pub fn quote(&self, call: &ToolCall) -> Quote {
        let result = call.error.as_deref().map_or_else(|| call.outcome.to_string(), str::to_owned);
        self.origin(call.row).quote(format!("{} → {result}", call.label()))
    }
}

/// A tool with its arguments. A job asks for the same in run after run, and those calls share it.
#[derive(Debug, PartialEq)]
pub struct Invocation {
    pub tool: Box<str>,
    /// What it was aimed at: the start of its command, path, address or query.
    pub subject: Box<str>,
    /// Equal for calls with the same arguments.
    pub digest: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub asked: Arc<Invocation>,
    pub role: Role,
    pub outcome: CallOutcome,
    pub error: Option<ArcStr>,
    /// The agent saw only a part of the result.
    pub truncated: bool,
    /// It is aimed at where the runtime saves the results that it cut.
    pub reads_saved_result: bool,
    /// A sub-agent made it.
    pub delegated: bool,
    /// The message that holds its result, else the one that asked for it.
    pub row: i64,
}

impl ToolCall {
    pub fn failed(&self) -> bool {
        matches!(self.outcome, CallOutcome::Failed | CallOutcome::Blocked | CallOutcome::NoSuchTool)
    }

    pub fn worked(&self) -> bool {
        self.outcome == CallOutcome::Ok
    }

    pub fn label(&self) -> String {
        if self.asked.subject.is_empty() {
            return self.asked.tool.to_string();
        }
        format!("{} `{}`", self.asked.tool, crate::text::excerpt(&self.asked.subject, 70))
    }
}

/// What a call is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// Gets something from outside.
    Fetch,
    /// Runs a program or changes something outside.
    Act,
    /// Reads or tidies local files.
    Inspect,
    /// Writes a local file.
    Write,
    /// Plans, notes, the date: neither its success nor its failure tells about the task.
    Bookkeeping,
    /// Works on the page that an earlier fetch opened.
    Browse,
    /// Asks whether a host answers: a monitor's work, or any agent's look into a failure.
    Probe,
    /// Reads the state of the machine, for either of those reasons.
    Measure,
    /// Installs what the work needs.
    SetUp,
    /// Sends or commits what the run has to show.
    Report,
}

impl Role {
    /// What a call does, whatever it was made for.
    pub fn broadly(self) -> Role {
        match self {
            Role::Browse | Role::Probe => Role::Fetch,
            Role::Measure | Role::SetUp | Role::Report => Role::Act,
            role => role,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CallOutcome {
    Ok,
    Failed,
    /// Refused, or left waiting for an approval that nobody can give.
    Blocked,
    NoSuchTool,
    /// It sent sub-agents to the background, and their results had not come when the run ended.
    Detached,
    /// It asked sub-agents, and they answered with no tool that worked.
    NoToolWorked,
    /// No result survives.
    Unknown,
}

/// What the scheduler prepared for the agent before its first turn.
#[derive(Clone, Debug, Default)]
pub struct Prelude {
    pub script_error: Option<Quote>,
    pub missing_skills: Option<Quote>,
    /// A script or another job supplied data, so the agent may need no tool.
    pub fed: bool,
}
