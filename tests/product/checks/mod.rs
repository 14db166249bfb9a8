//! Every check has a case that fires, and a healthy look-alike that does not.

mod on_a_run;
mod on_history;

use serde_json::Value;

use crate::builder::{Call, Home, tools};
use crate::harness::{Bench, column, list, project_file};

struct Case {
    code: &'static str,
    fires: Home,
    look_alike: Home,
    config: &'static str,
    /// The verdict of the last run of `fires`, for a check on a run.
    verdict: Option<&'static str>,
}

fn looked_up() -> Call {
    tools::terminal("./tide-gauge --today", "high 4.2 m")
}

/// A finding with all that a reader sees of it, in a few lines.
fn whole(finding: &Value) -> String {
    let fields = ["code", "severity", "confidence", "cause_id", "from", "to", "open"];
    let heading = fields.map(|field| finding[field].to_string().replace('"', "")).join(" ");
    let mut text = format!("{heading}\n  {}\n", finding["message"]);
    for quote in list(&finding["evidence"]) {
        text += &format!("  {quote}\n");
    }
    text
}

/// Returns the finding of each case, to be pinned.
fn verify(cases: Vec<Case>) -> String {
    let (mut faults, mut fired) = (Vec::new(), Vec::new());
    for Case { code, fires, look_alike, config, verdict } in cases {
        let bench = Bench::of(&fires).with_config(config);
        let findings = list(&bench.audit()["findings"]);
        match findings.iter().find(|finding| finding["code"] == code) {
            None => faults.push(format!("{code} did not fire; {:?} did", column(&findings, "code"))),
            Some(finding) if finding["evidence"][0]["file"].is_null() => faults.push(format!("{code} cites nothing")),
            Some(finding) => fired.push(whole(finding)),
        }
        if let Some((wanted, got)) = verdict.zip(verdict.and_then(|_| column(&bench.runs(), "verdict").pop())) {
            faults.extend((wanted != got).then(|| format!("{code} gave {got}, not {wanted}")));
        }
        let findings = list(&Bench::of(&look_alike).with_config(config).audit()["findings"]);
        let false_alarms = findings
            .iter()
            .filter(|finding| finding["code"] == code || (verdict.is_some() && finding["severity"] != "note"));
        faults.extend(
            false_alarms.map(|finding| format!("the look-alike of {code}: {} {}", finding["code"], finding["message"])),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
    fired.join("\n")
}

/// Runs the cases of the check whose code is the test's name, and pins their findings.
fn verify_check(test_name: &str) {
    let code = test_name.replace('_', "-");
    let all_cases = on_a_run::cases().into_iter().chain(on_history::cases());
    let cases: Vec<Case> = all_cases.filter(|case| case.code == code).collect();
    assert!(!cases.is_empty(), "no case for {code}");
    insta::assert_snapshot!(test_name, verify(cases), &code);
}

/// One test for each check, so that `cargo test checks::slow_run` runs that check's cases alone.
macro_rules! a_test_for_each {
    ($($check:ident,)*) => {
        const TESTED: &[&str] = &[$(stringify!($check)),*];
        $(
            #[test]
            fn $check() {
                verify_check(stringify!($check));
            }
        )*
    };
}

a_test_for_each! {
    admitted_failure,
    alert_open,
    bad_job,
    context_growth,
    cut_off,
    delivery_failed,
    delivery_stuck,
    error_as_answer,
    expectation_failed,
    hollow_output,
    iteration_limit,
    jobs_vanished,
    keyword_hit,
    late_run,
    leaked_marker,
    masked_incident,
    misdiagnosed,
    missed_run,
    no_answer,
    no_work,
    noisy_alert,
    overlap,
    partial_work,
    records_missing,
    recurring,
    retry_storm,
    run_failed,
    run_interrupted,
    scheduler_outage,
    script_error,
    silent_gap,
    slow_run,
    stale_output,
    stores_disagree,
    stuck_run,
    swallowed_report,
    tool_missing,
    tools_failed,
    truncated_output,
    wear_out,
}

#[test]
fn no_check_lacks_a_case() {
    let mut covered: Vec<String> = TESTED.iter().map(|name| name.replace('_', "-")).collect();
    // It needs a state file, and `marks.rs` has its cases.
    covered.push("marked-bad".to_owned());
    // Only a table can show these, and `exports.rs` has their cases.
    covered.extend(["cancelled-runs", "export-ended"].map(str::to_owned));
    let codes = column(&list(&Bench::sample().json(&["checks"])["checks"]), "code");
    let lacking: Vec<&String> = codes.iter().filter(|code| !covered.contains(code)).collect();
    assert!(lacking.is_empty() && !codes.is_empty(), "no case for {lacking:?}");
}

#[test]
fn the_page_of_checks_is_current() {
    let page = std::fs::read_to_string(project_file("docs/checks.md")).unwrap();
    let current = Bench::sample().text(&["checks", "--format", "markdown"]);
    assert!(page == current, "run: cargo run -- checks --format markdown --output docs/checks.md");
}
