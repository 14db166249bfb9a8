//! Series in, notices out: cases worked out on paper, and what must hold for any history.

use proptest::prelude::*;

use crate::audit::alert_rule::machine::{self, Notice, NoticeKind, Sent};
use crate::audit::alert_rule::series::{Point, Series};
use crate::audit::alert_rule::signal::Signal;
use crate::config::{Alert, Config};
use crate::history::JobId;
use crate::history::quantile;
use crate::time::{HOUR, Span, Time};

const START: Time = Time::from_micros(1_800_000_000_000_000);

fn rule(keys: &str) -> Alert {
    Config::parse(&format!("[[alert]]\n{}", keys.replace("; ", "\n")), "").unwrap().alert.remove(0)
}

/// One run an hour, watched until the last. A run's cause goes by its value.
fn hourly(values: &[f64]) -> Series<'static> {
    let point = |(hour, value): (usize, &f64)| {
        let at = START.plus(hour as f64 * HOUR);
        let cause = [None, Some("a"), Some("b")][*value as usize % 3];
        Point { at, began: at, run: Some(hour), value: *value, cause }
    };
    let points: Vec<Point> = values.iter().enumerate().map(point).collect();
    let watched = Span::new(START, points.last().map_or(START, |last| last.at));
    Series { job: JobId(0), points, watched, excused: &[] }
}

fn send<'a>(rule: &Alert, series: &Series<'a>) -> Sent<'a> {
    machine::run(&Signal::of(series, rule.metric, rule.condition), rule.pacing)
}

/// `open@2 recover@3.5`, in hours.
fn story_of(keys: &str, series: &Series) -> String {
    let tell = |notice: &Notice| format!("{}@{}", notice.kind, notice.point.at.since(START) / HOUR);
    send(&rule(keys), series).notices.iter().map(tell).collect::<Vec<_>>().join(" ")
}

fn story(keys: &str, values: &[u8]) -> String {
    story_of(keys, &hourly(&values.iter().copied().map(f64::from).collect::<Vec<_>>()))
}

#[test]
fn for_recover_and_repeat_pace_the_notices() {
    let paced = |keys: &str| story(&format!("metric = 'length'; above = 0; {keys}"), &[1, 0, 1, 1, 1, 1, 0, 1, 0, 0]);
    assert_eq!(paced(""), "open@0 recover@1 open@2 recover@6 open@7 recover@8");
    assert_eq!(paced("for = 2"), "open@3 recover@6");
    assert_eq!(paced("recover = 2"), "open@0 recover@9");
    assert_eq!(paced("for = 2; recover = 2; repeat = '2h'"), "open@3 repeat@5 repeat@7 recover@9");
    assert_eq!(paced("for = 3; repeat = 'always'"), "open@4 repeat@5 recover@6");
}

#[test]
fn each_cause_opens_once_and_only_a_clean_run_closes_it() {
    let by_cause = "metric = 'length'; above = 0; group_by = 'cause'";
    assert_eq!(story(by_cause, &[1, 2, 1, 2, 0]), "open@0 open@1 recover@4 recover@4");
    assert_eq!(story(&format!("{by_cause}; for = 2"), &[1, 2, 1, 0, 2]), "open@2 recover@3");
}

#[test]
fn a_baseline_needs_five_earlier_runs_and_takes_in_breaches() {
    let twice = "metric = 'length'; above = '2x median'; window = '5 runs'";
    assert_eq!(story(twice, &[10, 10, 10, 10, 99]), "");
    assert_eq!(story(twice, &[10, 10, 10, 10, 10, 20]), "");
    // By the fourth slow run, three of the five before it were slow.
    assert_eq!(story(twice, &[10, 10, 10, 10, 10, 30, 30, 30, 30]), "open@5 recover@8");
    assert_eq!(story(&twice.replace("5 runs", "4h"), &[10, 10, 10, 10, 10, 30]), "");
}

#[test]
fn a_floor_is_a_distance_from_the_median_on_either_side() {
    let values = [40, 40, 40, 40, 40, 9, 40, 10, 40, 11];
    assert_eq!(story("metric = 'length'; below = '0.5x median'; floor = 31", &values), "open@5 recover@6");
    assert_eq!(story("metric = 'length'; above = 'p50'; floor = 5", &[9, 9, 9, 9, 9, 13, 14]), "open@6");
}

#[test]
fn a_rate_counts_the_run_itself() {
    // Over five runs: 4/5 at hour 4, 3/5 at hours 5 and 6, and 4/5 again once hour 2 has left.
    let passes = [1, 1, 0, 1, 1, 0, 1, 1];
    assert_eq!(story("metric = 'pass_rate'; below = '80%'; window = '5 runs'", &passes), "open@5 recover@7");
    assert_eq!(story("metric = 'pass_rate'; below = 0.8; window = '5h'", &passes), "open@5 recover@7");
}

