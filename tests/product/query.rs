//! `query`: SQL over the judged history, and what it refuses.

use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run, tools};
use crate::harness::{Answer, Bench, column, list, project_file};

/// A job that fails once between two quiet stretches, and one that reports.
fn bench() -> Bench {
    let mut home = Home::new(Era::V0_21);
    let watch = home.add(Job::agent("watch").cron("0 9 * * *"));
    let quiet = Run::silent().call(tools::terminal("check", "fine")).tokens(100, 10).cost(0.25);
    home.runs(&watch, 3, quiet.clone());
    let broken = tools::terminal_exit("check", 1, "disk gone");
    home.run(&watch, Run::failed("RuntimeError: HTTP 429").call(broken).tokens(100, 10).cost(0.25));
    home.runs(&watch, 2, quiet);
    let backup = home.add(Job::script("backup").cron("0 10 * * *"));
    home.runs(&backup, 6, Run::answered("saved"));
    Bench::of(&home)
}

fn rows(bench: &Bench, query: &str) -> Value {
    bench.json(&["query", query])["rows"].clone()
}

fn catalogue() -> Value {
    Answer::of(Bench::sample().bare_command().args(["query", "--list", "--format", "json"])).json()
}

#[test]
fn tables_join_from_an_incident_to_its_tool_call() {
    let sql = "SELECT jobs.name, runs.day, findings.code, tool_calls.subject FROM incidents
        JOIN incident_jobs USING (incident_key) JOIN jobs USING (job_key) JOIN runs ON runs.incident_id = incidents.id
        JOIN findings USING (run_key) JOIN tool_calls USING (run_key) WHERE findings.code = 'run-failed';";
    assert_eq!(
        rows(&bench(), sql),
        json!([{"name": "watch", "day": "2026-10-04", "code": "run-failed", "subject": "check"}])
    );
}

#[test]
fn the_window_and_the_job_narrow_the_tables() {
    let found = bench().json(&["query", "SELECT count(*) AS n FROM runs", "--job", "backup", "--since", "2026-10-05"]);
    assert_eq!(found["rows"], json!([{"n": 2}]));
}

#[test]
fn named_queries_give_the_figures_of_the_history() {
    let bench = bench();
    let first = |name, fields: &[&str]| {
        let found = rows(&bench, name);
        fields.iter().map(|field| found[0][field].clone()).collect::<Value>()
    };
    assert_eq!(first("status-counts", &["status", "verdict", "runs"]), json!(["completed", "ok", 6]));
    assert_eq!(first("end-reasons", &["end_reason", "runs"]), json!(["cron_complete", 5]));
    assert_eq!(first("silent-streaks", &["job_name", "runs", "ongoing"]), json!(["watch", 3, 0]));
    assert_eq!(first("failing-tools", &["tool", "failures", "calls"]), json!(["terminal", 1, 6]));
    assert_eq!(first("costliest-jobs", &["job_name", "cost", "tokens"]), json!(["watch", 1.5, 660]));
    let outcomes = list(&rows(&bench, "delivery-outcomes"));
    assert_eq!(outcomes.iter().map(|row| row["runs"].as_u64().unwrap()).sum::<u64>(), 12);
}

#[test]
fn the_list_needs_no_source_and_names_every_file() {
    let files = std::fs::read_dir(project_file("queries/named")).unwrap().count();
    assert_eq!(list(&catalogue()["queries"]).len(), files);
}

#[test]
fn the_manual_names_every_query_and_exactly_the_columns() {
    let (manual, catalogue) = (std::fs::read_to_string(project_file("docs/query.md")).unwrap(), catalogue());
    for name in column(&list(&catalogue["queries"]), "name") {
        assert!(manual.contains(&format!("| `{name}` |")), "{name}");
    }
    for table in list(&catalogue["tables"]) {
        let heading = format!("### `{}`", table["name"].as_str().unwrap());
        let section = manual.split_once(&heading).expect(&heading).1.split("\n#").next().unwrap();
        let first_cells = section.lines().filter_map(|line| line.strip_prefix('|')?.split('|').next());
        let documented: Value = first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
        assert_eq!(documented, table["columns"], "{heading}");
    }
}

#[test]
fn anything_but_one_reading_statement_is_refused() {
    let bench = bench();
    let file = bench.user.path().join("copy.db");
    for (sql, reason) in [
        ("DELETE FROM runs", "may only read"),
        ("WITH x AS (SELECT 1) UPDATE runs SET verdict = 'ok' RETURNING id", "may only read"),
        ("CREATE TEMP TABLE t AS SELECT 1", "may only read"),
        (&format!("ATTACH '{}' AS copy", file.display()), "may only read"),
        (&format!("VACUUM INTO '{}'", file.display()), "may only read"),
        ("PRAGMA query_only = 0", "may only read"),
        ("SELECT 1; DROP TABLE runs", "may only read"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("SELECT ?", "no parameters"),
        (" ", "empty"),
        ("SELECT verdikt FROM runs", "no such column: verdikt"),
        ("failing-tool", "did you mean `failing-tools`?"),
    ] {
        let answer = bench.run(&["query", sql]);
        assert!(answer.code == 2 && answer.stderr.contains(reason), "{sql}: {}", answer.stderr);
    }
    assert!(!file.exists());
}

#[test]
fn runaway_queries_end_at_a_stated_limit() {
    let (bench, forever) = (bench(), "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)");
    for (sql, timeout, limit) in [
        (format!("{forever} SELECT count(*) FROM n"), "10ms", "--timeout"),
        ("SELECT hex(zeroblob(400000)) LIKE '%' || hex(zeroblob(20000)) || 'x'".to_owned(), "10ms", "--timeout"),
        (format!("{forever} SELECT i FROM n"), "1h", "1000000 rows"),
        (format!("{forever} SELECT hex(zeroblob(250000)) FROM n"), "1h", "128 MiB"),
        (format!("{forever} SELECT zeroblob(500000) || i FROM n ORDER BY -i"), "1h", "512 MiB"),
        ("SELECT zeroblob(1e9)".to_owned(), "1h", "1 MiB"),
    ] {
        let answer = bench.run(&["query", &sql, "--timeout", timeout]);
        assert!(answer.code == 2 && answer.stderr.contains(limit) && answer.stdout.is_empty(), "{}", answer.stderr);
    }
}

#[test]
fn equal_names_and_odd_values_survive() {
    let (bench, sql) = (bench(), "SELECT 1 AS a, x'00ff' AS a, NULL AS a_2, 9e999 AS b, value FROM json_each('[7]')");
    assert_eq!(rows(&bench, sql), json!([{"a": 1, "a_3": "x'00ff'", "a_2": null, "b": "Inf", "value": 7}]));
    assert_eq!(bench.text(&["query", sql, "--format", "csv"]), "a,a_3,a_2,b,value\n1,x'00ff',,Inf,7\n");
    assert!(bench.text(&["query", sql, "--format", "markdown"]).contains("| 1 | x'00ff' | null | Inf | 7 |"));
}
