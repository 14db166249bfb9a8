//! The evidence that a check cannot do without.

use serde::Serialize;

use super::Scene;
use crate::history::{Delivery, EventKind, JobState, Kind, Outcome, Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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

    /// Whether a job as a whole lacks this evidence.
    pub fn is_lacking_for(self, job: usize, scene: &Scene) -> bool {
        let (times, job) = (&scene.timetable.jobs[job], &scene.history.jobs[job]);
        let is_a_start = |event: &crate::history::Event| event.kind == EventKind::Started;
        match self {
            Need::Schedule => !job.is_retired() && !times.is_checked,
            Need::JobList => {
                job.state == JobState::Unknown || (job.definition.is_none() && job.state == JobState::Active)
            }
            Need::Restarts => job.kind == Kind::Agent && !scene.history.profile_of(job).events.iter().any(is_a_start),
            _ => false,
        }
    }
}
