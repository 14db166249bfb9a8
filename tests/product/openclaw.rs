//! OpenClaw state folders: each generation, each trap of its records, and the commands on them.

use std::fs;

use serde_json::{Value, json};

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{days, hours, minutes, seconds};
use crate::disk::{append, contents, execute, holds};
use crate::harness::{Answer, Bench, column, list, project_file};

const DATABASE: &str = "state/openclaw.sqlite";
const START: &str = "2026-10-01T09:00:00Z";

fn bench(folder: &StateFolder, generation: Generation) -> Bench {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, generation).unwrap();
    bench
}

fn daily(turns: impl IntoIterator<Item = Turn>) -> StateFolder {
    let mut folder = StateFolder::default();
    folder.jobs.push(job("tides", cron("0 9 * * *", "UTC"), json!({})));
    folder.runs("tides", at(START), days(1), turns);
    folder
}

fn reports(count: u32) -> impl Iterator<Item = Turn> {
    (0..count).map(|day| Turn::answered(&format!("High water is 4.{day} m.")))
}

fn findings(bench: &Bench, code: &str) -> Vec<Value> {
    list(&bench.audit()["findings"]).into_iter().filter(|finding| finding["code"] == code).collect()
}

fn each_kind_of_run() -> Vec<(Turn, &'static str)> {
    let report = |text: &str| Turn::answered(text).exec("./gauge", 0, "4.2");
    let booked_as = |error: &str| json!({"status": "error", "error": error, "deliveryStatus": "unknown"});
    let long = "The north pier reads 4.2 m and is calm. ".repeat(60);
    let cut = || report(&format!("{}…", &long[..2_000]));
    let sent = json!({"action": "send", "message": "4.2 m"});
    vec![
        (report("High water is 4.1 m.").saying("High water is 4.1 m."), "ok"),
        (report("NO_REPLY").saying("<think>Calm.</think>NO_REPLY"), "quiet"),
        (Turn::answered("All calm. HEARTBEAT_OK"), "quiet"),
        (report("NO_REPLY").saying(""), "silent_success"),
        (report("NO_REPLY").call("message", sent, "sent", json!({"ok": true})).saying(""), "quiet"),
        (report("The north gauge is read."), "silent_success"),
        (Turn::answered("Saved 4.3 m.").exec("./gauge", 2, "no space").saying("Saved 4.3 m."), "silent_success"),
        (cut().saying(&format!("{long}The south pier reads 4.0 m.")), "ok"),
        (cut().saying(&format!("{long}\n\nI could not save the report: the push was rejected.")), "degraded"),
        (Turn::answered("⚠️ API rate limit reached. Please try again later."), "silent_success"),
        (Turn::answered("High water is 4.4 m.").with(booked_as("Unsupported channel: pager")), "undelivered"),
        (Turn::answered("High water is 4.5 m.").with(booked_as("HttpError: socket closed")), "undelivered"),
        (
            Turn::answered("I could not read the gauge, so there is no report.")
                .with(booked_as("Unsupported channel: pager")),
            "silent_success",
        ),
        (
            Turn::answered("High water is 4.6 m.")
                .with(json!({"deliveryStatus": "not-delivered", "deliveryError": "HTTP 500"})),
            "undelivered",
        ),
        (Turn::answered("High water is 4.7 m.").with(json!({"deliveryStatus": "not-delivered"})), "ok"),
        (Turn::answered("High water is 4.8 m.").with(booked_as("⚠️ ✉️ Message failed")), "failed"),
        (Turn::answered("LLM request timed out.").with(booked_as("LLM request timed out.")), "failed"),
        (Turn::failed("cron: job interrupted by gateway restart"), "interrupted"),
        (Turn::failed("isolated job requires payload.kind=agentTurn").with(json!({"status": "skipped"})), "failed"),
        (Turn::failed("quiet-hours").with(json!({"status": "skipped"})), "skipped"),
        (Turn::failed("").with(json!({"status": "deferred"})), "unrecognised"),
    ]
}

#[test]
fn each_generation_gives_the_same_verdicts_and_is_left_as_it_was() {
    let (turns, verdicts): (Vec<Turn>, Vec<&str>) = each_kind_of_run().into_iter().unzip();
    let folder = daily(turns);
    let ids = Generation::ALL.map(|generation| {
        let bench = bench(&folder, generation);
        let (before, runs) = (contents(&bench.source), bench.runs());
        assert_eq!(column(&runs, "verdict"), verdicts, "{generation:?}");
        assert!(contents(&bench.source) == before, "{generation:?}");
        column(&runs, "id")
    });
    assert!(ids.iter().all(|own| *own == ids[0]));
}

