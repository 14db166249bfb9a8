//! `run`: what passes through it, what it records, and what the other commands make of that.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::harness::{Answer, Bench, column, list, project_file};
use crate::table_transcripts::claude;

/// A user whose usual log is the source, audited some minutes from now.
fn user(minutes_later: i64) -> Bench {
    let mut bench = Bench::at("", &later(minutes_later));
    bench.source = bench.user.path().join(".local/share/cronaudit/runs.jsonl");
    bench
}

fn later(minutes: i64) -> String {
    (chrono::Utc::now() + chrono::Duration::minutes(minutes)).to_rfc3339()
}

fn wrapped(bench: &Bench, words: &[&str], script: &str) -> Command {
    let mut command = bench.bare_command();
    command.env("PATH", "/usr/bin:/bin").current_dir(bench.user.path());
    command.arg("run").args(words).args(["--", "sh", "-c", script]);
    command
}

fn wrap(bench: &Bench, words: &[&str], script: &str) -> Answer {
    Answer::of(&mut wrapped(bench, words, script))
}

/// Runs a line of shell, in which `$0` is the binary.
fn in_a_shell(bench: &Bench, line: &str) -> Answer {
    let mut shell = Command::new("sh");
    shell.env_clear().env("HOME", bench.user.path()).env("PATH", "/usr/bin:/bin").current_dir(bench.user.path());
    Answer::of(shell.args(["-c", line, env!("CARGO_BIN_EXE_cronaudit")]))
}

fn verdicts(bench: &Bench) -> Vec<String> {
    column(&bench.runs(), "verdict")
}

fn last_row(bench: &Bench) -> Value {
    serde_json::from_str(fs::read_to_string(&bench.source).unwrap().lines().last().unwrap()).unwrap()
}

fn needs_attention(bench: &Bench) -> bool {
    bench.run(&["audit", "--fail-on", "warning"]).code == 1
}

