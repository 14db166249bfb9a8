//! A metric's values over one job's history. They are taken once, whatever the number of settings tried on them.

use std::sync::LazyLock;

use regex::Regex;

use crate::audit::model::{Audit, Judged};
use crate::checks::Verdict;
use crate::config::{Alert, Metric, Pattern};
use crate::history::{JobId, Outcome, Trigger};
use crate::time::{Span, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point<'a> {
    /// When the value became known: a run's end, or a moment on the clock.
    pub at: Time,
    /// When its run began.
    pub began: Time,
    /// An index into the job's runs; `None` on the clock.
    pub run: Option<usize>,
    /// For a rate, whether this run counts towards it. For `silence`, whether it spoke.
    pub value: f64,
    /// The `cause_id` of a bad run.
    pub cause: Option<&'a str>,
}

pub struct Series<'a> {
    pub job: JobId,
    /// In order of time.
    pub points: Vec<Point<'a>>,
    /// When the job was known to be due: the clock stands still outside this.
    pub watched: Span,
    /// Pauses and lost records, in which silence proves nothing.
    pub excused: &'a [Span],
}

impl Point<'_> {
    pub fn on_the_clock(at: Time, value: f64) -> Self {
        Point { at, began: at, run: None, value, cause: None }
    }
}

impl<'a> Series<'a> {
    pub fn of(audit: &'a Audit, index: JobId, rule: &Alert) -> Series<'a> {
        let job = &audit.history.jobs[index];
        let point = |judged: Judged<'a>| {
            Some(Point {
                at: finish_of(judged).filter(|at| *at <= audit.now)?,
                began: judged.run.at,
                run: Some(judged.key.run),
                value: value_of(judged, rule)?,
                cause: judged.judgement.cause().map(|cause| cause.id.as_str()),
            })
        };
        let mut points: Vec<Point> = audit.runs_of(index).filter_map(point).collect();
        if rule.metric == Metric::Missed {
            points.extend(audit.timetable.missed(index).map(|slot| Point::on_the_clock(slot, 1.0)));
            // Where no miss could have been proven, zero misses is no finding.
            if !audit.timetable.jobs[index].is_checked && points.iter().all(|point| point.run.is_some()) {
                points.clear();
            }
        }
        if rule.metric == Metric::Trouble {
            points.extend(audit.timetable.missed(index).map(|slot| Point::on_the_clock(slot, 1.0)));
        }
        points.sort_by_key(|point| point.at);
        let last = points.last().map_or(Time::MIN, |point| point.at);
        let known_until = audit.history.profile_of(job).covered_until.unwrap_or(audit.now).min(audit.now);
        let due_until = if job.is_retired() { job.stopped_at.unwrap_or(last).min(known_until) } else { known_until };
        let watched = Span::new(points.first().map_or(known_until, |point| point.began), due_until.max(last));
        Series { job: index, points, watched, excused: &job.excused }
    }
}

/// `None` for a run that never ended, or never ran. A table may record an outcome and no end.
fn finish_of(Judged { run, verdict, .. }: Judged) -> Option<Time> {
    let has_an_outcome = matches!(run.outcome, Outcome::Success | Outcome::Failure);
    let finish = run.finished_at.or(has_an_outcome.then(|| run.last_seen()));
    finish.filter(|_| !matches!(verdict, Verdict::Running | Verdict::Skipped))
}

fn value_of(judged @ Judged { job, run, verdict, lateness, .. }: Judged, rule: &Alert) -> Option<f64> {
    let flag = |holds: bool| Some(f64::from(u8::from(holds)));
    match rule.metric {
        Metric::Failed => flag(verdict == Verdict::Failed),
        Metric::Bad => flag(verdict.is_bad()),
        Metric::Trouble if verdict.is_good() || verdict.is_bad() => flag(verdict.is_bad()),
        Metric::Trouble => None,
        Metric::Keyword => run.text().and(flag(judged.keywords().matched())),
        Metric::PassRate => flag(verdict.is_good()).filter(|_| verdict.is_good() || verdict.is_bad()),
        Metric::ManualRate => flag(run.trigger == Trigger::Manual).filter(|_| run.trigger != Trigger::Unknown),
        Metric::Duration => run.duration(),
        Metric::Lateness => lateness,
        Metric::Silence => flag(run.reached_somebody() || run.may_have_spoken()).filter(|_| job.owes_messages),
        Metric::Missed => Some(0.0),
        Metric::Tokens => run.usage.tokens().map(|tokens| tokens as f64),
        Metric::Cost => run.usage.cost(),
        Metric::Length => run.text_as_written().map(|text| text.chars().count() as f64),
        Metric::ToolErrors => {
            run.transcript.as_ref().map(|session| session.calls.iter().filter(|call| call.failed()).count() as f64)
        }
        Metric::Value => extract(rule.keys.extract.as_ref()?, run.text_as_written()?),
    }
}

/// The number in the first group that matched, or in the whole match if the pattern has no group.
fn extract(pattern: &Pattern, text: &str) -> Option<f64> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| crate::text::built_in(r"[-−]?\.?[0-9](?:[0-9,.]*[0-9])?(?:[eE][-+]?[0-9]+)?"));
    static GROUPED: LazyLock<Regex> =
        LazyLock::new(|| crate::text::built_in(r"^-?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?$"));
    let groups = pattern.0.captures(text)?;
    let found = groups.iter().skip(1).flatten().next().or(groups.get(0))?;
    let number = NUMBER.find(found.as_str())?.as_str().replace('−', "-");
    // A comma that does not group thousands may be a decimal mark; such a number is left unread.
    let number = if GROUPED.is_match(&number) { number.replace(',', "") } else { number };
    number.parse().ok().filter(|value: &f64| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extracts_numbers_as_reports_write_them() {
        let from = |pattern: &str, text| extract(&Pattern::try_from(pattern.to_owned()).unwrap(), text);
        assert_eq!(from(r"total: (\S+)", "Day 3. **Total: $12,480.50.**"), Some(12_480.5));
        assert_eq!(from(r"\S+ ?°C", "low of −3.5 °C"), Some(-3.5));
        assert_eq!(from(r"up (\d+)|down (\d+)", "down 7"), Some(7.0));
        assert_eq!(from(r"total: (\S+)", "Total: 12,5"), None);
        assert_eq!(from(r"total: (\S+)", "Total: n/a"), None);
    }
}
