//! `replay`, on histories small enough to work out on paper.

use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run, minutes, seconds, tools};
use crate::harness::{Bench, column, list};

pub const FAILED: [&str; 4] = ["--metric", "failed", "--above", "0"];
const HOUR: f64 = 3600.0;

/// An hourly job from 01:00 on 1 October. Each run takes a minute: `.` is good, and a letter fails for its own cause.
pub fn hourly(story: &str) -> Home {
    let mut home = Home::new(Era::V0_21).keep_everything();
    let job = home.add(Job::agent("Ledger export").cron("0 * * * *").created("2026-10-01 00:30"));
    for (hour, mark) in story.chars().enumerate() {
        let run = match mark {
            '.' => Run::answered(format!("Exported {} entries.", 100 + hour)),
            'a' => Run::failed("RuntimeError: HTTP 429: slow down"),
            'b' => Run::failed("RuntimeError: HTTP 401: the key was revoked"),
            _ => Run::failed("RuntimeError: HTTP 503: try later"),
        };
        home.run(&job, run.took(minutes(1)));
    }
    home
}

/// A blip at 03:00; `a` from 06:00 runs into `b` at 09:00, which ends at 11:00; `c` from 15:00 to 17:00.
const DAY: &str = "..c..aaabb....cc....";

fn only_rule(bench: &Bench, words: &[&str]) -> Value {
    list(&bench.json(&[&["replay"], words].concat())["rules"]).remove(0)
}

fn failed(bench: &Bench, words: &[&str]) -> Value {
    only_rule(bench, &[&FAILED, words].concat())
}

/// `open 03`, with the hour.
fn notices(rule: &Value) -> Vec<String> {
    let tell =
        |notice: &Value| format!("{} {}", notice["kind"].as_str().unwrap(), &notice["at"].as_str().unwrap()[11..13]);
    list(&rule["notices"]).iter().map(tell).collect()
}

/// True alerts of all alerts; caught and masked of all incidents.
fn counts(rule: &Value) -> [u64; 5] {
    ["true_alert_count", "open_count", "caught_count", "masked_count", "incident_count"]
        .map(|name| rule[name].as_u64().unwrap())
}

#[track_caller]
fn assert_near(value: &Value, seconds: f64) {
    assert!((value.as_f64().unwrap() - seconds).abs() < 5.0, "{value} is not {seconds}");
}

#[test]
fn scores_against_the_audits_own_incidents() {
    let bench = Bench::of(&hourly(DAY));
    let at_once = failed(&bench, &[]);
    assert_eq!(notices(&at_once), ["open 03", "recover 04", "open 06", "recover 11", "open 15", "recover 17"]);
    assert_eq!(counts(&at_once), [2, 3, 2, 1, 3]);
    assert_eq!((&at_once["precision"], &at_once["recall"]), (&json!(2.0 / 3.0), &json!(2.0 / 3.0)));
    assert!(at_once["masked"][0]["message"].as_str().unwrap().contains("401"));
    assert_near(&at_once["detection_time"], 60.0);
    assert_near(&at_once["reset_time"], 0.0);
    assert_eq!(at_once["flaps"], 1);

    let patient = failed(&bench, &["--for", "2", "--recover", "3"]);
    assert_eq!(notices(&patient), ["open 07", "recover 13", "open 16", "recover 19"]);
    assert_eq!(counts(&patient), [2, 2, 2, 1, 3]);
    assert_near(&patient["detection_time"], HOUR + 60.0);
    assert_near(&patient["reset_time"], 2.0 * HOUR);

    assert_eq!(counts(&failed(&bench, &["--group-by", "cause"])), [3, 4, 3, 0, 3]);
    assert_eq!(
        counts(&failed(&bench, &["--repeat", "always"])),
        [2, 3, 2, 1, 3],
        "a reminder of `a` is no notice of `b`"
    );
    assert_eq!(counts(&failed(&bench, &["--for", "4"])), [1, 1, 1, 0, 3], "the fourth failure in a row is `b`'s");
    assert_eq!(counts(&failed(&bench, &["--tolerance", "30m"])), [3, 3, 3, 1, 4]);
    assert_eq!(counts(&failed(&bench.with_config("tolerance = \"3h\""), &[])), [1, 3, 1, 0, 1]);
}

