//! An acknowledged job.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::job::JobRef;
use crate::audit::{JobAck, View};

#[derive(Serialize, JsonSchema)]
pub struct AckRow<'a> {
    #[serde(flatten)]
    job: JobRef<'a>,
    acknowledged_at: Stamp,
    until: Stamp,
    /// The job kept failing, so a good run does not end the acknowledgement.
    covers_relapses: bool,
    author: String,
}

impl<'a> AckRow<'a> {
    pub fn new(view: &View<'a>, ack: &JobAck) -> AckRow<'a> {
        AckRow {
            job: JobRef::new(view, ack.job),
            acknowledged_at: Stamp::new(view, ack.at),
            until: Stamp::new(view, ack.until),
            covers_relapses: ack.covers_relapses,
            author: ack.author.to_string(),
        }
    }
}
