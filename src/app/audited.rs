//! An audit, with the part of it that was asked about.

use super::error::{AppError, Result, suggestion};
use super::request::Request;
use super::state::StateFile;
use crate::audit::{Audit, View};
use crate::config::JobPattern;
use crate::history::{Condition, History, Job, JobId};
use crate::say::{Lang, Voice, tell};
use crate::time::{Span, Zone};

pub struct Audited {
    pub audit: Audit,
    pub window: Span,
    pub zone: Zone,
    pub lang: Lang,
    /// Ascending.
    pub jobs: Vec<JobId>,
    pub(super) states: Vec<StateFile>,
    /// Some runs lie after the machine's clock, and were not judged.
    pub(super) hides_runs: bool,
}

impl Audited {
    pub(super) fn new(
        audit: Audit,
        states: Vec<StateFile>,
        window: Span,
        request: &Request,
        lang: Lang,
    ) -> Result<Audited> {
        let zone = request.zone.unwrap_or_else(|| zone_of(&audit.history, request));
        let jobs = select_jobs(&audit.history, request, Voice { lang, zone })?;
        let hides_runs = super::clock::hidden_run(&audit.history, request).is_some();
        Ok(Audited { audit, window, zone, lang, jobs, states, hides_runs })
    }

    pub fn view(&self) -> View<'_> {
        View { audit: &self.audit, window: self.window, zone: self.zone, lang: self.lang, jobs: self.jobs.clone() }
    }

    /// Whether a part of the records could not be judged.
    pub fn is_damaged(&self) -> bool {
        self.hides_runs || self.audit.history.stores().any(|(_, store)| store.condition == Condition::Damaged)
    }
}

/// That of the first job that was asked about, else of the first profile.
pub(super) fn zone_of(history: &History, request: &Request) -> Zone {
    let patterns = job_patterns(request);
    let first_job = history.jobs.iter().find(|job| is_in_profile(history, request, job) && is_named(&patterns, job));
    let of_first_job = first_job.map(|job| history.profile_of(job));
    of_first_job.or(history.profiles.first()).map_or(Zone::UTC, |profile| profile.zone)
}

fn select_jobs(history: &History, request: &Request, voice: Voice) -> Result<Vec<JobId>> {
    let known: Vec<&str> = history.profiles.iter().map(|profile| profile.name.as_str()).collect();
    if let Some(unknown) = request.profiles.iter().find(|name| !known.contains(&name.as_str())) {
        let known = known.join(", ");
        return Err(AppError::usage(tell!(
            voice,
            en: "there is no profile `{unknown}`; there are: {known}",
            zh: "没有名为 `{unknown}` 的 profile；现有：{known}"
        )));
    }
    let candidates: Vec<(JobId, &Job)> =
        history.jobs_with_ids().filter(|(_, job)| is_in_profile(history, request, job)).collect();
    let patterns = job_patterns(request);
    if let Some(idle) = patterns.iter().find(|pattern| !candidates.iter().any(|(_, job)| pattern.matches(job))) {
        let hint = suggestion(&idle.text, candidates.iter().map(|(_, job)| job.name.as_str()), voice);
        return Err(AppError::usage(tell!(
            voice,
            en: "no job matches `{name}`{hint}",
            zh: "没有与 `{name}` 匹配的任务{hint}",
            name = idle.text
        )));
    }
    Ok(candidates.into_iter().filter(|(_, job)| is_named(&patterns, job)).map(|(id, _)| id).collect())
}

fn job_patterns(request: &Request) -> Vec<JobPattern> {
    request.jobs.iter().cloned().map(JobPattern::from).collect()
}

fn is_in_profile(history: &History, request: &Request, job: &Job) -> bool {
    request.profiles.is_empty() || request.profiles.contains(&history.profile_of(job).name)
}

fn is_named(patterns: &[JobPattern], job: &Job) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(job))
}
