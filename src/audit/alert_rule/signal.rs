//! A series laid against a threshold: which values are breaches, knowing only what came before each.

use std::collections::VecDeque;

use super::series::{Point, Series};
use crate::config::{Condition, FEWEST_RUNS, Metric, Side, Threshold, Window};
use crate::history::{JobId, quantile};
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Evaluation<'a> {
    /// With the metric's own value.
    pub point: Point<'a>,
    pub threshold: f64,
    pub is_breach: bool,
}

pub struct Signal<'a> {
    pub job: JobId,
    pub metric: Metric,
    /// In order of time. A run that lacks the metric or a baseline has none.
    pub readings: Vec<Evaluation<'a>>,
    /// When the clock stops.
    pub until: Time,
}

impl<'a> Signal<'a> {
    pub fn of(series: &Series<'a>, metric: Metric, condition: Condition) -> Signal<'a> {
        let readings = match metric {
            Metric::Silence => silences(series, condition),
            Metric::Trouble => read(time_in_trouble(&series.points), condition),
            Metric::Missed => read(misses_in_a_row(&series.points), condition),
            Metric::PassRate | Metric::ManualRate => read(rates(&series.points, condition.window), condition),
            _ => read(series.points.iter().copied(), condition),
        };
        Signal { job: series.job, metric, readings, until: series.watched.to }
    }
}

fn read<'a>(points: impl Iterator<Item = Point<'a>>, condition: Condition) -> Vec<Evaluation<'a>> {
    let mut baseline = Baseline::new(condition);
    let reading = |point: Point<'a>| {
        let limit = baseline.limit(point.at);
        baseline.add(point.at, point.value);
        limit.map(|limit| limit.read(point))
    };
    points.filter_map(reading).collect()
}

/// For a plot: how long the job has been bad at each point. The default policy itself goes by the audit's bad periods.
fn time_in_trouble<'a>(points: &[Point<'a>]) -> impl Iterator<Item = Point<'a>> {
    points.iter().scan(None, |since: &mut Option<Time>, point| {
        *since = if point.value > 0.0 { since.or(Some(point.began)) } else { None };
        Some(Point { value: since.map_or(0.0, |since| point.at.since(since)), ..*point })
    })
}

fn misses_in_a_row<'a>(points: &[Point<'a>]) -> impl Iterator<Item = Point<'a>> {
    points.iter().scan(0.0, |missed, point| {
        *missed = if point.run.is_some() { 0.0 } else { *missed + 1.0 };
        Some(Point { value: *missed, ..*point })
    })
}

/// Each over the window that ends with its run. It is put down to the latest bad run.
fn rates<'a>(points: &[Point<'a>], window: Window) -> impl Iterator<Item = Point<'a>> {
    let fewest = if let Window::Runs(runs) = window { runs.min(FEWEST_RUNS) } else { FEWEST_RUNS };
    let (mut first, mut sum, mut cause) = (0, 0.0, None);
    points.iter().enumerate().filter_map(move |(index, point)| {
        (sum, cause) = (sum + point.value, point.cause.or(cause));
        while first < index && has_left(window, index + 1 - first, points[first].at, point.at) {
            (sum, first) = (sum - points[first].value, first + 1);
        }
        let runs = index + 1 - first;
        (runs >= fewest).then(|| Point { value: sum / runs as f64, cause, ..*point })
    })
}

/// Whether the oldest of `held` values lies outside the window that ends `now`.
fn has_left(window: Window, held: usize, oldest: Time, now: Time) -> bool {
    match window {
        Window::Runs(runs) => held > runs,
        Window::Seconds(seconds) => now.since(oldest) >= seconds,
    }
}

