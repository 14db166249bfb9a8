//! OpenClaw: trouble that no status shows, and records that only look like trouble.

use serde_json::{Value, json};

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{Time, days, hours, minutes, seconds};
use crate::disk::execute;
use crate::harness::{Bench, column, list};

const DATABASE: &str = "state/openclaw.sqlite";

/// So many days after the first slot of `tides`.
fn day(number: i64) -> Time {
    at("2026-10-01T09:00:00Z") + days(number)
}

fn millis(time: Time) -> i64 {
    time.timestamp_millis()
}

fn report(number: i64) -> Turn {
    Turn::answered(&format!("High water is 4.{number} m."))
}

/// The job `tides`, with these runs at nine each day.
fn daily(turns: impl IntoIterator<Item = Turn>) -> StateFolder {
    let mut folder = StateFolder::default();
    folder.jobs.push(job("tides", cron("0 9 * * *", "UTC"), json!({})));
    folder.runs("tides", day(0), days(1), turns);
    folder
}

/// Five good days of `tides`, and a job `piers` that was made on the first and has no log.
fn beside(schedule: Value, changes: Value) -> StateFolder {
    let mut folder = daily((0..5).map(report));
    let mut piers = job("piers", schedule, changes);
    piers["createdAtMs"] = json!(millis(day(0)));
    folder.jobs.push(piers);
    folder
}

fn written(folder: &StateFolder, generation: Generation, now: Time) -> Bench {
    let mut bench = Bench::at("", &now.to_rfc3339());
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, generation).unwrap();
    bench
}

fn on_day(number: i64, folder: &StateFolder) -> Bench {
    written(folder, Generation::Files, day(number) + hours(1))
}

/// Each finding above a note, as its code and its message.
fn faults(bench: &Bench) -> Vec<String> {
    let mut findings = list(&bench.audit()["findings"]);
    findings.retain(|finding| finding["severity"] != "note");
    let codes_and_messages = column(&findings, "code").into_iter().zip(column(&findings, "message"));
    codes_and_messages.map(|(code, message)| format!("{code}: {message}")).collect()
}

#[track_caller]
fn assert_one_fault(bench: &Bench, start: &str) {
    let faults = faults(bench);
    assert!(faults.len() == 1 && faults[0].starts_with(start), "{faults:#?}");
    assert!(list(&bench.audit()["jobs"]).iter().any(|job| job["needs_attention"] == true), "{start} is not open");
}

#[track_caller]
fn assert_calm(bench: &Bench) {
    assert_eq!(faults(bench), [""; 0]);
}

fn why(bench: &Bench, job: &str) -> String {
    bench.json(&["why", job])["summary"].as_str().unwrap().to_owned()
}

#[test]
fn an_invalid_schedule_is_a_bad_job_unless_the_scheduler_reads_it() {
    let invalid = on_day(4, &beside(cron("0 6:30-18:00 * * *", "UTC"), json!({})));
    assert_one_fault(&invalid, "bad-job: Its schedule `0 6:30-18:00 * * *` is not valid");
    assert!(why(&invalid, "piers").starts_with("It has never been due"));
    assert!(column(&list(&invalid.audit()["findings"]), "next_step")[0].contains("openclaw cron edit piers --cron"));
    let scheduled = json!({"state": {"nextRunAtMs": millis(day(32))}});
    assert_calm(&on_day(4, &beside(cron("0 9 1-7 * 1#1", "UTC"), scheduled)));
}

#[test]
fn a_job_that_never_fired_has_missed_its_slots_unless_it_was_edited() {
    let state = json!({"nextRunAtMs": millis(day(4) + hours(3))});
    let at_noon = || cron("0 12 * * *", "UTC");
    assert_one_fault(&on_day(4, &beside(at_noon(), json!({"state": state}))), "missed-run: It has never run: 4 slots");
    let edited = on_day(4, &beside(at_noon(), json!({"state": state, "updatedAtMs": millis(day(4))})));
    assert_calm(&edited);
    assert!(why(&edited, "piers").contains("may have been edited"));
    let starts_later = json!({"kind": "every", "everyMs": 3_600_000, "anchorMs": state["nextRunAtMs"]});
    assert_calm(&on_day(4, &beside(starts_later, json!({"state": state}))));
}

#[test]
fn why_says_why_a_job_has_no_run() {
    let due = json!({"state": {"nextRunAtMs": millis(at("2026-11-01T09:00:00Z"))}});
    for (changes, start) in [
        (due, "It is new: its first run is due at"),
        (json!({"enabled": false}), "No run of it is on record, and it is off"),
        (json!({}), "This source holds neither its log nor a next run"),
    ] {
        let bench = on_day(4, &beside(cron("0 9 1 * *", "UTC"), changes));
        assert_calm(&bench);
        assert!(why(&bench, "piers").starts_with(start), "{}", why(&bench, "piers"));
    }
}

