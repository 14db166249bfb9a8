//! Finds the profile that a record's job belongs to: Hermes has at times written it into another's store.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::hermes::records::*;
use crate::time::Time;

/// Everything about one job of one profile.
///
/// Rows are read in order of time, so their boxes lie on pages that all jobs share. Held here by value, they free those
/// pages at once, and `Drafts` boxes them anew on pages that are freed with the job.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "as `Records` holds them")]
pub struct JobRecords {
    pub profile: usize,
    pub id: Arc<str>,
    /// Oldest first.
    pub entries: Vec<JobEntry>,
    pub executions: Vec<Execution>,
    pub sessions: Vec<Session>,
    pub outputs: Vec<Box<Output>>,
    pub usage: Vec<UsageLine>,
    pub incidents: Vec<IncidentRow>,
    /// Oldest first.
    pub lines: Vec<(Time, LogLine)>,
}

#[derive(Default)]
struct Owners {
    jobs: Vec<JobRecords>,
    /// By job id: the places in `jobs` of the profiles that have such a job.
    places: FxHashMap<Arc<str>, Vec<usize>>,
}

impl Owners {
    /// The job of this very profile.
    fn own(&mut self, profile: usize, id: &Arc<str>) -> &mut JobRecords {
        let places = self.places.entry(id.clone()).or_default();
        let place = places.iter().copied().find(|place| self.jobs[*place].profile == profile).unwrap_or_else(|| {
            places.push(self.jobs.len());
            self.jobs.push(JobRecords { profile, id: id.clone(), ..JobRecords::default() });
            self.jobs.len() - 1
        });
        &mut self.jobs[place]
    }

    /// The job of this profile if it has one with this id, else another profile's.
    fn nearest(&mut self, profile: usize, id: &Arc<str>) -> &mut JobRecords {
        let places = self.places.get(id).map_or(&[][..], Vec::as_slice);
        match places.iter().find(|place| self.jobs[**place].profile == profile).or(places.first()) {
            Some(&place) => &mut self.jobs[place],
            None => self.own(profile, id),
        }
    }
}

/// Takes the records that name a job out of the profiles, the kinds that best show its owner first.
pub fn sort_by_job(profiles: &mut [ProfileRecords]) -> Vec<JobRecords> {
    let mut owners = Owners::default();
    let names: Vec<String> = profiles.iter().map(|profile| profile.name.clone()).collect();
    for (index, profile) in profiles.iter_mut().enumerate() {
        for entry in profile.records.jobs.drain(..) {
            owners.own(index, &entry.id.clone()).entries.push(entry);
        }
    }
    for (index, profile) in profiles.iter_mut().enumerate() {
        for output in std::mem::take(&mut profile.records.outputs) {
            owners.own(index, &output.job_id).outputs.push(output);
        }
    }
    // The root comes first and collects strays, so it claims a job last.
    for (index, profile) in profiles.iter_mut().enumerate().rev() {
        for session in std::mem::take(&mut profile.records.sessions) {
            let named = session.profile_name.as_ref().and_then(|name| names.iter().position(|known| **known == **name));
            owners
                .nearest(named.filter(|_| index == 0 || profile.borrowed).unwrap_or(index), &session.job_id)
                .sessions
                .push(*session);
        }
    }
    for (index, profile) in profiles.iter_mut().enumerate() {
        for execution in std::mem::take(&mut profile.records.executions) {
            owners.nearest(index, &execution.job_id).executions.push(*execution);
        }
        for line in std::mem::take(&mut profile.records.usage) {
            owners.nearest(index, &line.job_id.clone()).usage.push(line);
        }
        for incident in std::mem::take(&mut profile.records.incidents) {
            owners.nearest(index, &incident.job_id.clone()).incidents.push(incident);
        }
        for line in profile.records.lines.iter().filter(|line| line.event == LogEvent::RunStarted) {
            line.job_id.iter().for_each(|id| _ = owners.nearest(index, id));
        }
    }
    for job in &mut owners.jobs {
        job.entries.sort_by_key(|entry| (entry.is_current, entry.seen_at));
    }
    owners.jobs.sort_by(|a, b| (a.profile, &a.id).cmp(&(b.profile, &b.id)));
    owners.jobs
}
