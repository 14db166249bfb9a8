//! The sample home, as the docs show it.

use crate::harness::{Bench, project_file};

#[test]
fn every_run_of_the_sample_is_read() {
    assert_eq!(Bench::sample().runs().len(), 295);
}

#[test]
fn the_readme_shows_real_output() {
    let readme = std::fs::read_to_string(project_file("README.md")).unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let printed = Bench::sample().text(&["audit"]);
    let stale: Vec<&str> =
        shown.lines().filter(|line| *line != "…" && !printed.lines().any(|real| real == *line)).collect();
    assert!(stale.is_empty() && shown.lines().count() > 10, "{stale:#?}");
}

#[test]
fn an_outage_of_two_profiles_is_told_by_the_wider() {
    let mut bench = Bench::sample();
    bench.now = "2026-11-05".into();
    for command in [&["audit"][..], &["alert", "--dry-run"]] {
        assert!(bench.text(command).contains("slots of 10 jobs came due"), "{command:?}");
    }
}

#[test]
fn tune_says_which_config_its_rule_goes_into() {
    let answer = Bench::sample().run(&["tune"]);
    assert!(answer.stderr.contains("add it to") && answer.stderr.trim_end().ends_with("cronaudit/cronaudit.toml"));
}
