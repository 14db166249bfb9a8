//! What the join of one run needs to know about its job.

use crate::history::Kind;
use crate::source::hermes::records::CronIncident;
use crate::time::Time;

pub struct JobFacts<'a> {
    pub kind: Kind,
    /// Whether its messages go anywhere, if its definition is known.
    pub has_targets: Option<bool>,
    pub incidents: &'a [CronIncident],
    pub ledger_end: Option<Time>,
}
