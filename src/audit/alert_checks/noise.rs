//! Finds the notices that were repeated until nobody would read them.

use std::collections::{BTreeMap, HashSet};

use super::sent_notices;
use crate::audit::model::{Audit, Judged};
use crate::checks::signature::masked_line;
use crate::history::JobId;
use crate::time::{HOUR, Time, Zone};

const TIMES: usize = 10;
const DAYS_IN_A_ROW: usize = 7;
/// Notices further apart than this, with a calm run between, are read afresh.
const FORGOTTEN: f64 = 36.0 * HOUR;

/// One job's notices for one cause, repeated until nobody would read them.
pub struct RepeatedNotices<'a> {
    pub notices: Vec<Judged<'a>>,
    /// The notice that made it noise.
    pub established: Time,
    /// The first run after its last notice that no longer had its cause.
    pub ended: Option<Time>,
}

pub fn noises(audit: &Audit, job: JobId) -> Vec<RepeatedNotices<'_>> {
    let mut noises = Vec::new();
    if !audit.history.jobs[job].owes_messages {
        return noises;
    }
    for notices in failures_by_cause(audit, job).into_iter().chain(alarms_by_wording(audit, job)) {
        noises.extend(notices.chunk_by(is_read_as_a_repeat).filter_map(|chain| noise(audit, chain)));
    }
    noises
}

fn failures_by_cause(audit: &Audit, job: JobId) -> Vec<Vec<Judged<'_>>> {
    let mut failures: BTreeMap<&str, Vec<Judged>> = BTreeMap::new();
    for judged in sent_notices::failures(audit, job) {
        if let Some(cause) = judged.judgement.cause() {
            failures.entry(&cause.id).or_default().push(judged);
        }
    }
    failures.into_values().collect()
}

/// The alarms that a working monitor sent. They have no cause of ours, so their words tell them apart.
fn alarms_by_wording(audit: &Audit, job: JobId) -> Vec<Vec<Judged<'_>>> {
    const WORDINGS_REMEMBERED: usize = 20;
    let mut alarms: Vec<(HashSet<String>, Vec<Judged>)> = Vec::new();
    for judged in audit.runs_of(job).filter(|judged| sent_an_alarm(audit, judged)) {
        let words = wording(judged);
        match alarms.iter_mut().rev().take(WORDINGS_REMEMBERED).find(|(known, _)| are_alike(known, &words)) {
            Some((_, notices)) => notices.push(judged),
            None => alarms.push((words, vec![judged])),
        }
    }
    alarms.into_iter().map(|(_, notices)| notices).collect()
}

fn sent_an_alarm(audit: &Audit, judged: &Judged) -> bool {
    if judged.job.is_our_own() || judged.judgement.cause().is_some() {
        return false;
    }
    judged.run.reached_somebody() && audit.phrases.is_an_alert(judged.run)
}

fn is_read_as_a_repeat(earlier: &Judged, later: &Judged) -> bool {
    earlier.key.run + 1 == later.key.run || later.run.at.since(earlier.run.at) <= FORGOTTEN
}

/// The words of an alarm's opening, or pairs of characters where a script has no spaces.
fn wording(alarm: Judged) -> HashSet<String> {
    let opening = masked_line(&crate::text::excerpt(alarm.run.text().unwrap_or_default(), 160));
    let mut words = HashSet::new();
    for word in opening.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        if word.is_ascii() {
            words.insert(word.to_owned());
        } else {
            words.extend(word.chars().zip(word.chars().skip(1)).map(|(a, b)| format!("{a}{b}")));
        }
    }
    words
}

fn are_alike(a: &HashSet<String>, b: &HashSet<String>) -> bool {
    5 * a.intersection(b).count() >= 3 * a.len().max(b.len())
}

fn noise<'a>(audit: &'a Audit, notices: &[Judged<'a>]) -> Option<RepeatedNotices<'a>> {
    let last = notices.last()?;
    let established = first_too_many(notices, audit.history.profile_of(last.job).zone)?;
    Some(RepeatedNotices { notices: notices.to_vec(), established, ended: end_after(audit, last) })
}

/// When the notice came that was one too many.
fn first_too_many(notices: &[Judged], zone: Zone) -> Option<Time> {
    let mut days_in_a_row = 0;
    let mut last_day = None;
    for (place, notice) in notices.iter().enumerate() {
        let day = zone.date(notice.run.last_seen());
        if last_day != Some(day) {
            days_in_a_row = if last_day == day.pred_opt() { days_in_a_row + 1 } else { 1 };
        }
        last_day = Some(day);
        if place + 1 >= TIMES || days_in_a_row >= DAYS_IN_A_ROW {
            return Some(notice.run.at);
        }
    }
    None
}

fn end_after(audit: &Audit, last: &Judged) -> Option<Time> {
    for later in audit.runs_of(last.key.job).skip(last.key.run + 1) {
        let has_another_cause = later.verdict.is_bad() && later.judgement.cause() != last.judgement.cause();
        if later.verdict.is_good() || has_another_cause {
            return Some(later.run.last_seen());
        }
    }
    if last.job.was_retired_by(audit.now) { Some(last.run.last_seen()) } else { None }
}
