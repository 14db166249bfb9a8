//! What happened to the scheduler itself, outside any one run.

use super::Quote;
use crate::say::{Message, say};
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
    /// It lives, and its owner has told it to start no job.
    Paused,
}

/// A hold on every job of a scheduler that has not been lifted.
#[derive(Clone, Debug)]
pub struct Pause {
    pub since: Time,
    /// It ends by itself then.
    pub until: Option<Time>,
    /// The command that lifts it.
    pub resume_command: &'static str,
    pub quote: Quote,
}

impl Pause {
    pub fn holds_at(&self, moment: Time) -> bool {
        self.since <= moment && self.until.is_none_or(|until| moment < until)
    }

    pub fn in_words(&self) -> Message {
        say!(
            en: "Every job has been paused since {since}; `{command}` lifts the pause.",
            zh: "所有任务自 {since} 起被整体暂停；可用 `{command}` 恢复。",
            since = self.since,
            command = self.resume_command.to_owned(),
        )
    }
}
