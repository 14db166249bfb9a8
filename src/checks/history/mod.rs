//! Checks on history.
//!
//! Each gets every job with its judged runs and its timetable, and returns findings that span a stretch of time and
//! change no verdict. `silent-gap`, for one, reports a job that ran every day for a week and sent nothing.

mod bad_job;
mod cancelled_runs;
mod context_growth;
mod export_ended;
mod jobs_vanished;
mod late_run;
mod loops;
mod missed_run;
mod overlap;
mod records_missing;
mod recurring;
mod scheduler_outage;
mod silent_gap;
mod stuck_run;
mod wear_out;

pub use bad_job::CHECK as BAD_JOB;
pub use cancelled_runs::CHECK as CANCELLED_RUNS;
pub use export_ended::CHECK as EXPORT_ENDED;
pub use jobs_vanished::CHECK as JOBS_VANISHED;
pub use missed_run::CHECK as MISSED_RUN;
pub use recurring::{CHECK as RECURRING, RECALLED as RECURRING_WITHIN, keeps_coming_back};
pub use scheduler_outage::CHECK as SCHEDULER_OUTAGE;
pub use silent_gap::{CHECK as SILENT_GAP, RUNS_RECALLED as RUNS_BEFORE_A_SILENCE, may_stay_mute};

/// What every such check uses.
mod prelude {
    pub use crate::checks::errors::advice::with_command;
    pub(crate) use crate::checks::{Check, Finding, Gives, HistoryView, Need, Rule, Severity, declare};
    pub use crate::history::{Control, Job, JobId};
    pub(crate) use crate::say::{Count, Seconds, Words, say};
    pub use crate::time::Time;
}
