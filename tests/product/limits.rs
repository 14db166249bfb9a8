//! Input past each limit, under a memory cap of 1 GB: the item is skipped or refused, by name.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;

use nix::sys::stat::Mode;
use rusqlite::Connection;
use serde_json::json;

use crate::builder::openclaw::{self, Generation, StateFolder, Turn, at};
use crate::builder::{Era, Home, Job, Run, RunHandle, Store, minutes, tools};
use crate::disk::{LEDGER, STATE, after, append, coverage, execute, resize};
use crate::harness::{Answer, Bench, column, list};

const MIB: usize = 1 << 20;

fn capped(bench: &Bench, words: &[&str]) -> Answer {
    Answer::of(&mut after("ulimit -v 1000000", &bench.command(&[words, &["--format", "json"]].concat())))
}

fn three_runs(stores: &[Store]) -> (Bench, Vec<RunHandle>) {
    let mut home = Home::new(Era::V0_21).only(stores);
    let job = home.add(Job::agent("tides"));
    let run = |day| Run::answered(format!("High water at {day}.")).call(tools::terminal("tides", "ok"));
    let written = (0..3).map(|day| home.run(&job, run(day))).collect();
    (Bench::of(&home), written)
}

#[track_caller]
fn assert_three_runs(bench: &Bench, code: i32, told: &[&str]) -> Vec<serde_json::Value> {
    let answer = capped(bench, &["runs"]);
    assert!(answer.code == code && told.iter().all(|text| answer.stderr.contains(text)), "{}", answer.stderr);
    let runs = list(&answer.json()["runs"]);
    assert_eq!(runs.len(), 3, "{}", answer.stderr);
    runs
}

#[test]
fn a_huge_value_costs_its_row() {
    let (bench, written) = three_runs(&Store::ALL);
    execute(bench.source.join(STATE), &format!("UPDATE messages SET content = zeroblob({}) WHERE id = 3", 33 * MIB));
    execute(
        bench.source.join(LEDGER),
        &format!("UPDATE executions SET error = zeroblob({}) WHERE rowid = 2", 33 * MIB),
    );
    let runs = assert_three_runs(&bench, 4, &[&written[0].session_id, "row 2", "limit of 32 MiB"]);
    assert_eq!(column(&runs, "tool_calls"), ["null", "1", "1"]);
    assert_eq!(column(&runs, "status"), ["completed", "null", "completed"]);
}

#[test]
fn a_huge_file_is_skipped_or_refused() {
    let grow = |bench: &Bench, file: &str| resize(bench.source.join(file), |_| 3_000 * MIB as u64);
    let (bench, written) = three_runs(&Store::ALL);
    grow(&bench, &written[0].output_path);
    assert_three_runs(&bench, 4, &[&written[0].output_path, "limit of 32 MiB"]);
    for (file, limit) in [("cron/jobs.json", 32), ("config.yaml", 1), ("cron/ticker_heartbeat", 1)] {
        let bench = three_runs(&Store::ALL).0;
        grow(&bench, file);
        assert_three_runs(&bench, 4, &[file, &format!("limit of {limit} MiB")]);
    }
    let huge = bench.source.join(&written[0].output_path);
    let as_config = capped(&bench, &["audit", "--config", huge.to_str().unwrap()]);
    assert!(as_config.code == 2 && as_config.stderr.contains("limit of 1 MiB"), "{}", as_config.stderr);
    let as_table = capped(&Bench::at(huge, "latest"), &["audit"]);
    assert!(as_table.code == 3 && as_table.stderr.contains("limit of 64 MiB"), "{}", as_table.stderr);
}

#[test]
fn a_huge_line_costs_only_itself() {
    for (store, file, told) in [
        (Store::Usage, "cron/usage_audit.jsonl", "limit of 1 MiB"),
        (Store::Logs, "logs/agent.log", "line 2, beyond the limit"),
    ] {
        let bench = three_runs(&[store]).0;
        let file = bench.source.join(file);
        let lines = fs::read_to_string(&file).unwrap();
        let (first, rest) = lines.split_once('\n').unwrap();
        fs::write(&file, format!("{first}\n")).unwrap();
        resize(&file, |_| 40 * MIB as u64);
        append(&file, format!("\n{rest}"));
        assert_three_runs(&bench, 4, &[told]);
    }
}

#[test]
fn long_texts_keep_both_ends() {
    let long = |start: &str, end: &str| format!("{start} {} {end}", "word ".repeat(100_000));
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("tides"));
    home.run(&job, Run::answered(long("Start", "\n[SILENT]")).call(tools::terminal_exit("tides", 1, &long("a", "z"))));
    home.run(&job, Run::failed(long("RuntimeError:", "the cause")));
    let bench = Bench::of(&home);
    let runs = list(&capped(&bench, &["runs"]).json()["runs"]);
    assert!(runs[0]["length"].as_u64().unwrap() <= 64 * 1024 && runs[0]["delivery"] == "suppressed");
    let error = runs[1]["error"].as_str().unwrap();
    assert!(error.len() <= 4096 && error.starts_with("RuntimeError") && error.ends_with("the cause"));
    let archive = crate::archive::pass(&bench, &[])["path"].as_str().unwrap().to_owned();
    let of_the_tool = "SELECT max(length(body ->> '$.transcript.calls[0].error')) FROM records";
    assert!((1..=600).contains(&crate::disk::ask::<i64>(archive, of_the_tool)));
}

