//! The exports of GitHub Actions, n8n, Airflow and Kubernetes, and tables whose jobs have stopped.

use serde_json::{Value, json};

use crate::harness::{Bench, column, list, project_file};

fn sample(name: &str) -> Bench {
    Bench::at(project_file(&format!("sample_data/tables/{name}")), "latest")
}

fn export(content: impl ToString, now: &str) -> Bench {
    let mut bench = Bench::at("", now);
    bench.source = bench.user_file("export.json", content.to_string()).into();
    bench
}

fn verdicts(bench: &Bench) -> Vec<String> {
    column(&bench.runs(), "verdict")
}

/// The codes of the warnings and errors that are still open.
fn open_findings(bench: &Bench) -> Vec<String> {
    let mut findings = list(&bench.audit()["findings"]);
    findings.retain(|finding| finding["open"] == true && finding["severity"] != "note");
    column(&findings, "code")
}

/// One run of `gh run list` for each night from 2 March on.
fn nights(event: &str, conclusions: &[&str]) -> Vec<Value> {
    let night = |(night, conclusion): (usize, &&str)| {
        let day = format!("2026-03-{:02}", night + 2);
        json!({
            "attempt": 1, "conclusion": conclusion, "createdAt": format!("{day}T02:00:20Z"), "databaseId": 900 + night,
            "event": event, "startedAt": format!("{day}T02:00:20Z"), "status": "completed",
            "updatedAt": format!("{day}T02:09:00Z"), "workflowName": "Links", "name": format!("Links of {day}"),
        })
    };
    conclusions.iter().enumerate().map(night).collect()
}

#[test]
fn each_sample_ends_in_its_failure() {
    for (name, job, runs, last_id) in [
        ("github.json", "Nightly build", 12, "41396"),
        ("n8n.json", "Hn4tB8cLw2PqZe7K", 5, "314"),
        ("airflow.json", "load_meters", 4, "scheduled__2026-03-05T04:00:00+00:00"),
        ("kubernetes.json", "reindex", 4, "reindex-29550450"),
    ] {
        let read = sample(name).runs();
        let last = read.last().unwrap();
        assert_eq!(read.len(), runs, "{name}");
        assert_eq!([&last["job_name"], &last["id"], &last["verdict"]], [job, last_id, "failed"], "{name}");
        assert_eq!(last["trigger"], "schedule", "{name}");
        assert!(last["finished_at"].is_string(), "{name}");
    }
}

#[test]
fn advice_points_to_the_jobs_own_scheduler() {
    for (name, advice) in [
        ("github.json", "gh run view"),
        ("n8n.json", "in n8n"),
        ("airflow.json", "airflow"),
        ("kubernetes.json", "kubectl"),
    ] {
        let bench = sample(name);
        let id = column(&bench.runs(), "id").pop().unwrap();
        for page in [bench.text(&["audit"]), bench.text(&["why", &id])] {
            assert!(page.contains(advice) && !page.contains("script") && !page.contains("Hermes"), "{page}");
        }
    }
}

#[test]
fn githubs_rest_answer_is_read_and_a_rerun_serves_its_slot() {
    let run = |id: u32, status: &str, conclusion: Value, attempt: u32, started: &str| {
        json!({
            "id": id, "name": format!("Links {id}"), "path": ".github/workflows/links.yml", "event": "schedule",
            "status": status, "conclusion": conclusion, "workflow_id": 7, "run_attempt": attempt,
            "created_at": format!("2026-03-0{id}T02:00:20Z"), "run_started_at": format!("2026-03-0{id}T{started}Z"),
            "updated_at": format!("2026-03-0{id}T09:40:00Z"), "actor": {"id": 1}, "pull_requests": [],
        })
    };
    let runs = [
        run(5, "in_progress", Value::Null, 1, "02:00:20"),
        run(4, "completed", json!("startup_failure"), 1, "02:00:20"),
        run(3, "completed", json!("success"), 2, "09:30:00"),
        run(2, "completed", json!("success"), 1, "02:00:20"),
    ];
    let bench = export(json!({"total_count": 4, "workflow_runs": runs}), "latest");
    let bench = bench.with_config("[[job]]\nmatch = '*'\nschedule = '0 2 * * *'");
    assert_eq!(verdicts(&bench), ["ok", "ok", "failed", "running"]);
    assert_eq!(list(&bench.audit()["jobs"]).len(), 1);
    assert_eq!(column(&list(&bench.audit()["findings"]), "code"), ["run-failed"]);
}

