//! Each command's JSON on the sample. `INSTA_UPDATE=always cargo test` rewrites the snapshots: read their diff.

use serde_json::{Value, json};

use crate::harness::{Bench, project_file};

/// Cuts the middle out of every long list, so that a snapshot stays readable.
fn abridge(value: &mut Value) {
    match value {
        Value::Array(items) => {
            if items.len() > 4 {
                let left_out = json!(format!("… {} more", items.len() - 3));
                items.splice(2..items.len() - 1, [left_out]);
            }
            items.iter_mut().for_each(abridge);
        }
        Value::Object(fields) => fields.values_mut().for_each(abridge),
        _ => {}
    }
}

#[track_caller]
fn pin(name: &str, words: &[&str]) {
    let bench = Bench::sample();
    let mut report = bench.run(&[words, &["--format", "json"]].concat()).json();
    abridge(&mut report);
    let text = format!("{report:#}").replace(&project_file("").display().to_string(), "");
    insta::assert_snapshot!(name, text, &words.join(" "));
}

#[test]
fn audit() {
    pin("audit", &["audit"]);
}

#[test]
fn runs() {
    pin("runs", &["runs"]);
}

#[test]
fn reconcile() {
    pin("reconcile", &["reconcile"]);
}

#[test]
fn why() {
    pin("why_job", &["why", "Ticket triage"]);
    pin("why_incident", &["why", "inc-9fe44f"]);
}

#[test]
fn diary() {
    pin("diary", &["diary"]);
}

#[test]
fn replay() {
    pin("replay", &["replay"]);
}

#[test]
fn tune() {
    pin("tune", &["tune"]);
}

#[test]
fn compare() {
    pin("compare", &["compare", "Ticket triage", "--at", "2026-10-19"]);
}

#[test]
fn query() {
    pin("query", &["query", "SELECT * FROM runs ORDER BY id"]);
}
