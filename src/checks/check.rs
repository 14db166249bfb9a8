//! What the catalogue says of a check.

use super::needs::Need;
use crate::say::Words;

#[derive(Debug)]
pub struct Check {
    pub code: &'static str,
    /// What happened, in a few words.
    pub title: Words,
    /// When it fires, and which look-alike it lets pass.
    pub help: Words,
    pub gives: &'static [Gives],
    /// What to change, if that is the same for each of its findings.
    pub next_step: Option<Words>,
    pub needs: Need,
    pub scope: Scope,
}

/// The verdict that a finding leads to or, where it changes none, its severity.
#[derive(Clone, Copy, Debug, serde::Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gives {
    Failed,
    Interrupted,
    SilentSuccess,
    Undelivered,
    Degraded,
    Note,
    Warning,
    Error,
}

/// What a check is on, in the catalogue's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Run,
    History,
    Alerts,
}

impl Check {
    pub fn is_on_a_run(&self) -> bool {
        self.scope == Scope::Run
    }
}

impl PartialEq for Check {
    fn eq(&self, other: &Check) -> bool {
        self.code == other.code
    }
}
