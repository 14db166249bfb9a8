//! The join, on records as the archive spells them. Times are seconds after 2026-10-01 00:00 UTC.

use serde_json::{Value, json};

use super::join;
use crate::history::{Delivery, History, Outcome, Run};
use crate::source::archive::ArchivedRecords;
use crate::source::hermes::records::{HomeRecords, ProfileRecords, Records};
use crate::source::zones::Fallbacks;
use crate::time::{Time, Zone};

type ArchivedRecord = (&'static str, Value);

fn at(seconds: i64) -> Time {
    Time::from_micros((1_790_812_800 + seconds) * 1_000_000)
}

fn row(id: &str, from: i64, to: i64) -> ArchivedRecord {
    let (from, to) = (at(from), at(to));
    (
        "execution",
        json!({"file": "db", "id": id, "job_id": "tides", "status": "completed", "claimed_at": from, "started_at": from, "finished_at": to}),
    )
}

fn lost_claim(id: &str, claimed: i64) -> ArchivedRecord {
    with(
        row(id, claimed, claimed),
        json!({"status": "failed", "started_at": null, "error": "Fire claim lost; execution was not started."}),
    )
}

fn session(id: &str, from: i64, to: i64) -> ArchivedRecord {
    (
        "session",
        json!({"file": "db", "id": id, "job_id": "tides", "started_at": at(from), "ended_at": at(to), "old_schema": false, "usage": {}, "prompt": {"fed": false, "place": 0}}),
    )
}

/// Named by the wall clock.
fn output(text: &str, wall: i64) -> ArchivedRecord {
    let prompt = json!({"fed": false, "place": 0, "digest": 1});
    let document =
        json!({"is_script": false, "framed": false, "prompt": prompt, "ending": "answered", "text": text, "line": 9});
    ("output", json!({"file": text, "job_id": "tides", "stamp": at(wall).utc().naive_utc(), "document": document}))
}

fn with((kind, mut body): ArchivedRecord, changes: Value) -> ArchivedRecord {
    body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    (kind, body)
}

fn joined(zone: &str, profiles: Vec<Vec<ArchivedRecord>>) -> History {
    let profile = |(place, entries): (usize, Vec<ArchivedRecord>)| {
        let mut records = Records::default();
        entries.iter().for_each(|(kind, body)| records.add(kind, &body.to_string()).unwrap());
        let configured_zone = zone.parse().ok();
        ProfileRecords { name: format!("p{place}"), configured_zone, records, has_copies: true, ..Default::default() }
    };
    let home =
        HomeRecords { profiles: profiles.into_iter().enumerate().map(profile).collect(), floors: Default::default() };
    join(home, "home", Fallbacks { stated: None, system: Zone::UTC })
}

fn runs(zone: &str, entries: Vec<ArchivedRecord>) -> Vec<Run> {
    joined(zone, vec![entries]).jobs.remove(0).runs
}

fn is_contradicted(run: &Run) -> bool {
    run.details.contradiction.is_some()
}

/// Each run's execution, session and output file.
fn ids(runs: &[Run]) -> Vec<String> {
    let show = |run: &Run| {
        [&run.execution_id, &run.session_id, &run.output_file].map(|id| id.as_deref().unwrap_or("-")).join(" ")
    };
    runs.iter().map(show).collect()
}

#[test]
fn records_join_the_run_that_contains_them_and_not_the_nearest() {
    let entries =
        vec![row("a", 0, 590), row("b", 600, 640), session("s", 560, 580), output("first", 581), output("second", 639)];
    assert_eq!(ids(&runs("UTC", entries)), ["a s first", "b - second"]);
}

#[test]
fn records_outside_every_row_are_runs_of_their_own() {
    let entries = vec![session("s", 0, 30), output("first", 31), output("second", 3600), row("c", 7200, 7230)];
    assert_eq!(ids(&runs("UTC", entries)), ["- s first", "- - second", "c - -"]);
}

#[test]
fn file_names_are_read_on_the_homes_clock() {
    let file = ("session_file", with(session("f", 9 * 3600, 9 * 3600 + 20), json!({"from_file": true})).1);
    let runs = runs("Asia/Tokyo", vec![row("a", 0, 30), file, output("first", 9 * 3600 + 21)]);
    assert_eq!(ids(&runs), ["a f first"]);
}

#[test]
fn one_row_in_another_offset_moves_the_home_only_if_it_is_the_newest() {
    let zone_after = |offsets: [i32; 3]| {
        let written = |(hour, offset): (i64, i32)| {
            with(row(&hour.to_string(), hour * 3600, hour * 3600 + 30), json!({"offset": offset * 3600}))
        };
        joined("Asia/Tokyo", vec![(0..).zip(offsets).map(written).collect()]).profiles[0].zone.to_string()
    };
    assert_eq!([zone_after([9, 0, 9]), zone_after([9, 9, 0])], ["Asia/Tokyo", "UTC"]);
}

#[test]
fn the_database_outranks_a_sessions_file() {
    let file = ("session_file", with(session("s", 0, 20), json!({"from_file": true, "model": "other"})).1);
    let runs = runs("UTC", vec![file, with(session("s", 2, 20), json!({"model": "kept"}))]);
    assert_eq!((runs.len(), runs[0].wording.model.as_deref()), (1, Some("kept")));
}

#[test]
fn the_later_copy_of_a_row_wins() {
    let in_flight = with(row("a", 0, 0), json!({"status": "running", "finished_at": null}));
    let runs = runs("UTC", vec![in_flight, row("a", 0, 30)]);
    assert_eq!((runs.len(), runs[0].outcome), (1, Outcome::Success));
}

#[test]
fn a_stray_row_goes_to_the_profile_that_has_its_job() {
    let history = joined("UTC", vec![vec![row("a", 0, 30)], vec![output("first", 29)]]);
    assert_eq!((history.jobs.len(), history.jobs[0].profile), (1, 1));
    assert_eq!(ids(&history.jobs[0].runs), ["a - first"]);
}

#[test]
fn a_lost_claim_is_skipped_only_beside_a_run() {
    let entries = vec![row("a", 0, 1800), lost_claim("b", 5), lost_claim("c", 1200), lost_claim("d", 3600)];
    let outcomes: Vec<Outcome> = runs("UTC", entries).iter().map(|run| run.outcome).collect();
    assert_eq!(outcomes, [Outcome::Success, Outcome::Skipped, Outcome::Skipped, Outcome::Failure]);
}

#[test]
fn only_a_delivered_report_outweighs_lost_ownership() {
    for (delivery, expected) in [("delivered", Outcome::Success), ("suppressed", Outcome::Failure)] {
        let error = "Fire claim ownership lost before terminal completion.";
        let booked = with(row("a", 0, 30), json!({"status": "failed", "error": error, "delivery_outcome": delivery}));
        let runs = runs("UTC", vec![booked, output("4.2 m", 29)]);
        assert_eq!((runs[0].outcome, is_contradicted(&runs[0])), (expected, expected == Outcome::Success));
    }
}

#[test]
fn the_queue_outranks_the_ledger_on_delivery() {
    let booked = with(row("a", 0, 30), json!({"delivery_outcome": "delivered"}));
    let send = ("delivery", json!({"file": "db", "execution_id": "a", "status": "failed", "for_failure": false}));
    let runs = runs("UTC", vec![booked, send]);
    assert_eq!((runs[0].delivery, is_contradicted(&runs[0])), (Delivery::Failed, true));
}
