//! Transcripts in the folder beside a table.

use serde_json::json;

use crate::harness::{Bench, column, list, project_file};

pub fn claude(name: &str) -> String {
    std::fs::read_to_string(project_file(&format!("tests/data/claude/{name}.jsonl"))).unwrap()
}

/// A table with one success for each id, and an empty folder of transcripts.
fn successes(ids: &[&str]) -> Bench {
    let mut bench = Bench::at("", "latest");
    let mut table = "job,started_at,status,run_id\n".to_owned();
    for (day, id) in (1..).zip(ids) {
        table += &format!("Tides,2026-03-{day:02}T06:00:00Z,ok,{id}\n");
    }
    bench.source = bench.user_file("runs.csv", table).into();
    std::fs::create_dir(bench.user.path().join("transcripts")).unwrap();
    bench
}

#[test]
fn a_green_automation_whose_call_was_refused_is_lost_and_misdiagnosed() {
    let bench = Bench::at(project_file("sample_data/tables/coco/tasks.csv"), "latest");
    let runs = bench.runs();
    assert_eq!(column(&runs, "verdict"), ["ok", "ok", "ok", "silent_success"]);
    let findings = list(&runs[3]["findings"]);
    assert!(findings.contains(&json!("tools-failed")) && findings.contains(&json!("misdiagnosed")), "{findings:?}");
    let why = bench.text(&["why", "01c2-0004"]);
    assert!(why.contains("maximum is 600") && why.contains("transcripts/01c2-0004.json:4"), "{why}");
}

#[test]
fn claude_codes_stream_is_judged() {
    let names = ["good", "refused", "no-credit", "subagent-failed"];
    let bench = successes(&names);
    for name in names {
        bench.user_file(&format!("transcripts/{name}.jsonl"), claude(name));
    }
    let runs = bench.runs();
    assert_eq!(column(&runs, "verdict"), ["ok", "silent_success", "silent_success", "silent_success"]);
    assert_eq!((&runs[0]["input_tokens"], &runs[0]["cost"]), (&json!(2_040), &json!(0.021)));
    assert!(list(&runs[1]["findings"]).contains(&json!("misdiagnosed")));
    assert_eq!(runs[2]["findings"], json!(["error-as-answer"]));
    assert_eq!(runs[3]["findings"], json!(["tools-failed"]));
}

#[test]
fn a_transcript_that_another_program_saved_reads_the_same() {
    let bench = successes(&["good"]);
    bench.user_file("transcripts/good.JSONL", claude("good").replace(":240,", ":240.0,").replace("0.021", "\"0.021\""));
    let run = bench.runs().remove(0);
    assert_eq!([&run["tool_calls"], &run["input_tokens"], &run["cost"]], [&json!(1), &json!(2_040), &json!(0.021)]);
}

#[test]
fn an_id_never_leads_out_of_the_folder() {
    let bench = successes(&["../outside", "linked"]);
    let outside = bench.user_file("outside.json", claude("refused"));
    assert_eq!(column(&bench.runs(), "verdict"), ["ok", "ok"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside, bench.user.path().join("transcripts/linked.json")).unwrap();
        let answer = bench.run(&["runs", "--format", "json"]);
        assert!(answer.code == 4 && answer.stderr.contains("is a link"), "{}", answer.stderr);
        assert_eq!(column(&list(&answer.json()["runs"]), "verdict"), ["ok", "ok"]);
    }
}

#[test]
fn a_damaged_transcript_is_named_and_judges_nothing() {
    let whole = claude("good");
    for content in [&whole[..whole.len() / 2], "", "{\"error\": \"no such thread\"}"] {
        let bench = successes(&["first", "second"]);
        bench.user_file("transcripts/first.jsonl", content);
        bench.user_file("transcripts/second.jsonl", claude("refused"));
        let answer = bench.run(&["runs", "--format", "json"]);
        assert!(answer.code == 4 && answer.stderr.contains("transcripts/first.jsonl"), "{}", answer.stderr);
        let runs = list(&answer.json()["runs"]);
        assert_eq!(column(&runs, "verdict"), ["ok", "silent_success"]);
        assert_eq!(runs[0]["confidence"], "unverified");
    }
}

#[test]
fn of_a_resumed_thread_each_run_gets_its_own_turn() {
    let prompt =
        |day: u32| json!({"role": "user", "content": "Tides?", "timestamp": format!("2026-03-0{day}T06:00:01Z")});
    let thread = format!("{}\n{}{}\n{}", prompt(1), claude("refused"), prompt(2), claude("good"));
    let bench = successes(&["first", "second"]);
    bench.user_file("transcripts/first.jsonl", &thread);
    bench.user_file("transcripts/second.jsonl", &thread);
    assert_eq!(column(&bench.runs(), "verdict"), ["silent_success", "ok"]);
}
