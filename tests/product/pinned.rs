//! Each command's output on the sample. `INSTA_UPDATE=always cargo test` rewrites the snapshots: read their diff.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::builder::{Era, Home, Job, Run};
use crate::harness::{Bench, column, list, project_file};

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

fn without_project_folder(text: &str) -> String {
    text.replace(&project_file("").display().to_string(), "")
}

/// Pins a command's JSON: its shape to read, and a digest so that no change hides in what was cut.
#[track_caller]
fn pin(name: &str, words: &[&str]) {
    let bench = Bench::sample();
    let mut report = bench.run(&[words, &["--format", "json"]].concat()).json();
    let whole = without_project_folder(&report.to_string());
    let digest: String = Sha256::digest(whole).iter().map(|byte| format!("{byte:02x}")).collect();
    abridge(&mut report);
    let text = without_project_folder(&format!("SHA-256 of the whole: {digest}\n{report:#}"));
    insta::assert_snapshot!(name, text, &words.join(" "));
}

#[track_caller]
fn pin_text(name: &str, bench: &Bench, words: &[&str]) {
    let text = bench.text(words).replace(&bench.user.path().display().to_string(), "~");
    insta::assert_snapshot!(name, without_project_folder(&text), &words.join(" "));
}

#[test]
fn audit_as_text() {
    pin_text("audit_text", &Bench::sample(), &["audit"]);
}

#[test]
fn why_as_text() {
    pin_text("why_text", &Bench::sample(), &["why", "Ticket triage"]);
}

#[test]
fn alert_as_text() {
    pin_text("alert_text", &Bench::sample(), &["alert"]);
}

#[test]
fn review_and_mark_as_text() {
    let bench = Bench::sample();
    pin_text("review_text", &bench, &["review", "--since", "all"]);
    let lost = list(&bench.json(&["runs", "--verdict", "silent_success"])["runs"]);
    let run = &column(&lost, "id")[0];
    pin_text("mark_text", &bench, &["mark", run, "ok", "--note", "The shop was closed"]);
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

#[cfg(feature = "stats")]
#[test]
fn stats() {
    pin("stats", &["stats"]);
}

/// Users' `[[ack]]` entries hold these ids, so no release may move them.
#[test]
fn causes_keep_their_ids() {
    for (error, id) in [
        ("RuntimeError: HTTP 401: invalid key sk-abcdefghijklmnopqrstuvwx", "e7b966"),
        ("RuntimeError: HTTP 429: retry after 37 seconds", "9a6b4a"),
        ("httpx.ConnectError: Connection refused", "b38d9d"),
        ("Script exited with code 2\nstderr:\nNo such file: /srv/data/2026-10-01.csv", "f32962"),
        ("Traceback (most recent call last):\n  File \"a.py\", line 3\nKeyError: 'price'", "ab7566"),
        ("余额不足，请求 7f3a9c21d4e5 被拒绝", "954ec6"),
    ] {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("Parcels"));
        home.run(&job, Run::failed(error));
        assert_eq!(column(&list(&Bench::of(&home).audit()["incidents"]), "cause_id"), [id], "{error}");
    }
}
