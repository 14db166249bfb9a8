//! Whatever keeps `alert` from seeing a failure.

use serde::{Deserialize, Serialize};

use crate::audit::FindingId;
use crate::history::JobId;
use crate::time::Time;

/// The variant's name is the notice's `rule`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Blindness {
    /// No audit could be made at all.
    CannotAudit,
    BadConfig,
    DamagedStore {
        path: String,
    },
    /// It held records at an earlier call, and is now empty or gone.
    EmptiedStore {
        path: String,
    },
    /// Jobs that an earlier call watched have left no trace.
    VanishedJobs,
    /// A finding that jobs have stopped with no failed run and no missed slot. `about` is a job's id or a profile.
    NotRunning {
        check: String,
        about: String,
    },
    UnknownStatus {
        status: String,
    },
    IdleRule {
        rule: String,
        pattern: String,
    },
    /// Records lie after the present.
    SlowClock,
    /// The last call lay after the present.
    ClockWentBack,
    /// The state file cannot be read or written.
    StateUnusable,
    /// It was damaged, and has been replaced.
    StateReplaced,
}

/// A blindness, as this call sees it.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub what: Blindness,
    /// An error, or the names of what is gone.
    pub detail: String,
    pub jobs: Vec<JobId>,
    pub finding: Option<FindingId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ToldBlindness {
    pub what: Blindness,
    pub since: Time,
    pub last_notice: Time,
    pub reminders: u32,
}

impl Sighting {
    pub fn new(what: Blindness, detail: impl Into<String>) -> Sighting {
        Sighting { what, detail: detail.into(), jobs: Vec::new(), finding: None }
    }
}

impl Blindness {
    /// Whether jobs or runs may be missing from the audit for it.
    pub(super) fn hides_records(&self) -> bool {
        matches!(self, Blindness::CannotAudit | Blindness::DamagedStore { .. } | Blindness::EmptiedStore { .. })
    }

    /// Whether it may be seen at one call and not at the next, with nothing mended.
    pub(super) fn comes_and_goes(&self) -> bool {
        matches!(self, Blindness::NotRunning { .. } | Blindness::UnknownStatus { .. })
    }

    /// The others may simply lapse, and to call that a recovery would mislead.
    pub(super) fn has_an_end_to_tell(&self) -> bool {
        matches!(self, Blindness::CannotAudit | Blindness::BadConfig | Blindness::DamagedStore { .. })
    }
}
