//! What we conclude about one run.

use serde::Serialize;
use thin_vec::ThinVec;

use super::{Cause, Check, Confidence, Effect, Finding};
use crate::history::Evidence;
use crate::say::Message;

/// In order of precedence: the first that fits wins.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Unrecognised,
    Running,
    Interrupted,
    Skipped,
    Failed,
    SilentSuccess,
    Undelivered,
    Degraded,
    Quiet,
    Ok,
}

impl Verdict {
    /// The runs that incidents are made of.
    pub fn is_bad(self) -> bool {
        matches!(self, Verdict::Failed | Verdict::Interrupted | Verdict::SilentSuccess | Verdict::Undelivered)
    }

    pub fn is_healthy(self) -> bool {
        matches!(self, Verdict::Ok | Verdict::Quiet)
    }

    /// The work was done, at least in part, and did not go astray: this ends an incident.
    pub fn is_good(self) -> bool {
        self.is_healthy() || self == Verdict::Degraded
    }
}

/// Why a run that we call healthy may not be.
#[derive(Debug)]
pub struct Doubt {
    pub reason: Message,
    pub evidence: Evidence,
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    pub confidence: Confidence,
    /// The one that decided the verdict comes first.
    pub findings: ThinVec<Finding>,
    /// Checks that fired, and that the config ignores for this job.
    pub ignored: ThinVec<&'static Check>,
    /// Only on a healthy run.
    pub doubt: Option<Box<Doubt>>,
    /// A monitor's tick that saw no change, after a change of which nobody was told.
    pub follows_a_lost_change: bool,
}

impl Judgement {
    /// Whether it ends the trouble of the bad runs before it. Every good run does, but for a monitor's quiet checks
    /// after it lost a change: that change has still not been told.
    pub fn is_a_recovery(&self) -> bool {
        self.verdict.is_good() && !self.follows_a_lost_change
    }

    /// The finding that decided the verdict.
    pub fn decisive(&self) -> Option<&Finding> {
        self.findings.first().filter(|finding| finding.effect != Effect::Note)
    }

    /// What made it a bad run.
    pub fn cause(&self) -> Option<&Cause> {
        self.decisive().filter(|_| self.verdict.is_bad()).map(|finding| &finding.cause)
    }
}
