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

#[test]
fn checks_on_a_run_fire_and_let_look_alikes_pass() {
    insta::assert_snapshot!("on_a_run", verify(on_a_run::cases()));
}

#[test]
fn checks_on_history_fire_and_let_look_alikes_pass() {
    insta::assert_snapshot!("on_history", verify(on_history::cases()));
}

#[test]
fn no_check_lacks_a_case() {
    let mut covered: Vec<&str> =
        on_a_run::cases().into_iter().chain(on_history::cases()).map(|case| case.code).collect();
    // It needs a state file, and `marks.rs` has its cases.
    covered.push("marked-bad");
    let codes = column(&list(&Bench::sample().json(&["checks"])["checks"]), "code");
    let lacking: Vec<&String> = codes.iter().filter(|code| !covered.contains(&code.as_str())).collect();
    assert!(lacking.is_empty() && !codes.is_empty(), "no case for {lacking:?}");
}

#[test]
fn the_page_of_checks_is_current() {
    let page = std::fs::read_to_string(project_file("docs/checks.md")).unwrap();
    let current = Bench::sample().text(&["checks", "--format", "markdown"]);
    assert!(page == current, "run: cargo run -- checks --format markdown --output docs/checks.md");
}
