//! The audit and `why` blame the right job, claim no message that was not sent, and say what to do.

use serde_json::Value;

use crate::builder::{Era, Home, Job, Run, Store};
use crate::harness::{Bench, column, list};

const IDLE: &str = "TimeoutError: Cron job 'Parcels' idle for 640s (limit 600s) — last activity: ";

fn failing(job: Job, errors: &[&str]) -> Home {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(job);
    home.run(&job, Run::answered("4 parcels left."));
    for error in errors {
        home.run(&job, Run::failed(*error));
    }
    home
}

fn page(bench: &Bench, words: &[&str]) -> String {
    bench.text(words).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn only_incident(home: &Home) -> Value {
    let incidents = list(&Bench::of(home).audit()["incidents"]);
    assert_eq!(incidents.len(), 1);
    incidents[0].clone()
}

#[test]
fn a_job_that_has_recovered_is_not_blamed() {
    let mut home = Home::new(Era::V0_21);
    let (daily, hourly) = (home.add(Job::script("Letters")), home.add(Job::script("Crates").cron("0 * * * *")));
    home.run(&daily, Run::failed("Script timed out after 120s: /srv/letters.py"));
    home.runs(&hourly, 12, Run::answered("ok"));
    home.run(&hourly, Run::failed("Script timed out after 120s: /srv/crates.py"));
    home.runs(&hourly, 3, Run::answered("ok"));
    assert!(only_incident(&home)["message"].as_str().unwrap().ends_with("letters.py"));
    let bench = Bench::of(&home);
    let audit = page(&bench, &["audit"]);
    assert!(audit.contains("- Letters: 1 run failed") && !audit.contains("- Crates"), "{audit}");
    let recovered = page(&bench, &["audit", "--job", "Crates", "--fail-on", "error"]);
    assert!(!recovered.contains("Needs attention") && recovered.contains("Over: Crates"), "{recovered}");
}

#[test]
fn a_quota_hold_names_its_end() {
    let bench = Bench::of(&failing(Job::agent("Parcels"), &["RuntimeError: HTTP 429: quota exceeded"]));
    let file = bench.source.join("cron/jobs.json");
    let mut jobs: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    jobs["jobs"][0]["quota_hold_until"] = "2026-11-01T00:00:00+00:00".into();
    std::fs::write(&file, jobs.to_string()).unwrap();
    assert!(page(&bench, &["why", "Parcels"]).contains("holds the job until 2026-11-01 00:00"));
}

#[test]
fn stalls_are_one_incident() {
    let errors = ["starting API call", "executing tool: terminal", "receiving stream response"];
    let errors = errors.map(|activity| format!("{IDLE}{activity}"));
    let home = failing(Job::agent("Parcels"), &errors.each_ref().map(String::as_str));
    assert_eq!(only_incident(&home)["run_count"], 3);
}

#[test]
fn why_shows_how_a_script_died_and_how_to_run_it() {
    let steps: String = (1..=30).map(|step| format!("step {step}.\n")).collect();
    let error = format!(
        "Script exited with code 137\nstderr:\nTraceback (most recent call last):\n  File \"count.py\", line 12, in \
         main\nKeyError: 'dock'\nstdout:\n{steps}"
    );
    let bench = Bench::of(&failing(Job::script("Parcels").script_file("count.py"), &[&error]));
    let why = page(&bench, &["why", "Parcels"]);
    for part in ["exit code 137 (killed", "at count.py:12", "| KeyError", "step 21.", "scripts && python3 count.py"] {
        assert!(why.contains(part), "{part}: {why}");
    }
    assert!(!why.contains("step 20."), "{why}");
    assert!(page(&bench, &["why", "Parcels", "--full"]).contains("step 20."));
}

#[test]
fn a_script_name_that_is_a_command_is_not_offered_for_pasting() {
    let home = failing(Job::script("Parcels").script_file("count.py; date"), &["Script exited with code 2"]);
    assert_eq!(Bench::of(&home).json(&["why", "Parcels"])["script_command"], Value::Null);
}

#[test]
fn full_prints_the_whole_answer() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Parcels"));
    home.run(&job, Run::answered(format!("{}The end.", "A parcel left the dock.\n".repeat(40))));
    let bench = Bench::of(&home);
    assert!(!page(&bench, &["why", "Parcels"]).contains("The end."));
    assert!(page(&bench, &["why", "Parcels", "--full"]).contains("| The end."));
}

