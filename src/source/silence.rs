//! The markers by which a job asks for silence, and the rules by which schedulers have read them.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{built_in, head, tail};

const SILENT: &str = "[SILENT]";

/// Which rule for silence was in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SilenceRule {
    /// Hermes up to 0.17: the marker counts anywhere.
    Anywhere,
    /// Hermes 0.18 and 0.19: it must open the response, or be its first or last line.
    Exact,
    /// Later: also translated, or wrapped in punctuation.
    Loose,
    Unknown,
}

/// How a response holds a silence marker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    Exact,
    /// In the right place, translated or wrapped in punctuation.
    Loose,
    /// At the end of the last line of prose: meant as a marker, honoured only under `SilenceRule::Anywhere`.
    Trailing,
    /// Somewhere inside a report.
    Quoted,
    /// Nothing but an attempt at a marker that no era honours.
    Broken,
}

impl Marker {
    pub fn of(response: &str) -> Option<Marker> {
        static ANYWHERE: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?i-u:silent|no[_ ]+reply)|静默|沉默"));
        const TOKENS: [&str; 4] = [SILENT, "SILENT", "NO_REPLY", "NO REPLY"];
        const TRANSLATED: [&str; 4] = ["[静默]", "静默", "[沉默]", "沉默"];
        if response == SILENT {
            return Some(Marker::Exact);
        }
        // Away from its ends, a response can hold a marker only after a bracket.
        let after_a_bracket = |at: usize| {
            response.as_bytes()[at..]
                .get(..SILENT.len())
                .is_some_and(|word| word.eq_ignore_ascii_case(SILENT.as_bytes()))
        };
        let at_an_end = ANYWHERE.is_match(head(response, 80)) || ANYWHERE.is_match(tail(response, 80));
        if !at_an_end && !memchr::memchr_iter(b'[', response.as_bytes()).any(after_a_bracket) {
            return None;
        }
        let text = response.trim().to_uppercase();
        let edges = [text.lines().next(), text.lines().next_back()]
            .map(|line| crate::text::excerpt(line.unwrap_or_default(), 65));
        let bare = |line: &str| line.trim_matches(|c: char| !c.is_alphanumeric() && !matches!(c, '[' | ']')).to_owned();
        let is_token = |line: &str| TOKENS.contains(&line) || TRANSLATED.contains(&line);
        if text.starts_with(SILENT) || edges.iter().any(|line| TOKENS.contains(&line.as_str())) {
            Some(Marker::Exact)
        } else if edges.iter().any(|line| is_token(&bare(line)))
            || text.starts_with("[静默]")
            || text.starts_with("[沉默]")
        {
            Some(Marker::Loose)
        } else if bare(tail(&text, 64)).ends_with(SILENT) {
            Some(Marker::Trailing)
        } else if text.contains(SILENT) {
            Some(Marker::Quoted)
        } else {
            is_token(text.trim_matches(|c: char| !c.is_alphanumeric())).then_some(Marker::Broken)
        }
    }

    /// Whether the scheduler of an era sent nothing for this response.
    pub fn silences(self, response: &str, era: SilenceRule) -> bool {
        match (era, self) {
            (SilenceRule::Anywhere, _) => response.to_uppercase().contains(SILENT),
            (_, Marker::Exact)
            | (SilenceRule::Loose | SilenceRule::Unknown, Marker::Loose)
            | (SilenceRule::Unknown, Marker::Trailing) => true,
            _ => false,
        }
    }
}

/// Whether a text ends or opens with a marker, where no scheduler's era is known.
pub fn asks_for_silence(response: &str) -> bool {
    Marker::of(response).is_some_and(|marker| marker.silences(response, SilenceRule::Unknown))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_era_reads_markers_its_own_way() {
        for (response, silent) in [
            ("[silent] nothing new", [true, true, true]),
            ("A report.\n\nNO  REPLY", [false, true, true]),
            ("**[SILENT]**", [true, false, true]),
            ("【静默】", [false, false, true]),
            ("All calm. [SILENT]", [true, false, false]),
            ("One bot said [SILENT] twice.", [true, false, false]),
            ("[SILENT", [false, false, false]),
        ] {
            let marker = Marker::of(response).unwrap();
            let eras = [SilenceRule::Anywhere, SilenceRule::Exact, SilenceRule::Loose];
            assert_eq!(eras.map(|era| marker.silences(response, era)), silent, "{response}");
        }
        assert_eq!(Marker::of("The server was silent all night."), None);
    }
}
