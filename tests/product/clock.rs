//! Runs that lie after the machine's clock are never hidden in silence.

use crate::harness::{Answer, Bench};

/// Audits a table of one job's runs, each with its status and its hours from now.
fn audit(runs: &[(i64, &str)], words: &[&str]) -> Answer {
    let bench = Bench::sample();
    let mut table = "job,started_at,status\n".to_owned();
    for (hours, status) in runs {
        let start = chrono::Utc::now() + chrono::Duration::hours(*hours);
        table += &format!("Orders,{},{status}\n", start.to_rfc3339());
    }
    let source = bench.user_file("runs.csv", table);
    Answer::of(bench.bare_command().args(["audit", "--fail-on", "error", "--source", &source]).args(words))
}

#[test]
fn a_slow_clock_is_named() {
    let runs = [(-1, "ok"), (1, "failed"), (2, "failed")];
    let by_the_clock = audit(&runs, &[]);
    assert!(by_the_clock.code == 4 && by_the_clock.stderr.contains("clock"), "{}", by_the_clock.stderr);
    for (now, code) in [("latest", 1), ("0s", 0)] {
        let asked = audit(&runs, &["--now", now]);
        assert_eq!((asked.code, asked.stderr.as_str()), (code, ""), "{now}");
    }
}

#[test]
fn one_run_far_ahead_ends_no_failure() {
    let answer = audit(&[(-900, "ok"), (9_000, "ok"), (-899, "failed"), (-898, "failed")], &["--now", "latest"]);
    assert!(answer.code == 1 && answer.stderr.contains("Orders"), "{}", answer.stderr);
}

#[test]
fn a_copy_that_lies_wholly_ahead_is_read_as_it_was() {
    let answer = audit(&[(9_000, "ok"), (9_001, "failed")], &["--now", "latest"]);
    assert_eq!((answer.code, answer.stderr.as_str()), (1, ""));
}