#[test]
fn only_a_recorded_send_has_reached_anyone() {
    let told = |stores: &[Store]| {
        let mut home = Home::new(Era::V0_19).only(stores);
        let job = home.add(Job::script("Parcels"));
        home.runs(&job, 2, Run::answered("4 parcels left."));
        let bench = Bench::of(&home);
        let confirmed = column(&list(&bench.audit()["jobs"]), "last_message_confirmed").concat();
        (confirmed, page(&bench, &["why", "Parcels"]).contains("last reached anyone"))
    };
    assert_eq!(told(&[Store::Jobs, Store::Outputs, Store::Logs]), ("true".into(), true));
    assert_eq!(told(&[Store::Jobs, Store::Outputs]), ("false".into(), false));
    assert_eq!(told(&[Store::Jobs, Store::Ledger]), ("null".into(), false));
}

#[test]
fn latest_counts_a_run_that_only_the_job_list_knows() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Outputs]);
    let job = home.add(Job::script("Parcels"));
    home.runs(&job, 2, Run::answered("4 parcels left."));
    home.run(&job, Run::answered("5 parcels left.").absent_from(Store::Outputs));
    let written = Bench::of(&home);
    let now = Bench::at(&written.source, "latest").audit()["now"].to_string();
    assert!(now.contains("2026-10-03"), "{now}");
}

#[test]
fn a_paused_job_is_called_so() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Parcels"));
    home.run(&job, Run::failed("RuntimeError: HTTP 401: no"));
    home.pause(&job, "2026-10-01 12:00");
    home.set_now("2026-10-02 12:00");
    let bench = Bench::of(&home);
    assert!(page(&bench, &["audit"]).contains("Parcels (paused): 1 run failed"));
    assert!(page(&bench, &["why", "Parcels"]).contains("The job is paused, so no run is due."));
}

#[test]
fn a_warning_says_what_to_do_and_outages_blame_the_scheduler() {
    let mut home = Home::new(Era::V0_19);
    for day in 2..=5 {
        home.outage(format!("2026-10-0{day} 01:40").as_str(), format!("2026-10-0{day} 06:47").as_str());
    }
    let docks = [0, 20].map(|at| home.add(Job::script(&format!("Dock {at}")).cron(&format!("{at} * * * *"))));
    for dock in &docks {
        home.run_until(dock, "2026-10-05 13:00", |_| Run::answered("ok"));
    }
    let audit = page(&Bench::of(&home), &["audit"]);
    assert!(audit.contains("The scheduler needs attention."), "{audit}");
    assert!(audit.contains("keep it awake") && audit.contains("it is on. cronaudit why "), "{audit}");
    home.run(&docks[0], Run::failed("disk is full"));
    assert!(page(&Bench::of(&home), &["audit"]).contains("2 jobs need attention."));
}

#[test]
fn a_good_run_within_a_shared_incident_is_put_down_to_its_job() {
    let mut home = Home::new(Era::V0_21);
    for (name, minute, good_runs) in [("Letters", 0, 1), ("Crates", 30, 3)] {
        let job = home.add(Job::agent(name).cron(&format!("{minute} * * * *")));
        let mut runs = 0;
        home.run_until(&job, "2026-10-01 06:45", |_| {
            runs += 1;
            if runs <= good_runs { Run::answered("4 left.") } else { Run::failed("RuntimeError: HTTP 401: no") }
        });
    }
    let why = page(&Bench::of(&home), &["why", only_incident(&home)["id"].as_str().unwrap()]);
    assert!(why.contains("Last good run of Crates: "), "{why}");
}

#[test]
fn a_name_means_the_job_that_replaced_a_deleted_one() {
    let mut home = Home::new(Era::V0_21);
    let (old, new) = (home.add(Job::agent("Parcels").id("aaaa11")), home.add(Job::agent("Parcels").id("bbbb22")));
    home.runs(&old, 2, Run::answered("4 parcels left."));
    home.runs(&new, 3, Run::answered("5 parcels left."));
    assert_eq!(Bench::of(&home).run(&["why", "Parcels"]).code, 2);
    home.remove(&old, "2026-10-02 20:00");
    let bench = Bench::of(&home);
    assert!(page(&bench, &["why", "Parcels"]).contains("job bbbb22"));
    assert!(page(&bench, &["why", "aaaa11"]).contains("4 parcels left."));
}
