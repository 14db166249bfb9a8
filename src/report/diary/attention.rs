//! What needs somebody, and what did: incidents and warnings, one entry for each cause.

use std::cmp::Reverse;

use crate::audit::{Incident, View};
use crate::checks::{Finding, RECURRING, Severity};
use crate::history::JobId;
use crate::report::audit::AuditReport;
use crate::time::Time;

/// Where something stood at the end of the period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    New,
    Ongoing,
    Acknowledged,
    /// A good run has come since.
    Recovered,
    /// Over without a good run: another fault took its place, or the job was stopped.
    Ended,
}

pub struct Entry<'a> {
    pub standing: Standing,
    /// The latest finding of its cause.
    pub finding: &'a Finding,
    /// Oldest first; empty for a warning.
    pub incidents: Vec<&'a Incident>,
    pub jobs: Vec<JobId>,
    /// An outage, or outages that keep coming back.
    pub is_of_the_scheduler: bool,
    /// Jobs that it hit in the period, and that have recovered while it goes on in others.
    pub recovered_jobs: Vec<JobId>,
    /// The runs that it hit from `from` on.
    pub runs: usize,
    pub from: Time,
    pub to: Option<Time>,
}

impl Entry<'_> {
    pub fn needs_somebody(&self) -> bool {
        matches!(self.standing, Standing::New | Standing::Ongoing)
    }

    /// An incident of bad runs, or a job that keeps having them.
    pub fn is_of_bad_runs(&self) -> bool {
        let has_runs = self.incidents.iter().any(|incident| !incident.runs.is_empty());
        has_runs || (*self.finding.check == RECURRING && !self.is_of_the_scheduler)
    }
}

pub fn ascending(jobs: impl Iterator<Item = JobId>) -> Vec<JobId> {
    jobs.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// By standing, then the gravest and widest first.
pub fn entries<'a>(view: &'a View<'a>) -> Vec<Entry<'a>> {
    let mut parts: Vec<Entry> = view.incidents().filter_map(|incident| of_incident(view, incident)).collect();
    let warnings = AuditReport::new(view).folds(|finding| finding.severity > Severity::Note);
    parts.extend(warnings.iter().map(|fold| of_warning(view, fold.latest)));
    let kind = |entry: &Entry<'a>| (entry.standing, entry.finding.cause.id.as_str(), entry.incidents.is_empty());
    parts.sort_by_key(|entry| (kind(entry), entry.from));
    // A job that flaps all day is one entry.
    parts.dedup_by(|later, entry| {
        let is_the_same = kind(later) == kind(entry);
        if is_the_same {
            entry.incidents.append(&mut later.incidents);
            entry.jobs = ascending(entry.jobs.iter().chain(&later.jobs).copied());
            entry.recovered_jobs.append(&mut later.recovered_jobs);
            (entry.finding, entry.runs, entry.to) = (later.finding, entry.runs + later.runs, entry.to.max(later.to));
        }
        is_the_same
    });
    parts.sort_by_key(|entry| {
        (entry.standing, Reverse((entry.finding.severity, entry.jobs.len(), entry.runs)), entry.from)
    });
    parts
}

fn open_standing(view: &View, from: Time, acknowledged: bool) -> Standing {
    if acknowledged {
        Standing::Acknowledged
    } else if from >= view.window.from {
        Standing::New
    } else {
        Standing::Ongoing
    }
}

fn of_incident<'a>(view: &View<'a>, incident: &'a Incident) -> Option<Entry<'a>> {
    let (audit, shown) = (view.audit, |job: &JobId| view.shows_any(&[*job]));
    let runs = incident.runs.iter().filter(|key| shown(&key.job));
    let hit_now = runs.clone().filter(|key| view.window.contains(audit.run(**key).run.at)).map(|key| key.job);
    let is_back = |job: &JobId| {
        let last = incident.runs.iter().rfind(|key| key.job == *job);
        let since = last.map_or(incident.from, |key| audit.run(*key).run.at);
        audit.runs_of(*job).rev().take_while(|judged| judged.run.at >= since).any(|judged| judged.verdict.is_good())
    };
    let all: Vec<JobId> = incident.jobs.iter().copied().filter(shown).collect();
    let still_hit: Vec<JobId> = view.still_hit(incident).into_iter().filter(shown).collect();
    let (standing, jobs) = if incident.open && (all.is_empty() || !still_hit.is_empty()) {
        (open_standing(view, incident.from, incident.acknowledged), still_hit)
    } else {
        // A daily job may not have had its next slot yet when an outage of all jobs is over.
        let has_recovered = if incident.runs.is_empty() { all.iter().any(is_back) } else { all.iter().all(is_back) };
        (if has_recovered { Standing::Recovered } else { Standing::Ended }, all)
    };
    let finding = view.outlook(incident).finding?;
    Some(Entry {
        standing,
        finding,
        is_of_the_scheduler: view.is_of_the_scheduler(finding),
        incidents: vec![incident],
        recovered_jobs: ascending(hit_now.filter(|job| !jobs.contains(job))),
        jobs,
        runs: runs.count(),
        from: incident.from,
        to: incident.to.filter(|_| standing > Standing::Acknowledged),
    })
}

/// Given the latest finding of one check on one job.
fn of_warning<'a>(view: &View<'a>, finding: &'a Finding) -> Entry<'a> {
    let alike = |other: &&Finding| other.check == finding.check && other.jobs == finding.jobs;
    let is_part = |other: &&Finding| if finding.open { other.open } else { view.shows(other) };
    let on_runs = finding.run.into_iter().flat_map(|key| view.audit.runs_of(key.job));
    let all = on_runs.flat_map(|judged| &judged.judgement.findings).chain(&view.audit.findings);
    let parts = all.filter(alike).filter(is_part);
    let from = parts.clone().map(|other| other.from).min().unwrap_or(finding.from);
    let is_back = |job: &JobId| {
        view.audit.runs_of(*job).any(|judged| judged.verdict.is_good() && Some(judged.run.last_seen()) >= finding.to)
    };
    let standing = if finding.open {
        open_standing(view, from, finding.acknowledged)
    } else if finding.jobs.iter().any(is_back) {
        Standing::Recovered
    } else {
        Standing::Ended
    };
    Entry {
        standing,
        finding,
        is_of_the_scheduler: view.is_of_the_scheduler(finding),
        incidents: Vec::new(),
        jobs: finding.jobs.iter().copied().filter(|job| view.shows_any(&[*job])).collect(),
        recovered_jobs: Vec::new(),
        runs: if finding.check.is_on_a_run() { parts.count() } else { 0 },
        from,
        to: finding.to.filter(|_| !finding.open),
    }
}
