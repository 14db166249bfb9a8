//! The audit as gauges.

use crate::builder::{Era, Home, Job, Run};
use crate::disk::STATE;
use crate::harness::Bench;

/// The value of each line of a gauge that holds `label`.
fn values(metrics: &str, gauge: &str, label: &str) -> Vec<i64> {
    let of_the_gauge = |line: &&str| line.split(['{', ' ']).next() == Some(&format!("cronaudit_{gauge}"));
    let lines = metrics.lines().filter(of_the_gauge).filter(|line| line.contains(label));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn gauges_say_what_the_audit_says() {
    let mut home = Home::new(Era::V0_21);
    let (broken, sound) = (home.add(Job::agent("say \"hi\"\\\nup 1")), home.add(Job::agent("tides")));
    home.runs(&broken, 2, Run::failed("RuntimeError: HTTP 503"));
    home.runs(&sound, 2, Run::answered("High water at noon."));
    let bench = Bench::of(&home);
    let metrics = bench.text(&["audit", "--format", "prometheus"]);
    let (broken, sound) = (r#"job_name="say \"hi\"\\ up 1""#, r#"job_name="tides""#);
    assert_eq!([broken, sound].map(|job| values(&metrics, "job_needs_attention", job)), [[1], [0]]);
    assert_eq!(values(&metrics, "job_runs", &format!("{broken},verdict=\"failed\"")), [2]);
    assert_eq!(["network", "auth"].map(|class| values(&metrics, "open_incidents", class)), [[1], [0]]);
    let last_good = bench.runs().into_iter().rfind(|run| run["verdict"] == "ok").unwrap()["finished_at"].clone();
    let last_good = chrono::DateTime::parse_from_rfc3339(last_good.as_str().unwrap()).unwrap().timestamp();
    assert_eq!(values(&metrics, "job_last_good_run_timestamp_seconds", ""), [last_good]);
    assert_eq!(values(&metrics, "audit_timestamp_seconds", ""), [home.now().timestamp()]);
    assert!(metrics.lines().all(|line| line.starts_with("cronaudit_") || line.starts_with("# ")), "{metrics}");

    std::fs::write(bench.source.join(STATE), "no database").unwrap();
    let answer = bench.run(&["audit", "--format", "prometheus"]);
    assert_eq!((answer.code, values(&answer.stdout, "damaged_stores", "")), (4, vec![1]));
}
