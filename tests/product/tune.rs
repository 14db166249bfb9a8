//! `tune`: what it chooses, what it chooses on, and when it declines.

use chrono::{Datelike, Timelike};
use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run};
use crate::harness::{Bench, column, list};
use crate::replay::{FAILED, hourly};

/// Two blips and one incident of three runs, in 15 runs.
const SHIFT: &str = "..a...aaa...a..";

fn tune(bench: &Bench, words: &[&str]) -> Value {
    bench.json(&[&["tune"], &FAILED[..], words].concat())
}

#[test]
fn the_quietest_setting_that_catches_the_most_wins_and_reads_back() {
    let bench = Bench::of(&hourly(&SHIFT.repeat(3)));
    let tuning = tune(&bench, &["--vary", "for=1..4"]);
    let settings = list(&tuning["settings"]);
    assert_eq!(column(&settings, "notice_count"), ["12", "4", "4", "0"]);
    assert_eq!(column(&settings, "caught_count"), ["2", "2", "2", "0"]);
    assert_eq!(column(&settings, "later_notice_count"), ["6", "2", "2", "0"]);
    assert_eq!(column(&list(&tuning["frontier"]), "for"), ["4", "2"], "`for = 3` is as quiet, and an hour slower");
    assert_eq!((&tuning["best"]["for"], &tuning["best"]["later_recall"]), (&json!(2), &json!(1.0)));

    let bench = bench.with_config(tuning["toml"].as_str().unwrap());
    let rule = &bench.json(&["replay"])["rules"][0];
    assert_eq!((&rule["notice_count"], &rule["precision"]), (&json!(6), &json!(1.0)));
}

#[test]
fn the_later_history_has_no_say_in_the_choice() {
    // Only the later history has an incident of two runs.
    let bench = Bench::of(&hourly(&format!("{}......aa.......", SHIFT.repeat(2))));
    let tuning = tune(&bench, &["--vary", "for=1,3"]);
    assert_eq!((&tuning["best"]["for"], &tuning["best"]["later_recall"]), (&json!(3), &json!(0.0)));
    assert!(tuning["cautions"][0].as_str().unwrap().contains("caught less than the rule as given"));
}

#[test]
fn it_declines_on_too_little_and_says_how_much_more_it_needs() {
    let tuning = tune(&Bench::of(&hourly(SHIFT)), &[]);
    assert!(tuning["best"].is_null() && tuning["toml"].is_null());
    let reason = tuning["declined"].as_str().unwrap();
    assert!(reason.contains("needs 15 more runs and 1 more incident, about 1 day more"), "{reason}");
}

#[test]
fn it_declines_without_labels_for_a_metric_that_is_no_verdict() {
    let tuning = Bench::sample().json(&["tune", "--metric", "duration", "--vary", "above=2x..4x"]);
    assert!(tuning["declined"].as_str().unwrap().contains("--labels") && tuning["best"].is_null());
    assert_eq!(column(&list(&tuning["settings"]), "above"), ["2x median", "3x median", "4x median"]);
}

#[test]
fn a_sweep_agrees_with_replaying_each_setting() {
    let bench = Bench::of(&hourly(&"..ab.aabb..c.cc".repeat(3)));
    let tuning = tune(&bench, &["--vary", "for=1..2", "--vary", "recover=1,2", "--vary", "group_by=job,cause"]);
    for setting in list(&tuning["settings"]) {
        let flag = |key: &str| format!("--{key}={}", column(std::slice::from_ref(&setting), key)[0]);
        let flags = ["for", "recover", "group_by"].map(flag);
        let until = ["replay", "--until", tuning["split_at"].as_str().unwrap()];
        let rule = &bench.json(&[&until, &FAILED[..], &flags.each_ref().map(String::as_str)].concat())["rules"][0];
        for figure in ["notice_count", "precision", "recall", "masked_count", "detection_time", "reset_time"] {
            assert_eq!(rule[figure], setting[figure], "{figure} with {flags:?}");
        }
    }
}

