//! A job's metric over time, with its threshold, notices and incidents. Readings that share a column are drawn once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::audit::View;
use crate::config::{Metric, Unit};
use crate::history::JobId;
use crate::replay::{Evaluation, IncidentResult, Notice, NoticeKind, Replayed, Sent, Signal};
use crate::say::{Count, DateForm, tell};
use crate::time::{DAY, Span, Time};

/// The area inside the axes, in the units of the template's `viewBox`.
pub const LEFT: f64 = 70.0;
pub const RIGHT: f64 = 945.0;
pub const TOP: f64 = 30.0;
pub const BOTTOM: f64 = 180.0;
/// Units across that share one mark.
const COLUMN: f64 = 3.0;

/// Maps values to whole units of the picture.
#[derive(Clone, Copy)]
pub struct Scale {
    pub values: (f64, f64),
    pub units: (f64, f64),
}

impl Scale {
    pub fn place(self, value: f64) -> i64 {
        let share = (value - self.values.0) / (self.values.1 - self.values.0);
        let share = if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
        (self.units.0 + share * (self.units.1 - self.units.0)).round() as i64
    }

    /// The multiples of a round step that lie on it, each with its place and its text.
    pub fn ticks(self, unit: Unit, show: impl Fn(f64) -> String) -> Value {
        let least = (self.values.1 - self.values.0) / 4.0;
        let power = 10f64.powf(least.log10().floor());
        let on_a_clock = [15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 10_800.0, 21_600.0, 43_200.0, DAY];
        let decimal = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power).find(|step| *step >= least);
        let step = match unit {
            Unit::Flag => 1.0,
            Unit::Seconds if least > 10.0 => {
                on_a_clock.into_iter().find(|step| *step >= least).unwrap_or((least / DAY).ceil() * DAY)
            }
            Unit::Count | Unit::Seconds => decimal.unwrap_or(1.0).max(1.0),
            _ => decimal.unwrap_or(1.0),
        };
        let first = (self.values.0 / step).ceil();
        let values = (0..=5).map(|index| (first + f64::from(index)) * step).filter(|value| *value <= self.values.1);
        values.map(|value| json!({"at": self.place(value), "text": show(value)})).collect()
    }
}

/// The jobs with the most notices and incidents, at most `most` of them.
pub fn timelines(view: &View, replayed: &Replayed, split: Option<Time>, most: usize) -> Value {
    let mut incidents: BTreeMap<JobId, usize> = BTreeMap::new();
    for part in replayed.results.iter().flat_map(|(incident, _)| &incident.parts) {
        *incidents.entry(part.job).or_default() += 1;
    }
    let interest = |sent: &Sent| sent.within(replayed.period).len() + incidents.get(&sent.job).unwrap_or(&0);
    let in_period = |signal: &Signal| signal.readings.iter().any(|reading| replayed.period.contains(reading.point.at));
    let mut jobs: Vec<_> =
        replayed.signals.iter().zip(&replayed.sent).filter(|(signal, _)| in_period(signal)).collect();
    jobs.sort_by_cached_key(|(_, sent)| Reverse(interest(sent)));
    let shown = jobs.iter().take(most).enumerate().filter(|(rank, (_, sent))| *rank == 0 || interest(sent) > 0);
    let plots: Vec<Value> =
        shown.map(|(_, (signal, sent))| NoticeChart { view, replayed, sent }.draw(signal, split)).collect();
    let left_out = jobs.len() - plots.len();
    let jobs = Count::of(left_out, "quieter job", "个较平静的任务");
    let note = tell!(view.voice(), en: "Not drawn: {jobs}.", zh: "另有 {jobs}未绘制。", jobs);
    json!({"plots": plots, "left_out": (left_out > 0).then_some(note)})
}

struct NoticeChart<'a> {
    view: &'a View<'a>,
    replayed: &'a Replayed<'a>,
    sent: &'a Sent<'a>,
}