#[test]
fn a_job_whose_log_is_absent_has_missed_nothing() {
    let state = json!({"nextRunAtMs": millis(day(5)), "lastRunAtMs": millis(day(4)), "lastStatus": "ok"});
    let bench = on_day(4, &beside(cron("0 9 * * *", "UTC"), json!({"state": state})));
    assert_calm(&bench);
    assert!(bench.text(&["why", "piers"]).contains("This source lacks its log"));
}

#[test]
fn a_job_that_is_left_with_no_next_run_has_missed_its_slots() {
    let mut folder = beside(cron("0 12 * * *", "UTC"), json!({}));
    folder.run("piers", day(1) + hours(3), None, report(0));
    assert_one_fault(&on_day(4, &folder), "missed-run: 2 slots");
    folder.jobs[1]["enabled"] = json!(false);
    assert_calm(&on_day(4, &folder));
}

#[test]
fn a_copy_is_alike_in_everything() {
    let with_a_namesake = |mut changes: Value| {
        changes["name"] = json!("tides");
        let mut folder = beside(cron("0 9 * * *", "UTC"), changes);
        folder.runs("piers", day(1), days(1), (1..5).map(report));
        on_day(4, &folder)
    };
    assert_one_fault(&with_a_namesake(json!({"agentId": "main"})), "bad-job: It is a second copy of job tides");
    for difference in [
        json!({"agentId": "pilot"}),
        json!({"payload": {"kind": "agentTurn", "message": "Look up the south pier."}}),
        json!({"delivery": {"mode": "announce", "channel": "telegram", "to": "42", "threadId": 7}}),
    ] {
        assert_calm(&with_a_namesake(difference));
    }
}

#[test]
fn a_loop_is_runs_that_no_schedule_asked_for() {
    let back_to_back = |period| {
        let mut folder = daily((0..3).map(report));
        folder.runs("tides", day(3), period, (0..12).map(report));
        folder
    };
    let looping = written(&back_to_back(seconds(22)), Generation::Files, day(3) + minutes(5));
    assert_one_fault(&looping, "overlap: It fired in a loop: 12 runs");
    let mut deleted = back_to_back(seconds(22));
    deleted.jobs[0]["id"] = json!("another");
    assert!(faults(&written(&deleted, Generation::Files, day(3) + minutes(5)))[0].contains("in a loop"));
    assert_calm(&written(&back_to_back(seconds(30)), Generation::Files, day(3) + minutes(6)));
}

#[test]
fn doubled_runs_stay_open_while_they_keep_coming() {
    let doubled_on = |doubled: [i64; 2]| {
        let mut folder = daily((0..4).map(report));
        for number in doubled {
            folder.run("tides", day(number) + seconds(1), Some(day(number + 1)), report(9));
        }
        folder.jobs[0]["state"] = json!({"nextRunAtMs": millis(day(4))});
        on_day(3, &folder)
    };
    assert_one_fault(&doubled_on([2, 3]), "overlap: 2 runs started while another was still going");
    assert_eq!(column(&list(&doubled_on([1, 2]).audit()["findings"]), "open"), ["false"]);
}

#[test]
fn the_newest_records_are_judged_by_what_they_add() {
    let unsent = |summary: &str, trace: Value| {
        Turn::answered(summary).with(json!({"deliveryStatus": "not-delivered", "delivery": trace}))
    };
    let taken_up = || json!({"fallbackUsed": true});
    let with_result = |result: Value| unsent("NO_REPLY", taken_up()).with(json!({"result": result}));
    let skip = |changes: Value| Turn::in_the_main_session("Outside its active hours").with(changes);
    let (turns, verdicts): (Vec<Turn>, Vec<&str>) = [
        (unsent("High water is 4.1 m.", taken_up()), "undelivered"),
        (unsent("NO_REPLY", taken_up()), "quiet"),
        (unsent("High water is 4.2 m.", json!({"fallbackUsed": false})), "ok"),
        (unsent("Sent 4.3 m.", json!({"fallbackUsed": true, "messageToolSentTo": [{"to": "42"}]})), "ok"),
        (with_result(json!({"outcome": "blocked", "summary": "The gauge wants a password."})), "silent_success"),
        (with_result(json!({"outcome": "no_change"})), "quiet"),
        (skip(json!({"status": "skipped"})), "skipped"),
        (skip(json!({"status": "skipped", "error": "the local provider preflight failed"})), "failed"),
    ]
    .into_iter()
    .unzip();
    let folder = daily(turns);
    for generation in Generation::ALL {
        assert_eq!(column(&written(&folder, generation, day(8)).runs(), "verdict"), verdicts, "{generation:?}");
    }
}

