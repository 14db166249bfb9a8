//! `why` and `mark` read only what they need, and say what a reading of everything would.

use chrono::{Datelike, Timelike};

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, list};

/// Two jobs, every four hours for seven weeks. On October 2, one fault hits Gauge and then Tides.
fn long_history() -> Bench {
    let mut home = Home::new(Era::V0_21).only(&[Store::Jobs, Store::Ledger, Store::Outputs]).keep_everything();
    for (name, minute) in [("Gauge", 0), ("Tides", 30)] {
        let job = home.add(Job::script(name).cron(&format!("{minute} */4 * * *")));
        home.run_until(&job, "2026-11-20", |slot| match (slot.month(), slot.day()) {
            (10, 2) => Run::failed("RuntimeError: Connection error."),
            (_, day) => Run::answered(format!("{day} boats at {}", slot.hour())),
        });
    }
    Bench::of(&home)
}

fn first_run_of(bench: &Bench, job: &str) -> serde_json::Value {
    list(&bench.json(&["runs", "--since", "all", "--job", job])["runs"]).remove(0)
}

#[test]
fn the_old_records_of_other_jobs_are_not_opened() {
    let bench = long_history();
    let newest = list(&bench.json(&["runs", "--job", "Gauge"])["runs"]).pop().unwrap();
    let old_file = bench.source.join(first_run_of(&bench, "Gauge")["output_file"].as_str().unwrap());
    std::fs::write(old_file, "no document").unwrap();
    let warns = |words: &[&str]| bench.run(words).stderr.contains("no `# Cron Job:` title");
    assert!(warns(&["why", "Gauge"]));
    assert!(!warns(&["why", "Tides"]) && !warns(&["why", "tid"]));
    assert!(!warns(&["mark", newest["id"].as_str().unwrap(), "ok"]) && !warns(&["mark"]));
}

#[test]
fn an_old_shared_incident_is_the_one_that_the_audit_knows() {
    let bench = long_history();
    let incidents = list(&bench.audit()["incidents"]);
    let id = column(&incidents, "id").concat();
    assert_eq!(column(&list(&bench.json(&["why", "Tides"])["incidents"]), "id").concat(), id);
    assert!(bench.text(&["why", &id]).contains("Gauge"));

    let page = bench.text(&["why", "Tides"]);
    let offered = page.lines().find_map(|line| line.strip_prefix("- ")?.split_once(", over")).expect(&page).0;
    assert!(bench.text(&["why", offered]).contains(&id));
}

#[test]
fn an_old_run_can_be_marked_and_is_listed() {
    let bench = long_history();
    let id = first_run_of(&bench, "Gauge")["id"].as_str().unwrap().to_owned();
    bench.text(&["mark", &id, "degraded"]);
    let listed = bench.text(&["mark"]);
    assert!(listed.contains("degraded") && !listed.contains("run pruned"), "{listed}");
    assert_eq!(bench.json(&["why", &id])["run"]["verdict"], "degraded");
    bench.text(&["mark", &id, "--clear"]);
    assert_eq!(list(&bench.json(&["mark"])["marks"]).len(), 0);
}

/// Three scripts, every two hours for eight weeks.
fn archived_silences() -> Bench {
    let mut home = Home::new(Era::V0_21).only(&[Store::Jobs, Store::Ledger, Store::Outputs]).keep_everything();
    for (name, speaks_until) in [("Mute", 0), ("Fell silent", 20), ("Spoke again", 20)] {
        let job = home.add(Job::script(name).cron("0 */2 * * *"));
        home.run_until(&job, "2026-11-26", |slot| {
            let is_early = slot.month() == 10 && slot.day() <= speaks_until;
            let is_late = name == "Spoke again" && (slot.month(), slot.day()) == (11, 24);
            if is_early || is_late { Run::answered(format!("{} boats", slot.day())) } else { Run::silent() }
        });
    }
    let bench = Bench::of(&home);
    bench.json(&["archive"]);
    bench
}

#[test]
fn a_long_silence_is_read_back_to_its_last_message_and_no_further() {
    let bench = archived_silences();
    let silences = |words: &[&str]| {
        let mut findings = list(&bench.json(words)["findings"]);
        findings.retain(|finding| finding["code"] == "silent-gap");
        column(&findings, "message")
    };
    assert_eq!(silences(&["audit"]).len(), 2);
    assert_eq!(silences(&["audit"]), silences(&["audit", "--since", "all"]));
    for run in ["Mute", "Fell silent"].map(|job| first_run_of(&bench, job)) {
        std::fs::write(bench.source.join(run["output_file"].as_str().unwrap()), "no document").unwrap();
    }
    let warns = |words: &[&str]| bench.run(words).stderr.contains("no `# Cron Job:` title");
    assert!(!warns(&["audit"]) && warns(&["audit", "--no-archive"]));
}

#[test]
fn an_archive_does_not_shorten_the_silence_of_a_job_that_never_spoke() {
    let bench = archived_silences().with_config("[[job]]\nmatch = 'Mute'\nmax_silence = '40d'");
    let silence_of_the_mute = |words: &[&str]| {
        let findings = list(&bench.json(&[&["audit", "--job", "Mute"], words].concat())["findings"]);
        column(&findings, "message")
    };
    assert_eq!(silence_of_the_mute(&[]).len(), 1);
    assert_eq!(silence_of_the_mute(&[]), silence_of_the_mute(&["--no-archive"]));
}