#[test]
fn streams_and_the_exit_code_pass_through_and_the_log_is_private() {
    let bench = user(9);
    let key = format!("sk-{}", "k7Rw2Xp9".repeat(4));
    let input = File::open(bench.user_file("input", "fed\n")).unwrap();
    let answer =
        Answer::of(wrapped(&bench, &["Backup"], &format!("cat; echo 'no space; {key}' >&2; exit 7")).stdin(input));
    assert_eq!((answer.code, &*answer.stdout, answer.stderr), (7, "fed\n", format!("no space; {key}\n")));
    assert_eq!(last_row(&bench)["error"], "exit 7\nstderr:\nno space; [redacted]\nstdout:\nfed");
    assert_eq!(fs::metadata(&bench.source).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(verdicts(&bench), ["failed"]);
    assert_eq!(bench.audit()["warnings"], json!([]));
}

#[test]
fn a_key_in_the_name_stays_out_of_the_log() {
    let bench = user(9);
    wrap(&bench, &[&format!("Fetch sk-{}", "k7Rw2Xp9".repeat(4))], "true");
    assert_eq!(last_row(&bench)["job"], "Fetch [redacted]");
}

#[test]
fn lines_that_go_to_one_place_keep_their_order() {
    let script = "for n in 1 2 3 4 5 6 7 8; do echo $n; echo $n >&2; done";
    let answer = in_a_shell(&user(9), &format!("$0 run Count -- sh -c '{script}' 2>&1"));
    assert_eq!(answer.stdout.replace('\n', ""), "1122334455667788");
}

#[test]
fn a_script_that_exits_0_over_its_traceback_is_lost() {
    let bench = user(9);
    wrap(
        &bench,
        &["Tides"],
        r#"printf 'Traceback (most recent call last):\n  File "t.py", line 3\nKeyError: 4\n' >&2"#,
    );
    wrap(&bench, &["Tidy"], "true");
    assert_eq!(verdicts(&bench), ["silent_success", "quiet"]);
}

#[test]
fn a_signal_reaches_the_job_and_ends_the_wrapper_as_it_ends_the_job() {
    for (script, code, signal) in [
        ("trap 'kill $!; exit 5' TERM; sleep 20 & echo ready; wait", Some(5), None),
        ("echo ready; exec sleep 20", None, Some(15)),
    ] {
        let bench = user(9);
        let mut wrapper = wrapped(&bench, &["Sleep"], script).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(wrapper.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        kill(Pid::from_raw(wrapper.id() as i32), Signal::SIGTERM).unwrap();
        let status = wrapper.wait().unwrap();
        assert_eq!((status.code(), status.signal()), (code, signal));
        assert_eq!(verdicts(&bench), ["interrupted"]);
    }
}

#[test]
fn a_signal_that_asks_for_no_stop_reaches_the_job_too() {
    let bench = user(9);
    for signal in ["USR1", "ABRT", "CONT"] {
        let script = format!("trap 'kill $!; exit 5' {signal}; sleep 20 & kill -{signal} $PPID; wait");
        assert_eq!(wrap(&bench, &["Serve"], &script).code, 5, "{signal}");
    }
    assert_eq!(verdicts(&bench), ["failed"; 3]);
}

#[test]
fn what_runs_unwrapped_runs_wrapped() {
    let bench = user(9);
    let script = bench.user_file("plain", "echo no first line\n");
    fs::set_permissions(script, fs::Permissions::from_mode(0o700)).unwrap();
    for (line, printed) in [
        ("$0 run Plain -- ./plain", "no first line\n"),
        ("trap '' HUP; $0 run Nohup -- sh -c 'kill -HUP $$; echo alive'", "alive\n"),
        ("$0 run Head -- yes | head -n 1", "y\n"),
        ("$0 run Typo -- ./plane; echo $?", "127\n"),
        ("$0 run Dump -- echo rows >/dev/full; echo $?", "1\n"),
        ("$0 run Odd --schedule 'now and then' -- echo ran", "ran\n"),
        // The daemon waits for the wrapper's end, and can still print after it.
        ("mkfifo go; $0 run Daemon -- sh -c '(read x <go; echo late) &'; echo >go", "late\n"),
    ] {
        assert_eq!(in_a_shell(&bench, line).stdout, printed, "{line}");
    }
}

#[test]
fn a_log_that_cannot_take_the_record_costs_nothing_else() {
    let bench = user(9);
    let notes = bench.user_file("notes.txt", "my notes\n");
    for log in [notes.as_str(), "/dev/full", &format!("{notes}/runs.jsonl")] {
        let answer = wrap(&bench, &["Backup", "--log", log], "echo copied");
        assert_eq!((answer.code, &*answer.stdout, answer.stderr.lines().count()), (0, "copied\n", 1), "{log}");
    }
    assert_eq!(fs::read_to_string(notes).unwrap(), "my notes\n");

    let answer = in_a_shell(&bench, "ulimit -f 2; $0 run Long -- seq 3000");
    assert!(answer.code == 0 && answer.stdout.ends_with("3000\n") && answer.stderr.contains("cannot keep the record"));
    assert_eq!(last_row(&bench)["status"], "running");
}

#[test]
fn a_lock_or_a_torn_row_loses_no_later_run() {
    let bench = user(9);
    wrap(&bench, &["First"], "true");
    let mut log = File::options().append(true).open(&bench.source).unwrap();
    log.write_all(b"{\"cronaudit_log\":1,\"job\":\"\xe6\xbd").unwrap();
    assert_eq!(verdicts(&bench), ["quiet"]);
    wrap(&bench, &["Second"], "true");
    log.lock().unwrap();
    assert_eq!(wrap(&bench, &["Third"], "true").code, 0);
    assert_eq!(verdicts(&bench), ["quiet"; 3]);
}

#[test]
fn runs_at_once_are_all_kept_while_the_log_is_pruned() {
    let bench = user(9);
    wrap(&bench, &["Monthly"], "echo paid");
    let mut row = last_row(&bench);
    row["job"] = json!("Chatty");
    row["output"] = json!("tide ".repeat(12_000));
    let mut log = File::options().append(true).open(&bench.source).unwrap();
    for id in 0..285 {
        row["run_id"] = json!(format!("old-{id}"));
        log.write_all(format!("{row}\n").as_bytes()).unwrap();
    }
    let wrappers: Vec<_> = (0..8).map(|_| wrapped(&bench, &["Burst"], "true").spawn().unwrap()).collect();
    wrappers.into_iter().for_each(|mut wrapper| assert!(wrapper.wait().unwrap().success()));
    let kept = fs::read_to_string(&bench.source).unwrap();
    assert!(kept.len() < 9 << 20 && kept.contains("paid") && kept.contains("old-284") && !kept.contains("old-0"));
    assert_eq!(kept.lines().filter(|line| line.contains("Burst") && line.contains("succeeded")).count(), 8);
    assert_eq!(fs::metadata(&bench.source).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_job_that_stops_is_missed_until_it_is_retired() {
    let mut bench = user(30);
    wrap(&bench, &["Backup", "--schedule", "every 1h"], "echo copied");
    assert!(!needs_attention(&bench));
    bench.now = later(300);
    assert!(needs_attention(&bench));
    assert_eq!(in_a_shell(&bench, "$0 run Backup --retire").code, 0);
    assert!(!needs_attention(&bench));
    wrap(&bench, &["Backup", "--schedule", "every 1h"], "echo copied");
    assert!(needs_attention(&bench));
}

/// The line is due at 02:00, and no run falls on that hour.
#[test]
fn a_line_that_was_only_tried_by_hand_is_missed_but_one_in_another_zone_is_not() {
    for (starts, last_calm, first_missed) in [
        (&["01T15:00"][..], "02T01:00", "02T03:00"),
        (&["01T15:00", "01T15:05"], "03T03:00", "04T03:00"),
        (&["01T07:00", "02T07:00", "03T07:00"], "04T06:59", "06T03:00"),
    ] {
        let mut bench = user(0);
        let mut log = String::new();
        for start in starts {
            let run = format!(r#""job":"Backup","run_id":"{start}","started_at":"2026-10-{start}:00Z""#);
            log += &format!("{{\"cronaudit_log\":1,{run},\"status\":\"succeeded\",\"schedule\":\"0 2 * * *\"}}\n");
        }
        bench.source = bench.user_file("runs.jsonl", log).into();
        for (now, is_missed) in [(last_calm, false), (first_missed, true)] {
            bench.now = format!("2026-10-{now}:00Z");
            assert_eq!(needs_attention(&bench), is_missed, "{starts:?} at {now}");
        }
        assert_eq!(bench.text(&["audit"]).contains("source_timezone"), starts.len() > 1);
    }
}

#[test]
fn a_killed_wrapper_leaves_an_interrupted_run() {
    let bench = user(24 * 60);
    wrap(&bench, &["Backup"], "kill -9 $PPID");
    assert_eq!(verdicts(&bench), ["interrupted"]);
}

#[test]
fn an_agents_stream_is_judged_by_its_calls() {
    let bench = user(9);
    for (name, filter, code) in [
        ("good", "cat", 0),
        ("refused", "cat", 0),
        ("subagent-failed", "cat", 0),
        ("no-credit", "cat", 1),
        // `--output-format json` prints only the closing line.
        ("good", "tail -n 1", 0),
        ("refused", "tail -n 1", 0),
    ] {
        let stream = bench.user_file("stream", claude(name));
        wrap(&bench, &[&format!("{name} {filter}"), "--agent"], &format!("{filter} {stream}; exit {code}"));
    }
    wrap(&bench, &["Blank", "--agent"], "true");
    let runs = bench.runs();
    let lost = "silent_success";
    assert_eq!(column(&runs, "verdict"), ["ok", lost, lost, "failed", "ok", lost, lost]);
    assert_eq!(runs[0]["cost"], 0.021);
    assert!(list(&runs[1]["findings"]).contains(&json!("misdiagnosed")));
    assert_eq!(runs[3]["error"], "Credit balance is too low");
}

#[test]
fn the_other_commands_cover_wrapped_jobs_beside_a_home() {
    let bench = user(0);
    let home: PathBuf = bench.user.path().join(".openclaw");
    symlink(project_file("sample_data/openclaw"), home).unwrap();
    wrap(&bench, &["Wrapped tidy"], "echo tidied");
    let id = last_row(&bench)["run_id"].as_str().unwrap().to_owned();
    wrap(&bench, &["Wrapped backup"], "echo 'No space left on device' >&2; exit 1");

    let now = later(24 * 60);
    let today = chrono::Utc::now().date_naive();
    for (words, expected) in [
        ("alert --format json", "Wrapped backup"),
        (&format!("diary --date {today} --tz UTC"), "Wrapped backup"),
        (&format!("mark {id} degraded"), "Wrapped tidy"),
        ("runs --verdict degraded", "Wrapped tidy"),
        ("tune --job 'Wrapped*' --format json", "\"schema\""),
        ("archive", ".openclaw"),
    ] {
        let answer = in_a_shell(&bench, &format!("$0 {words} --now {now}"));
        assert!(answer.code == 0 && answer.stdout.contains(expected), "{words}: {}{}", answer.stdout, answer.stderr);
    }
}