#[test]
fn silence_fires_and_repeats_by_the_clock() {
    let keys = "metric = 'silence'; above = '90m'; repeat = '75m'";
    assert_eq!(story(keys, &[1, 0, 0, 0, 0, 1, 1]), "open@1.5 repeat@2.75 repeat@4 recover@5");
    assert_eq!(story("metric = 'silence'; above = '1h'", &[1, 1, 1]), "");
    assert_eq!(story("metric = 'silence'; above = '2x median'", &[1, 1, 1, 1, 1, 1, 0, 0, 1]), "open@7 recover@8");

    let stopped = Series { watched: Span::new(START, START.plus(5.0 * HOUR)), ..hourly(&[1.0, 1.0]) };
    assert_eq!(story_of(keys, &stopped), "open@2.5 repeat@3.75");
    let pause = [Span::new(START.plus(2.0 * HOUR), START.plus(3.0 * HOUR))];
    assert_eq!(story_of(keys, &Series { excused: &pause, ..stopped }), "open@4.5");
}

#[test]
fn an_alert_that_soon_returns_is_flapping() {
    let sent = send(&rule("metric = 'length'; above = 0"), &hourly(&[1., 0., 0., 0., 1., 0., 0., 0., 0., 1.]));
    assert_eq!(sent.episodes.iter().map(|episode| episode.flaps).collect::<Vec<_>>(), [false, true, false]);
}

const ON_RUNS: &str = "metric = '(length'; above = (0|2|'p75'|'1\\.5x median')|length'; below = 'p25'; floor = 1\
                       |pass_rate'; below = 0\\.9)";
const ON_THE_CLOCK: &str = "metric = 'silence'; above = '(90m|2h|1x median)'";
const PACING: &str = "window = '(5 runs|9 runs|7h)'; recover = [1-3]; repeat = '(never|always|150m)'; \
                      group_by = '(job|cause)'";

fn values() -> impl Strategy<Value = Vec<f64>> {
    proptest::collection::vec(prop_oneof![Just(0.0), (0..6u8).prop_map(f64::from)], 1..60)
}

proptest! {
    #![proptest_config(crate::text::seeded_cases(300))]

    #[test]
    fn later_runs_never_change_an_earlier_notice(
        watch in prop_oneof![ON_RUNS, ON_THE_CLOCK], pacing in PACING, values in values(), cut in 1..60usize,
    ) {
        let rule = rule(&format!("{watch}; {pacing}"));
        let short = hourly(&values[..cut.min(values.len())]);
        // A limit on the clock that is reached at the very end has not passed yet.
        let known_until = short.watched.to.plus(if rule.metric.fires_by_the_clock() { 0.0 } else { 1.0 });
        let (earlier, all) = (send(&rule, &short), send(&rule, &hourly(&values)));
        let past = Span::new(START, known_until);
        prop_assert_eq!(earlier.within(past), all.within(past));
    }

    #[test]
    fn a_larger_for_never_opens_more_alerts(watch in ON_RUNS, pacing in PACING, values in values(), runs in 1..5u32) {
        let opens = |runs: u32| send(&rule(&format!("{watch}; {pacing}; for = {runs}")), &hourly(&values)).episodes.len();
        prop_assert!(opens(runs + 1) <= opens(runs));
    }

    #[test]
    fn every_alert_opens_first_and_recovers_last(watch in prop_oneof![ON_RUNS, ON_THE_CLOCK], pacing in PACING, values in values()) {
        let sent = send(&rule(&format!("{watch}; {pacing}")), &hourly(&values));
        prop_assert!(sent.notices.is_sorted_by_key(|notice| notice.point.at));
        for (index, episode) in sent.episodes.iter().enumerate() {
            let mut kinds: Vec<NoticeKind> =
                sent.notices.iter().filter(|notice| notice.episode == index).map(|notice| notice.kind).collect();
            prop_assert_eq!(kinds.remove(0), NoticeKind::Open);
            if episode.closed.is_some() {
                prop_assert_eq!(kinds.pop(), Some(NoticeKind::Recover));
            }
            prop_assert!(kinds.iter().all(|kind| *kind == NoticeKind::Repeat));
        }
    }

    #[test]
    fn a_sliding_percentile_equals_one_taken_afresh(values in values(), runs in 5..12usize, rank in 0..=100u8) {
        let rule = rule(&format!("metric = 'length'; above = 'p{rank}'; window = '{runs} runs'"));
        let readings = Signal::of(&hourly(&values), rule.metric, rule.condition).readings;
        let afresh = |run: usize| quantile(&mut values[run.saturating_sub(runs)..run].to_vec(), f64::from(rank) / 100.0);
        let thresholds: Vec<f64> = readings.iter().map(|reading| reading.threshold).collect();
        prop_assert_eq!(thresholds, (5..values.len()).filter_map(afresh).collect::<Vec<_>>());
    }
}
