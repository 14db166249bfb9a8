//! Hermes: trouble that no status shows, and records that only look like trouble.

use std::fs;

use serde_json::{Value, json};

use crate::builder::{Era, Home, Job, Level, LogLine, Run, Store, hours};
use crate::harness::{Bench, column, list};

const NO_ORIGIN: &str = "no delivery target resolved for deliver=origin";

/// Sets keys of the first job's entry.
fn edit_entry(bench: &Bench, changes: Value) {
    let path = bench.source.join("cron/jobs.json");
    let mut file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    file["jobs"][0].as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    fs::write(path, file.to_string()).unwrap();
}

/// The codes of the findings above a note that are open, each once.
fn open_faults(bench: &Bench) -> Vec<String> {
    let mut findings = list(&bench.audit()["findings"]);
    findings.retain(|finding| finding["open"] == true && finding["severity"] != "note");
    let mut codes = column(&findings, "code");
    codes.sort();
    codes.dedup();
    codes
}

fn report(number: usize) -> Run {
    Run::answered(format!("High water is 4.{number} m."))
}

#[test]
fn an_origin_that_never_was_has_lost_every_message() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Outputs]);
    let job = home.add(Job::agent("Tide table"));
    (0..3).for_each(|number| drop(home.run(&job, report(number))));
    let bench = Bench::of(&home);
    edit_entry(&bench, json!({"deliver": "origin", "origin": null}));
    assert_eq!(open_faults(&bench), [""; 0], "a home channel may have taken its messages");
    edit_entry(&bench, json!({"last_delivery_error": NO_ORIGIN}));
    assert_eq!(open_faults(&bench), ["bad-job", "delivery-failed"]);
    assert_eq!(column(&bench.runs(), "verdict"), ["undelivered"; 3]);
    assert_eq!(column(&bench.runs(), "confidence"), ["likely", "likely", "certain"]);
}

#[test]
fn a_script_that_sends_by_itself_needs_no_scheduler_to() {
    let with_script = |text: &str, silent_runs, entry: Value| {
        let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Outputs]);
        let job = home.add(Job::script("Tide table").script_file("tides.sh"));
        (0..4).for_each(|number| drop(home.run(&job, report(number))));
        home.runs(&job, silent_runs, Run::silent());
        let bench = Bench::of(&home);
        fs::create_dir_all(bench.source.join("scripts")).unwrap();
        fs::write(bench.source.join("scripts/tides.sh"), text).unwrap();
        edit_entry(&bench, entry);
        open_faults(&bench)
    };
    let no_origin = || json!({"deliver": "origin", "origin": null, "last_delivery_error": NO_ORIGIN});
    assert_eq!(with_script("./gauge", 9, json!({})), ["silent-gap"]);
    assert_eq!(with_script("./gauge", 0, no_origin()), ["bad-job", "delivery-failed"]);
    assert_eq!(with_script("./gauge | hermes send", 9, json!({})), [""; 0]);
    assert_eq!(with_script("./gauge | hermes send", 0, no_origin()), [""; 0]);
}

#[test]
fn a_monitors_lost_change_stays_open_until_another_is_told() {
    let monitor = |runs: Vec<Run>, entry: Value| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("Tide watch"));
        runs.into_iter().for_each(|run| drop(home.run(&job, run)));
        let bench = Bench::of(&home);
        edit_entry(&bench, entry);
        column(&list(&bench.audit()["incidents"]), "open")
    };
    let lost = || vec![report(0), report(1).delivery_failed("chat not found"), Run::gated(), Run::gated()];
    let watching = || json!({"monitor_url": "https://tides.example/today"});
    assert_eq!(monitor(lost(), watching()), ["true"]);
    assert_eq!(monitor([lost(), vec![report(2)]].concat(), watching()), ["false"]);
    assert_eq!(monitor(lost(), json!({})), ["false"]);
}

