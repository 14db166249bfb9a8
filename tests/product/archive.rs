//! What the archive remembers, and how it reads beside its home.

use std::fs;

use serde_json::Value;

use crate::builder::{Era, Home, Job, JobHandle, Level, LogLine, Run, Store, tools};
use crate::disk::{ask, contents, coverage, holds};
use crate::harness::{Bench, column, list, project_file};

/// One pass of `archive`, and what it says it did.
#[track_caller]
pub fn pass(bench: &Bench, words: &[&str]) -> Value {
    bench.json(&[&["archive"], words].concat())["archives"][0].clone()
}

/// Lets time go on: the home is written anew where it was.
fn rewrite(bench: &mut Bench, home: &Home) {
    home.write_to(&bench.source).unwrap();
    bench.now = home.now().to_rfc3339();
}

fn report(number: usize) -> Run {
    Run::answered(format!("{number} ships in port.")).call(tools::terminal("ships --count", "ok"))
}

/// Leaves a record of every kind.
fn varied(era: Era) -> Home {
    let mut home = Home::new(era).zone(chrono_tz::Europe::Lisbon);
    let (agent, script) =
        (home.add(Job::agent("ships")), home.add(Job::script("disk").profile("ops").cron("0 7 * * *")));
    home.run(&agent, report(1).compress().call(tools::delegate("count", [tools::terminal("tugs", "2")], "Two tugs.")));
    home.run(&agent, Run::failed("RuntimeError: HTTP 429"));
    home.run(&agent, report(2).delivery_failed("chat not found"));
    home.run(&agent, Run::answered("Nothing new.").call(tools::terminal_exit("ships --count", 7, "refused")));
    home.run(&agent, Run::silent().call(tools::terminal("ships --count", "same")));
    for run in [Run::answered("41% used"), Run::silent(), Run::gated(), Run::failed("Script exited with code 2")] {
        home.run(&script, run);
    }
    home.log("2026-10-02 12:00", LogLine::new(Level::Error, "gateway.run", "Agent error").traceback("OSError: full"));
    home
}

fn forget_everything(bench: &Bench) {
    fs::remove_dir_all(&bench.source).and_then(|()| fs::create_dir(&bench.source)).unwrap();
}

fn codes(bench: &Bench) -> Vec<String> {
    column(&list(&bench.audit()["findings"]), "code")
}

#[test]
fn runs_are_the_same_with_the_archive_and_after_the_source_forgets_them() {
    for era in Era::ALL {
        let bench = Bench::of(&varied(era));
        let before = bench.runs();
        let (first, second) = (pass(&bench, &[]), pass(&bench, &[]));
        assert!(first["added"] == first["held"] && second["held"] == first["held"], "{first} {second}");
        assert!(second["added"] == 0 && second["updated"] == 0, "{second}");
        assert_eq!(bench.runs(), before, "{era:?}");

        forget_everything(&bench);
        let after = bench.runs();
        for field in ["id", "profile", "job_name", "session_id", "output_file", "verdict", "delivery", "findings"] {
            assert_eq!(column(&after, field), column(&before, field), "{era:?} {field}");
        }
        assert_eq!(bench.run(&["runs", "--no-archive"]).code, 3);
    }
}

/// A key that moved would have every archive add its records a second time. A body may only gain fields.
#[test]
fn keys_and_bodies_are_those_of_format_1() {
    let bench = Bench::of(&varied(*Era::ALL.last().unwrap()));
    let file = column(&[pass(&bench, &[])], "path").remove(0);
    let lines = |rows: &str| ask::<String>(&file, &format!("SELECT group_concat(line, char(10)) FROM ({rows})"));
    let keys = "SELECT concat_ws(' ', kind, profile, key, job_id, at, progress) AS line FROM records ORDER BY 1";
    insta::assert_snapshot!("keys", lines(keys));
    let bodies = "SELECT kind || ' ' || json_pretty(body, ' ') AS line, min(at || key) FROM records GROUP BY kind";
    insta::assert_snapshot!("bodies", lines(bodies));
}

#[test]
fn a_run_archived_in_flight_is_updated() {
    for era in Era::ALL {
        let mut home = Home::new(era);
        let job = home.add(Job::agent("ships"));
        home.run(&job, report(1));
        home.set_now("2026-10-01 09:00:15");
        let mut bench = Bench::of(&home);
        pass(&bench, &[]);
        assert_eq!(column(&bench.runs(), "verdict"), ["running"]);
        home.set_now("2026-10-01 09:05");
        rewrite(&mut bench, &home);
        assert_eq!(column(&bench.runs(), "verdict"), ["ok"], "{era:?}: the source is ahead");
        assert_ne!(pass(&bench, &[])["updated"], 0);
        forget_everything(&bench);
        assert_eq!(column(&bench.runs(), "verdict"), ["ok"], "{era:?}");
    }
}

