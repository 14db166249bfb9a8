//! The news of a rule of the config: the machine of `replay` goes on from where the last call left it.

use super::notice::{About, News};
use super::told::{JobKey, Told, Undo, Watch};
use crate::audit::View;
use crate::audit::alert_rule::machine::{self, Memory, Notice, NoticeKind, Seen, Sent};
use crate::audit::alert_rule::series::Series;
use crate::audit::alert_rule::signal::{Evaluation, Signal};
use crate::checks::RunKey;
use crate::config::{Alert, GroupBy, Metric};
use crate::history::{Delivery, JobId};
use crate::time::{HOUR, MINUTE, Time};

/// How long a queued message may still turn its run into a bad one.
const QUEUE_UNDECIDED: f64 = HOUR + MINUTE;

fn watched(view: &View, rule: &Alert) -> Vec<JobId> {
    view.jobs.iter().copied().filter(|job| rule.watches(view.job(*job))).collect()
}

/// A rule that keeps its name and watches something else is another rule. A new threshold is not.
fn key_of(rule: &Alert) -> String {
    format!("{} {} {}", rule.name, rule.metric, rule.pacing.group_by)
}

/// The longest ago that a rule was run on one of the jobs in view.
pub fn oldest_call(view: &View, rule: &Alert, told: &Told) -> Option<Time> {
    let key = key_of(rule);
    watched(view, rule).into_iter().filter_map(|job| told.watch(view, &key, job)).map(|watch| watch.asked_at).min()
}

pub fn news(view: &View, rule: &Alert, told: &mut Told, undo: &mut Undo) -> Vec<News> {
    let key = key_of(rule);
    let last_call = told.last_call_of(&key);
    let mut news = Vec::new();
    for job in watched(view, rule) {
        let before = told.watch(view, &key, job).cloned();
        if before.as_ref().is_some_and(|watch| watch.asked_at > view.audit.now) {
            continue;
        }
        let readings = SettledReadings::new(view, rule, job);
        let (own, memory) = match &before {
            Some(watch) => readings.news_after(rule, &watch.memory, Time::MIN),
            // For a job that is new to the rule, the past is passed over but for what it left open.
            None => readings.news_after(rule, &Memory::default(), last_call.unwrap_or(Time::MAX)),
        };
        let job = JobKey::of(view, job);
        if !own.is_empty() {
            undo.watches.push((key.clone(), job.clone(), before));
            news.extend(own);
        }
        told.watches.insert((key.clone(), job), Watch { asked_at: view.audit.now, memory });
    }
    news
}

fn news_of(rule: &Alert, sent: &Sent, notice: &Notice, quoted: Option<RunKey>) -> News {
    let point = notice.point;
    let run = point.run.map(|run| RunKey { job: sent.job, run });
    News {
        kind: notice.kind,
        at: point.at,
        since: sent.episodes[notice.episode].opened.at,
        jobs: vec![sent.job],
        cause_id: point.cause.map(str::to_owned),
        run,
        // Whoever wrote the rule has said how often they want to hear.
        interrupts: true,
        about: About::Rule {
            name: rule.name.clone(),
            metric: rule.metric,
            side: rule.condition.side,
            value: point.value,
            threshold: notice.threshold,
            quoted: quoted.or(run),
        },
    }
}

/// One job's readings, as far as they are settled.
struct SettledReadings<'a> {
    view: &'a View<'a>,
    signal: Signal<'a>,
}

impl<'a> SettledReadings<'a> {
    fn new(view: &'a View<'a>, rule: &Alert, job: JobId) -> SettledReadings<'a> {
        let audit = view.audit;
        let mut signal = Signal::of(&Series::of(audit, job, rule), rule.metric, rule.condition);
        let awaits_delivery = |reading: &Evaluation| {
            let judged = reading.point.run.map(|run| audit.run(RunKey { job, run }));
            judged.is_some_and(|judged| judged.run.delivery == Delivery::Queued && !judged.verdict.is_bad())
                && audit.now.since(reading.point.at) <= QUEUE_UNDECIDED
        };
        if matches!(rule.metric, Metric::Bad | Metric::PassRate) {
            let settled = signal.readings.iter().position(awaits_delivery);
            signal.readings.truncate(settled.unwrap_or(usize::MAX));
        }
        SettledReadings { view, signal }
    }

    /// Runs the machine on from `memory`. Of what it sends up to `told_until`, only the alerts that last are news.
    fn news_after(&self, rule: &Alert, memory: &Memory, told_until: Time) -> (Vec<News>, Memory) {
        let (sent, mut memory) = machine::resume(&self.signal, rule.pacing, memory, self.first_new(memory));
        let is_a_first_call = told_until == Time::MAX;
        let quoted = if is_a_first_call && rule.pacing.group_by == GroupBy::Job { self.latest_breach() } else { None };
        let mut news = Vec::new();
        for notice in &sent.notices {
            let lasted = sent.episodes[notice.episode].closed.is_none_or(|closed| closed > told_until);
            if notice.point.at > told_until || (notice.kind == NoticeKind::Open && lasted) {
                news.push(news_of(rule, &sent, notice, quoted));
            }
        }
        memory.seen = self.last_seen(memory.seen);
        (news, memory)
    }

    fn latest_breach(&self) -> Option<RunKey> {
        let breach = self.signal.readings.iter().rfind(|reading| reading.is_breach)?;
        Some(RunKey { job: self.signal.job, run: breach.point.run? })
    }

    fn run_id(&self, reading: &Evaluation) -> Option<&'a str> {
        reading.point.run.map(|run| &*self.view.job(self.signal.job).runs[run].id)
    }

    /// The first reading that the machine has not had. A store that is written late can move the last run's end, or
    /// show that its message was lost: such a run counts once, as a breach if it has become one.
    fn first_new(&self, memory: &Memory) -> usize {
        let Some(seen) = &memory.seen else { return 0 };
        let readings = &self.signal.readings;
        let by_time = readings.partition_point(|reading| reading.point.at <= seen.at);
        let is_that_run =
            |reading: &Evaluation| seen.run_id.is_some() && self.run_id(reading) == seen.run_id.as_deref();
        match readings.iter().rposition(is_that_run) {
            Some(place) if place + 1 < by_time => by_time,
            Some(place) if readings[place].is_breach && !seen.was_breach => place,
            Some(place) => place + 1,
            None => by_time,
        }
    }

    /// It never moves back, as it would when a store is briefly unreadable.
    fn last_seen(&self, before: Option<Seen>) -> Option<Seen> {
        let Some(reading) = self.signal.readings.last() else { return before };
        let run_id = self.run_id(reading).map(str::to_owned);
        let seen = Seen { at: reading.point.at, run_id, was_breach: reading.is_breach };
        match before {
            Some(before) if before.at > seen.at => Some(before),
            _ => Some(seen),
        }
    }
}