#[test]
fn an_echo_is_never_judged_even_once_its_job_is_gone() {
    let text = "The backup failed; I could not reach the disk. Tell the owner.";
    let mut folder = daily(vec![Turn::in_the_main_session(text); 2]);
    folder.jobs[0]["payload"] = json!({"kind": "systemEvent", "text": "Edited since."});
    for jobs in [folder.jobs.clone(), Vec::new()] {
        folder.jobs = jobs;
        let runs = bench(&folder, Generation::Files).runs();
        assert_eq!([column(&runs, "verdict"), column(&runs, "confidence")], [["ok"; 2], ["unverified"; 2]]);
    }
}

#[test]
fn a_shared_session_is_sliced_by_time_and_found_under_a_new_name() {
    let in_shared = |text: &str, exit_code| {
        let shared = json!({"sessionId": "shared", "sessionKey": "agent:main:pier"});
        Turn::answered(text).with(shared).exec("./gauge", exit_code, "reading").saying(text)
    };
    let mut folder = daily([in_shared("It is 4.1 m.", 0), in_shared("It is 4.2 m.", 3), in_shared("It is 4.3 m.", 0)]);
    folder.jobs.clear();
    let bench = bench(&folder, Generation::Files);
    let file = bench.source.join("agents/main/sessions/shared.jsonl");
    fs::rename(&file, file.with_extension("jsonl.deleted.2026-10-04T09-00-00.000Z")).unwrap();
    let runs = bench.runs();
    assert_eq!(column(&runs, "verdict"), ["ok", "silent_success", "ok"]);
    assert_eq!(runs[0]["job_name"], "tides by name");
    assert!(bench.text(&["why", runs[1]["id"].as_str().unwrap()]).contains("shared.jsonl.deleted"));
}

/// A run in a session whose owner chats before it, or also in the midst of it.
fn bench_with_a_chat(breaks_in: bool) -> Bench {
    let shared = json!({"sessionId": "shared", "sessionKey": "agent:main:main"});
    let run = Turn::answered("It is 4.1 m.").with(shared).exec("./gauge", 0, "4.1").saying("It is 4.1 m.");
    let bench = bench(&daily([run]), Generation::Files);
    let call = json!({"type": "toolCall", "id": "m", "name": "exec", "arguments": {"command": "./mail biopsy"}});
    let chat = [
        json!({"role": "user", "content": "What did my doctor write?"}),
        json!({"role": "assistant", "content": [call], "stopReason": "toolUse"}),
        json!({"role": "toolResult", "toolCallId": "m", "content": "no biopsy", "details": {"exitCode": 1}}),
        json!({"role": "assistant", "content": "I could not open the biopsy.", "stopReason": "stop"}),
    ];
    let chat = chat.map(|message| json!({"timestamp": START, "message": message}).to_string()).join("\n");
    let file = bench.source.join("agents/main/sessions/shared.jsonl");
    let own = fs::read_to_string(&file).unwrap();
    let mut events: Vec<&str> = own.lines().collect();
    events.insert(if breaks_in { 2 } else { 0 }, &chat);
    events.push(&chat);
    fs::write(file, events.join("\n")).unwrap();
    bench
}

#[test]
fn the_chat_around_a_run_is_neither_judged_nor_kept() {
    for breaks_in in [false, true] {
        let bench = bench_with_a_chat(breaks_in);
        assert_eq!(column(&bench.runs(), "verdict"), ["ok"]);
        let archive = bench.user.path().join("archive.db");
        bench.text(&["archive", "--archive", archive.to_str().unwrap()]);
        let kept = fs::read(archive).unwrap();
        assert!(!holds(&kept, "biopsy"));
        assert_eq!(holds(&kept, "./gauge"), !breaks_in);
    }
}

