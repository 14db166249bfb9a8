//! Silence must mean health: what keeps `alert` from seeing is a notice, and a notice that was not sent comes again.

use std::fs;

use serde_json::json;

use crate::alert::call;
use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{Era, Home, Job, Run, Store, days};
use crate::disk::{LEDGER, resize};
use crate::harness::{Answer, Bench, column, list};
use crate::replay::hourly;

/// `open damaged-store`, for each notice of a call.
fn heard(bench: &Bench) -> Vec<String> {
    let notices = list(&bench.json(&["alert"])["notices"]);
    column(&notices, "kind").iter().zip(column(&notices, "rule")).map(|(kind, rule)| format!("{kind} {rule}")).collect()
}

#[test]
fn a_bad_config_is_told_once_and_hides_no_failure() {
    let bench = Bench::of(&hourly(".aaa")).with_config("tolerence = '2h'");
    assert!(bench.text(&["alert", "--dry-run"]).contains("tolerence"));
    assert_eq!(heard(&bench), ["open incident", "open bad-config"]);
    assert!(heard(&bench).is_empty());
    assert_eq!(heard(&bench.with_config("tolerance = '2h'")), ["recover bad-config"]);
}

#[test]
fn a_home_that_cannot_be_read_is_told_and_reminded_of() {
    let mut bench = Bench::of(&hourly("..."));
    assert!(heard(&bench).is_empty());
    for entry in fs::read_dir(&bench.source).unwrap().map(|entry| entry.unwrap().path()) {
        fs::remove_dir_all(&entry).or_else(|_| fs::remove_file(&entry)).unwrap();
    }
    let kinds = [5, 6, 30, 60].map(|hour| column(&call(&mut bench, hour * 60), "kind").join(" "));
    assert_eq!(kinds, ["open", "", "repeat", ""]);
}

#[test]
fn a_store_that_is_gone_is_told_only_if_it_was_there() {
    let bench = Bench::of(&hourly("..."));
    assert!(heard(&bench).is_empty());
    fs::remove_file(bench.source.join(LEDGER)).unwrap();
    assert_eq!(heard(&bench), ["open emptied-store"]);
    assert!(heard(&Bench::at(&bench.source, &bench.now)).is_empty());
}

#[test]
fn jobs_that_vanish_together_are_told_and_one_that_is_deleted_is_not() {
    for (left, expected) in [(4, &[][..]), (1, &["open vanished-jobs"])] {
        let mut bench = Bench::at("", "2026-10-01T12:00:00Z");
        bench.source = bench.user.path().join(".openclaw");
        for (jobs, expected) in [(5, &[][..]), (left, expected)] {
            let mut folder = StateFolder::default();
            for name in ["a", "b", "c", "d", "e"].into_iter().take(jobs) {
                folder.runs(name, at("2026-10-01T09:00:00Z"), days(1), [Turn::answered("High water at noon.")]);
                folder.jobs.push(job(name, cron("0 9 * * *", "UTC"), json!({})));
            }
            let _ = fs::remove_dir_all(&bench.source);
            folder.write_to(&bench.source, Generation::Files).unwrap();
            assert_eq!(heard(&bench), expected, "{jobs} jobs");
        }
    }
}

#[test]
fn an_unknown_status_and_a_rule_with_no_job_are_told() {
    let mut home = Home::new(Era::V0_21).only(&[Store::Jobs, Store::Ledger]);
    let job = home.add(Job::script("Export"));
    home.run(&job, Run::answered("Done.").ledger_status("exploded"));
    let bench = Bench::of(&home).with_config("[[alert]]\nmetric = 'bad'\nabove = 0\njobs = ['Exprot']");
    assert_eq!(heard(&bench), ["open unknown-status", "open idle-rule"]);
    assert!(heard(&bench).is_empty());
}

