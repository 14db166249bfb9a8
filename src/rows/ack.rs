//! An acknowledged job.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::Stamp;
use super::job::JobRef;
use crate::audit::{JobAck, View};

/// A job whose trouble you acknowledged with `ack`.
#[derive(Serialize, JsonSchema)]
pub struct AckRow<'a> {
    #[serde(flatten)]
    job: JobRef<'a>,
    /// When it was acknowledged.
    acknowledged_at: Stamp,
    /// When the acknowledgement ends.
    until: Stamp,
    /// The job kept failing, so a good run does not end the acknowledgement.
    covers_relapses: bool,
    /// Who gave it: `user`, or `agent` through MCP.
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
