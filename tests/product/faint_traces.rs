//! Trouble that Hermes records only in passing, each beside its healthy look-alike.

use std::fs;

use chrono_tz::Africa;
use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Level, LogLine, Run, Store, days, seconds, tools};
use crate::harness::{Bench, column, list};

fn report() -> Run {
    Run::answered("High water is 4.2 m.").call(tools::terminal("./gauge", "4.2"))
}

fn findings(bench: &Bench, code: &str) -> Vec<Value> {
    list(&bench.audit()["findings"]).into_iter().filter(|finding| finding["code"] == code).collect()
}

/// Changes the first job's entry in `jobs.json`.
fn edit_entry(bench: &Bench, changes: Value) {
    let path = bench.source.join("cron/jobs.json");
    let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    file["jobs"][0].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    fs::write(path, file.to_string()).unwrap();
}

fn write(bench: &Bench, name: &str, text: &str) {
    let path = bench.source.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn a_session_file_is_a_transcript_and_outlives_itself_in_the_archive() {
    let mut home = Home::new(Era::V0_13).zone(Africa::Nairobi).only(&[Store::Jobs, Store::Outputs]);
    let job = home.add(Job::agent("tides"));
    let runs = home.runs(&job, 2, Run::silent().call(tools::terminal("./gauge", "4.2")).took(seconds(30)));
    let bench = Bench::of(&home);
    for (run, exit_code) in runs.iter().zip([0, 2]) {
        let call = json!({"id": "c", "function": {"name": "terminal", "arguments": r#"{"command": "./gauge"}"#}});
        let result = json!({"output": "no reading", "exit_code": exit_code, "error": null}).to_string();
        // The system's clock is in another zone than the home.
        let file = json!({"session_start": "2026-10-01T01:00:00.5", "last_updated": "2026-10-01T01:00:28", "messages": [
            {"role": "user", "content": [{"type": "text", "text": "Read the gauge."}]},
            {"role": "assistant", "content": null, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": result},
            {"role": "assistant", "content": "[SILENT]", "finish_reason": "stop"},
        ]});
        let stamp = run.started_at.with_timezone(&Africa::Nairobi).format("%Y%m%d_%H%M%S");
        write(&bench, &format!("sessions/session_cron_{}_{stamp}.json", job.id), &file.to_string());
    }
    write(&bench, "sessions/session_20261001_120000_abcdef.json", "a chat, which is never opened");
    assert_eq!(column(&bench.runs(), "verdict"), ["quiet", "silent_success"]);
    bench.text(&["archive"]);
    fs::remove_dir_all(bench.source.join("sessions")).unwrap();
    assert_eq!(column(&bench.runs(), "verdict"), ["quiet", "silent_success"]);
    let evidence = &findings(&bench, "tools-failed")[0]["evidence"][0];
    assert!(evidence["file"].as_str().unwrap().starts_with("archive:sessions/session_cron_") && evidence["row"] == "3");

    write(&bench, &format!("sessions/session_cron_{}_20261002_120000.json", job.id), "{\"messages\": [");
    let answer = bench.run(&["runs"]);
    assert!(answer.code == 4 && answer.stderr.contains("20261002_120000.json: not a session"), "{}", answer.stderr);
}

#[test]
fn a_job_with_no_next_run_misses_its_slots_unless_it_is_paused_or_done() {
    let mut home = Home::new(Era::V0_13);
    let job = home.add(Job::agent("tides"));
    home.runs(&job, 3, report());
    home.set_now(home.now() + days(3));
    for (changes, is_missed) in [
        (json!({"state": "error", "last_error": "no croniter"}), true),
        (json!({"schedule": {"kind": "once", "run_at": "2026-10-05T14:00:00+00:00"}}), true),
        (json!({"state": "paused", "enabled": false}), false),
        (json!({"repeat": {"times": 3, "completed": 3}, "state": "completed"}), false),
    ] {
        let bench = Bench::of(&home);
        edit_entry(&bench, json!({"next_run_at": null}));
        edit_entry(&bench, changes.clone());
        assert_eq!(column(&findings(&bench, "missed-run"), "open"), vec!["true"; usize::from(is_missed)], "{changes}");
    }
}

#[test]
fn a_one_shot_that_was_removed_unfired_is_a_miss_and_no_run() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("tides"));
    home.runs(&job, 3, report());
    let bench = Bench::of(&home);
    let note =
        "# Cron job removed before firing (run time outside grace window)\n\n- job id: f0\n- name: Moor the boat\n";
    write(&bench, "cron/output/f0/2026-10-02_14-10-00.md", note);
    assert_eq!((bench.runs().len(), findings(&bench, "missed-run").len()), (3, 1));
    assert!(bench.text(&["why", "Moor the boat"]).contains("never fired"));
}

#[test]
fn an_outage_quotes_the_tick_error_that_explains_it() {
    let mut home = Home::new(Era::V0_19);
    for name in ["tides", "winds"] {
        let job = home.add(Job::agent(name));
        home.runs(&job, 3, report());
    }
    let now = home.now() + days(2);
    home.log(now - seconds(30), LogLine::new(Level::Error, "cron.scheduler", "Cron tick error: permission denied"));
    home.set_now(now);
    let bench = Bench::of(&home);
    edit_entry(&bench, json!({"next_run_at": "2026-10-04T09:00:00+00:00"}));
    fs::remove_file(bench.source.join("cron/ticker_heartbeat")).unwrap();
    fs::remove_file(bench.source.join("cron/ticker_last_success")).unwrap();
    assert_eq!(findings(&bench, "scheduler-outage")[0]["evidence"][0]["text"], "Cron tick error: permission denied");
}

#[test]
fn a_miss_quotes_the_fire_error_of_its_time_and_no_older_one() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("tides"));
    home.runs(&job, 3, report());
    home.run(&job, report().after_skipping(1));
    let bench = Bench::of(&home);
    for (at, is_quoted) in [("2026-10-04T09:00:05+00:00", true), ("2026-10-01T09:00:05+00:00", false)] {
        edit_entry(&bench, json!({"last_fire_error": {"at": at, "detail": "the gateway refused the call"}}));
        let missed = findings(&bench, "missed-run");
        assert_eq!(missed[0]["evidence"][0]["text"] == "the gateway refused the call", is_quoted, "{at}");
    }
}

#[test]
fn runs_that_leave_the_configured_zone_are_one_late_run() {
    let mut home = Home::new(Era::V0_21).only(&[Store::Jobs, Store::Ledger]);
    let job = home.add(Job::script("tides"));
    home.runs(&job, 6, Run::answered("4.2 m"));
    let bench = Bench::of(&home);
    write(&bench, "config.yaml", "timezone: Africa/Nairobi\n");
    assert!(findings(&bench, "late-run").is_empty(), "they never kept to it");
    let in_nairobi = "UPDATE executions SET claimed_at = replace(claimed_at, '+00:00', '+03:00'), \
                      started_at = replace(started_at, '+00:00', '+03:00'), \
                      finished_at = replace(finished_at, '+00:00', '+03:00'), scheduled_instant = NULL WHERE rowid <= 3";
    crate::disk::execute(bench.source.join(crate::disk::LEDGER), in_nairobi);
    let messages = column(&findings(&bench, "late-run"), "message");
    assert!(matches!(&messages[..], [one] if one.contains("UTC") && one.contains("Africa/Nairobi")), "{messages:?}");
}

#[test]
fn a_lost_attachment_degrades_its_run_alone() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("tides"));
    let runs = home.runs(&job, 2, report());
    let warning = format!("Job '{}': media send failed for /tmp/chart.png: too large", job.id);
    home.log(runs[1].finished_at, LogLine::new(Level::Warning, "cron.scheduler", warning));
    assert_eq!(column(&Bench::of(&home).runs(), "verdict"), ["ok", "degraded"]);
}

