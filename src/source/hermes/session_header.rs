//! A row of `sessions`.

use arcstr::ArcStr;
use rusqlite::Row;

use crate::history::Usage;
use crate::source::reading::{Interner, Reading};
use crate::source::sqlite::Cells;
use crate::time::Time;

// The columns of `queries/hermes/sessions.sql`.
const PROFILE_NAME: usize = 0;
const ID: usize = 1;
const SOURCE: usize = 2;
const MODEL: usize = 3;
const MODEL_CONFIG: usize = 4;
const ENDED_AT: usize = 5;
const END_REASON: usize = 6;
const TITLE: usize = 7;
const INPUT_TOKENS: usize = 8;
const CACHE_READ_TOKENS: usize = 9;
const CACHE_WRITE_TOKENS: usize = 10;
const OUTPUT_TOKENS: usize = 11;
const ACTUAL_COST_USD: usize = 12;
const ESTIMATED_COST_USD: usize = 13;
const STARTED_AT: usize = 14;

pub struct SessionHeader {
    pub id: ArcStr,
    pub is_sub_agent: bool,
    pub model: Option<ArcStr>,
    pub started_at: Option<Time>,
    pub ended_at: Option<Time>,
    pub end_reason: Option<ArcStr>,
    pub job_name: Option<ArcStr>,
    pub profile_name: Option<ArcStr>,
    pub usage: Usage,
}

impl SessionHeader {
    pub fn read(row: &Row, words: &mut Interner, reading: Reading) -> SessionHeader {
        let tokens = |columns: &[usize]| {
            let total: f64 = columns.iter().filter_map(|column| row.number(*column)).sum();
            (total > 0.0).then_some(total as u32)
        };
        let cost = |column| row.number(column).filter(|cost| *cost > 0.0);
        let title = row.text(TITLE);
        let job_name =
            title.as_deref().and_then(|title| title.rsplit_once('·')).map(|(name, _)| words.kept(name, reading));
        let model = row.text(MODEL).map(|model| words.kept(&model, reading));
        let mut word = |column| row.text(column).map(|text| words.kept(&text, reading));
        SessionHeader {
            id: row.text(ID).unwrap_or_default().into(),
            is_sub_agent: row.bytes(SOURCE) == b"subagent"
                || row.text(MODEL_CONFIG).is_some_and(|config| config.contains("_delegate_from")),
            model,
            started_at: row.number(STARTED_AT).and_then(Time::from_epoch),
            ended_at: row.number(ENDED_AT).and_then(Time::from_epoch),
            end_reason: word(END_REASON),
            profile_name: word(PROFILE_NAME),
            job_name,
            usage: Usage::new(
                tokens(&[INPUT_TOKENS, CACHE_READ_TOKENS, CACHE_WRITE_TOKENS]),
                tokens(&[OUTPUT_TOKENS]),
                cost(ACTUAL_COST_USD).or(cost(ESTIMATED_COST_USD)),
            ),
        }
    }

    pub fn ended_by(&self, reason: &str) -> bool {
        self.end_reason.as_deref() == Some(reason)
    }

    /// Whether it began after the other one ended, give or take the moment that the hand-over takes.
    pub fn follows(&self, other: &SessionHeader) -> bool {
        self.started_at.zip(other.ended_at).is_some_and(|(start, end)| start.since(end) > -2.0)
    }
}
