//! Final answers with no transcript. Models wrote and labelled those in `tests/data`; `docs/accuracy.md` has the figures.

use serde_json::Value;

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, project_file};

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
    [
        labels.iter().filter(|label| **label == "lost").count(),
        rows.iter().filter(|row| row["label"] == "lost").count(),
        labels.iter().filter(|label| **label != "healthy").count(),
        labels.len(),
    ]
}

#[test]
fn most_lost_answers_are_flagged_and_most_flags_are_right() {
    let [found, lost, right, flags] = score("tests/data/answers.jsonl");
    assert!(found * 100 >= lost * 88, "{found} of {lost} lost runs are flagged");
    assert!(right * 100 >= flags * 90, "{right} of {flags} flags are right");
}

fn home_of(job: Job, answers: &[&str]) -> Home {
    let mut home = Home::new(Era::V0_13).only(&[Store::Outputs, Store::Jobs]);
    let job = home.add(job);
    for answer in answers {
        home.run(&job, Run::answered(*answer));
    }
    home
}

#[test]
fn a_doubt_changes_no_verdict_and_no_exit_code() {
    let answers = ["See above.", "High water is at noon.", "Unable to fetch the tides."];
    let runs = Bench::of(&home_of(Job::agent("Tides"), &answers)).runs();
    assert_eq!(column(&runs, "verdict"), ["ok", "ok", "silent_success"]);
    assert_eq!(runs.iter().map(|run| run["doubtful"] == true).collect::<Vec<_>>(), [true, false, false]);
    let doubted = Bench::of(&home_of(Job::agent("Tides"), &answers[..1]));
    assert_eq!(doubted.run(&["audit", "--fail-on", "warning"]).code, 0);
}

#[test]
fn a_role_says_whose_failure_it_is() {
    let verdict = |name, config| {
        let home = home_of(Job::agent(name), &["The ferry's upload failed."]);
        column(&Bench::of(&home).with_config(config).runs(), "verdict")
    };
    assert_eq!(verdict("Ferry", ""), ["silent_success"]);
    assert_eq!(verdict("Ferry", "[[job]]\nmatch = '*'\nrole = 'monitor'"), ["ok"]);
    assert_eq!(verdict("Ferry logs", ""), ["ok"]);
    assert_eq!(verdict("Ferry logs", "[[job]]\nmatch = '*'\nrole = 'action'"), ["silent_success"]);
}

#[test]
fn a_reminder_and_dictated_text_may_repeat() {
    let answers =
        ["Coil the ropes.", "Swab the deck.", "Oil the winch.", "Bail the dinghy.", "Haul!", "Haul!", "Haul!"];
    let last = |job| column(&Bench::of(&home_of(job, &answers)).runs(), "verdict").pop().unwrap();
    assert_eq!(last(Job::agent("Deck")), "degraded");
    assert_eq!(last(Job::agent("Deck reminder")), "ok");
    let calm = "No changes since the last look at the deck: the same ropes, the same winch, the same dinghy.";
    let home = home_of(Job::agent("Deck"), &[&answers[..4], &[calm; 3]].concat());
    assert_eq!(column(&Bench::of(&home).runs(), "verdict").pop().unwrap(), "ok");
    assert_eq!(last(Job::agent("Deck").prompt("One short order, such as 'haul'.")), "ok");
}

#[test]
fn an_admission_after_a_secret_is_quoted_whole_and_masked() {
    let answer = "Using password=Tr0ub4dor-and-a-long-tail here.\n\nUnable to fetch the tides.";
    let audit = Bench::of(&home_of(Job::agent("Tides"), &[answer])).audit();
    assert_eq!(audit["findings"][0]["message"], "It says: Unable to fetch the tides.");
    assert!(!audit.to_string().contains("Tr0ub4dor"));
}
