//! `compare`: the gate for a changed model or prompt.

use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Run};
use crate::harness::{Bench, column, list};

fn report(model: &str) -> Run {
    Run::answered("# Prices\n- tea 3\n- rice 4\nTotal: 7").model(model).tokens(900, 100)
}

/// One daily job, with so many of each run in turn.
fn history(stretches: &[(usize, Run)]) -> Bench {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("prices").cron("0 9 * * *"));
    stretches.iter().for_each(|(times, run)| drop(home.runs(&job, *times, run.clone())));
    Bench::of(&home)
}

fn compare(bench: &Bench, more: &[&str]) -> (i32, Value) {
    let answer = bench.run(&[&["compare", "prices", "--format", "json"], more].concat());
    (answer.code, answer.json())
}

fn measures(found: &Value, result: &str) -> Vec<String> {
    let having: Vec<Value> = list(&found["measures"]).into_iter().filter(|row| row["result"] == result).collect();
    column(&having, "measure")
}

#[test]
fn a_harmless_change_passes_and_says_what_was_not_checked() {
    let (code, found) = compare(&history(&[(6, report("old")), (6, report("new"))]), &[]);
    assert_eq!((code, &found["result"]), (0, &json!("pass")));
    assert_eq!(found["changes"], json!([{"setting": "model", "old": "old", "new": "new"}]));
    assert_eq!(measures(&found, "not_checked"), ["expect_held"]);
}

#[test]
fn each_measure_fails_by_itself() {
    let saying = |text: &str| Run::answered(text).model("new").tokens(900, 100);
    for (last, measure) in [
        ((1, Run::failed("RuntimeError: HTTP 400").model("new")), "pass_rate"),
        ((9, report("new").tokens(1101, 100)), "tokens"),
        ((9, saying("Tea costs 3 and rice 4. Total: 7")), "shape"),
        ((2, saying(&format!("# Prices\n- tea 3\n- rice 4\nTotal: 7{}", " and so on".repeat(9)))), "length_in_range"),
    ] {
        let (code, found) = compare(&history(&[(6, report("old")), (5, report("new")), last]), &[]);
        assert_eq!((code, measures(&found, "fail")), (1, vec![measure.to_owned()]));
    }
}

#[test]
fn expect_and_the_limits_come_from_the_config() {
    let bench = history(&[(6, report("old")), (6, report("new").tokens(1400, 100))]);
    let bench = bench.with_config("[compare]\nmax_token_ratio = 1.5");
    assert_eq!(compare(&bench, &[]).0, 0);
    let bench = bench.with_config("[[job]]\nmatch = 'prices'\nexpect = { max_tokens = 1200 }");
    assert!(measures(&compare(&bench, &[]).1, "fail").contains(&"expect_held".to_owned()));
    let refused = bench.with_config("[compare]\nmin_expect_held = 98").run(&["compare", "prices"]);
    assert!(refused.code == 2 && refused.stderr.contains("line 2"), "{}", refused.stderr);
}

#[test]
fn too_few_runs_is_never_a_pass() {
    let bench = history(&[(6, report("old")), (6, report("new")), (2, report("new").prompt("Be brief."))]);
    let answer = bench.run(&["compare", "prices"]);
    assert_eq!(answer.code, 1);
    assert!(
        answer.stdout.contains("too few runs") && answer.stdout.contains("The prompt changed"),
        "{}",
        answer.stdout
    );
    assert!(!answer.stdout.contains("PASS"));
}

#[test]
fn a_fallback_is_no_change_and_at_names_one() {
    let bench = history(&[(6, report("old")), (1, report("spare")), (6, report("old"))]);
    let answer = bench.run(&["compare", "prices"]);
    assert!(answer.code == 2 && answer.stderr.contains("--at"), "{}", answer.stderr);
    let (code, found) = compare(&bench.with_config("[compare]\nruns = 6"), &["--at", "2026-10-09"]);
    assert_eq!((code, &found["before"]["runs"], &found["after"]["runs"]), (0, &json!(6), &json!(5)));
}

#[test]
fn the_change_of_model_in_the_sample_fails() {
    let answer = Bench::sample().run(&["compare", "用户评价摘要"]);
    assert!(
        answer.code == 1 && answer.stdout.contains("FAIL") && answer.stdout.contains("Oct 19"),
        "{}",
        answer.stdout
    );
}