#[test]
fn a_sweep_that_makes_no_sense_is_refused() {
    let bench = Bench::of(&hourly(SHIFT));
    for (first, second, reason) in [
        ("for=1..2", "for=3", "varied twice"),
        ("for=1..1000", "recover=1..1000", "at most 100000 settings"),
        ("for=1", "above=0..1", "can never fire"),
        ("for=1", "recovr=1", "did you mean `recover`"),
    ] {
        let answer = bench.run(&[&["tune", "--vary", first, "--vary", second], &FAILED[..]].concat());
        assert!(answer.code == 2 && answer.stderr.contains(reason), "{}", answer.stderr);
    }
}

/// A 20-minute job with nine blips and three outages, and a daily one that fails twice.
fn two_cadences() -> Bench {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let (poll, close) = (Job::script("Poll").cron("*/20 * * * *"), Job::script("Daily [close]").cron("5 1 * * *"));
    let (poll, close) = (home.add(poll), home.add(close));
    let failing = |fails: bool, error: &str| if fails { Run::failed(error) } else { Run::silent() };
    home.run_until(&poll, "2026-10-07", |slot| {
        let is_a_blip = slot.day() % 2 == 1 && slot.hour() % 8 == 4 && slot.minute() == 0;
        failing(is_a_blip || (slot.day() % 2 == 0 && (9..13).contains(&slot.hour())), "the queue is locked")
    });
    home.run_until(&close, "2026-10-07", |slot| failing(slot.day() % 3 == 2, "no ledger"));
    Bench::of(&home)
}

/// The alerts that each advised rule opens, and the notices a day of them all.
fn replayed(bench: Bench, tuning: &Value) -> (Vec<String>, f64) {
    let rules = list(&bench.with_config(tuning["toml"].as_str().unwrap()).json(&["replay"])["rules"]);
    (column(&rules, "open_count"), rules.iter().map(|rule| rule["notices_per_day"].as_f64().unwrap()).sum())
}

#[test]
fn each_cadence_gets_its_own_rule() {
    let bench = two_cadences();
    let tuning = tune(&bench, &[]);
    let advice = list(&tuning["advice"]);
    assert_eq!([column(&advice, "cadence"), column(&advice, "for")], [["hourly", "sparse"], ["2", "1"]]);
    assert_eq!(tuning["best"]["for"], 1, "one rule for both must alert on every blip");
    let page = bench.text(&[&["tune", "--format", "html"], &FAILED[..]].concat());
    assert!(page.contains(">one for all</text>") && !page.contains(">best</text>"));
    assert_eq!(replayed(bench, &tuning).0, ["3", "2"]);
}

#[test]
fn a_budget_is_kept_and_its_cost_is_told() {
    let bench = two_cadences();
    let refused = tune(&bench, &["--max-notices-per-day", "0.1"]);
    assert!(refused["toml"].is_null() && refused["declined"].as_str().unwrap().contains("No setting fits"));
    let tuning = tune(&bench, &["--max-notices-per-day", "1.2", "--vary", "for=1,2"]);
    assert!(tuning["cautions"].to_string().contains("The budget costs 1 incident"), "{}", tuning["cautions"]);
    let (_, per_day) = replayed(bench, &tuning);
    assert!(per_day > 0.0 && per_day <= 1.2, "{per_day}");
}

#[test]
fn where_nothing_can_be_scored_the_budget_chooses() {
    let words = ["tune", "--job", "Inventory sync", "--metric", "duration", "--above", "3x median"];
    assert!(Bench::sample().text(&words).contains("a day  notices"));
    let tuning = Bench::sample().json(&[&words[..], &["--max-notices-per-day", "0.5"]].concat());
    let per_day = |setting: &Value| setting["notices_per_day"].as_f64().unwrap();
    let (given, best) = (&tuning["given"], &tuning["best"]);
    assert!(per_day(given) > 0.5 && per_day(best) > 0.0 && per_day(best) <= 0.5, "{best}");
    assert_eq!(["above", "for", "recover"].iter().filter(|key| given[**key] != best[**key]).count(), 1, "{best}");
    assert!(tuning["cautions"][0].as_str().unwrap().contains("by volume alone"));
}