/// Two hourly jobs that last ran on 1 October before noon, so many hours before the present.
fn idle_for(idle: i64) -> Home {
    let mut home = Home::new(Era::V0_21);
    for (name, schedule) in [("North gauge", "10 * * * *"), ("South gauge", "20 * * * *")] {
        let job = home.add(Job::script(name).cron(schedule));
        home.run_until(&job, "2026-10-01 12:00", |_| Run::silent());
    }
    home.set_now(home.time("2026-10-01 12:00") + hours(idle));
    home
}

fn paused(home: &Home, file: &str) -> Bench {
    let bench = Bench::of(home);
    fs::write(bench.source.join("ESTOP"), file).unwrap();
    bench
}

#[test]
fn a_pause_of_every_job_is_named_and_needs_nobody_that_day() {
    assert_ne!(open_faults(&Bench::of(&idle_for(6))), [""; 0]);
    for file in ["", r#"{"engaged_at": "2026-10-01T11:40:00+00:00", "reason": "new disks"}"#] {
        let bench = paused(&idle_for(6), file);
        assert_eq!(open_faults(&bench), [""; 0]);
        assert!(bench.text(&["audit"]).contains("hermes resume"));
        assert!(bench.text(&["why", "North gauge"]).contains("Every job has been paused"));
    }
    let forgotten = list(&paused(&idle_for(30), "").audit()["findings"]);
    assert_eq!(column(&forgotten, "severity"), ["warning"]);
    assert!(column(&forgotten, "message")[0].starts_with("The scheduler has been paused for"));
}

#[test]
fn a_pause_excuses_neither_a_dead_scheduler_nor_the_time_after_it() {
    let mut home = idle_for(6);
    home.gateway_crashes("2026-10-01 13:00");
    assert_eq!(open_faults(&paused(&home, "")), ["scheduler-outage"]);
    assert_ne!(open_faults(&paused(&idle_for(6), r#"{"expires_at": "2026-10-01T13:00:00+00:00"}"#)), [""; 0]);
}

#[test]
fn a_pause_that_was_lifted_is_known_from_the_log() {
    let codes = |logged: &str| {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::script("North gauge").cron("10 * * * *"));
        home.run_until(&job, "2026-10-01 12:00", |_| Run::silent());
        home.log("2026-10-01 11:30", LogLine::new(Level::Info, "cron.scheduler", logged));
        home.run(&job, Run::silent().at("2026-10-01 17:10"));
        column(&list(&Bench::of(&home).audit()["findings"]), "code")
    };
    assert_eq!(codes("nothing is due"), ["missed-run"]);
    assert_eq!(codes("cron dispatch paused by global emergency stop"), [""; 0]);
}

#[test]
fn stores_that_all_end_early_are_one_finding() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
    for name in ["North gauge", "South gauge"] {
        let job = home.add(Job::script(name));
        home.runs(&job, 3, Run::silent());
        home.runs(&job, 3, Run::silent().absent_from(Store::Ledger));
    }
    let findings = list(&Bench::of(&home).audit()["findings"]);
    assert_eq!(column(&findings, "code"), ["records-missing"]);
    assert_eq!(list(&findings[0]["job_ids"]).len(), 2);
}

#[test]
fn where_the_stores_end_early_the_list_of_jobs_says_how_a_job_stands() {
    let ending = |last_held: Run, unheld: Run| {
        let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
        let job = home.add(Job::script("Export"));
        home.runs(&job, 3, last_held);
        home.runs(&job, 3, unheld.absent_from(Store::Ledger));
        open_faults(&Bench::of(&home))
    };
    let failure = || Run::failed("Script exited with code 1");
    assert_eq!(ending(failure(), Run::silent()), ["records-missing"]);
    assert_eq!(ending(Run::silent(), failure()), ["records-missing", "run-failed"]);
}

#[test]
fn the_schedulers_own_errors_are_no_fault_of_the_job() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::script("Export"));
    home.run(&job, Run::failed("interrupted"));
    home.run(&job, Run::failed("Cron admission missing: no row for this execution"));
    let bench = Bench::of(&home);
    assert_eq!(column(&bench.runs(), "verdict"), ["interrupted", "failed"]);
    assert_eq!(column(&list(&bench.audit()["incidents"]), "class"), ["scheduler"; 2]);
}
