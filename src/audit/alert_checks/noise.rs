//! Finds the notices that were repeated until nobody would read them.

use std::collections::{BTreeMap, HashSet};

use super::sent_notices;
use crate::audit::model::{Audit, Judged};
use crate::checks::signature::masked_line;
use crate::history::JobId;
use crate::time::{HOUR, Time};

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
    const ALERTS_REMEMBERED: usize = 20;
    if !audit.history.jobs[job].owes_messages {
        return Vec::new();
    }
    let mut failures: BTreeMap<&str, Vec<Judged>> = BTreeMap::new();
    for judged in sent_notices::failures(audit, job) {
        if let Some(cause) = judged.judgement.cause() {
            failures.entry(&cause.id).or_default().push(judged);
        }
    }
    let is_an_alert = |judged: &Judged| {
        judged.run.reached_somebody() && judged.judgement.cause().is_none() && audit.phrases.is_an_alert(judged.run)
    };
    let mut alerts: Vec<(HashSet<String>, Vec<Judged>)> = Vec::new();
    for judged in audit.runs_of(job).filter(|judged| !judged.job.is_our_own() && is_an_alert(judged)) {
        let words = wording(judged);
        match alerts.iter_mut().rev().take(ALERTS_REMEMBERED).find(|(known, _)| are_alike(known, &words)) {
            Some((_, notices)) => notices.push(judged),
            None => alerts.push((words, vec![judged])),
        }
    }
    let is_chained = |a: &Judged, b: &Judged| a.key.run + 1 == b.key.run || b.run.at.since(a.run.at) <= FORGOTTEN;
    let by_cause = failures.into_values().chain(alerts.into_iter().map(|(_, notices)| notices));
    by_cause
        .flat_map(|notices| notices.chunk_by(is_chained).filter_map(|chain| noise(audit, chain)).collect::<Vec<_>>())
        .collect()
}

/// The words of an alert's opening, or pairs of characters where a script has no spaces.
fn wording(alert: Judged) -> HashSet<String> {
    let opening = masked_line(&crate::text::excerpt(alert.run.text().unwrap_or_default(), 160));
    let pieces = |word: &str| {
        if word.is_ascii() {
            vec![word.to_owned()]
        } else {
            word.chars().zip(word.chars().skip(1)).map(|(a, b)| format!("{a}{b}")).collect()
        }
    };
    opening.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).flat_map(pieces).collect()
}

fn are_alike(a: &HashSet<String>, b: &HashSet<String>) -> bool {
    5 * a.intersection(b).count() >= 3 * a.len().max(b.len())
}

fn noise<'a>(audit: &'a Audit, notices: &[Judged<'a>]) -> Option<RepeatedNotices<'a>> {
    let last = notices.last()?;
    let zone = audit.history.profile_of(last.job).zone;
    let (mut days, mut today) = (0, None);
    let is_too_much = |(sent, notice): &(usize, &Judged)| {
        let day = zone.date(notice.run.last_seen());
        days = if today == Some(day) {
            days
        } else if today == day.pred_opt() {
            days + 1
        } else {
            1
        };
        today = Some(day);
        sent + 1 >= TIMES || days >= DAYS_IN_A_ROW
    };
    let established = notices.iter().enumerate().find(is_too_much)?.1.run.at;
    let has_moved_on = |later: &Judged| {
        later.verdict.is_good() || (later.verdict.is_bad() && later.judgement.cause() != last.judgement.cause())
    };
    let ended =
        audit.runs_of(last.key.job).skip(last.key.run + 1).find(has_moved_on).map(|later| later.run.last_seen());
    Some(RepeatedNotices {
        notices: notices.to_vec(),
        established,
        ended: ended.or(last.job.is_retired().then(|| last.run.last_seen())),
    })
}
