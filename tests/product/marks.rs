//! `mark` and `review`: the user has the last word on a run.

use std::fs;

use crate::builder::{Era, Home, Job, Run, RunHandle};
use crate::disk::{LEDGER, STATE};
use crate::harness::{Bench, column, list};

const ADMITS: &str = "I could not fetch the orders: the shop's API is unavailable.";

/// A daily job with three good runs, then so many that say they failed.
pub fn shop(admissions: usize) -> (Home, Vec<RunHandle>) {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("Orders"));
    let mut runs: Vec<_> = (1..=3).map(|n| home.run(&job, Run::answered(format!("{n} orders came in.")))).collect();
    runs.extend(home.runs(&job, admissions, Run::answered(ADMITS)));
    (home, runs)
}

#[test]
fn a_mark_counts_in_every_command_until_it_is_cleared() {
    let (home, runs) = shop(1);
    let (bench, id) = (Bench::of(&home), &runs[3].execution_id);
    let before = bench.runs();
    let missed = |bench: &Bench| bench.json(&["replay", "--rule", "hermes"])["rules"][0]["incident_count"].clone();
    assert_eq!(bench.run(&["audit", "--fail-on", "error"]).code, 1);

    bench.text(&["mark", &id[..10], "ok", "--note", "closed for the day, token=abcd1234efgh5678ijkl"]);
    let run = bench.runs().remove(3);
    assert!(run["verdict"] == "ok" && run["marked"] == true && run["confidence"] == "certain", "{run}");
    assert!(list(&run["findings"]).is_empty() && list(&bench.audit()["incidents"]).is_empty());
    assert_eq!(bench.run(&["audit", "--fail-on", "warning"]).code, 0);
    assert_eq!(bench.json(&["query", "SELECT sum(marked) AS n FROM runs"])["rows"][0]["n"], 1);
    let why = bench.text(&["why", id]);
    assert!(why.contains("closed for the day") && !why.contains("abcd1234efgh5678ijkl"), "{why}");

    bench.text(&["mark", &runs[0].execution_id, "silent_success"]);
    assert_eq!(column(&list(&bench.audit()["incidents"]), "code"), ["marked-bad"]);
    assert_eq!(missed(&bench), 1);
    let listed = bench.json(&["mark"]);
    assert_eq!(column(&list(&listed["marks"]), "our_verdict"), ["ok", "silent_success"]);
    assert!(listed["agreement"]["agreed"] == 0 && listed["agreement"]["marked"] == 2, "{listed}");

    for run in [&runs[0], &runs[3]] {
        bench.text(&["mark", &run.execution_id, "--clear"]);
    }
    assert_eq!(bench.runs(), before);
}

#[test]
fn a_mark_that_agrees_keeps_the_cause_and_a_second_replaces_the_first() {
    let (home, runs) = shop(1);
    let bench = Bench::of(&home);
    let before = bench.audit()["incidents"].clone();
    for verdict in ["degraded", "silent_success"] {
        bench.text(&["mark", &runs[3].execution_id, verdict]);
    }
    assert_eq!(bench.audit()["incidents"], before);
    assert_eq!(bench.json(&["mark"])["agreement"]["rate"], 1.0);
    assert_eq!(list(&bench.json(&["mark"])["marks"]).len(), 1);
}

#[test]
fn a_mark_outlives_each_store_and_then_its_run() {
    let (home, runs) = shop(1);
    let (bench, old_id) = (Bench::of(&home), &runs[3].execution_id);
    bench.text(&["mark", old_id, "ok"]);
    for store in [LEDGER, STATE] {
        fs::remove_file(bench.source.join(store)).unwrap();
        assert_eq!(column(&bench.runs(), "marked"), ["false", "false", "false", "true"], "without {store}");
        assert_eq!(bench.json(&["why", old_id])["run"]["verdict"], "ok");
    }
    for gone in ["cron/output", "logs"] {
        fs::remove_dir_all(bench.source.join(gone)).unwrap();
    }
    assert_eq!(list(&bench.json(&["mark"])["marks"]).len(), 1);
    bench.text(&["mark", old_id, "--clear"]);
    assert!(list(&bench.json(&["mark"])["marks"]).is_empty());
}

#[test]
fn what_the_scheduler_recorded_cannot_be_marked() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Orders"));
    let bad = [Run::failed("RuntimeError: HTTP 500"), Run::answered("4 orders.").delivery_failed("chat not found")];
    let runs = bad.map(|run| home.run(&job, run));
    let bench = Bench::of(&home);
    for run in runs {
        let refusal = bench.run(&["mark", &run.execution_id, "ok"]);
        assert!(refusal.code == 2 && refusal.stderr.contains("[[ack]]"), "{}", refusal.stderr);
    }
    for words in [&["mark", "Orders", "ok"][..], &["mark", "x"], &["mark", "x", "failed"], &["mark", "--clear"]] {
        assert_eq!(bench.run(words).code, 2, "{words:?}");
    }
    assert!(crate::disk::contents(bench.user.path()).is_empty(), "a refusal makes no state file");
}

#[test]
fn review_offers_one_run_for_a_stretch_until_each_is_marked() {
    let (home, runs) = shop(3);
    let bench = Bench::of(&home);
    for (place, run) in runs.iter().enumerate().skip(3).rev() {
        let offered = list(&bench.json(&["review"])["runs"]);
        assert_eq!(column(&offered, "id"), [run.execution_id.as_str()]);
        assert_eq!(list(&offered[0]["like_run_ids"]).len(), place - 3);
        assert!(offered[0]["answer"] == ADMITS && offered[0]["reason"].is_string(), "{offered:?}");
        assert!(bench.text(&["review"]).contains(&format!("cronaudit mark {} VERDICT", &run.execution_id[..10])));
        bench.text(&["mark", &run.execution_id, "silent_success"]);
    }
    assert!(bench.text(&["review"]).starts_with("Nothing to review"));
}

#[cfg(feature = "stats")]
#[test]
fn stats_say_how_often_the_marks_agreed() {
    let (home, runs) = shop(1);
    let bench = Bench::of(&home);
    for run in &runs[2..] {
        bench.text(&["mark", &run.execution_id, "ok"]);
    }
    let stats = bench.json(&["stats"]);
    assert!(stats["marks"]["rate"] == 0.5 && stats["total"]["ok"] == 4, "{stats}");
    assert!(bench.text(&["stats"]).contains("agreed with our verdict in 1 of 2 runs"));
}
