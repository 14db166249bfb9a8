//! The words that a scheduler recorded with a run, unchanged.

use arcstr::ArcStr;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wording {
    pub status: Option<ArcStr>,
    /// On how the session ended.
    pub end_reason: Option<ArcStr>,
    pub delivery_outcome: Option<ArcStr>,
    pub model: Option<ArcStr>,
    /// The job's schedule at the time.
    pub schedule: Option<ArcStr>,
}
