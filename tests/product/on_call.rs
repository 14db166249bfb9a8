//! Incidents, acknowledgements, `--fail-on` and `why`.

use serde_json::json;

use crate::builder::{Era, Home, Job, Level, LogLine, Run, Store, minutes, tools};
use crate::harness::{Bench, column, list};

fn good() -> Run {
    Run::answered("4 parcels left today.").call(tools::terminal("./parcels", "4"))
}

#[test]
fn a_shared_cause_is_one_incident_and_others_stay_apart() {
    let mut home = Home::new(Era::V0_21);
    for (name, bad) in [
        ("Parcels", Run::silent().call(tools::terminal_exit("curl example.com", 7, "Connection refused"))),
        ("Pallets", Run::failed("RuntimeError: ProxyError: tunnel closed")),
        ("Crates", Run::failed("RuntimeError: HTTP 401: no")),
        ("Sacks", Run::failed("RuntimeError: HTTP 429: no")),
    ] {
        let job = home.add(Job::agent(name));
        home.run(&job, good());
        home.runs(&job, 2, bad);
        home.run(&job, good());
    }
    let mut incidents = list(&Bench::of(&home).audit()["incidents"]);
    incidents.sort_by_key(|incident| (incident["run_count"].as_u64(), incident["class"].to_string()));
    assert_eq!(column(&incidents, "run_count"), ["2", "2", "4"]);
    assert_eq!(column(&incidents, "class"), ["auth", "network", "network"]);
    assert_eq!(column(&incidents, "open"), ["false"; 3]);
}

#[test]
fn fail_on_counts_only_what_is_open_and_unacknowledged() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Parcels"));
    home.run(&job, Run::failed("RuntimeError: HTTP 401: no"));
    let code = |bench: Bench| bench.run(&["audit", "--fail-on", "error"]).code;
    assert_eq!(code(Bench::of(&home)), 1);
    let cause = Bench::of(&home).audit()["incidents"][0]["cause_id"].clone();
    let acknowledged = |until| Bench::of(&home).with_config(&format!("[[ack]]\ncause = {cause}\nuntil = {until}"));
    assert_eq!((code(acknowledged("2026-10-01")), code(acknowledged("2026-09-30"))), (0, 1));
    home.run(&job, good());
    assert_eq!(code(Bench::of(&home)), 0);
}

#[test]
fn an_incident_keeps_its_start_in_a_narrow_window() {
    let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
    let job = home.add(Job::script("Parcels").cron("*/10 * * * *"));
    home.runs(&job, 3, Run::answered("ok"));
    home.runs(&job, 400, Run::failed("disk is full"));
    let bench = Bench::of(&home);
    assert_eq!(bench.json(&["audit", "--since", "1h"])["incidents"], bench.audit()["incidents"]);
    assert_eq!(bench.audit()["incidents"][0]["run_count"], 400);
}

#[test]
fn an_outage_absorbs_its_misses_and_catch_ups() {
    let mut home = Home::new(Era::V0_19);
    home.outage("2026-10-01 05:40", "2026-10-01 10:47");
    for minute in [0, 20] {
        let job = home.add(Job::script(&format!("Dock {minute}")).cron(&format!("{minute} * * * *")));
        home.run_until(&job, "2026-10-01 13:00", |_| Run::answered("ok"));
    }
    let audit = Bench::of(&home).audit();
    assert_eq!(column(&list(&audit["findings"]), "code"), ["scheduler-outage"]);
    assert_eq!(audit["incidents"][0]["from"], "2026-10-01T06:00:00+00:00");
}

#[test]
fn the_slip_at_a_clock_change_is_one_late_run() {
    let mut home = Home::new(Era::V0_19).zone(chrono_tz::America::New_York).starting("2026-10-28 00:00");
    let job = home.add(Job::agent("Parcels"));
    home.runs(&job, 4, good());
    home.run(&job, good().late(minutes(60)));
    home.runs(&job, 2, good());
    let findings = list(&Bench::of(&home).audit()["findings"]);
    assert_eq!(column(&findings, "code"), ["late-run"]);
    assert!(column(&findings, "message")[0].contains("clocks changed"));
}

