//! Looks through an audit for what would make silence mean nothing.

use std::collections::BTreeMap;

use super::blindness::{Blindness, Sighting};
use crate::audit::{Judged, ProblemView, View};
use crate::checks::{BAD_JOB, CANCELLED_RUNS, Confidence, EXPORT_ENDED, JOBS_VANISHED, Verdict};
use crate::config::Config;
use crate::history::{Condition, JobId, StoreKind};
use crate::say::Words;
use crate::text::excerpt;
use crate::time::DAY;

/// The state file is left out: whoever opens it says what is wrong with it.
pub fn damaged_stores(view: &View, home: &str) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for (profile, store) in view.audit.history.stores() {
        if profile.home == home && store.condition == Condition::Damaged && store.kind != StoreKind::State {
            let problems = view.voice().join(&store.problems, Words::SEMICOLON);
            sightings.push(Sighting::new(Blindness::DamagedStore { path: store.path.clone() }, problems));
        }
    }
    sightings
}

/// The audit's warnings that jobs no longer run, where no bad run and no missed slot would say so.
pub fn jobs_not_running(view: &View) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for warning in view.audit.warnings.iter().filter(|warning| warning.open && view.shows_any(&warning.jobs)) {
        let warning = view.problem(warning);
        let jobs = warning.jobs();
        // The list of jobs is today's, and says nothing of an earlier `--now`.
        if !warning.needs_attention() || jobs.iter().any(|job| view.job(*job).has_later_runs) {
            continue;
        }
        if let Some(about) = what_stopped(view, &warning) {
            let what = Blindness::NotRunning { check: warning.finding().check.code.to_owned(), about };
            sightings.push(Sighting { jobs, finding: Some(warning.problem.lead), ..Sighting::new(what, "") });
        }
    }
    sightings
}

/// The profile or the job that such a warning is about. `None` for any other warning.
fn what_stopped(view: &View, warning: &ProblemView) -> Option<String> {
    let finding = warning.finding();
    let id = *warning.jobs().first()?;
    let job = view.job(id);
    if *finding.check == JOBS_VANISHED || *finding.check == EXPORT_ENDED {
        return Some(view.audit.history.profile_of(job).name.clone());
    }
    let cannot_work = *finding.check == BAD_JOB && finding.confidence == Confidence::Certain;
    if !cannot_work && *finding.check != CANCELLED_RUNS {
        return None;
    }
    let is_told_as_failing = view.audit.incidents.iter().any(|incident| incident.is_open_in(id));
    if is_told_as_failing { None } else { Some(job.id.to_string()) }
}

/// One for each status that a job's last run had, or any run of the last day.
pub fn unknown_statuses(view: &View) -> Vec<Sighting> {
    let mut jobs_by_status: BTreeMap<String, Vec<JobId>> = BTreeMap::new();
    for job in view.jobs.iter().copied().filter(|job| !view.job(*job).is_retired()) {
        if let Some(judged) = recent_unrecognised_run(view, job) {
            let status = excerpt(judged.run.wording.status.as_deref().unwrap_or_default(), 40);
            jobs_by_status.entry(status).or_default().push(job);
        }
    }
    let sighting = |(status, jobs)| Sighting { jobs, ..Sighting::new(Blindness::UnknownStatus { status }, "") };
    jobs_by_status.into_iter().map(sighting).collect()
}

fn recent_unrecognised_run<'a>(view: &View<'a>, job: JobId) -> Option<Judged<'a>> {
    for judged in view.audit.runs_of(job).rev().filter(|judged| judged.verdict != Verdict::Running) {
        if judged.verdict == Verdict::Unrecognised {
            return Some(judged);
        }
        if view.audit.now.since(judged.run.at) > DAY {
            break;
        }
    }
    None
}

/// The patterns of rules that match no job in any home.
pub fn idle_rules(view: &View, config: &Config) -> Vec<Sighting> {
    let mut sightings = Vec::new();
    for rule in &config.alert {
        for pattern in rule.keys.jobs.iter().flatten() {
            if !view.audit.history.jobs.iter().any(|job| pattern.matches(job)) {
                let what = Blindness::IdleRule { rule: excerpt(&rule.name, 60), pattern: excerpt(&pattern.text, 60) };
                sightings.push(Sighting::new(what, ""));
            }
        }
    }
    sightings
}
