//! One cause is one incident, however many runs and jobs it hits.

use super::incident::{Incident, Lead, Part};
use super::model::{Audit, Judged};
use super::standing::was_deleted;
use crate::checks::{Cause, Finding, RunKey};
use crate::history::{JobId, JobState};
use crate::time::Time;

impl Incident {
    /// The finding that stands for it: that of its missed slots, or of the latest run of a job that still fails.
    pub fn finding<'a>(&self, audit: &'a Audit) -> Option<&'a Finding> {
        match self.lead {
            Lead::Run(key) => audit.run(key).judgement.decisive(),
            Lead::Finding(index) => audit.findings.get(index),
        }
    }

    /// Whether one of its jobs still fails for this cause.
    pub fn is_open_in(&self, job: JobId) -> bool {
        self.parts.iter().any(|part| part.job == job && part.open)
    }

    /// Where it stands in one of its jobs: from that job's first bad run.
    pub fn start_in(&self, job: JobId, audit: &Audit) -> Time {
        self.runs.iter().find(|key| key.job == job).map_or(self.from, |key| audit.run(*key).run.at)
    }
}

pub fn id_of(audit: &Audit, cause: &Cause, first_job: JobId, from: Time) -> String {
    let job = &audit.history.jobs[first_job];
    let profile = &audit.history.profile_of(job).name;
    format!("inc-{}", crate::text::short_id(&format!("{} {profile} {} {}", cause.id, job.id, from.micros())))
}

pub fn find(audit: &Audit) -> Vec<Incident> {
    let of_runs = audit.history.job_ids().flat_map(|job| stretches(audit, job));
    let of_slots = audit.findings.iter().enumerate().filter(|(_, finding)| finding.check.is_about_missed_slots());
    let mut incidents: Vec<Incident> =
        of_runs.chain(of_slots.map(|(index, finding)| of_missed_slots(audit, index, finding))).collect();
    for incident in &mut incidents {
        let Incident { from, to, open, last_good, .. } = *incident;
        incident.parts = incident.jobs.iter().map(|job| Part { job: *job, from, to, open, last_good }).collect();
    }
    let home = |incident: &Incident| {
        incident.jobs.first().map(|job| &audit.history.profile_of(&audit.history.jobs[*job]).home)
    };
    incidents.sort_by_cached_key(|incident| (home(incident), incident.cause.id.clone(), incident.from));
    incidents.dedup_by(|part, last| {
        let joins =
            last.cause.id == part.cause.id && home(last) == home(part) && last.to.is_none_or(|to| part.from < to);
        if joins {
            last.absorb(part);
        }
        joins
    });
    let mut ids = std::collections::HashMap::new();
    for incident in &mut incidents {
        incident.id =
            incident.jobs.first().map(|job| id_of(audit, &incident.cause, *job, incident.from)).unwrap_or_default();
        // Two sources can hold the same history. The home stays out of the id, so that it can move.
        let twins = *ids.entry(incident.id.clone()).and_modify(|twins| *twins += 1).or_insert(1);
        if twins > 1 {
            incident.id += &format!("-{twins}");
        }
        incident.jobs.sort_unstable();
        incident.jobs.dedup();
        incident.runs.sort_by_key(|key| audit.run(*key).run.at);
        if let Some(latest) = incident.runs.iter().rfind(|key| !incident.open || incident.is_open_in(key.job)) {
            incident.lead = Lead::Run(*latest);
        }
        if let Some(lead) = incident.finding(audit) {
            incident.cause = lead.cause.clone();
        }
        incident.acknowledged = audit.acks.cover(&incident.cause);
    }
    incidents.sort_unstable_by(|a, b| (a.from, &a.id).cmp(&(b.from, &b.id)));
    incidents
}

impl Incident {
    fn absorb(&mut self, later: &mut Incident) {
        self.jobs.append(&mut later.jobs);
        self.runs.append(&mut later.runs);
        self.parts.append(&mut later.parts);
        self.to = self.to.zip(later.to).map(|(a, b)| a.max(b));
        self.open |= later.open;
    }
}

/// One job's bad runs: between two good ones, one stretch for each cause.
fn stretches(audit: &Audit, job: JobId) -> Vec<Incident> {
    let mut found: Vec<Incident> = Vec::new();
    // The stretches from here on have seen no good run.
    let mut streak = 0;
    let (mut current, mut last_good): (Option<usize>, _) = (None, None);
    for judged in audit.runs_of(job) {
        let cause = judged.judgement.cause();
        if cause.is_none() && !judged.verdict.is_good() {
            continue;
        }
        if let Some(current) = current.take() {
            found[current].to = Some(judged.run.last_seen().max(found[current].from));
        }
        let Some(cause) = cause else {
            (streak, last_good) = (found.len(), Some(judged.key));
            continue;
        };
        const CAUSES_REMEMBERED: usize = 20;
        let earlier =
            (streak..found.len()).rev().take(CAUSES_REMEMBERED).find(|place| found[*place].cause.id == cause.id);
        let place = earlier.unwrap_or_else(|| {
            found.push(begin(judged, cause, last_good));
            found.len() - 1
        });
        found[place].runs.push(judged.key);
        current = Some(place);
    }
    let definition = &audit.history.jobs[job];
    if let Some(incident) = current.map(|current| &mut found[current]) {
        incident.open = !was_deleted(definition);
        // No good run will come to a job that is no longer due, so its incident ages out of the window.
        let ages = definition.is_retired() && definition.state != JobState::Suspended;
        incident.to = incident.runs.last().filter(|_| ages).map(|key| audit.run(*key).run.last_seen());
    }
    found
}

fn begin(judged: Judged, cause: &Cause, last_good: Option<RunKey>) -> Incident {
    Incident {
        id: String::new(),
        cause: cause.clone(),
        jobs: vec![judged.key.job],
        runs: Vec::new(),
        parts: Vec::new(),
        lead: Lead::Run(judged.key),
        from: judged.run.at,
        to: None,
        open: false,
        acknowledged: false,
        last_good,
    }
}

fn of_missed_slots(audit: &Audit, index: usize, finding: &Finding) -> Incident {
    let good_before =
        |job: &JobId| audit.runs_of(*job).rfind(|judged| judged.run.at < finding.from && judged.verdict.is_good());
    Incident {
        id: String::new(),
        cause: finding.cause.clone(),
        jobs: finding.jobs.clone(),
        runs: Vec::new(),
        parts: Vec::new(),
        lead: Lead::Finding(index),
        from: finding.from,
        to: finding.to,
        open: finding.open,
        acknowledged: false,
        last_good: finding
            .jobs
            .iter()
            .filter_map(good_before)
            .max_by_key(|judged| judged.run.at)
            .map(|judged| judged.key),
    }
}