#[test]
fn an_empty_denominator_is_null() {
    let rule = failed(&Bench::of(&hourly("....")), &[]);
    assert!(
        ["precision", "recall", "detection_time", "reset_time"].iter().all(|score| rule[score].is_null()),
        "{rule}"
    );
}

#[test]
fn state_warms_up_before_the_window() {
    let bench = Bench::of(&hourly(DAY));
    let rule = failed(&bench, &["--for", "3", "--since", "2026-10-01 07:30", "--until", "2026-10-01 14:00"]);
    assert_eq!(notices(&rule), ["open 08", "recover 11"]);
    assert_eq!(counts(&rule), [1, 1, 1, 1, 2]);
}

#[test]
fn labels_replace_the_derived_truth() {
    let bench = Bench::of(&hourly(DAY));
    let rows = ["02:50,2026-10-01 03:30", "10:00,2026-10-01 10:30", "12:00,2026-10-01 13:00"];
    let plain = rows.map(|row| format!("Ledger export,2026-10-01 {row}\n")).concat();
    let saved = format!("\u{feff}Incidents\r\n\r\nJob;From;To\r\n{}", plain.replace(',', ";").replace('\n', "\r\n"));
    for content in [format!("job,from,to\n{plain}"), saved] {
        let rule = failed(&bench, &["--labels", &bench.user_file("labels.csv", content)]);
        assert_eq!((&rule["truth"], counts(&rule)), (&json!("labels"), [2, 3, 1, 1, 3]));
        assert_near(&rule["detection_time"], 11.0 * 60.0);
        assert_near(&rule["reset_time"], 31.0 * 60.0);
    }
    for (content, reason) in [
        ("job,from,to\nLedger exprot,2026-10-01,", "line 2: no job matches `Ledger exprot`; did you mean"),
        ("job,from,to\n*,2026-10-02,2026-10-01", "line 2: `to` lies before `from`"),
        ("job,from,to\n*,01/10/2026 03:00,01/10/2026 04:00", "date_order"),
        ("job,when\n*,2026-10-01", "no header with the columns job, from and to"),
    ] {
        let answer = bench.run(&["replay", "--labels", &bench.user_file("bad.csv", content)]);
        assert!(answer.code == 2 && answer.stderr.contains(reason), "{content}: {}", answer.stderr);
    }
}

#[test]
fn each_metric_reads_its_own_fact() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Queue watch").cron("0 * * * *").created("2026-10-01 00:30"));
    let usual = |text: &str| Run::answered(text).took(seconds(20)).tokens(900, 100).cost(0.01);
    home.runs(&job, 5, usual("Waiting: 12"));
    let retried = [tools::terminal_exit("depth", 1, "busy"), tools::terminal("depth", "1250")];
    let odd = usual("Waiting: 1,250, each with an error tag").calls(retried).tokens(4000, 500).cost(0.4);
    home.run(&job, odd.took(seconds(200)).late(minutes(10)));
    home.run(&job, usual("Waiting: 9").manual().at("2026-10-01 06:30"));
    let bench = Bench::of(&home);
    for (metric, above, value) in [
        ("duration", "3x median", 200.0),
        ("lateness", "5m", 600.0),
        ("tokens", "p95", 4500.0),
        ("cost", "0.1", 0.4),
        ("length", "20", 38.0),
        ("tool_errors", "0", 1.0),
        ("keyword", "0", 1.0),
        ("manual_rate", "8%", 1.0 / 7.0),
        ("value", "100", 1250.0),
    ] {
        let extract: &[&str] = if metric == "value" { &["--extract", r"waiting: (\S+)"] } else { &[] };
        let rule = only_rule(&bench, &[&["--metric", metric, "--above", above], extract].concat());
        let seen = rule["notices"][0]["value"].as_f64().unwrap_or_default();
        assert!(rule["open_count"] == 1 && (seen / value - 1.0).abs() < 0.01 && rule["recall"].is_null(), "{rule}");
    }
}

