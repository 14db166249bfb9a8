//! The news of a rule of the config: the machine of `replay` goes on from where the last call left it.

use super::notice::{About, News};
use super::told::{JobKey, Told, Watch};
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

pub fn read_from(view: &View, rule: &Alert, told: &Told) -> Time {
    told.oldest_call(view, &key_of(rule), &watched(view, rule))
}

pub fn news(view: &View, rule: &Alert, told: &mut Told) -> Vec<News> {
    let (key, now) = (key_of(rule), view.audit.now);
    let last_call = told.last_call(&key);
    let mut news = Vec::new();
    for job in watched(view, rule) {
        let watch = told.watch(view, &key, job);
        if watch.is_some_and(|watch| watch.asked_at > now) {
            continue;
        }
        let track = Track::new(view, rule, job);
        let blank = Memory::default();
        let memory = watch.map_or(&blank, |watch| &watch.memory);
        let (sent, mut memory) = machine::resume(&track.signal, rule.pacing, memory, track.first_new(memory));
        // For a job that is new to the rule, the past is passed over but for what it left open.
        let told_until = if watch.is_some() { Time::MIN } else { last_call.unwrap_or(Time::MAX) };
        let is_news = |notice: &&Notice| {
            let lasted = sent.episodes[notice.episode].closed.is_none_or(|closed| closed > told_until);
            notice.point.at > told_until || (notice.kind == NoticeKind::Open && lasted)
        };
        for notice in sent.notices.iter().filter(is_news) {
            let mut one = news_of(rule, &sent, notice);
            if told_until == Time::MAX && rule.pacing.group_by == GroupBy::Job {
                one.quoted = track.latest_breach();
            }
            news.push(one);
        }
        memory.seen = track.last_seen(memory.seen);
        told.watches.insert((key.clone(), JobKey::of(view, job)), Watch { asked_at: now, memory });
    }
    news
}

fn news_of(rule: &Alert, sent: &Sent, notice: &Notice) -> News {
    let (point, job) = (notice.point, sent.job);
    let run = point.run.map(|run| RunKey { job, run });
    News {
        kind: notice.kind,
        at: point.at,
        since: sent.episodes[notice.episode].opened.at,
        jobs: vec![job],
        cause_id: point.cause.map(str::to_owned),
        run,
        quoted: run,
        about: About::Rule {
            name: rule.name.clone(),
            metric: rule.metric,
            side: rule.condition.side,
            value: point.value,
            threshold: notice.threshold,
        },
    }
}

/// One job's readings, as far as they are settled.
struct Track<'a> {
    view: &'a View<'a>,
    signal: Signal<'a>,
}

impl<'a> Track<'a> {
    fn new(view: &'a View<'a>, rule: &Alert, job: JobId) -> Track<'a> {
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
        Track { view, signal }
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
        let (Some(seen), readings) = (&memory.seen, &self.signal.readings) else { return 0 };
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
