//! Verdicts, incidents, standing and marks, on histories written as a line of letters.

use arcstr::ArcStr;

use super::*;
use crate::checks::{Confidence, Severity, Verdict};
use crate::history::{Kind, Origin, Outcome, Profile};
use crate::time::{HOUR, Span, ZoneBasis};

/// 2026-10-01 00:00 UTC and so many hours.
fn hour(hours: usize) -> Time {
    Time::from_micros(1_790_812_800_000_000).plus(hours as f64 * HOUR)
}

/// One run an hour: `.` is good, `>` in flight, `-` skipped, and a letter fails for its own cause.
fn job(name: &str, story: &str) -> Job {
    let origin = Origin::file(&"runs.csv".into());
    let run = |(place, letter): (usize, char)| {
        let (outcome, error) = match letter {
            '.' => (Outcome::Success, None),
            '>' => (Outcome::InFlight, None),
            '-' => (Outcome::Skipped, None),
            'a' => (Outcome::Failure, Some("the disk is full")),
            _ => (Outcome::Failure, Some("the key was revoked")),
        };
        let mut run = Run::new(format!("{name}-{place}").into(), origin.clone(), Kind::Script, hour(place), outcome);
        run.execution_id = Some(run.id.clone());
        run.finished_at = (outcome != Outcome::InFlight).then(|| hour(place).plus(30.0));
        run.details_mut().error = error.map(|error| Box::new(origin.quote(error)));
        run
    };
    Job {
        runs: story.chars().enumerate().map(run).collect(),
        owes_messages: false,
        ..Job::new(0, name.into(), Kind::Script)
    }
}

fn history(jobs: Vec<Job>) -> History {
    History { profiles: vec![Profile::new("home", "default", Zone::UTC, ZoneBasis::Assumed)], jobs }
}

/// Audited a minute after the last run began.
fn audit_with(jobs: Vec<Job>, config: &str, marks: Vec<Mark>) -> Audit {
    let now = jobs.iter().filter_map(|job| job.runs.last()).map(|run| run.at.plus(60.0)).max().unwrap();
    Audit::new(history(jobs), &Config::parse(config, "").unwrap(), marks, now)
}

fn audit(stories: &[&str]) -> Audit {
    audit_with(stories.iter().zip(["one", "two"]).map(|(story, name)| job(name, story)).collect(), "", Vec::new())
}

/// The runs, the jobs and the standing of each incident.
fn incidents(audit: &Audit) -> Vec<(usize, usize, bool)> {
    audit.incidents.iter().map(|incident| (incident.runs.len(), incident.jobs.len(), incident.open)).collect()
}

fn whole(audit: &Audit, jobs: Vec<usize>) -> View<'_> {
    let jobs = jobs.into_iter().map(JobId).collect();
    View { audit, window: Span::new(Time::MIN, Time::MAX), zone: Zone::UTC, lang: Default::default(), jobs }
}

fn mark(run: &Run, verdict: Verdict) -> Mark {
    Mark {
        home: "home".into(),
        profile: "default".into(),
        job_id: "one".into(),
        job_name: "one".into(),
        span: Span::new(run.at, run.last_seen()),
        ids: RunIds::of(run),
        correction: Correction { verdict, note: None, author: Author::User, at: run.at },
        origin: run.origin.clone(),
    }
}

#[test]
fn a_run_in_flight_is_taken_for_dead_only_after_hours() {
    let audit = audit(&[">..>>"]);
    let verdicts: Vec<_> =
        audit.runs_of(JobId(0)).map(|judged| (judged.verdict, judged.judgement.confidence)).collect();
    assert_eq!(verdicts[0], (Verdict::Interrupted, Confidence::Likely));
    assert_eq!(verdicts[1], (Verdict::Ok, Confidence::Unverified));
    assert_eq!(verdicts[3..], [(Verdict::Running, Confidence::Unverified); 2]);
}

#[test]
fn only_a_good_run_or_another_cause_ends_an_incident() {
    assert_eq!(incidents(&audit(&[".aa.a"])), [(2, 1, false), (1, 1, true)]);
    assert_eq!(incidents(&audit(&[".a-a>"])), [(2, 1, true)]);
    assert_eq!(incidents(&audit(&[".aabb"])), [(2, 1, false), (2, 1, true)]);
    assert_eq!(incidents(&audit(&[".abab"])), [(2, 1, false), (2, 1, true)]);
}

#[test]
fn a_cause_joins_jobs_only_while_they_overlap() {
    assert_eq!(incidents(&audit(&[".aa..", "..aaa"])), [(5, 2, true)]);
    assert_eq!(incidents(&audit(&["a....", "...a."])), [(1, 1, false), (1, 1, false)]);
}

#[test]
fn an_incident_needs_attention_only_in_the_jobs_that_still_fail() {
    let audit = audit(&[".aa..", "..aaa"]);
    assert_eq!([0, 1].map(|job| whole(&audit, vec![job]).needs_attention(Severity::Error)), [false, true]);
}

#[test]
fn pruning_moves_an_incidents_id_and_never_its_cause() {
    let mut pruned = job("one", ".aaa");
    pruned.runs.drain(..2);
    let (before, after) = (audit(&[".aaa"]), audit_with(vec![pruned], "", Vec::new()));
    assert_ne!(before.incidents[0].id, after.incidents[0].id);
    assert_eq!(before.incidents[0].cause.id, after.incidents[0].cause.id);
}

#[test]
fn deleting_a_job_or_acknowledging_its_cause_settles_it() {
    let deleted = Job { state: JobState::Removed, ..job("one", ".aa") };
    assert_eq!(incidents(&audit_with(vec![deleted], "", Vec::new())), [(2, 1, false)]);
    let cause = &audit(&[".aa"]).incidents[0].cause.id;
    let needs_attention = |until: &str| {
        let audit =
            audit_with(vec![job("one", ".aa")], &format!("[[ack]]\ncause = '{cause}'\nuntil = {until}"), vec![]);
        whole(&audit, vec![0]).needs_attention(Severity::Error)
    };
    assert_eq!(["2026-10-01", "2026-09-30"].map(needs_attention), [false, true]);
}

#[test]
fn a_mark_overrules_a_success_and_never_a_recorded_failure() {
    let one = job("one", "a..");
    let marks = vec![mark(&one.runs[0], Verdict::Ok), mark(&one.runs[2], Verdict::SilentSuccess)];
    let audit = audit_with(vec![one], "", marks);
    let verdicts: Vec<Verdict> = audit.runs_of(JobId(0)).map(|judged| judged.verdict).collect();
    assert_eq!(verdicts, [Verdict::Failed, Verdict::Ok, Verdict::SilentSuccess]);
    assert_eq!(incidents(&audit), [(1, 1, false), (1, 1, true)]);
    assert_eq!(whole(&audit, vec![0]).agreement(), (0, 1));
}

#[test]
fn a_mark_finds_its_run_by_time_unless_an_id_says_that_it_is_another() {
    let found_as = |execution_id: Option<ArcStr>| {
        let mut one = job("one", "...");
        let mark = mark(&one.runs[1], Verdict::Quiet);
        (one.runs[1].id, one.runs[1].execution_id) = ("renamed".into(), execution_id);
        mark.find_in(&history(vec![one])).map(|key| key.run)
    };
    assert_eq!([found_as(None), found_as(Some("other".into()))], [Some(1), None]);
}