#[test]
fn silence_and_missed_slots_fire_with_no_run() {
    let mut home = hourly("......");
    home.set_now("2026-10-01 10:30");
    let bench = Bench::of(&home);
    let missed = only_rule(&bench, &["--metric", "missed", "--above", "1", "--repeat", "2h"]);
    assert_eq!(notices(&missed), ["open 08", "repeat 10"]);
    assert_eq!((&missed["notices"][0]["run_id"], &missed["recall"]), (&Value::Null, &json!(1.0)));
    let silence = only_rule(&bench, &["--metric", "silence", "--above", "3h"]);
    assert!(column(&list(&silence["notices"]), "at").concat().starts_with("2026-10-01T09:01"), "{silence}");
}

#[test]
fn days_are_counted_in_the_display_zone() {
    // Failures at 23:00 on 1 October, 01:00 on the 2nd and 01:00 on the 4th.
    let bench = Bench::of(&hourly(&format!("{}a.a{}a.", ".".repeat(22), ".".repeat(47))));
    let days = |rule: Value| (rule["days_firing"].clone(), rule["days_in_a_row"].clone(), rule["notice_count"].clone());
    assert_eq!(days(failed(&bench, &[])), (json!(3), json!(2), json!(6)));
    assert_eq!(days(failed(&bench, &["--tz", "Asia/Tokyo"])), (json!(2), json!(1), json!(6)));
}

#[test]
fn a_gate_exits_1_with_its_reason() {
    let bench = Bench::of(&hourly(DAY));
    for (gate, passing, failing, reason) in [
        ("--max-notices-per-day", "6", "5.5", "6.00 notices a day"),
        ("--max-firing-days", "1", "0", "fired on 1 day"),
        ("--max-days-in-a-row", "1", "0", "fired 1 day in a row"),
        ("--min-recall", "0.6", "70%", "caught 2 of 3 incidents"),
        ("--min-precision", "66%", "1", "2 of 3 alerts"),
        ("--no-masked", "--group-by=cause", "--group-by=job", "masked 1 of 3"),
    ] {
        let run = |value| bench.run(&[&["replay"], &FAILED[..], &[gate, value]].concat());
        let (passed, failed) = (run(passing), run(failing));
        assert_eq!((passed.code, failed.code), (0, 1), "{gate}");
        assert!(failed.stderr.contains(reason) && failed.stdout.contains("FAIL"), "{}", failed.stderr);
    }
}

#[test]
fn a_gate_that_cannot_be_evaluated_fails() {
    let bench = Bench::of(&hourly("......"));
    for words in [
        "--metric failed --above 0 --min-recall 0",
        "--metric failed --above 0 --min-precision 0",
        "--metric duration --above 1h --no-masked",
        "--metric value --extract absent --above 1 --max-notices-per-day 9",
    ] {
        let answer = bench.run(&format!("replay {words}").split(' ').collect::<Vec<_>>());
        assert!(answer.code == 1 && answer.stderr.contains("cannot be evaluated"), "{words}: {}", answer.stderr);
    }
}