#[test]
fn a_run_whose_end_was_pruned_unseen_raises_no_alarm() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Ledger]);
    let job = home.add(Job::script("probe"));
    home.runs(&job, 2, Run::silent());
    home.set_now("2026-10-01 09:00:15");
    let mut bench = Bench::of(&home);
    pass(&bench, &[]);
    home.set_now("2026-10-02 12:00");
    rewrite(&mut bench, &home);
    crate::disk::execute(bench.source.join(crate::disk::LEDGER), "DELETE FROM executions WHERE rowid = 1");
    assert_eq!(column(&bench.runs(), "verdict"), ["unrecognised", "ok"]);
    assert_eq!(codes(&bench), [""; 0]);
}

#[test]
fn a_new_config_judges_old_history_anew() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("ships"));
    home.run(&job, Run::answered("The error log is empty.").call(tools::terminal("tail log", "")));
    let bench = Bench::of(&home);
    pass(&bench, &[]);
    forget_everything(&bench);
    assert_eq!(column(&bench.runs(), "verdict"), ["ok"]);
    assert_eq!(column(&bench.with_config("[keywords]\nveto = \"never\"").runs(), "verdict"), ["degraded"]);
}

#[test]
fn the_file_holds_no_secret_no_transcript_and_no_chat() {
    let secret = format!("sk-{}", "Zq7".repeat(12));
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent(&format!("ships {secret}")).prompt(&format!("Use {secret}.")));
    let calls =
        [tools::terminal("cat manifest", "a bulky result"), tools::terminal_exit(&format!("get {secret}"), 1, &secret)];
    home.run(
        &job,
        Run::answered(format!("Kept {secret}")).calls(calls).later_chat("a private word", "a private reply"),
    );
    home.run(&job, Run::failed(format!("RuntimeError: bad key {secret}")));
    home.run(&job, report(1).script_error(&secret).delivery_failed(&secret));
    home.log("2026-10-02 12:00", LogLine::new(Level::Error, "gateway.run", &secret).traceback(&format!("E: {secret}")));
    let bench = Bench::of(&home);
    crate::disk::execute(
        bench.source.join("state.db"),
        "INSERT INTO sessions (id, source, started_at, title) VALUES ('chat', 'telegram', 1790845300, 'a private title');
         INSERT INTO messages (session_id, role, content, timestamp) VALUES ('chat', 'assistant', 'a private talk', 1790845301)",
    );
    let file = fs::read(pass(&bench, &["--no-redact"])["path"].as_str().unwrap()).unwrap();
    assert!(holds(&file, "Kept [redacted]"));
    for text in ["Zq7Zq7", "a private", "a bulky result"] {
        assert!(!holds(&file, text), "{text}");
    }
}

#[test]
fn each_overwritten_delivery_error_stays_with_its_run() {
    let mut home = Home::new(Era::V0_19).without(Store::Logs);
    let job = home.add(Job::agent("ships"));
    let mut bench = Bench::of(&home);
    for run in [report(1).delivery_failed("chat not found"), report(2).delivery_failed("bot was kicked"), report(3)] {
        home.run(&job, run);
        rewrite(&mut bench, &home);
        pass(&bench, &[]);
    }
    let runs = bench.runs();
    assert_eq!(column(&runs, "verdict"), ["undelivered", "undelivered", "ok"]);
    let findings = list(&bench.audit()["findings"]);
    for (run, error) in runs.iter().zip(["chat not found", "bot was kicked"]) {
        let finding = findings.iter().find(|finding| finding["run_id"] == run["id"]).unwrap();
        assert!(finding["evidence"].to_string().contains(error), "{finding}");
    }
}

fn hourly(home: &mut Home, job: &JobHandle, end: &str) {
    home.run_until(job, end, |slot| Run::answered(format!("Checked at {slot}.")));
}

#[test]
fn a_known_pause_is_no_miss() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("probe").cron("0 * * * *"));
    hourly(&mut home, &job, "2026-10-01 08:30");
    home.pause(&job, "2026-10-01 08:30");
    let mut bench = Bench::of(&home);
    pass(&bench, &[]);
    home.resume(&job, "2026-10-01 15:30");
    hourly(&mut home, &job, "2026-10-01 22:30");
    rewrite(&mut bench, &home);
    assert_eq!(codes(&bench), [""; 0]);
    let unaided = bench.json(&["audit", "--no-archive"]);
    assert_eq!(column(&list(&unaided["findings"]), "code"), ["missed-run"], "a lifted pause leaves no trace");
}