#[test]
fn a_pass_scrubs_what_may_be_a_chat_from_an_older_archive() {
    for (messages, keeps_the_calls) in [(4, true), (6, false)] {
        let bench = bench_with_a_chat(false);
        let archive = bench.json(&["archive"])["archives"][0]["path"].as_str().unwrap().to_owned();
        let cut_by_time = "json_remove(body, '$.session.opens_with_its_prompt')";
        execute(
            &archive,
            &format!(
                "UPDATE records SET body = json_set({cut_by_time}, '$.session.transcript.messages', {messages})
                 WHERE kind = 'openclaw_run';
                 UPDATE records SET body = json_set(body, '$.targets[0]', 'webhook:https://example.com/blue-heron')
                 WHERE kind = 'openclaw_job'"
            ),
        );
        fs::remove_dir_all(bench.source.join("agents")).unwrap();
        let run = column(&bench.runs(), "id").remove(0);
        assert_eq!(bench.text(&["query", "SELECT * FROM tool_calls"]).contains("./gauge"), keeps_the_calls);
        bench.text(&["archive"]);
        let kept = fs::read(archive).unwrap();
        assert_eq!((holds(&kept, "./gauge"), holds(&kept, "blue-heron")), (keeps_the_calls, false));
        assert!(bench.text(&["why", &run]).contains("It is 4.1 m."));
    }
}

#[test]
fn a_webhooks_address_is_kept_only_as_far_as_its_host() {
    let mut folder = daily(reports(1));
    folder.jobs[0]["delivery"] = json!({"mode": "webhook", "to": "https://flows.example.com/in/blue-heron"});
    let bench = bench(&folder, Generation::Files);
    let archive = bench.user.path().join("archive.db");
    bench.text(&["archive", "--archive", archive.to_str().unwrap()]);
    let kept = fs::read(archive).unwrap();
    assert!(holds(&kept, "flows.example.com") && !holds(&kept, "blue-heron"));
}

#[test]
fn a_failed_task_without_details_is_one_failed_run() {
    let folder = daily(reports(2).chain([Turn::failed("LLM request timed out.")]).chain(reports(1)));
    let lose = "UPDATE task_runs SET detail_json = NULL, status = 'failed', error = 'HTTP 401' WHERE rowid = 3";
    let repeat = "INSERT INTO task_runs (runtime, source_id, status, created_at, ended_at)
                  SELECT runtime, source_id, 'failed', created_at - 5, ended_at FROM task_runs WHERE rowid = 3";
    for (change, status) in [(lose, "failed"), (repeat, "error")] {
        let bench = bench(&folder, Generation::LateSqlite);
        execute(bench.source.join(DATABASE), change);
        let runs = bench.runs();
        assert_eq!(column(&runs, "verdict"), ["ok", "ok", "failed", "ok"]);
        assert_eq!(runs[2]["status"], status);
    }
}

#[test]
fn a_job_that_the_scheduler_disabled_needs_attention_and_a_paused_one_does_not() {
    for (reason, code) in [(json!({"reason": "schedule-errors"}), 1), (Value::Null, 0)] {
        let mut folder = daily(reports(3));
        folder.jobs[0]["enabled"] = json!(false);
        folder.jobs[0]["state"]["autoDisabled"] = reason;
        assert_eq!(bench(&folder, Generation::Files).run(&["audit", "--fail-on", "warning"]).code, code);
    }
}

#[test]
fn the_archive_does_not_hide_that_a_home_was_wiped() {
    let mut folder = daily(reports(3));
    for name in ["winds", "swell"] {
        folder.jobs.push(job(name, cron("0 9 * * *", "UTC"), json!({})));
        folder.runs(name, at(START), days(1), reports(3));
    }
    for (wipe, expected) in [
        ("DROP TABLE cron_jobs; DROP TABLE task_runs", &["jobs-vanished"][..]),
        ("DELETE FROM cron_jobs", &["jobs-vanished"]),
        ("DELETE FROM task_runs", &["records-missing"]),
        ("DELETE FROM cron_jobs WHERE job_id = 'winds'", &[]),
    ] {
        let bench = bench(&folder, Generation::LateSqlite);
        bench.text(&["archive"]);
        execute(bench.source.join(DATABASE), wipe);
        assert_eq!(column(&list(&bench.audit()["findings"]), "code"), expected, "{wipe}");
        assert_eq!(bench.run(&["audit", "--fail-on", "warning"]).code == 1, !expected.is_empty(), "{wipe}");
    }
}

