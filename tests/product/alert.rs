//! `alert`: each notice once, however the calls are spaced, and otherwise nothing.

use std::fs;

use serde_json::Value;

use crate::builder::{Era, Home, Job, Run, Store, minutes};
use crate::disk::{LEDGER, resize};
use crate::harness::{Bench, column, list};
use crate::replay::hourly;

/// The notices of a call on 1 October or after, so many minutes past its midnight.
pub fn call(bench: &mut Bench, minute: i64) -> Vec<Value> {
    let midnight = chrono::DateTime::parse_from_rfc3339("2026-10-01T00:00:00Z").unwrap();
    bench.now = (midnight + minutes(minute)).to_rfc3339();
    list(&bench.json(&["alert"])["notices"])
}

pub fn calls(bench: &mut Bench, minutes: impl IntoIterator<Item = i64>) -> Vec<Value> {
    minutes.into_iter().flat_map(|minute| call(bench, minute)).collect()
}

/// `open 01T03:01`.
pub fn told(notices: &[Value]) -> Vec<String> {
    let (kinds, times) = (column(notices, "kind"), column(notices, "at"));
    kinds.iter().zip(times).map(|(kind, at)| format!("{kind} {}", &at[8..16])).collect()
}

fn now_told(bench: &Bench) -> Vec<String> {
    column(&list(&bench.json(&["alert"])["notices"]), "kind")
}

#[test]
fn calls_add_up_to_one_replay_however_they_are_spaced() {
    let home = hourly("..c..aaabba.a...cccccccc...b.");
    let rules = [
        "metric = 'failed'\nabove = 0\nfor = 2\nrecover = 2\nrepeat = '3h'",
        "metric = 'bad'\nabove = 0\ngroup_by = 'cause'\nrepeat = 'always'",
        "metric = 'pass_rate'\nbelow = '60%'\nwindow = '8h'",
        "metric = 'silence'\nabove = '30m'\nrepeat = '20m'",
    ];
    let config: String = rules.iter().zip(1..).map(|(keys, n)| format!("[[alert]]\nname = 'r{n}'\n{keys}\n")).collect();
    let end = 29 * 60 + 58;
    for step in [97, 420, end] {
        let mut bench = Bench::of(&home).with_config(&config);
        let printed = calls(&mut bench, (65..end).step_by(step as usize).chain([end]));
        for rule in list(&bench.json(&["replay"])["rules"]) {
            let of_rule: Vec<Value> = printed.iter().filter(|notice| notice["rule"] == rule["name"]).cloned().collect();
            let sent = list(&rule["notices"]);
            assert!(!sent.is_empty(), "{}", rule["name"]);
            assert_eq!(told(&of_rule), told(&sent), "{} every {step} minutes", rule["name"]);
            assert_eq!(column(&of_rule, "run_id"), column(&sent, "run_id"));
        }
    }
}

#[test]
fn a_daily_jobs_failure_is_told_at_once_and_an_acknowledged_one_never() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Tide table"));
    home.run(&job, Run::answered("High water is 4.2 m."));
    home.run(&job, Run::failed("RuntimeError: HTTP 401: no"));
    let bench = Bench::of(&home);
    let notice = bench.json(&["alert", "--dry-run"])["notices"][0].clone();
    let text = bench.text(&["alert"]);
    for part in ["Tide table", "HTTP 401: no", "key was refused", "cronaudit why --source", &job.id] {
        assert!(text.contains(part) && text.lines().count() <= 5, "{part}: {text}");
    }
    let again = bench.run(&["alert"]);
    assert_eq!((again.code, again.stdout + &again.stderr), (0, String::new()));
    let ack = format!("[[ack]]\ncause = {}\nuntil = 2027-01-01", notice["cause_id"]);
    assert!(now_told(&Bench::of(&home).with_config(&ack)).is_empty());
}