#[test]
fn against_lists_what_a_change_adds_loses_and_moves() {
    let rule = |keys: &str| format!("[[alert]]\nmetric = \"failed\"\nabove = 0\n{keys}");
    let bench = Bench::of(&hourly(DAY)).with_config(&rule("for = 2\ngroup_by = \"cause\""));
    let against =
        |old: String| bench.json(&["replay", "--against", &bench.user_file("old.toml", old)])["against"].take();
    let hours = |alerts: &Value| {
        column(&list(alerts), "at").iter().map(|at| at[11..13].to_owned()).collect::<Vec<_>>().join(" ")
    };
    let changes = against(rule(""));
    assert_eq!(["added", "lost", "moved"].map(|kind| hours(&changes[kind])), ["10", "03", "07 16"]);
    let renamed = against(rule("for = 2\ngroup_by = \"cause\"\nname = \"old name\""));
    assert_eq!((&renamed["unchanged"], &renamed["added"], &renamed["lost"]), (&json!(3), &json!([]), &json!([])));
}

#[test]
fn against_judges_the_old_rules_with_the_old_whitelist() {
    let rule = "[[alert]]\nmetric = \"keyword\"\nabove = 0\n";
    let bench = Bench::of(&hourly("..."))
        .with_config(&format!("{rule}[keywords]\nwords = [\"exported\"]\nexpected = [\"exported\"]"));
    let old = bench.user_file("old.toml", format!("{rule}[keywords]\nwords = [\"exported\"]"));
    assert_eq!(list(&bench.json(&["replay", "--against", &old])["against"]["lost"]).len(), 1);
}

#[test]
fn against_warns_of_a_damaged_store_once() {
    let bench = Bench::of(&hourly("..."));
    std::fs::write(bench.source.join("cron/jobs.json"), "<html>").unwrap();
    let answer = bench.run(&["replay", "--against", &bench.user_file("old.toml", "")]);
    assert_eq!(answer.stderr.matches("cannot read").count(), 1, "{}", answer.stderr);
}

#[test]
fn presets_stand_in_until_a_rule_is_configured() {
    let bench = Bench::of(&hourly(DAY));
    let rules = list(&bench.json(&["replay"])["rules"]);
    assert_eq!(
        column(&rules, "name"),
        ["default", "every-failure", "hermes", "keyword-scan", "health-pass-rate", "health-manual-rate"]
    );
    assert_eq!(column(&rules[..3], "notice_count"), ["3", "11", "8"]);
    assert_eq!(only_rule(&bench, &["--rule", "hermes", "--for", "2"])["open_count"], 3);

    let bench =
        bench.with_config("[[alert]]\nname = \"mine\"\njobs = [\"Ledger exprot\"]\nmetric = \"bad\"\nabove = 0");
    let answer = bench.run(&["replay"]);
    assert!(
        answer.code == 2 && answer.stderr.contains("rule `mine`: no job matches `Ledger exprot`"),
        "{}",
        answer.stderr
    );
}

#[test]
fn every_format_names_the_rule() {
    let bench = Bench::of(&hourly(DAY));
    for command in ["replay", "tune"] {
        for format in ["table", "markdown", "html", "json"] {
            let text = bench.text(&[&[command, "--name", "<b>mine", "--format", format], &FAILED[..]].concat());
            assert!(text.contains("mine") && text.contains("recall"), "{command} {format}: {text}");
            assert!(format != "html" || text.contains("<polyline") && !text.contains("<b>"), "{command}: {text}");
        }
    }
    let csv = bench.text(&[&["replay", "--format", "csv"], &FAILED[..]].concat());
    assert!(csv.lines().nth(1).unwrap().starts_with("failed,failed,0,,,20 runs,1,1,never,job,20,6,3,0,3,"), "{csv}");
}

#[test]
fn the_page_stays_short_and_says_why_it_exits_1() {
    let bench = Bench::of(&hourly(&"...aa".repeat(60)));
    let answer =
        bench.run(&["replay", "--for", "3", "--rule", "every-failure", "--rule", "hermes", "--fail-on", "error"]);
    assert!(answer.stdout.lines().count() <= 80 && answer.stdout.contains("And 53 more"), "{}", answer.stdout);
    assert!(answer.code == 1 && answer.stderr.contains("exit 1 for --fail-on"), "{}", answer.stderr);
}