#[test]
fn half_an_emoji_and_a_result_full_of_commas_are_no_damage() {
    let table = "1,2,3,4,5\n".repeat(65_000);
    let bench =
        bench(&daily([Turn::answered("It is 4.1 m.").exec("./export", 0, &table).saying("Done")]), Generation::Files);
    let jobs = bench.source.join("cron/jobs.json");
    fs::write(&jobs, fs::read_to_string(&jobs).unwrap().replace(r#""name": "tides"#, r#""name": "tides \ud83c"#))
        .unwrap();
    assert_eq!(column(&bench.runs(), "job_name"), ["tides \u{fffd}"]);
}

#[test]
fn records_that_a_migration_copied_count_once() {
    for generation in [Generation::EarlySqlite, Generation::LateSqlite] {
        let bench = bench(&daily(reports(5)), generation);
        daily(reports(3)).write_to(&bench.source, Generation::Files).unwrap();
        let log = bench.source.join("cron/runs/tides.jsonl");
        fs::copy(&log, log.with_extension("jsonl.migrated.2")).unwrap();
        fs::rename(&log, log.with_extension("jsonl.migrated")).unwrap();
        assert_eq!(bench.runs().len(), 5, "{generation:?}");
        assert!(findings(&bench, "missed-run").is_empty());
    }
}

#[test]
fn an_upgraded_row_is_read_from_its_columns() {
    let bench = bench(&daily([Turn::answered("NO_REPLY")]), Generation::EarlySqlite);
    execute(
        bench.source.join(DATABASE),
        "UPDATE cron_run_logs SET entry_json = '{}'; UPDATE cron_jobs SET state_json = '{}'",
    );
    assert_eq!(column(&bench.runs(), "verdict"), ["quiet"]);
}

#[test]
fn a_slot_is_missed_only_if_the_previous_record_said_that_it_was_due() {
    let missed = |schedule: Value, runs: &[(i64, i64, bool)]| {
        let mut folder = StateFolder::default();
        folder.jobs.push(job("tides", schedule, json!({})));
        for ((start, next, is_ok), report) in runs.iter().zip(reports(99)) {
            let turn = if *is_ok { report } else { Turn::failed("cron: job execution timed out") };
            folder.run("tides", at(START) + minutes(*start), Some(at(START) + minutes(*next)), turn);
        }
        column(&findings(&bench(&folder, Generation::Files), "missed-run"), "from")
    };
    let (every_ten, hourly) = (cron("*/10 * * * *", "UTC"), cron("0 * * * *", "UTC"));
    let after_a_gap = [(0, 10, true), (10, 20, true), (40, 50, true)];
    assert_eq!(missed(every_ten.clone(), &after_a_gap), ["2026-10-01T09:20:00+00:00"]);
    assert_eq!(missed(json!({"kind": "every", "everyMs": 600_000}), &after_a_gap).len(), 1);
    let in_the_hosts_zone = json!({"kind": "cron", "expr": "0 0 17 * * *"});
    assert_eq!(missed(in_the_hosts_zone, &[(0, 1440, true), (1440, 2880, true), (4320, 5760, true)]).len(), 1);
    let staggered = [(4, 64, true), (64, 124, true), (184, 244, true)];
    assert_eq!(missed(hourly, &staggered), ["2026-10-01T11:04:00+00:00"]);

    let backed_off = [(0, 10, true), (10, 20, true), (20, 80, false), (80, 90, true)];
    let on_an_older_schedule = [(0, 60, true), (60, 120, true), (140, 150, true), (150, 160, true)];
    assert!(missed(every_ten.clone(), &backed_off).is_empty());
    assert!(missed(every_ten, &on_an_older_schedule).is_empty());
}

#[test]
fn a_dead_gateway_is_one_outage() {
    let mut folder = daily(reports(3));
    folder.boots.push(at(START) + days(5) + hours(2));
    folder.run("tides", folder.boots[0] + seconds(5), Some(at(START) + days(6)), Turn::answered("It is 4.9 m."));
    let bench = bench(&folder, Generation::LateSqlite);
    assert_eq!((findings(&bench, "scheduler-outage").len(), findings(&bench, "missed-run").len()), (1, 0));
}

#[test]
fn a_damaged_record_is_named_and_costs_nothing_else() {
    let with_a_call = |turn: Turn| turn.exec("./gauge", 0, "4.2").saying("It is 4.2 m.");
    let folder = daily(reports(5).map(with_a_call));
    let (in_files, in_rows) = (bench(&folder, Generation::Files), bench(&folder, Generation::LateSqlite));
    let log = in_files.source.join("cron/runs/tides.jsonl");
    fs::write(&log, fs::read_to_string(&log).unwrap().replace("4.3 m.\"", "4.3 m.")).unwrap();
    append(
        contents(&in_files.source).keys().map(|name| in_files.source.join(name)).find(|path| path.is_file()).unwrap(),
        "{\"type\n",
    );
    execute(in_rows.source.join(DATABASE), "UPDATE task_runs SET detail_json = '{\"kind' WHERE rowid = 4");
    let events = in_rows.source.join("agents/main/agent/openclaw-agent.sqlite");
    execute(events, "UPDATE transcript_events SET event_json = NULL, event_zstd = x'28b52ffd00' WHERE rowid = 4");
    for (bench, names) in [
        (in_files, ["line 4 is not a run", "line 5 is not an event"]),
        (in_rows, ["row 4 is not a run", "row 4 of session"]),
    ] {
        let answer = bench.run(&["audit", "--since", "all", "--format", "json"]);
        assert!(answer.code == 4 && names.iter().all(|name| answer.stderr.contains(name)), "{}", answer.stderr);
        assert_eq!((&answer.json()["totals"]["ok"], &answer.json()["incidents"]), (&json!(4), &json!([])));
    }
}

#[test]
fn the_archive_outlives_the_week_and_a_pruned_stretch_is_no_miss() {
    let lost = Turn::answered("It is 4.2 m.").exec("./gauge", 2, "no space").saying("It is 4.2 m.");
    let bench = bench(&daily(reports(2).chain([lost])), Generation::LateSqlite);
    let before = bench.runs();
    bench.text(&["archive"]);
    assert_eq!(bench.json(&["archive"])["archives"][0]["added"], 0);
    fs::remove_dir_all(&bench.source).unwrap();
    let mut later = daily([]);
    later.runs("tides", at(START) + days(12), days(1), reports(3));
    later.write_to(&bench.source, Generation::LateSqlite).unwrap();
    let after = bench.runs();
    assert!(
        after.len() == 6 && ["id", "verdict"].iter().all(|field| column(&after[..3], field) == column(&before, field))
    );
    assert!(findings(&bench, "missed-run").is_empty() && findings(&bench, "scheduler-outage").is_empty());
}

#[test]
fn the_state_of_a_job_stands_in_for_its_log_and_shows_a_run_in_flight() {
    let mut folder = daily([Turn::failed("LLM request timed out.")]);
    folder.jobs[0]["state"]["runningAtMs"] = json!((at(START) + days(1)).timestamp_millis());
    let bench = bench(&folder, Generation::Files);
    fs::remove_dir_all(bench.source.join("cron/runs")).unwrap();
    assert_eq!(column(&bench.runs(), "verdict"), ["failed", "running"]);
}

#[test]
fn it_is_found_by_default_and_its_database_is_read_by_itself() {
    let mut bench = bench(&daily(reports(2)), Generation::LateSqlite);
    let count = |answer: Answer| list(&answer.json()["runs"]).len();
    let words = ["runs", "--now", "latest", "--format", "json"];
    assert_eq!(count(Answer::of(bench.bare_command().args(words))), 2);
    let elsewhere = project_file("sample_data/openclaw");
    assert_eq!(count(Answer::of(bench.bare_command().args(words).env("OPENCLAW_STATE_DIR", elsewhere))), 28);
    bench.source = bench.source.join(DATABASE);
    assert_eq!(bench.runs().len(), 2);
}

#[test]
fn replay_tries_its_own_alert_policy() {
    let failure = Turn::failed("LLM request timed out.");
    let turns = [failure.clone(), Turn::answered("It is 4.2 m."), failure.clone(), failure.clone(), failure];
    let rules = list(&bench(&daily(turns), Generation::Files).json(&["replay"])["rules"]);
    assert_eq!(column(&rules, "name")[..3], ["default", "every-failure", "openclaw"]);
    assert_eq!(column(&list(&rules[2]["notices"]), "kind"), ["open"]);
}

#[test]
fn every_command_works_on_the_sample_beside_a_hermes_home() {
    let bench = Bench::at(project_file("sample_data/openclaw"), "latest");
    let totals = &bench.audit()["totals"];
    assert_eq!([&totals["silent_success"], &totals["undelivered"], &totals["failed"]], [2, 3, 3]);
    let hermes = project_file("sample_data/hermes").display().to_string();
    let lost = bench.runs().into_iter().find(|run| run["verdict"] == "silent_success").unwrap();
    let commands = [
        "audit",
        "runs",
        "reconcile",
        "why plot-backup",
        "diary",
        "replay",
        "tune",
        "review",
        "archive",
        "alert",
        &format!("mark {} ok", lost["id"].as_str().unwrap()),
    ];
    for command in commands {
        let words: Vec<&str> = command.split(' ').chain(["--source", &hermes]).collect();
        assert!(!bench.text(&words).is_empty(), "{command}");
    }
    assert_eq!(bench.audit()["totals"]["silent_success"], 1);
    assert_eq!(bench.text(&["alert", "--source", &hermes]), "");
}
