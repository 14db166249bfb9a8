//! What happened to the scheduler itself, outside any one run.

use super::Quote;
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct Event {
    pub at: Time,
    pub kind: EventKind,
    pub quote: Quote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Started,
    Stopped,
    /// The process logged an error; `crashed` if with a traceback.
    Error {
        crashed: bool,
    },
    /// An agent turn ended well, so the process could work at that moment.
    Served,
}
