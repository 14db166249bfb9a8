//! Damaged stores and bad records: each costs only itself, and is named.

use std::fs;

use tempfile::TempDir;

use crate::builder::{Era, Home, Job, Run, RunHandle, Store, tools};
use crate::disk::{LEDGER, STATE, append, ask, coverage, execute, resize};
use crate::harness::{Bench, column, list};

fn answered_runs(home: &mut Home, count: usize) -> Vec<RunHandle> {
    let job = home.add(Job::agent("tides").cron("0 * * * *"));
    let run = |hour| Run::answered(format!("High water at {hour}.")).call(tools::terminal("tides", "ok"));
    (0..count).map(|hour| home.run(&job, run(hour))).collect()
}

#[test]
fn a_damaged_store_is_named_and_the_rest_is_reported() {
    let mut home = Home::new(Era::V0_21);
    answered_runs(&mut home, 3);
    let stores =
        [(LEDGER, "ledger"), (STATE, "sessions"), ("cron/deliveries.db", "deliveries"), ("cron/jobs.json", "jobs")];
    let harms: [fn(&std::path::Path); 4] = [
        |file| resize(file, |length| length / 8192 * 4096 + 40),
        |file| resize(file, |length| length - 100),
        |file| fs::write(file, "<html>Sign in</html>").unwrap(),
        |file| fs::remove_file(file).and_then(|()| fs::create_dir(file)).unwrap(),
    ];
    for (file, store) in stores {
        for (number, harm) in harms.iter().enumerate() {
            let bench = Bench::of(&home);
            harm(&bench.source.join(file));
            let answer = bench.run(&["audit", "--format", "json"]);
            assert!(answer.code == 4 && answer.stderr.contains(file), "{file} {number}: {}", answer.stderr);
            assert_eq!(coverage(&answer.json(), store)["state"], "damaged");
            assert_eq!(answer.json()["totals"]["ok"], 3, "{file} {number}");
        }
    }
}

#[test]
fn a_broken_page_costs_only_its_rows() {
    for (store, file, table) in [(Store::Ledger, LEDGER, "executions"), (Store::Sessions, STATE, "messages")] {
        let mut home = Home::new(Era::V0_19).only(&[store]);
        answered_runs(&mut home, 120);
        let bench = Bench::of(&home);
        let file = bench.source.join(file);
        let leaves = format!("SELECT pageno FROM dbstat WHERE name = '{table}' AND pagetype = 'leaf' LIMIT 1, 1");
        let page = ask::<u32>(&file, &leaves) as usize;
        let mut bytes = fs::read(&file).unwrap();
        bytes[(page - 1) * 4096..page * 4096].fill(0);
        fs::write(&file, bytes).unwrap();
        let answer = bench.run(&["runs", "--format", "json"]);
        assert!(answer.code == 4 && answer.stderr.contains("incomplete"), "{}", answer.stderr);
        let runs = list(&answer.json()["runs"]);
        let whole = runs.iter().filter(|run| run["status"] == "completed" || run["tool_calls"] == 1).count();
        assert!((90..120).contains(&whole), "{store:?}: {whole}");
    }
}

#[test]
fn nothing_readable_is_exit_3_with_where_we_looked() {
    let folder = TempDir::new().unwrap();
    let exits_3 = |source: &std::path::Path| {
        let answer = Bench::at(source, "latest").run(&["audit"]);
        assert_eq!((answer.code, answer.stdout.as_str()), (3, ""), "{}", answer.stderr);
        assert!(answer.stderr.contains(source.to_str().unwrap()) && answer.stderr.contains("--source"));
    };
    exits_3(folder.path());
    exits_3(&folder.path().join("absent"));
    fs::write(folder.path().join(STATE), "no database").unwrap();
    exits_3(folder.path());
    execute(folder.path().join("other.db"), "CREATE TABLE recipes (name)");
    exits_3(&folder.path().join("other.db"));
    fs::write(folder.path().join("cut.zip"), b"PK\x03\x04 and no more").unwrap();
    exits_3(&folder.path().join("cut.zip"));
}

#[test]
fn one_bad_row_line_or_file_costs_only_itself() {
    let mut home = Home::new(Era::V0_21);
    let written = answered_runs(&mut home, 5);
    let bench = Bench::of(&home);
    let file = |name: &str| bench.source.join(name);
    execute(file(LEDGER), "UPDATE executions SET claimed_at = 'soon' WHERE rowid = 1");
    execute(file(STATE), "UPDATE sessions SET started_at = 'early' WHERE rowid = 2");
    execute(file(STATE), "UPDATE messages SET content = x'fffe41' WHERE role = 'tool'");
    execute(file("cron/deliveries.db"), "UPDATE deliveries SET status = '' WHERE rowid = 1");
    fs::write(file(&written[2].output_path), b"\xff\xfe\0").unwrap();
    fs::write(file(&written[2].output_path).with_file_name("notes.md"), "The job's own file.").unwrap();
    append(file("cron/usage_audit.jsonl"), "{\"ts\": \"2026-");
    append(file("logs/agent.log"), b"\xff\xff half a line\n");
    let jobs = fs::read_to_string(file("cron/jobs.json")).unwrap();
    fs::write(file("cron/jobs.json"), jobs.replacen('[', "[7,", 1)).unwrap();

    let answer = bench.run(&["audit", "--since", "all", "--format", "json"]);
    let audit = answer.json();
    for store in ["ledger", "sessions", "deliveries", "outputs", "usage", "jobs"] {
        let entry = coverage(&audit, store);
        let state = if store == "usage" { "read" } else { "damaged" };
        assert!(entry["state"] == state && entry["skipped"] == 1, "{entry}");
    }
    assert_eq!((answer.code, &audit["totals"]["ok"]), (4, &5.into()));
    assert!(answer.stderr.contains(&written[2].output_path));
}

#[test]
fn the_job_list_is_read_in_each_shape_that_hermes_tolerates() {
    let entry = r#""name": "tides", "last_run_at": "2026-10-01T09:00:30+00:00", "last_status": "ok""#;
    let shapes = [
        format!(r#"[{{"id": "a", {entry}}}]"#),
        format!("\u{feff}{{\"jobs\": [{{\"job_id\": \"a\", \"prompt\": \"raw\ttab\nand line\", {entry}}}]}}"),
        format!(r#"{{"jobs": {{"a": {{"schedule": "every 5m", {entry}}}}}, "updated_at": 7}}"#),
        format!(r#"{{"jobs": [{{"id": "a", "repeat": {{"completed": Infinity}}, "schedule": [], {entry}}}]}}"#),
    ];
    for shape in shapes {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("cron")).unwrap();
        fs::write(folder.path().join("cron/jobs.json"), &shape).unwrap();
        let runs = Bench::at(folder.path(), "latest").runs();
        assert_eq!((column(&runs, "job_id"), column(&runs, "job_name")), (vec!["a".into()], vec!["tides".into()]));
    }
}