#[test]
fn damage_that_takes_the_newest_records_is_told_under_now_latest() {
    let mut bench = Bench::at("", "latest");
    let table = "job,started_at,status\nload,2020-01-01T00:00:00Z,ok\nload,2020-01-02T00:00:00Z,ok\n";
    bench.source = bench.user_file("runs.csv", table).into();
    assert!(heard(&bench).is_empty());
    bench.user_file("runs.csv", table.replace("2020-01-02", "soon"));
    assert_eq!(heard(&bench), ["open damaged-store"]);
}

#[test]
fn a_wrong_clock_is_told() {
    let by_the_clock = |bench: &Bench| {
        let mut command = bench.bare_command();
        command.args(["alert", "--format", "json", "--source"]).arg(&bench.source);
        column(&list(&Answer::of(&mut command).json()["notices"]), "rule")
    };
    let mut bench = Bench::at("", "2090-01-01T12:00:00Z");
    let table = "job,started_at,status\nload,2020-01-01T00:00:00Z,ok\nload,2090-01-01T00:00:00Z,failed\n";
    bench.source = bench.user_file("runs.csv", table).into();
    assert_eq!(heard(&bench), ["open incident"]);
    let rules = by_the_clock(&bench);
    assert!(rules.contains(&"slow-clock".into()) && rules.contains(&"clock-went-back".into()), "{rules:?}");
    assert!(by_the_clock(&bench).is_empty());
}

#[test]
fn a_damaged_state_file_is_set_aside_and_told_once() {
    let bench = Bench::of(&hourly(".aaa"));
    heard(&bench);
    let folder = bench.user.path().join(".local/share/cronaudit/state");
    let file = fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    fs::write(&file, [0; 4096]).unwrap();
    assert_eq!(bench.run(&["audit"]).code, 4);
    assert_eq!(heard(&bench), ["open incident", "open state-replaced"]);
    assert!(heard(&bench).is_empty());
    resize(&file, |_| 5000);
    assert_eq!(heard(&bench), ["open incident", "open state-replaced"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn a_message_counts_as_told_only_once_the_command_has_taken_it() {
    let bench = Bench::of(&hourly(".aaa"));
    assert_eq!(bench.run(&["alert", "--send", "exit 1"]).code, 2);
    let chat = bench.user_file("chat", "");
    for _ in 0..2 {
        bench.text(&["alert", "--send", &format!("/bin/cat >>{chat}")]);
    }
    assert_eq!(fs::read_to_string(chat).unwrap().matches("**Ledger export**").count(), 1);
}

#[test]
fn a_message_that_the_scheduler_failed_to_send_is_told_again() {
    for (carried, again) in [(Run::answered("Alert"), 0), (Run::answered("Alert").delivery_failed("no network"), 1)] {
        let mut home = hourly(".aaaa");
        let carrier = home.add(Job::script("cronaudit alert").cron("*/15 * * * *").created("2026-10-01 04:05"));
        home.run(&carrier, carried);
        home.run(&carrier, Run::empty());
        let mut bench = Bench::of(&home);
        bench.now = "2026-10-01T04:14:59Z".into();
        assert_eq!(heard(&bench), ["open incident"]);
        assert_eq!([4 * 60 + 29, 4 * 60 + 44].map(|minute| call(&mut bench, minute).len()), [again, 0]);
    }
}

#[test]
fn a_notice_quotes_no_other_profile() {
    let mut home = Home::new(Era::V0_21);
    for profile in ["work", "private"] {
        let job = home.add(Job::script("Import").profile(profile));
        home.run(&job, Run::failed(format!("FileNotFoundError: /data/{profile}/list.csv")));
    }
    let bench = Bench::of(&home);
    for notice in list(&bench.json(&["alert", "--dry-run"])["notices"]) {
        let own = format!("/data/{}/", notice["profile"].as_str().unwrap());
        assert!(notice["message"].as_str().unwrap().contains(&own) && list(&notice["job_ids"]).len() == 1, "{notice}");
    }
    assert!(!bench.text(&["alert", "--profile", "work"]).contains("private"));
}
