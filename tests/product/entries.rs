//! What an entry says beside its error, each with a look-alike that says nothing of the kind.

use serde_json::{Value, json};

use crate::builder::days;
use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::harness::Bench;

const TIMED_OUT: &str = "cron: job execution timed out";

/// Daily OpenClaw jobs, each with changes to its definition and its runs from October 1 on.
fn home(jobs: Vec<(&str, Value, Vec<Turn>)>, now: &str) -> Bench {
    let mut folder = StateFolder::default();
    for (id, changes, turns) in jobs {
        let counted = changes["state"]["consecutiveErrors"].clone();
        folder.jobs.push(job(id, cron("0 9 * * *", "UTC"), changes));
        folder.runs(id, at("2026-10-01T09:00:00Z"), days(1), turns);
        // Each run writes the job's state anew.
        folder.jobs.last_mut().unwrap()["state"]["consecutiveErrors"] = counted;
    }
    let mut bench = Bench::at("", now);
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, Generation::ALL[0]).unwrap();
    bench
}

fn audit(jobs: Vec<(&str, Value, Vec<Turn>)>) -> String {
    home(jobs, "2026-10-02T12:00:00Z").text(&["audit", "--format", "markdown"])
}

fn good() -> Turn {
    Turn::answered("High water is 4 m.")
}

#[test]
fn jobs_that_time_out_together_point_to_the_model_that_they_share() {
    let page_with = |model: &str| {
        let turns = |model: &str| vec![good(), Turn::failed(TIMED_OUT).with(json!({"model": model}))];
        audit(vec![("tides", json!({}), turns("heron-1")), ("winds", json!({}), turns(model))])
    };
    let shared = page_with("heron-1");
    assert!(shared.contains("still answers: `heron-1`"), "{shared}");
    assert!(!page_with("wren").contains("still answers"));
}

#[test]
fn one_command_stands_for_all_jobs_that_need_it() {
    let lost = || vec![good(), Turn::failed("Delivering to Telegram requires target <chatId>")];
    let both = audit(vec![("tides", json!({}), lost()), ("winds", json!({}), lost())]);
    assert!(both.matches("cron edit").count() == 1 && both.contains("Do the same for `"), "{both}");
    assert!(!audit(vec![("tides", json!({}), lost())]).contains("Do the same"));
}

#[test]
fn failures_that_left_no_record_are_counted() {
    let page_with = |counted: u32| {
        let state = json!({"state": {"consecutiveErrors": counted}});
        audit(vec![("tides", state, vec![Turn::failed(TIMED_OUT), Turn::failed(TIMED_OUT)])])
    };
    let more = page_with(6);
    assert!(more.contains("The scheduler counts 6 failures in a row"), "{more}");
    assert!(!page_with(2).contains("The scheduler counts"));
}

#[test]
fn a_prompt_for_the_main_session_is_found_before_the_first_run() {
    let page_in = |session: &str| {
        let unborn = json!({"sessionTarget": session, "schedule": cron("0 9 1 1 *", "UTC")});
        audit(vec![("tides", json!({}), vec![good(), good()]), ("survey", unborn, Vec::new())])
    };
    let main = page_in("main");
    assert!(main.contains("takes only events") && main.contains("--session isolated"), "{main}");
    assert!(!page_in("isolated").contains("takes only events"));
}

#[test]
fn of_two_runs_in_doubt_both_are_quoted_if_they_differ() {
    let page_after = |gauge: &str| {
        let partial = |gauge: &str| {
            let report = "- Berths in use: 31\n- Fuel sold: 940 l\n- Visiting boats: 12\n- Wind: 14 knots";
            Turn::answered(&format!("I could not fetch the {gauge} gauge. Here is the rest.\n\n{report}"))
        };
        audit(vec![("tides", json!({}), vec![partial(gauge), partial("north")])])
    };
    let differing = page_after("south");
    assert!(differing.contains("The run before: ") && differing.contains("south gauge"), "{differing}");
    assert!(!page_after("north").contains("The run before"));
}

#[test]
fn a_day_whose_runs_left_no_answer_says_so() {
    let diary_after =
        |turn: Turn| home(vec![("tides", json!({}), vec![turn])], "2026-10-02T07:00:00Z").text(&["diary"]);
    let mute = diary_after(Turn::in_the_main_session("Look it up."));
    assert!(mute.contains("No run left an answer to check."), "{mute}");
    assert!(!diary_after(good()).contains("No run left"));
}