#[test]
fn an_old_n8n_has_no_status() {
    let execution = |id: u32, finished: bool, stopped: Value| {
        let started = format!("2026-03-02T08:0{id}:00Z");
        json!({"id": id, "finished": finished, "mode": "trigger", "startedAt": started, "stoppedAt": stopped, "workflowId": 4})
    };
    let data = [
        execution(1, true, json!("2026-03-02T08:01:03Z")),
        execution(2, false, json!("2026-03-02T08:02:03Z")),
        execution(3, false, Value::Null),
    ];
    assert_eq!(verdicts(&export(json!({"data": data}), "latest")), ["ok", "failed", "running"]);
}

#[test]
fn airflows_runs_may_follow_its_log_and_are_due_at_their_intervals_end() {
    let run = json!({
        "dag_id": "meters", "dag_run_id": "a", "run_type": "scheduled", "state": "success",
        "logical_date": "2026-03-01T04:00:00+00:00", "data_interval_end": "2026-03-02T04:00:00+00:00",
        "start_date": "2026-03-02T04:00:02+00:00", "end_date": "2026-03-02T04:06:00+00:00",
    });
    let printed = format!("[2026-03-02T09:00:00.1+0000] {{plugins.py:37}} INFO - loaded\n[{run}]\n");
    for content in [printed, json!({"dag_runs": [run], "total_entries": 1}).to_string()] {
        let runs = export(content, "latest").runs();
        assert_eq!(column(&runs, "verdict"), ["ok"]);
        assert!(runs[0]["scheduled_at"].as_str().unwrap().starts_with("2026-03-02T04:00:00"));
    }
}

#[test]
fn jobs_that_kubernetes_deleted_are_no_missed_runs() {
    assert_eq!(column(&list(&sample("kubernetes.json").audit()["findings"]), "code"), ["run-failed"]);
    let text = std::fs::read_to_string(project_file("sample_data/tables/kubernetes.json")).unwrap();
    let later = "2026-03-12T00:00:00Z";
    assert!(open_findings(&export(&text, later)).contains(&"export-ended".to_owned()));
    let suspended = text.replace(r#""suspend":false"#, r#""suspend":true"#);
    assert!(!open_findings(&export(suspended, later)).contains(&"export-ended".to_owned()));
}

#[test]
fn cancellations_count_only_in_a_row_of_scheduled_runs_after_a_success() {
    for (event, conclusions, fires) in [
        ("schedule", &["success", "cancelled", "skipped", "cancelled"][..], true),
        ("schedule", &["success", "success", "cancelled"], false),
        ("schedule", &["success", "skipped", "skipped", "skipped"], false),
        ("schedule", &["cancelled", "cancelled", "cancelled"], false),
        ("schedule", &["success", "cancelled", "cancelled", "success"], false),
        ("push", &["success", "cancelled", "cancelled", "cancelled"], false),
    ] {
        let found = open_findings(&export(json!(nights(event, conclusions)), "latest"));
        assert_eq!(found, if fires { vec!["cancelled-runs"] } else { vec![] }, "{event} {conclusions:?}");
    }
}

#[test]
fn a_table_that_has_stopped_is_not_healthy() {
    let daily = "[[job]]\nmatch = '*'\nschedule = '0 2 * * *'";
    let weekdays = "[[job]]\nmatch = '*'\nschedule = '0 2 * * 1-5'";
    // The last run is on Friday the 6th.
    for (event, config, now, fires) in [
        ("schedule", daily, "2026-03-07T09:00:00Z", true),
        ("schedule", daily, "2026-03-07T02:05:00Z", false),
        ("schedule", daily, "latest", false),
        ("schedule", weekdays, "2026-03-08T23:00:00Z", false),
        ("schedule", "", "2026-03-09T09:00:00Z", false),
        ("schedule", "", "2026-03-11T09:00:00Z", true),
        ("schedule", "", "2026-09-11T09:00:00Z", true),
        ("push", "", "2026-03-20T09:00:00Z", false),
    ] {
        let bench = export(json!(nights(event, &["success"; 5])), now).with_config(config);
        assert_eq!(open_findings(&bench), if fires { vec!["export-ended"] } else { vec![] }, "{config} {now}");
        assert_eq!(bench.run(&["audit", "--fail-on", "warning"]).code, i32::from(fires), "{config} {now}");
    }
}

#[test]
fn tokens_and_cost_come_from_their_columns() {
    let rows =
        "job,started_at,status,kind,tokens,cost,output\ndigest,2026-03-02T09:00:00Z,ok,agent,\"12,400\",$0.31,\n";
    let run = export(rows, "latest").runs().remove(0);
    assert_eq!((&run["input_tokens"], &run["cost"]), (&json!(12_400), &json!(0.31)));
    assert_eq!(run["findings"], json!(["no-answer"]));
}
