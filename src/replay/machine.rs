//! The state machine that turns one job's breaches into notices.

use std::collections::BTreeMap;

use super::series::Point;
use super::signal::{Evaluation, Signal};
use crate::config::{GroupBy, Metric, Pacing, Repeat};
use crate::limits;
use crate::time::Time;

/// An alert that opens within this many runs of a recovery is flapping.
pub const FLAP_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum NoticeKind {
    Open,
    Repeat,
    Recover,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notice<'a> {
    pub kind: NoticeKind,
    pub point: Point<'a>,
    pub threshold: f64,
    /// An index into `Sent::episodes`.
    pub episode: usize,
}

/// One alert, from its `open` to its `recover`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episode<'a> {
    pub opened: Point<'a>,
    pub closed: Option<Time>,
    pub flaps: bool,
}

/// What a rule would have sent for one job, over all its history and in order of time.
#[derive(Debug)]
pub struct Sent<'a> {
    pub job: usize,
    pub notices: Vec<Notice<'a>>,
    pub episodes: Vec<Episode<'a>>,
}

struct Open {
    episode: usize,
    last_notice: Time,
}

struct Machine<'a> {
    pacing: Pacing,
    sent: Sent<'a>,
    /// Breaches since the last clean run, and open alerts: by cause, or all under `None`.
    breaches: BTreeMap<Option<&'a str>, u32>,
    open: BTreeMap<Option<&'a str>, Open>,
    clean_in_a_row: u32,
    /// The index of the reading that last closed an alert.
    recovered: Option<usize>,
}

pub fn run<'a>(signal: &Signal<'a>, pacing: Pacing) -> Sent<'a> {
    let sent = Sent { job: signal.job, notices: Vec::new(), episodes: Vec::new() };
    let (breaches, open) = (BTreeMap::new(), BTreeMap::new());
    let mut machine = Machine { pacing, sent, breaches, open, clean_in_a_row: 0, recovered: None };
    for (index, reading) in signal.readings.iter().enumerate() {
        if reading.is_breach {
            machine.breach(index, reading);
            if signal.metric.fires_by_the_clock() {
                let next = signal.readings.get(index + 1).map_or(signal.until, |next| next.point.at);
                machine.remind(reading, signal.metric, next);
            }
        } else if !(machine.open.is_empty() && machine.breaches.is_empty()) {
            machine.clean(index, reading);
        }
    }
    machine.sent
}

impl<'a> Sent<'a> {
    fn add(&mut self, kind: NoticeKind, reading: &Evaluation<'a>, episode: usize) {
        self.notices.push(Notice { kind, point: reading.point, threshold: reading.threshold, episode });
    }
}

impl<'a> Machine<'a> {
    fn breach(&mut self, index: usize, reading: &Evaluation<'a>) {
        let (at, group) = (reading.point.at, reading.point.cause.filter(|_| self.pacing.group_by == GroupBy::Cause));
        self.clean_in_a_row = 0;
        if let Some(open) = self.open.get_mut(&group) {
            let is_due = match self.pacing.repeat {
                Repeat::Never => false,
                Repeat::Always => true,
                Repeat::After(seconds) => at.since(open.last_notice) >= seconds,
            };
            if is_due {
                open.last_notice = at;
                self.sent.add(NoticeKind::Repeat, reading, open.episode);
            }
            return;
        }
        let breaches = self.breaches.entry(group).or_default();
        *breaches += 1;
        if *breaches >= self.pacing.open_after {
            let episode = self.sent.episodes.len();
            let flaps = self.recovered.take().is_some_and(|recovered| index - recovered <= FLAP_RUNS);
            self.sent.episodes.push(Episode { opened: reading.point, closed: None, flaps });
            self.sent.add(NoticeKind::Open, reading, episode);
            self.open.insert(group, Open { episode, last_notice: at });
        }
    }

    /// Only a clean run closes an alert: a failure of another cause is no recovery.
    fn clean(&mut self, index: usize, reading: &Evaluation<'a>) {
        self.breaches.clear();
        self.clean_in_a_row += 1;
        if self.clean_in_a_row >= self.pacing.recover {
            for Open { episode, .. } in std::mem::take(&mut self.open).into_values() {
                self.sent.episodes[episode].closed = Some(reading.point.at);
                self.sent.add(NoticeKind::Recover, reading, episode);
                self.recovered = Some(index);
            }
        }
    }

    /// A breach by the clock lasts until the next reading, and repeats without waiting for one.
    fn remind(&mut self, breach: &Evaluation<'a>, metric: Metric, until: Time) {
        let (Repeat::After(seconds), Some(open)) = (self.pacing.repeat, self.open.get_mut(&None)) else { return };
        let times = std::iter::successors(Some(open.last_notice), |at| Some(at.plus(seconds))).skip(1);
        for at in times.take_while(|at| *at < until).take(limits::REMINDERS_PER_GAP) {
            let growth = if metric == Metric::Silence { at.since(breach.point.at) } else { 0.0 };
            let point = Point::on_the_clock(at, breach.point.value + growth);
            self.sent.add(NoticeKind::Repeat, &Evaluation { point, ..*breach }, open.episode);
            open.last_notice = at;
        }
    }
}