#[test]
fn silence_straight_after_a_compaction_is_doubted_in_a_job_that_always_reports() {
    let page = |number: u32| tools::terminal(&format!("./gauge --page {number}"), "4.2");
    for (usual, last, expected) in [
        (report(), Run::silent().call(page(1)).compact(), "degraded"),
        (report(), Run::silent().call(page(1)).compress(), "degraded"),
        (report(), Run::silent().call(page(1)).compact().call(page(2)), "quiet"),
        (Run::silent().call(page(1)), Run::silent().call(page(1)).compact(), "quiet"),
    ] {
        let mut home = Home::new(Era::V0_19);
        let job = home.add(Job::agent("tides"));
        home.runs(&job, 4, usual);
        home.run(&job, last);
        assert_eq!(Bench::of(&home).runs()[4]["verdict"], expected);
    }
}

#[test]
fn the_only_home_one_folder_down_is_read_and_two_are_named() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("tides"));
    home.run(&job, report());
    let (outer, first, second) = (tempfile::tempdir().unwrap(), home.write(), home.write());
    fs::rename(first.path(), outer.path().join(".hermes")).unwrap();
    let bench = Bench::at(outer.path(), "latest");
    assert_eq!(bench.runs().len(), 1);
    fs::rename(second.path(), outer.path().join("older")).unwrap();
    let answer = bench.run(&["runs"]);
    assert!(
        answer.code == 3 && answer.stderr.contains("2 homes") && answer.stderr.contains("older"),
        "{}",
        answer.stderr
    );
}
