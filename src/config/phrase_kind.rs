//! The lists that phrases belong to. `docs/phrases.md` describes each.

use serde::Deserialize;

/// What a phrase tells. The config can add to all but the last few, which are free to change between releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PhraseKind {
    Inability,
    Failure,
    Trouble,
    NoResult,
    Request,
    Stale,
    Partial,
    Speaker,
    Means,
    Errand,
    Others,
    Negation,
    Recovery,
    Condition,
    Contrast,
    Idiom,
    Intent,
    Alarm,
    Outage,
    Calm,
    Watcher,
    Monitor,
    Retrospect,
    Blank,
    Nothing,
    Quantity,
    Caption,
    Remainder,
    Advice,
    #[serde(skip)]
    Step,
    #[serde(skip)]
    Success,
    #[serde(skip)]
    Status,
    #[serde(skip)]
    Diagnosis,
    #[serde(skip)]
    MadeUp,
    #[serde(skip)]
    Later,
    #[serde(skip)]
    Offer,
    #[serde(skip)]
    HowTo,
    #[serde(skip)]
    Elsewhere,
    #[serde(skip)]
    Notice,
    #[serde(skip)]
    EverydayNotice,
    #[serde(skip)]
    Provider,
    #[serde(skip)]
    Because,
    #[serde(skip)]
    Allowance,
    #[serde(skip)]
    Spent,
    #[serde(skip)]
    Reminder,
    #[serde(skip)]
    Action,
    #[serde(skip)]
    Coding,
    #[serde(skip)]
    Product,
}

impl PhraseKind {
    /// Whether it says that something went wrong.
    pub fn is_a_cue(self) -> bool {
        use PhraseKind::*;
        matches!(self, Inability | Failure | Trouble | NoResult | Request)
    }
}
