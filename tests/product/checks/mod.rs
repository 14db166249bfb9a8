//! Every check has a case that fires, and a healthy look-alike that does not.

mod on_a_run;
mod on_history;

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

fn verify(cases: Vec<Case>) {
    let mut faults = Vec::new();
    for Case { code, fires, look_alike, config, verdict } in cases {
        let bench = Bench::of(&fires).with_config(config);
        let findings = list(&bench.audit()["findings"]);
        match findings.iter().find(|finding| finding["code"] == code) {
            None => faults.push(format!("{code} did not fire; {:?} did", column(&findings, "code"))),
            Some(finding) if finding["evidence"][0]["file"].is_null() => faults.push(format!("{code} cites nothing")),
            Some(_) => {}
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
}

#[test]
fn checks_on_a_run_fire_and_let_look_alikes_pass() {
    verify(on_a_run::cases());
}

#[test]
fn checks_on_history_fire_and_let_look_alikes_pass() {
    verify(on_history::cases());
}

#[test]
fn no_check_lacks_a_case() {
    let covered: Vec<&str> = on_a_run::cases().into_iter().chain(on_history::cases()).map(|case| case.code).collect();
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
