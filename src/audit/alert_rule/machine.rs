//! The state machine that turns one job's breaches into notices.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::series::Point;
use super::signal::{Evaluation, Signal};
use crate::config::{GroupBy, Metric, Pacing, Repeat};
use crate::history::JobId;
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
    pub job: JobId,
    pub notices: Vec<Notice<'a>>,
    pub episodes: Vec<Episode<'a>>,
}

struct Open {
    episode: usize,
    last_notice: Time,
}

struct RuleStateMachine<'a> {
    pacing: Pacing,
    sent: Sent<'a>,
    /// Breaches since the last clean run, and open alerts: by cause, or all under `None`.
    breaches: BTreeMap<Option<&'a str>, u32>,
    open: BTreeMap<Option<&'a str>, Open>,
    clean_in_a_row: u32,
    /// The index of the reading that last closed an alert.
    recovered: Option<usize>,
}

/// Where a machine stands, as the state file keeps it. Alerts go by their cause, or all by the empty text.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub seen: Option<Seen>,
    clean_in_a_row: u32,
    breaches: BTreeMap<String, u32>,
    open: BTreeMap<String, Opening>,
}

/// The last reading that a machine has had.
#[derive(Clone, Serialize, Deserialize)]
pub struct Seen {
    pub at: Time,
    pub run_id: Option<String>,
    pub was_breach: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Opening {
    since: Time,
    last_notice: Time,
}

impl Memory {
    /// Takes back the times that a clock which ran ahead has left. What is open stays open.
    pub fn rewind_to(&mut self, now: Time) {
        if let Some(seen) = &mut self.seen {
            seen.at = seen.at.min(now);
        }
        for opening in self.open.values_mut() {
            opening.since = opening.since.min(now);
            opening.last_notice = opening.last_notice.min(now);
        }
    }
}

pub fn run<'a>(signal: &Signal<'a>, pacing: Pacing) -> Sent<'a> {
    let mut machine = RuleStateMachine::new(signal.job, pacing);
    machine.feed(signal, 0);
    machine.sent
}

/// Goes on from the reading at `first`, as if it had never stopped. What was open then becomes the first episodes.
pub fn resume<'a>(signal: &Signal<'a>, pacing: Pacing, memory: &'a Memory, first: usize) -> (Sent<'a>, Memory) {
    let group = |key: &'a String| Some(key.as_str()).filter(|key| !key.is_empty());
    let mut machine = RuleStateMachine::new(signal.job, pacing);
    machine.clean_in_a_row = memory.clean_in_a_row;
    machine.breaches = memory.breaches.iter().map(|(key, breaches)| (group(key), *breaches)).collect();
    for (episode, (key, opening)) in memory.open.iter().enumerate() {
        let opened = Point::on_the_clock(opening.since, 0.0);
        machine.sent.episodes.push(Episode { opened, closed: None, flaps: false });
        machine.open.insert(group(key), Open { episode, last_notice: opening.last_notice });
    }
    if let Some(last) = first.checked_sub(1) {
        machine.wait_after(signal, last);
    }
    machine.feed(signal, first);
    let key = |group: &Option<&str>| group.unwrap_or_default().to_owned();
    let opening =
        |open: &Open| Opening { since: machine.sent.episodes[open.episode].opened.at, last_notice: open.last_notice };
    let memory = Memory {
        seen: memory.seen.clone(),
        clean_in_a_row: machine.clean_in_a_row,
        breaches: machine.breaches.iter().map(|(group, breaches)| (key(group), *breaches)).collect(),
        open: machine.open.iter().map(|(group, open)| (key(group), opening(open))).collect(),
    };
    (machine.sent, memory)
}

impl<'a> Sent<'a> {
    fn add(&mut self, kind: NoticeKind, reading: &Evaluation<'a>, episode: usize) {
        self.notices.push(Notice { kind, point: reading.point, threshold: reading.threshold, episode });
    }
}

impl<'a> RuleStateMachine<'a> {
    fn new(job: JobId, pacing: Pacing) -> RuleStateMachine<'a> {
        let sent = Sent { job, notices: Vec::new(), episodes: Vec::new() };
        RuleStateMachine {
            pacing,
            sent,
            breaches: BTreeMap::new(),
            open: BTreeMap::new(),
            clean_in_a_row: 0,
            recovered: None,
        }
    }

    fn feed(&mut self, signal: &Signal<'a>, first: usize) {
        for (index, reading) in signal.readings.iter().enumerate().skip(first) {
            if reading.is_breach {
                self.breach(index, reading);
                self.wait_after(signal, index);
            } else if !(self.open.is_empty() && self.breaches.is_empty()) {
                self.clean(index, reading);
            }
        }
    }

    /// Lets the time from one reading to the next pass.
    fn wait_after(&mut self, signal: &Signal<'a>, index: usize) {
        let reading = &signal.readings[index];
        if reading.is_breach && signal.metric.fires_by_the_clock() {
            let next = signal.readings.get(index + 1).map_or(signal.until, |next| next.point.at);
            self.remind(reading, signal.metric, next);
        }
    }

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