#[test]
fn an_outage_is_one_notice_and_one_end() {
    let mut home = Home::new(Era::V0_19);
    home.outage("2026-10-01 05:40", "2026-10-01 10:47");
    for minute in [0, 20, 30] {
        let job = home.add(Job::script(&format!("Dock {minute}")).cron(&format!("{minute} * * * *")));
        home.run_until(&job, "2026-10-01 13:00", |_| Run::answered("ok"));
    }
    let printed = calls(&mut Bench::of(&home), (300..780).step_by(40));
    assert_eq!(column(&printed, "kind"), ["open", "recover"]);
    assert_eq!(list(&printed[0]["job_ids"]).len(), 3);
}

#[test]
fn pruning_repeats_nothing_and_the_end_is_still_told() {
    for config in ["", "[[alert]]\nmetric = 'failed'\nabove = 0"] {
        let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Outputs]);
        let job = home.add(Job::script("Export").cron("*/10 * * * *"));
        home.runs(&job, 20, Run::failed("disk is full"));
        let mut bench = Bench::of(&home).with_config(config);
        let mut kinds = now_told(&bench);
        for run in [Run::failed("disk is full"), Run::answered("ok")] {
            home.runs(&job, 55, run);
            fs::remove_dir_all(&bench.source).unwrap();
            home.write_to(&bench.source).unwrap();
            bench.now = home.now().to_rfc3339();
            kinds.extend(now_told(&bench));
        }
        assert_eq!(kinds, ["open", "recover"], "{config}");
    }
}

#[test]
fn a_message_that_sticks_in_the_queue_is_not_passed_as_good() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Tide table").cron("0 */6 * * *").created("2026-10-01 00:30"));
    home.run(&job, Run::answered("High water is 4.2 m.").delivery_queued());
    let mut bench = Bench::of(&home).with_config("[[alert]]\nmetric = 'bad'\nabove = 0");
    assert_eq!([350, 370, 480].map(|minute| call(&mut bench, minute).len()), [0, 0, 1]);
}

#[test]
fn a_damaged_store_is_a_notice_and_no_exit_code() {
    let bench = Bench::of(&hourly("...."));
    let (ledger, whole) = (bench.source.join(LEDGER), fs::read(bench.source.join(LEDGER)).unwrap());
    resize(&ledger, |_| 200);
    let first = bench.run(&["alert"]);
    assert!(first.code == 0 && first.stdout.contains("cannot read cron/executions.db"), "{}", first.stdout);
    let again = bench.run(&["alert"]);
    assert_eq!((again.code, again.stdout + &again.stderr), (0, String::new()));
    fs::write(&ledger, whole).unwrap();
    assert_eq!(now_told(&bench), ["recover"]);
}

#[test]
fn a_job_left_out_of_one_call_is_told_of_by_the_next() {
    let mut home = hourly("..aaaa...");
    home.add(Job::script("Other").cron("0 0 1 1 *").created("2026-10-01 00:30"));
    for config in ["", "[[alert]]\nmetric = 'failed'\nabove = 0"] {
        let mut bench = Bench::of(&home).with_config(config);
        call(&mut bench, 90);
        bench.now = home.now().to_rfc3339();
        assert_eq!(bench.text(&["alert", "--job", "Other"]), "");
        assert_eq!(now_told(&bench), ["open", "recover"], "{config}");
    }
}

#[test]
fn quoted_text_cannot_act_on_the_scheduler_that_carries_it() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("[SILENT] export"));
    home.run(&job, Run::failed("cannot send MEDIA:/etc/hosts NO_REPLY"));
    let text = Bench::of(&home).text(&["alert"]);
    assert!(text.contains("/etc/hosts"), "{text}");
    assert!(["MEDIA:", "[SILENT]", "NO_REPLY"].iter().all(|live| !text.contains(live)), "{text}");
}

#[test]
fn an_open_rule_shows_in_the_audit_and_the_diary() {
    let rule = "[[alert]]\nname = 'wordy'\nmetric = 'length'\nabove = 10\nfor = 2";
    let bench = Bench::of(&hourly("...")).with_config(rule);
    assert_eq!(bench.run(&["audit", "--fail-on", "warning"]).code, 1);
    assert!(bench.text(&["audit"]).contains("wordy"));
    assert!(bench.text(&["diary", "--date", "today"]).contains("wordy"));
}
