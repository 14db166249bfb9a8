//! What each store held, and how far back.

use serde::Serialize;

use crate::say::{Message, Say, Words};
use crate::text::masked;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StoreKind {
    Jobs,
    Ledger,
    Sessions,
    /// Sessions in files of their own.
    Transcripts,
    Outputs,
    Deliveries,
    Usage,
    Logs,
    Heartbeat,
    Settings,
    Archive,
    /// Our own file of marks and notices. It is listed only when damaged.
    State,
    Table,
    /// A path that could not even be recognised.
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Condition {
    Read,
    Absent,
    /// Unreadable, in whole or in part.
    Damaged,
}

#[derive(Clone, Debug)]
pub struct Store {
    pub kind: StoreKind,
    /// Relative to the source.
    pub path: String,
    /// An older copy, kept beside the live store.
    pub is_snapshot: bool,
    pub condition: Condition,
    pub records: usize,
    /// Rows, lines or files that could not be read.
    pub skipped: usize,
    pub oldest: Option<Time>,
    pub newest: Option<Time>,
    /// For a database: whether its write-ahead log lay beside it.
    pub wal: Option<bool>,
    /// The damage, or the first few of the skipped items, each with its cause.
    pub problems: Vec<Message>,
    /// Its damage so far is only that items were skipped.
    pub is_only_incomplete: bool,
    /// For a store that is nearly full: the seconds of history that it holds before it prunes.
    pub retention: Option<f64>,
}

const INCOMPLETE: Words = Words {
    en: "a part of it is unreadable, so this report is incomplete",
    zh: "部分内容无法读取，因此本报告不完整",
};

impl Store {
    const PROBLEMS_NAMED: usize = 5;

    pub fn new(kind: StoreKind, path: impl Into<String>) -> Store {
        Store {
            kind,
            path: path.into(),
            is_snapshot: false,
            condition: Condition::Read,
            records: 0,
            skipped: 0,
            oldest: None,
            newest: None,
            wal: None,
            problems: Vec::new(),
            is_only_incomplete: false,
            retention: None,
        }
    }

    /// Counts one record.
    pub fn saw(&mut self, at: Time) {
        self.records += 1;
        self.oldest = Some(self.oldest.map_or(at, |oldest| oldest.min(at)));
        self.newest = self.newest.max(Some(at));
    }

    /// Counts one item that could not be read. Where the item could be a run, or tell how one ended, that is damage.
    pub fn skip(&mut self, problem: impl Into<Message>) {
        self.skipped += 1;
        if self.problems.len() < Self::PROBLEMS_NAMED {
            self.problems.push(without_secrets(problem.into()));
        }
        if !matches!(self.kind, StoreKind::Usage | StoreKind::Logs | StoreKind::Heartbeat | StoreKind::Settings) {
            self.mark_incomplete();
        }
    }

    pub fn mark_incomplete(&mut self) {
        if self.condition != Condition::Damaged {
            self.damage(INCOMPLETE);
            self.is_only_incomplete = true;
        }
    }

    /// The first cause stands, unless it only said that something was skipped.
    pub fn damage(&mut self, problem: impl Into<Message>) {
        let had_only_skipped = std::mem::take(&mut self.is_only_incomplete);
        if had_only_skipped {
            self.problems.remove(0);
        }
        if had_only_skipped || self.condition != Condition::Damaged {
            self.condition = Condition::Damaged;
            self.problems.insert(0, without_secrets(problem.into()));
        }
    }
}

fn without_secrets(problem: Message) -> Message {
    Message::from_fn(move |voice| masked(&problem.say(voice)).into_owned())
}