#[test]
fn a_schedule_edit_is_no_miss() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("probe").cron("0 */4 * * *"));
    hourly(&mut home, &job, "2026-10-02 00:30");
    let mut bench = Bench::of(&home);
    pass(&bench, &[]);
    home.edit(&job, "2026-10-02 09:30", |job| job.cron("0 * * * *"));
    hourly(&mut home, &job, "2026-10-02 22:30");
    rewrite(&mut bench, &home);
    pass(&bench, &[]);
    assert_eq!(codes(&bench), [""; 0]);
}

#[test]
fn a_stretch_pruned_between_two_passes_is_no_miss() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Config, Store::Jobs, Store::Outputs, Store::Heartbeat]);
    let job = home.add(Job::script("probe").cron("0 * * * *"));
    hourly(&mut home, &job, "2026-10-01 10:30");
    let mut bench = Bench::of(&home);
    pass(&bench, &[]);
    hourly(&mut home, &job, "2026-10-05 10:30");
    rewrite(&mut bench, &home);
    for _ in 0..2 {
        assert_eq!(bench.runs().len(), 10 + 50);
        assert!(!codes(&bench).iter().any(|code| code == "missed-run" || code == "scheduler-outage"));
        pass(&bench, &[]);
    }
}

#[test]
fn keep_prunes_and_does_not_add_again() {
    let bench = Bench::of(&varied(Era::V0_21));
    let all = pass(&bench, &[]);
    let (pruning, again) = (pass(&bench, &["--keep", "36h"]), pass(&bench, &["--keep", "36h"]));
    assert!(pruning["pruned"] != 0 && pruning["held"].as_u64() < all["held"].as_u64(), "{pruning}");
    assert!(again["added"] == 0 && again["pruned"] == 0, "{again}");
    assert!(!holds(&fs::read(all["path"].as_str().unwrap()).unwrap(), "1 ships in port"));
    forget_everything(&bench);
    assert_eq!(column(&bench.runs(), "job_name"), ["disk", "ships", "ships"]);
}

#[test]
fn audit_warns_of_pruning_until_the_home_is_archived() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::script("probe").cron("0 * * * *"));
    hourly(&mut home, &job, "2026-10-01 10:30");
    let mut bench = Bench::of(&home);
    let warnings = |bench: &Bench| bench.audit()["warnings"].to_string();
    assert_eq!(warnings(&bench), "[]");
    for end in ["2026-10-04", "2026-10-06"] {
        hourly(&mut home, &job, end);
        rewrite(&mut bench, &home);
        assert!(warnings(&bench).contains("`cronaudit archive` every 1d"), "{}", warnings(&bench));
        pass(&bench, &[]);
        assert_eq!(warnings(&bench), "[]");
    }
}

#[test]
fn no_other_command_writes() {
    let mut home = varied(Era::V0_21);
    let mut bench = Bench::of(&home);
    for _ in 0..2 {
        let before = contents(bench.user.path());
        for command in ["audit", "runs", "reconcile"] {
            bench.text(&[command]);
        }
        assert!(contents(bench.user.path()) == before);
        pass(&bench, &[]);
        let job = home.add(Job::script("later"));
        home.run(&job, Run::silent());
        rewrite(&mut bench, &home);
    }
}

/// Never make the fixture anew: it stands for the archives that people hold.
#[test]
fn format_1_opens_whole() {
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().to_owned();
    bench.user_file("jobs.json", r#"[{"id": "8fa85f4c150e"}]"#);
    let file = bench.user_file("v1.db", fs::read(project_file("tests/data/archive-v1.db")).unwrap());
    assert_eq!(ask::<i64>(&file, "SELECT count(DISTINCT kind) FROM records"), 9);
    assert_eq!(ask::<i64>(&file, "PRAGMA user_version"), 1);

    let archive = coverage(&bench.json(&["audit", "--archive", &file]), "archive");
    assert!(archive["state"] == "read" && archive["skipped"] == 0, "{archive}");
    let runs = list(&bench.json(&["runs", "--archive", &file])["runs"]);
    let (ships, disk): (Vec<Value>, Vec<Value>) = runs.into_iter().partition(|run| run["job_name"] == "ships");
    assert_eq!(column(&ships, "verdict"), ["ok", "failed", "undelivered", "silent_success", "quiet"]);
    assert_eq!(column(&ships, "tool_calls"), ["3", "0", "1", "1", "1"]);
    assert_eq!(ships[0]["output_file"], "cron/output/8fa85f4c150e/2026-10-01_09-00-31.md");
    assert_eq!(column(&disk, "verdict"), ["ok", "quiet", "quiet", "failed"]);
    assert_eq!(column(&disk, "profile"), ["ops"; 4]);
}
