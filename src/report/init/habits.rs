//! What all of a job's healthy runs have in common, and so may be expected of the next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::audit::{Judged, View};
use crate::history::{JobId, Role, Run};
use crate::text::{built_in, head, tail};
use crate::time::HOUR;

/// Fewer healthy runs show no habit.
const FEWEST_RUNS: usize = 5;
/// A phrase is whitelisted once it has stood in so many healthy answers.
const RECURRING: usize = 3;
const MOST_LISTED: usize = 3;
/// Below this, length says little.
const SHORT: usize = 100;

pub struct Habits {
    /// Healthy, and not silent.
    pub runs: usize,
    /// Regular expressions for the words around a keyword.
    pub phrases: Vec<String>,
    pub tools: Vec<String>,
    /// The words that every answer starts with.
    pub opening: Option<String>,
    /// In characters.
    pub shortest: Option<usize>,
    /// In whole hours, for a job that speaks in every healthy run.
    pub longest_silence: Option<u64>,
}

impl Habits {
    pub fn of(view: &View, job: JobId) -> Option<Habits> {
        let healthy: Vec<Judged> = view.runs_of(job).filter(|judged| judged.verdict.is_healthy()).collect();
        let spoken: Vec<&Run> = healthy.iter().map(|judged| judged.run).filter(|run| run.silence.is_none()).collect();
        let answers: Vec<&str> = spoken.iter().filter_map(|run| run.text()).collect();
        if answers.len() < FEWEST_RUNS {
            return None;
        }
        let with_a_keyword = healthy.iter().filter(|judged| judged.keywords().matched());
        let keywords = view.audit.rules[job].keywords.as_ref();
        let gaps = spoken.windows(2).map(|pair| (pair[1].at.since(pair[0].at) / HOUR).round().max(1.0) as u64);
        let always_speaks = view.job(job).owes_messages && spoken.len() == healthy.len();
        Some(Habits {
            runs: answers.len(),
            phrases: keywords.map_or_else(Vec::new, |words| {
                recurring_phrases(&words.0, with_a_keyword.filter_map(|judged| judged.run.text()))
            }),
            tools: tools_of_all(&healthy),
            opening: common_opening(&answers),
            shortest: answers.iter().map(|answer| answer.chars().count()).min().filter(|chars| *chars >= SHORT),
            longest_silence: gaps.max().filter(|hours| always_speaks && *hours <= 48),
        })
    }
}

fn tools_of_all(healthy: &[Judged]) -> Vec<String> {
    let worked = healthy.iter().filter_map(|judged| judged.run.transcript.as_ref()).map(|transcript| {
        let calls = transcript.calls.iter().filter(|call| !call.failed() && call.role != Role::Bookkeeping);
        calls.map(|call| &*call.asked.tool).collect::<BTreeSet<&str>>()
    });
    let common = worked.clone().reduce(|common, tools| &common & &tools).filter(|_| worked.count() >= FEWEST_RUNS);
    common.into_iter().flatten().take(MOST_LISTED).map(str::to_owned).collect()
}

/// Up to the first figure, which the next run may change.
fn common_opening(answers: &[&str]) -> Option<String> {
    let first = answers.first()?;
    let stable = head(first, 60).split(|c: char| c.is_numeric() || c == '\n' || c == '[').next()?;
    let mut ends =
        stable.char_indices().filter(|(_, c)| !c.is_alphabetic()).map(|(at, _)| at).chain([stable.len()]).rev();
    let shared = ends.find(|end| answers.iter().all(|answer| answer.starts_with(head(stable, *end))))?;
    let words = head(stable, shared).trim_matches(|c: char| !c.is_alphabetic());
    (words.len() >= 6).then(|| words.to_owned())
}

fn recurring_phrases<'a>(keywords: &Regex, answers: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut answers_with: BTreeMap<String, usize> = BTreeMap::new();
    for answer in answers {
        let phrases: BTreeSet<String> =
            keywords.find_iter(answer).filter_map(|hit| around(answer, hit.range())).collect();
        phrases.into_iter().for_each(|phrase| *answers_with.entry(phrase).or_default() += 1);
    }
    let mut recurring: Vec<(String, usize)> =
        answers_with.into_iter().filter(|(_, answers)| *answers >= RECURRING).collect();
    recurring.sort_by_key(|(_, answers)| std::cmp::Reverse(*answers));
    recurring.into_iter().take(MOST_LISTED).map(|(phrase, _)| phrase).collect()
}

/// The keyword with the word on each side. Figures stay as they are: `0 errors` must not excuse `7 errors`.
fn around(answer: &str, hit: std::ops::Range<usize>) -> Option<String> {
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| built_in(r"(?:[A-Za-z0-9_]+|\p{Han}{1,3})[ :：]{0,2}\z"));
    static AFTER: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"\A[A-Za-z]*(?:[ :：*]{0,4}(?:[A-Za-z0-9_]+|\p{Han}{1,3}))?"));
    let before = BEFORE.find(tail(answer.get(..hit.start)?, 40)).map_or("", |found| found.as_str());
    let after = AFTER.find(head(answer.get(hit.end..)?, 40)).map_or("", |found| found.as_str());
    let phrase = regex::escape(&format!("{before}{}{after}", answer.get(hit)?));
    let edge = |is_a_figure: bool| if is_a_figure { r"\b" } else { "" };
    let (start, end) =
        (edge(before.starts_with(|c: char| c.is_ascii_digit())), edge(after.ends_with(|c: char| c.is_ascii_digit())));
    // The keyword by itself would excuse every use of it.
    (!before.is_empty() || after.contains(|c: char| !c.is_ascii_alphabetic())).then(|| format!("{start}{phrase}{end}"))
}