#[test]
fn a_quiet_check_serves_its_slot_and_no_other() {
    let checked_on = |checked: &[i64]| {
        let mut folder = daily((0..2).map(report));
        folder.run("tides", day(6), Some(day(7)), report(6));
        let bench = written(&folder, Generation::LateSqlite, day(6) + hours(1));
        for number in checked {
            let row = format!("'cron', 'tides', 'succeeded', {}, '{{\"triggerFired\":false}}'", millis(day(*number)));
            let insert =
                format!("INSERT INTO task_runs (runtime, source_id, status, created_at, detail_json) VALUES ({row})");
            execute(bench.source.join(DATABASE), &insert);
        }
        bench
    };
    assert_calm(&checked_on(&[2, 3, 4, 5]));
    assert!(faults(&checked_on(&[2, 5])).concat().starts_with("missed-run: 2 slots"));
}

#[test]
fn a_transcript_in_cold_storage_is_no_damage() {
    let folder = daily([report(0).exec("./gauge", 0, "4.0").saying("High water is 4.0 m.")]);
    let bench = written(&folder, Generation::LateSqlite, day(0) + hours(1));
    let agents_database = bench.source.join("agents/main/agent/openclaw-agent.sqlite");
    execute(&agents_database, "UPDATE transcript_events SET event_json = NULL WHERE seq > 1");
    assert_calm(&bench);
    execute(&agents_database, "UPDATE transcript_events SET event_json = '{' WHERE seq > 1");
    assert_eq!(bench.run(&["audit"]).code, 4);
}

#[test]
fn a_slot_that_waits_for_its_turn_is_not_missed() {
    let overdue = || daily((0..4).map(report));
    assert_one_fault(&on_day(4, &overdue()), "missed-run: 1 slot");
    let mut queued = overdue();
    queued.jobs[0]["state"]["queuedAtMs"] = json!(millis(day(4)));
    assert_calm(&on_day(4, &queued));
    assert_one_fault(&on_day(5, &queued), "missed-run: 2 slots");
    let mut behind_another = overdue();
    let in_flight = json!({"state": {"runningAtMs": millis(day(4) - minutes(2))}});
    behind_another.jobs.push(job("piers", cron("58 8 * * *", "UTC"), in_flight));
    assert_calm(&on_day(4, &behind_another));
}

#[test]
fn a_few_minutes_delay_is_a_note() {
    let late_by = |delay| {
        let mut folder = daily((0..3).map(report));
        folder.run("tides", day(3) + delay, Some(day(4)), report(3));
        column(&list(&on_day(3, &folder).audit()["findings"]), "severity")
    };
    assert_eq!([late_by(minutes(9)), late_by(minutes(20))], [["note"], ["warning"]]);
}

#[test]
fn a_delay_is_put_down_to_another_job_only_if_that_lasted_until_the_start() {
    let behind_a_run_of = |took: i64| {
        let mut folder = daily((0..3).map(report));
        folder.run("piers", day(3), None, report(0).with(json!({"durationMs": took * 60_000})));
        folder.run("tides", day(3) + minutes(20), Some(day(4)), report(3));
        faults(&on_day(3, &folder)).concat()
    };
    assert!(behind_a_run_of(20).ends_with("the scheduler was busy with piers"));
    assert!(behind_a_run_of(6).ends_with("+00:00"), "{}", behind_a_run_of(6));
}

#[test]
fn jobs_that_stay_overdue_beside_one_that_runs_show_no_outage() {
    let mut folder = daily((0..5).map(report));
    for (name, hour) in [("north", 1), ("south", 2)] {
        folder.jobs.push(job(name, cron(&format!("0 {} * * *", 9 + hour), "UTC"), json!({})));
        folder.runs(name, day(-1) + hours(hour), days(1), (0..2).map(report));
    }
    let bench = written(&folder, Generation::Files, day(4) + minutes(65));
    assert_eq!(column(&list(&bench.audit()["findings"]), "code"), ["missed-run"; 2]);
}

#[test]
fn a_miss_is_over_once_the_job_fails_on_time() {
    let failing = |runs| {
        let mut folder = daily((0..3).map(report));
        folder.runs("tides", day(5), days(1), vec![Turn::failed("HTTP 401"); runs]);
        let findings = list(&written(&folder, Generation::Files, day(4 + runs as i64) + hours(1)).audit()["findings"]);
        findings.into_iter().find(|finding| finding["code"] == "missed-run").unwrap()["open"].clone()
    };
    assert_eq!([failing(1), failing(2)], [true, false]);
}

#[test]
fn a_job_that_is_quiet_as_designed_has_no_silent_gap() {
    let then_nine = |turn: Turn| on_day(13, &daily((0..5).map(report).chain(vec![turn; 9])));
    assert_one_fault(&then_nine(Turn::answered("NO_REPLY")), "silent-gap: It used to speak");
    assert_calm(&then_nine(Turn::answered("HEARTBEAT_OK")));
    let send = json!({"action": "send", "message": "4.2 m"});
    assert_calm(&then_nine(Turn::answered("NO_REPLY").call("message", send, "sent", json!({})).saying("NO_REPLY")));
}
