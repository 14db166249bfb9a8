//! Finds the profile that a record's job belongs to: Hermes has at times written it into another's store.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use crate::source::hermes::by_job::append;
use crate::source::hermes::records::*;
use crate::time::Time;

/// Everything about one job of one profile.
#[derive(Default)]
pub struct JobRecords {
    pub profile: usize,
    pub id: ArcStr,
    /// Oldest first.
    pub entries: Vec<JobEntry>,
    pub of_runs: RunRecords,
    /// Rows of the ledger for slots that had no run.
    pub missed: Vec<Execution>,
    /// Notes that a one-shot was removed unfired, oldest first.
    pub never_fired: Vec<Output>,
    pub usage: Vec<UsageLine>,
    pub incidents: Vec<IncidentRow>,
    /// Oldest first.
    pub lines: Vec<(Time, LogLine)>,
}

/// The records that each show a run by themselves.
#[derive(Default)]
pub struct RunRecords {
    pub executions: Vec<Execution>,
    pub sessions: Vec<Session>,
    pub outputs: Vec<Output>,
}

#[derive(Default)]
struct Owners {
    jobs: Vec<JobRecords>,
    /// By job id: the places in `jobs` of the profiles that have such a job.
    places: FxHashMap<ArcStr, Vec<usize>>,
}

impl Owners {
    /// The job of this very profile.
    fn own(&mut self, profile: usize, id: &ArcStr) -> &mut JobRecords {
        let places = self.places.entry(id.clone()).or_default();
        let place = places.iter().copied().find(|place| self.jobs[*place].profile == profile).unwrap_or_else(|| {
            places.push(self.jobs.len());
            self.jobs.push(JobRecords { profile, id: id.clone(), ..JobRecords::default() });
            self.jobs.len() - 1
        });
        &mut self.jobs[place]
    }

    /// The job of this profile if it has one with this id, else another profile's.
    fn nearest(&mut self, profile: usize, id: &ArcStr) -> &mut JobRecords {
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
        for (id, mut outputs) in profile.records.outputs.take() {
            let job = owners.own(index, &id);
            job.never_fired.extend(outputs.extract_if(.., |output| output.document.ending == Ending::NeverFired));
            append(&mut job.of_runs.outputs, outputs);
        }
    }
    // The root comes first and collects strays, so it claims a job last.
    for (index, profile) in profiles.iter_mut().enumerate().rev() {
        let holds_strays = (index == 0 || profile.borrowed) && names.len() > 1;
        let other_profile = |session: &Session| {
            let name = session.profile_name.as_ref()?;
            names.iter().position(|known| **known == **name).filter(|named| *named != index)
        };
        for (id, mut sessions) in profile.records.sessions.take() {
            if holds_strays {
                for stray in sessions.extract_if(.., |session| other_profile(session).is_some()) {
                    owners.nearest(other_profile(&stray).unwrap_or(index), &id).of_runs.sessions.push(stray);
                }
            }
            if !sessions.is_empty() {
                append(&mut owners.nearest(index, &id).of_runs.sessions, sessions);
            }
        }
    }
    for (index, profile) in profiles.iter_mut().enumerate() {
        for (id, mut executions) in profile.records.executions.take() {
            let job = owners.nearest(index, &id);
            job.missed.extend(executions.extract_if(.., |row| &*row.status == "missed"));
            append(&mut job.of_runs.executions, executions);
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
        job.never_fired.sort_by_key(|note| note.stamp);
    }
    owners.jobs.sort_by(|a, b| (a.profile, &a.id).cmp(&(b.profile, &b.id)));
    owners.jobs
}