impl NoticeChart<'_> {
    fn x(&self, at: Time) -> i64 {
        let Span { from, to } = self.replayed.period;
        Scale { values: (0.0, to.since(from)), units: (LEFT, RIGHT) }.place(at.since(from))
    }

    fn column(&self, at: Time) -> i64 {
        self.x(at) / COLUMN as i64
    }

    fn draw(&self, signal: &Signal, split: Option<Time>) -> Value {
        let (metric, period) = (self.replayed.rule.metric, self.replayed.period);
        let readings: Vec<&Evaluation> =
            signal.readings.iter().filter(|reading| period.contains(reading.point.at)).collect();
        let all = || readings.iter().flat_map(|reading| [reading.point.value, reading.threshold]);
        let top = if matches!(metric.unit(), Unit::Flag | Unit::Rate) { 1.0 } else { all().fold(0.0, f64::max) };
        let y = Scale {
            values: (all().fold(0.0, f64::min), if top > 0.0 { top } else { 1.0 }),
            units: (BOTTOM, TOP + 6.0),
        };
        let (mut line, mut threshold, mut breaches, mut dots) = (Vec::new(), Vec::new(), String::new(), String::new());
        for column in readings.chunk_by(|one, next| self.column(one.point.at) == self.column(next.point.at)) {
            let by_value = |a: &&&Evaluation, b: &&&Evaluation| a.point.value.total_cmp(&b.point.value);
            let mut ends: Vec<&&Evaluation> =
                column.iter().min_by(by_value).into_iter().chain(column.iter().max_by(by_value)).collect();
            ends.sort_by_key(|reading| reading.point.at);
            ends.dedup_by(|a, b| a.point.value == b.point.value);
            for reading in ends {
                let place = format!("{} {}", self.x(reading.point.at), y.place(reading.point.value));
                *(if reading.is_breach { &mut breaches } else { &mut dots }) += &format!("M{place}h0");
                line.push(place);
            }
            threshold
                .extend(column.last().map(|last| format!("{} {}", self.x(last.point.at), y.place(last.threshold))));
        }
        let notices = self.sent.within(period);
        json!({
            "job": self.view.name(signal.job),
            "caption": format!("{metric}, {}", self.view.say(Count::of(notices.len(), "notice", "条通知"))),
            "line": line.join(" "),
            "threshold": threshold.join(" "),
            "dots": dots,
            "breaches": breaches,
            "y_ticks": y.ticks(metric.unit(), |value| metric.show(value)),
            "x_ticks": self.days(),
            "incidents": self.incidents(),
            "alerts": self.alerts(),
            "notices": self.notices(notices, metric),
            "split": split.map(|split| self.x(split)),
        })
    }

    fn days(&self) -> Value {
        let (Span { from, to }, zone) = (self.replayed.period, self.view.zone);
        let (days, voice) = (to.since(from) / DAY, self.view.voice());
        let tick = |at: Time, form: DateForm| json!({"at": self.x(at), "text": form.show(at, voice)});
        if days < 2.0 {
            return (0..5)
                .map(|fifth| tick(from.plus(days * DAY * f64::from(fifth) / 5.0), DateForm::DayAndClock))
                .collect();
        }
        let midnights =
            zone.date(from).iter_days().skip(1).step_by((days / 8.0).ceil() as usize).map(|day| zone.midnight(day));
        midnights
            .take_while(|at| *at < to)
            .map(|at| tick(at, if days > 300.0 { DateForm::Full } else { DateForm::AlignedDay }))
            .collect()
    }

    /// Stretches that touch become one, as a path of bars.
    fn bars(&self, stretches: impl Iterator<Item = (Time, Option<Time>)>, top: f64, height: f64) -> String {
        let visible = stretches.filter(|(from, to)| self.replayed.period.overlaps(*from, *to));
        let ends: BTreeSet<(i64, i64)> =
            visible.map(|(from, to)| (self.x(from), self.x(to.unwrap_or(Time::MAX)))).collect();
        let mut bars: Vec<(i64, i64)> = Vec::new();
        for (left, right) in ends.into_iter().map(|(left, right)| (left, right.max(left + 2))) {
            match bars.last_mut().filter(|last| left <= last.1) {
                Some(last) => last.1 = last.1.max(right),
                None => bars.push((left, right)),
            }
        }
        bars.iter().map(|(left, right)| format!("M{left} {top}H{right}v{height}H{left}z")).collect()
    }

    fn incidents(&self) -> Value {
        let bars = |caught: bool| {
            let results = self
                .replayed
                .results
                .iter()
                .filter(|(_, result)| matches!(result, IncidentResult::Caught { .. }) == caught);
            let parts = results.flat_map(|(incident, _)| &incident.parts).filter(|part| part.job == self.sent.job);
            self.bars(parts.map(|part| (part.from, part.to)), TOP, BOTTOM - TOP)
        };
        json!({"caught": bars(true), "missed": bars(false)})
    }

    fn alerts(&self) -> String {
        self.bars(self.sent.episodes.iter().map(|episode| (episode.opened.at, episode.closed)), 13.0, 4.0)
    }

    /// One mark for the notices of a kind that would cover each other.
    fn notices(&self, notices: &[Notice], metric: Metric) -> Value {
        let mut marks = Vec::new();
        for kind in [NoticeKind::Recover, NoticeKind::Repeat, NoticeKind::Open] {
            let of_kind: Vec<&Notice> = notices.iter().filter(|notice| notice.kind == kind).collect();
            for alike in of_kind.chunk_by(|one, next| self.column(one.point.at) / 3 == self.column(next.point.at) / 3) {
                let [Notice { point, threshold, .. }, others @ ..] = alike else { continue };
                let (at, value, threshold) =
                    (self.view.clock(point.at), metric.show(point.value), metric.show(*threshold));
                let (voice, others) = (self.view.voice(), others.len());
                let text = tell!(
                    voice,
                    en: "{kind} at {at}: {value} against {threshold}{more}",
                    zh: "{at} {kind}：{value}，阈值 {threshold}{more}",
                    kind,
                    more = (others > 0).then(|| tell!(voice, en: ", and {others} more", zh: "，另有 {others} 条")),
                );
                marks.push(json!({"kind": kind.to_string(), "x": self.x(point.at), "text": text}));
            }
        }
        marks.into()
    }
}
