//! Long, messy final answers with no transcript. Models wrote and labelled them; `docs/accuracy.md` has the figures.

use serde_json::Value;

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, project_file};

/// The lost runs that were flagged and that there are, then the flags that were right and that there are.
fn score(file: &str) -> [usize; 4] {
    let text = std::fs::read_to_string(project_file(file)).unwrap();
    let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut home = Home::new(Era::V0_13).only(&[Store::Outputs]);
    for (number, row) in rows.iter().enumerate() {
        let name = row["job"].as_str().unwrap();
        let job = if row["kind"] == "script" { Job::script(name) } else { Job::agent(name) };
        let job = home.add(job.id(&format!("{number:012}")));
        home.run(&job, Run::answered(row["answer"].as_str().unwrap()));
    }
    let runs = Bench::of(&home).runs();
    assert_eq!(runs.len(), rows.len());
    let flagged = runs.iter().filter(|run| run["verdict"] != "ok" && run["verdict"] != "quiet");
    let labels: Vec<&Value> =
        flagged.map(|run| &rows[run["job_id"].as_str().unwrap().parse::<usize>().unwrap()]["label"]).collect();
    let figures = [
        labels.iter().filter(|label| **label == "lost").count(),
        rows.iter().filter(|row| row["label"] == "lost").count(),
        labels.iter().filter(|label| **label != "healthy").count(),
        labels.len(),
    ];
    println!("{file}: found {} of {} lost; {} of {} flags are right", figures[0], figures[1], figures[2], figures[3]);
    figures
}

#[test]
fn most_lost_runs_are_found_and_most_flags_are_right() {
    let [found, lost, right, flags] = score("tests/data/answers.jsonl");
    assert!(found * 100 >= lost * 80 && right * 100 >= flags * 88);
}

/// No rule was written after reading these. Keep it so, or replace them.
#[test]
fn answers_that_no_rule_was_fitted_to_score_nearly_as_well() {
    let [found, lost, right, flags] = score("tests/data/answers-held-out.jsonl");
    assert!(found * 100 >= lost * 75 && right * 100 >= flags * 85);
}
