//! A stretch of history that the user marked as real trouble.

use super::JobId;
use crate::time::Time;

#[derive(Debug)]
pub struct Label {
    /// Its line in the user's file.
    pub line: u64,
    /// Ascending.
    pub jobs: Vec<JobId>,
    pub from: Time,
    /// `None` while it lasts.
    pub to: Option<Time>,
}