#[test]
fn why_gives_each_of_the_five_answers_with_proof() {
    let lost = Run::answered("All parcels left.").call(tools::terminal_exit("./parcels", 2, "scanner is offline"));
    for (last, summary, answers) in [
        (None, "never fired", vec!["no"]),
        (Some(Run::owner_died()), "died", vec!["yes", "no", "unknown", "unknown"]),
        (Some(lost), "did no work", vec!["yes", "yes", "no", "yes"]),
        (
            Some(Run::silent().call(tools::terminal("./parcels", "0"))),
            "chose silence",
            vec!["yes", "yes", "yes", "not_owed"],
        ),
        (Some(good().delivery_failed("chat not found")), "message was lost", vec!["yes", "yes", "yes", "no"]),
    ] {
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("Parcels"));
        home.runs(&job, 3, good());
        last.into_iter().for_each(|run| drop(home.run(&job, run)));
        home.set_now("2026-10-04 15:00");
        let why = Bench::of(&home).json(&["why", "parcels"]);
        let steps = list(&why["steps"]);
        assert!(why["summary"].as_str().unwrap().contains(summary), "{}", why["summary"]);
        assert_eq!(column(&steps, "answer"), answers, "{summary}");
        assert!(
            steps.iter().all(|step| step["answer"] == "unknown" || step["evidence"]["file"].is_string()),
            "{steps:?}"
        );
    }
}

#[test]
fn why_takes_any_id_and_shows_what_changed() {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(Job::agent("Parcels"));
    home.run(&job, good().model("small"));
    let claim =
        Run::answered("All left, with no exception.").call(tools::terminal_exit("./parcels", 2, "scanner is offline"));
    let run = home.run(&job, claim.model("tiny").prompt("Count the parcels."));
    let bench = Bench::of(&home);
    let incident = column(&list(&bench.audit()["incidents"]), "id").remove(0);
    for name in [&run.execution_id[..8], &run.session_id, &run.output_path, &incident] {
        assert_eq!(bench.json(&["why", name])["run"]["id"], json!(run.execution_id), "{name}");
    }
    let text = bench.text(&["why", &incident]).split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "All left",
        "scanner is offline",
        "vetoed by the session's cron_complete",
        "model: small → tiny",
        "prompt: version",
    ] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

#[test]
fn an_unknown_name_gets_a_hint_and_an_ambiguous_one_a_list() {
    let mut home = Home::new(Era::V0_21);
    let jobs = ["Parcels east", "Parcels west"].map(|name| home.add(Job::agent(name)));
    let bench = Bench::of(&home);
    let (unknown, ambiguous) = (bench.run(&["why", "Parcles west"]), bench.run(&["why", "Parcels"]));
    assert_eq!((unknown.code, ambiguous.code), (2, 2));
    assert!(unknown.stderr.contains("did you mean `Parcels west`?"), "{}", unknown.stderr);
    assert!(jobs.iter().all(|job| ambiguous.stderr.contains(&job.id)), "{}", ambiguous.stderr);
}

#[test]
fn a_stuck_run_is_not_blamed_for_slots_after_the_present() {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("Parcels"));
    home.runs(&job, 3, good());
    home.run(&job, Run::in_flight());
    for when in ["2026-10-05 09:00", "2026-10-06 09:00"] {
        home.log(when, LogLine::new(Level::Info, "cron.scheduler", "Job 'Parcels' already running — skipping"));
    }
    home.set_now("2026-10-06 09:05");
    let mut bench = Bench::of(&home);
    bench.now = home.time("2026-10-05 12:00").to_rfc3339();
    let findings = list(&bench.audit()["findings"]);
    let stuck = findings.iter().find(|finding| finding["code"] == "stuck-run").unwrap();
    assert!(stuck["message"].as_str().unwrap().contains("1 slot dropped"), "{stuck}");
}
