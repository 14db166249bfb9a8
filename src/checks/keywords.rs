//! The keyword scan of a final response, with its whitelist and its veto.

use std::ops::Range;

use serde::Serialize;

use crate::config::{JobRules, Pattern, Veto};
use crate::history::{Outcome, Run};

/// The `long` policy trusts a session of more than this many tool calls and messages.
const LONG_SESSION: (usize, u32) = (5, 10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Keywords {
    Clean,
    /// Every hit lies inside a match of the whitelist.
    Expected,
    Vetoed,
    Hit,
}

impl Keywords {
    /// A hit after the whitelist, before the veto.
    pub fn matched(self) -> bool {
        matches!(self, Keywords::Vetoed | Keywords::Hit)
    }
}

pub struct KeywordScan {
    any: bool,
    /// The first hit that the whitelist leaves, in bytes of the response as it was written.
    pub hit: Option<Range<usize>>,
}

impl KeywordScan {
    pub fn of(run: &Run, rules: &JobRules) -> KeywordScan {
        let (Some(text), Some(words)) = (run.text_as_written(), &rules.keywords) else {
            return KeywordScan { any: false, hit: None };
        };
        let mut hits = words.0.find_iter(text).map(|hit| hit.range()).peekable();
        let any = hits.peek().is_some();
        let whitelisted = if any { matches_of(&rules.expected, text) } else { Vec::new() };
        KeywordScan { any, hit: hits.find(|hit| !lies_inside(hit, &whitelisted)) }
    }

    pub fn under(&self, veto: Veto, run: &Run) -> Keywords {
        match (self.any, &self.hit) {
            (false, _) => Keywords::Clean,
            (true, None) => Keywords::Expected,
            (true, Some(_)) if vetoes(veto, run) => Keywords::Vetoed,
            (true, Some(_)) => Keywords::Hit,
        }
    }

    /// The word, and the text around it.
    pub fn quote<'a>(&self, run: &'a Run) -> Option<(&'a str, String)> {
        let (response, hit) = run.response.as_ref().zip(self.hit.clone())?;
        let (text, word) = (&response.text, response.as_written().get(hit.clone())?);
        let shown_at = if text.get(hit.clone()) == Some(word) { Some(hit.start) } else { text.find(word) };
        // The word may stand inside a secret.
        let Some(at) = shown_at else { return Some((word, "…".to_owned())) };
        let line_start = text.get(..at)?.rfind('\n').map_or(0, |at| at + 1);
        let start = text.ceil_char_boundary(line_start.max(at.saturating_sub(60)));
        let around = text.get(start..)?.lines().next()?;
        let lead = if start > line_start { "…" } else { "" };
        Some((word, format!("{lead}{}", crate::text::excerpt(around, 140))))
    }
}

pub fn matches_of(patterns: &[Pattern], text: &str) -> Vec<Range<usize>> {
    patterns.iter().flat_map(|pattern| pattern.0.find_iter(text)).map(|found| found.range()).collect()
}

pub fn lies_inside(part: &Range<usize>, wholes: &[Range<usize>]) -> bool {
    wholes.iter().any(|whole| whole.start <= part.start && part.end <= whole.end)
}

pub fn vetoes(veto: Veto, run: &Run) -> bool {
    let (calls, messages) = LONG_SESSION;
    let is_long =
        run.transcript.as_ref().is_some_and(|session| session.calls.len() > calls && session.messages > messages);
    run.outcome == Outcome::Success
        && match veto {
            Veto::Always => run.session_completed != Some(false),
            Veto::Long => run.session_completed == Some(true) && is_long,
            Veto::Never => false,
        }
}