/// Its work must not grow with a power of the input, so it ends well within the cap.
fn assert_quick(bench: &Bench) -> Vec<serde_json::Value> {
    list(
        &Answer::of(&mut after("ulimit -t 20", &bench.command(&["runs", "--since", "all", "--format", "json"]))).json()
            ["runs"],
    )
}

#[test]
fn an_answer_that_loops_is_read_quickly() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("tides"));
    home.run(&job, Run::answered(format!("{}. ", "fixed the error ".repeat(90)).repeat(4)));
    assert_eq!(assert_quick(&Bench::of(&home)).len(), 1);
}

#[test]
fn runs_within_one_millisecond_and_days_that_never_come_are_read_quickly() {
    let mut folder = StateFolder::default();
    let (never, state) = (json!({"kind": "cron", "expr": "0 0 31 2 *"}), json!({"state": {"nextRunAtMs": 1.8e12}}));
    folder.runs("a", at("2026-10-01T09:00:00Z"), minutes(1), vec![Turn::failed("no tide"); 1_000]);
    folder.jobs.extend(["a", "b", "c"].map(|id| openclaw::job(id, never.clone(), state.clone())));
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, Generation::Files).unwrap();
    let record = |micros| format!("{{\"status\": \"ok\", \"runAtMs\": 1790000000000, \"durationMs\": {micros}e-3}}\n");
    fs::write(bench.source.join("cron/runs/d.jsonl"), (0..20_000).step_by(2).map(record).collect::<String>()).unwrap();
    let ids: HashSet<String> = column(&assert_quick(&bench), "id").into_iter().collect();
    assert!(ids.len() == 11_000 && ids.contains("d@1790000000000") && ids.contains("d@1790000000000-1790000000000"));
}

#[test]
fn deep_or_dense_json_is_only_text() {
    let deep = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let dense = format!("[{}{{}}]", "{},".repeat(3 * MIB));
    for (json, code, told) in [(&deep, 0, ""), (&dense, 4, "250000 JSON values")] {
        let bench = three_runs(&[Store::Sessions]).0;
        let state = Connection::open(bench.source.join(STATE)).unwrap();
        state.execute("UPDATE messages SET tool_calls = ?1 WHERE id = 2", [json]).unwrap();
        state.execute("UPDATE messages SET content = ?1 WHERE id = 3", [format!("{{\"error\": {deep}}}")]).unwrap();
        state.execute("UPDATE messages SET content = ?1 WHERE id = 7", [format!("\0json:{json}")]).unwrap();
        drop(state);
        assert_eq!(assert_three_runs(&bench, code, &[told])[2]["verdict"], "ok");
    }
    let bench = three_runs(&Store::ALL).0;
    append(bench.source.join("cron/usage_audit.jsonl"), format!("{{\"model\": {deep}}}\n"));
    append(bench.source.join("config.yaml"), format!("a: {deep}\n"));
    assert_three_runs(&bench, 0, &["usage_audit.jsonl", "config.yaml"]);
    let config = bench.user_file("deep.toml", format!("a = {deep}"));
    assert_eq!(capped(&bench, &["audit", "--config", &config]).code, 2);
}

#[test]
fn the_job_list_has_limits_for_each_entry_and_for_all() {
    let bench = three_runs(&Store::ALL).0;
    let file = bench.source.join("cron/jobs.json");
    let jobs = fs::read_to_string(&file).unwrap();
    let entries = [
        (format!("{{\"id\": \"deep\", \"a\": {}{}}},", "[".repeat(9_000), "]".repeat(9_000)), 4, "recursion limit"),
        (format!("{{\"id\": \"long\", \"prompt\": \"{}\"}},", "a".repeat(MIB)), 4, "limit of 1 MiB"),
        ("0,".repeat(50_000), 4, "limit of 50000 jobs"),
    ];
    for (entry, code, told) in entries {
        fs::write(&file, jobs.replacen('[', &format!("[{entry}"), 1)).unwrap();
        assert_three_runs(&bench, code, &["jobs.json", told]);
        assert_eq!(coverage(&capped(&bench, &["audit"]).json(), "jobs")["records"], u64::from(!told.contains("jobs")));
    }
}

#[test]
fn a_huge_pattern_is_refused() {
    let bench = three_runs(&[Store::Ledger]).0.with_config("[keywords]\nexpected = ['((\\w{100}){100}){100}']");
    let answer = capped(&bench, &["audit"]);
    assert!(
        answer.code == 2 && answer.stderr.contains("cronaudit.toml") && answer.stderr.contains("limit"),
        "{}",
        answer.stderr
    );
}

