//! The evidence that a check cannot do without.

use serde::Serialize;

use crate::history::{Delivery, Kind, Outcome, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Status,
    Response,
    ToolResults,
    Delivery,
    Duration,
    Tokens,
    Schedule,
    JobList,
    Restarts,
}

impl Need {
    /// Whether no check with this need can fire on a run. A log line, or a file that the job was to write, can show a
    /// fault even where the response or the delivery is not on record.
    pub fn rules_out(self, run: &Run) -> bool {
        self.is_lacking_in(run) && !matches!(self, Need::Response | Need::Delivery)
    }

    /// Whether a run that should have this evidence lacks it.
    pub fn is_lacking_in(self, run: &Run) -> bool {
        let is_an_agents = run.kind == Kind::Agent && !run.was_gated();
        run.outcome == Outcome::Success
            && match self {
                Need::Response => run.response.is_none() && run.transcript.is_none() && run.silence.is_none(),
                Need::ToolResults => is_an_agents && run.transcript.is_none(),
                Need::Delivery => run.delivery == Delivery::Unknown,
                Need::Duration => run.duration().is_none(),
                Need::Tokens => is_an_agents && run.usage.tokens().is_none(),
                Need::Status | Need::Schedule | Need::JobList | Need::Restarts => false,
            }
    }
}