/// A breach at the moment that a silence passes its limit, and at each silent run after. A message is a clean reading.
fn silences<'a>(series: &Series<'a>, condition: Condition) -> Vec<Evaluation<'a>> {
    let (mut readings, mut baseline) = (Vec::new(), Baseline::new(condition));
    let mut since = series.watched.from;
    let (mut limit, mut has_passed, mut has_spoken) = (baseline.limit(since), false, false);
    let end = series.points.last().map(|_| Point::on_the_clock(series.watched.to, 0.0));
    for point in series.points.iter().chain(&end) {
        if let Some(threshold) = limit.map(Limit::threshold).filter(|_| !has_passed) {
            for excuse in series.excused {
                if excuse.from <= since.plus(threshold).min(point.at) && excuse.to > since {
                    since = excuse.to;
                }
            }
            has_passed = point.at.since(since) > threshold;
            let passing = Point::on_the_clock(since.plus(threshold), threshold);
            readings.extend(has_passed.then_some(Evaluation { point: passing, threshold, is_breach: true }));
        }
        let (spoke, silence) = (point.value > 0.0, point.at.since(since).max(0.0));
        if let Some(limit) = limit.filter(|_| point.run.is_some()) {
            let point = Point { value: if spoke { 0.0 } else { silence }, cause: None, ..*point };
            readings.push(Evaluation { point, threshold: limit.threshold(), is_breach: has_passed && !spoke });
        }
        if spoke {
            if has_spoken {
                baseline.add(point.at, silence);
            }
            (since, limit, has_passed, has_spoken) = (point.at, baseline.limit(point.at), false, true);
        }
    }
    readings
}

#[derive(Clone, Copy)]
struct Limit {
    side: Side,
    /// A breach lies strictly beyond this,
    strict: f64,
    /// and at or beyond this: the median, moved by the floor.
    floor: Option<f64>,
}

impl Limit {
    fn threshold(self) -> f64 {
        let floor = self.floor.unwrap_or(self.strict);
        if self.side == Side::Above { self.strict.max(floor) } else { self.strict.min(floor) }
    }

    fn read(self, point: Point) -> Evaluation {
        let is_breach = match self.side {
            Side::Above => point.value > self.strict && self.floor.is_none_or(|floor| point.value >= floor),
            Side::Below => point.value < self.strict && self.floor.is_none_or(|floor| point.value <= floor),
        };
        Evaluation { point, threshold: self.threshold(), is_breach }
    }
}

/// The earlier values in the window, also kept sorted so that a long window costs little.
struct Baseline {
    condition: Condition,
    by_time: VecDeque<(Time, f64)>,
    sorted: Vec<f64>,
}

impl Baseline {
    fn new(condition: Condition) -> Baseline {
        Baseline { condition, by_time: VecDeque::new(), sorted: Vec::new() }
    }

    fn place(&self, value: f64) -> usize {
        self.sorted.partition_point(|held| held.total_cmp(&value).is_lt())
    }

    fn add(&mut self, at: Time, value: f64) {
        if self.condition.needs_a_baseline() {
            self.by_time.push_back((at, value));
            self.sorted.insert(self.place(value), value);
        }
    }

    fn quantile(&self, share: f64) -> Option<f64> {
        let last = self.sorted.len().checked_sub(1).filter(|_| self.sorted.len() >= FEWEST_RUNS)?;
        let place = share * last as f64;
        quantile(&mut [self.sorted[place as usize], self.sorted[place.ceil() as usize]], place.fract())
    }

    /// `None` while there are too few earlier values.
    fn limit(&mut self, now: Time) -> Option<Limit> {
        let Condition { side, threshold, floor, window } = self.condition;
        while let Some(&(at, value)) = self.by_time.front()
            && has_left(window, self.by_time.len(), at, now)
        {
            self.by_time.pop_front();
            self.sorted.remove(self.place(value));
        }
        let strict = match threshold {
            Threshold::Fixed(amount) => amount.value(),
            Threshold::Median(factor) => factor * self.quantile(0.5)?,
            Threshold::Percentile(rank) => self.quantile(rank / 100.0)?,
        };
        let floor = match (floor, side) {
            (None, _) => None,
            (Some(floor), Side::Above) => Some(self.quantile(0.5)? + floor.value()),
            (Some(floor), Side::Below) => Some(self.quantile(0.5)? - floor.value()),
        };
        Some(Limit { side, strict, floor })
    }
}