#[test]
fn many_patterns_are_held_or_refused() {
    let config = |count: usize, pattern: &str| {
        let patterns: Vec<String> = (0..count).map(|number| format!("'{pattern}{number}'")).collect();
        format!("[keywords]\nwords = ['water']\nexpected = [{}]", patterns.join(","))
    };
    let answer = capped(&three_runs(&[Store::Outputs]).0.with_config(&config(500, "\\w{60}")), &["audit"]);
    assert!(answer.code == 2 && answer.stderr.contains("limit of 256 KiB"), "{}", answer.stderr);
    let lines = "[[job]]\nmatch = '*'\ndiary_line = 'tide'\n".repeat(501);
    let answer = capped(&three_runs(&[Store::Outputs]).0.with_config(&lines), &["audit"]);
    assert!(answer.code == 2 && answer.stderr.contains("1002 patterns"), "{}", answer.stderr);
    assert_three_runs(&three_runs(&[Store::Outputs]).0.with_config(&config(500, "\\w+ errors ")), 0, &[]);
}

#[test]
fn decades_of_missed_slots_end() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("probe").cron("* * * * *"));
    home.runs(&job, 5, Run::silent());
    home.run(&job, Run::silent().at("2056-10-01"));
    let answer = capped(&Bench::of(&home), &["audit", "--since", "all"]);
    assert_eq!(answer.code, 0, "{}", answer.stderr);
    assert!((1..4).contains(&list(&answer.json()["findings"]).len()));
}

#[test]
fn many_gaps_of_many_slots_fit() {
    let row = |job: u32, day: u32| format!("j{job},{},ok,every 1m\n", 1_735_689_600 + day * 8 * 86_400);
    let rows: String = (0..500).flat_map(|job| (0..40).map(move |day| row(job, day))).collect();
    let mut bench = Bench::at("", "latest");
    bench.source = bench.user_file("runs.csv", format!("job,started_at,status,schedule\n{rows}")).into();
    let answer = capped(&bench, &["audit", "--since", "9d"]);
    assert!(answer.code == 0 && answer.stdout.contains("scheduler-outage"), "{}", answer.stderr);
}

#[test]
fn cycles_and_endless_chains_of_sessions_end() {
    let (bench, written) = three_runs(&[Store::Sessions]);
    let [first, second, third] = [0, 1, 2].map(|run| &written[run].session_id);
    let links = format!(
        "UPDATE sessions SET end_reason = 'compression', parent_session_id = id;
         UPDATE sessions SET parent_session_id = '{second}' WHERE id = '{first}';
         UPDATE sessions SET parent_session_id = '{first}' WHERE id = '{second}';
         WITH RECURSIVE chain (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM chain WHERE n < 5000)
         INSERT INTO sessions (id, source, started_at, parent_session_id, output_tokens)
         SELECT 'child' || n, 'subagent', 1, iif(n = 1, '{third}', 'child' || (n - 1)), 1 FROM chain"
    );
    execute(bench.source.join(STATE), &links);
    let runs = assert_three_runs(&bench, 4, &[third, "limit of 1000 sessions"]);
    assert_eq!(runs[2]["output_tokens"], 200 + 999, "1,000 sessions are read");
}

#[test]
fn cycles_of_links_and_endless_files_end() {
    let (bench, written) = three_runs(&Store::ALL);
    let file = |name: &str| bench.source.join(name);
    fs::create_dir(file("profiles")).unwrap();
    for (link, target) in
        [("profiles/up", ".."), ("profiles/me", "me"), ("cron/output/up", ".."), ("state-snapshots", ".")]
    {
        symlink(target, file(link)).unwrap();
    }
    let [looped, piped] = [0, 1].map(|run| file(&written[run].output_path));
    fs::remove_file(&looped).and_then(|()| symlink(&looped, &looped)).and_then(|()| fs::remove_file(&piped)).unwrap();
    nix::unistd::mkfifo(&piped, Mode::S_IRWXU).unwrap();
    assert_three_runs(&bench, 4, &["symbolic links", "not a regular file"]);

    let endless = "DROP TABLE deliveries;
        CREATE VIEW deliveries (execution_id, status, created_at, finished_at) AS
        WITH RECURSIVE n (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n) SELECT n, n, n, n FROM n";
    execute(file("cron/deliveries.db"), endless);
    assert_three_runs(&bench, 4, &["deliveries.db"]);
}

#[test]
fn credentials_are_never_opened() {
    let (bench, written) = three_runs(&Store::ALL);
    let file = |name: &str| bench.source.join(name);
    // Opening a pipe that nobody writes to would never return.
    for name in [".env", "auth.json"] {
        nix::unistd::mkfifo(&file(name), Mode::S_IRWXU).unwrap();
        let answer = Bench::at(file(name), "latest").run(&["audit"]);
        assert!(answer.code == 3 && answer.stderr.contains("credentials"), "{}", answer.stderr);
    }
    assert_eq!(capped(&bench, &["audit"]).stderr, "");
    let output = file(&written[0].output_path);
    fs::remove_file(&output).and_then(|()| symlink(file(".env"), &output)).unwrap();
    assert_three_runs(&bench, 4, &["credentials"]);
}
