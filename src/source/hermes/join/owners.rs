//! Finds the profile that a record's job belongs to. Hermes has at times written a record into another profile's
//! store, mostly the root's; such a record is a *stray*.

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use super::matched_run::DatedLine;
use crate::source::hermes::by_job::append;
use crate::source::hermes::records::{
    CronIncident, DocumentEnding, Execution, JobEntry, LogEvent, OutputFile, ProfileRecords, Records, RunSession,
    UsageLine,
};

/// Everything about one job of one profile.
#[derive(Default)]
pub struct JobRecords {
    pub profile: usize,
    pub id: ArcStr,
    /// Its entries in `jobs.json` and in older copies of that, oldest first.
    pub entries: Vec<JobEntry>,
    pub of_runs: RunRecords,
    /// Rows of the ledger for slots that had no run.
    pub missed: Vec<Execution>,
    /// Notes that a one-shot was removed unfired, oldest first.
    pub never_fired: Vec<OutputFile>,
    pub usage: Vec<UsageLine>,
    pub incidents: Vec<CronIncident>,
    /// Oldest first.
    pub lines: Vec<DatedLine>,
}

impl JobRecords {
    /// `None` unless the job stands in `jobs.json` today.
    pub fn current_entry(&self) -> Option<&JobEntry> {
        self.entries.last().filter(|entry| entry.is_current)
    }
}

/// The records that each show a run by themselves.
#[derive(Default)]
pub struct RunRecords {
    pub executions: Vec<Execution>,
    pub sessions: Vec<RunSession>,
    pub outputs: Vec<OutputFile>,
}

/// Takes the records that name a job out of the profiles, the kinds that best show its owner first.
pub fn sort_by_job(profiles: &mut [ProfileRecords]) -> Vec<JobRecords> {
    let mut sorter = RecordSorter::default();
    for (index, profile) in profiles.iter_mut().enumerate() {
        for entry in profile.records.jobs.drain(..) {
            sorter.job_of(index, &entry.id).entries.push(entry);
        }
    }
    for (index, profile) in profiles.iter_mut().enumerate() {
        sorter.take_outputs(index, &mut profile.records);
    }
    // The root comes first and collects strays, so it claims a job last.
    let names: Vec<String> = profiles.iter().map(|profile| profile.name.clone()).collect();
    for (index, profile) in profiles.iter_mut().enumerate().rev() {
        sorter.take_sessions(index, profile, &names);
    }
    for (index, profile) in profiles.iter_mut().enumerate() {
        sorter.take_the_rest(index, &mut profile.records);
    }

    let mut jobs = sorter.jobs;
    for job in &mut jobs {
        job.entries.sort_by_key(|entry| (entry.is_current, entry.seen_at));
        job.never_fired.sort_by_key(|note| note.stamp);
    }
    jobs.sort_by(|a, b| (a.profile, &a.id).cmp(&(b.profile, &b.id)));
    jobs
}

#[derive(Default)]
struct RecordSorter {
    jobs: Vec<JobRecords>,
    /// By job id, the places in `jobs` of the jobs with that id. Each is of another profile.
    places: FxHashMap<ArcStr, Vec<usize>>,
}

impl RecordSorter {
    /// The job of this very profile. It is added if it is new.
    fn job_of(&mut self, profile: usize, id: &ArcStr) -> &mut JobRecords {
        let place = self.place_in(profile, id).unwrap_or_else(|| self.add_job(profile, id));
        &mut self.jobs[place]
    }

    /// The job of this profile if it has one with this id, else another profile's. It is added if none has.
    fn job_nearest(&mut self, profile: usize, id: &ArcStr) -> &mut JobRecords {
        let known = self.place_in(profile, id).or_else(|| self.places.get(id)?.first().copied());
        let place = known.unwrap_or_else(|| self.add_job(profile, id));
        &mut self.jobs[place]
    }

    fn place_in(&self, profile: usize, id: &ArcStr) -> Option<usize> {
        self.places.get(id)?.iter().copied().find(|place| self.jobs[*place].profile == profile)
    }

    fn add_job(&mut self, profile: usize, id: &ArcStr) -> usize {
        let place = self.jobs.len();
        self.jobs.push(JobRecords { profile, id: id.clone(), ..JobRecords::default() });
        self.places.entry(id.clone()).or_default().push(place);
        place
    }

    fn take_outputs(&mut self, profile: usize, records: &mut Records) {
        for (id, mut outputs) in records.outputs.take() {
            let job = self.job_of(profile, &id);
            job.never_fired
                .extend(outputs.extract_if(.., |output| output.document.ending == DocumentEnding::NeverFired));
            append(&mut job.of_runs.outputs, outputs);
        }
    }

    /// `names` are those of all profiles. A stray session bears the name of its own.
    fn take_sessions(&mut self, index: usize, profile: &mut ProfileRecords, names: &[String]) {
        let may_hold_strays = (index == 0 || profile.borrowed) && names.len() > 1;
        for (id, mut sessions) in profile.records.sessions.take() {
            if may_hold_strays {
                let strays = sessions.extract_if(.., |session| named_profile(session, names).unwrap_or(index) != index);
                for stray in strays {
                    let owner = named_profile(&stray, names).unwrap_or(index);
                    self.job_nearest(owner, &id).of_runs.sessions.push(stray);
                }
            }
            if !sessions.is_empty() {
                append(&mut self.job_nearest(index, &id).of_runs.sessions, sessions);
            }
        }
    }

    fn take_the_rest(&mut self, profile: usize, records: &mut Records) {
        for (id, mut executions) in records.executions.take() {
            let job = self.job_nearest(profile, &id);
            job.missed.extend(executions.extract_if(.., |row| row.status == "missed"));
            append(&mut job.of_runs.executions, executions);
        }
        for line in std::mem::take(&mut records.usage) {
            self.job_nearest(profile, &line.job_id).usage.push(line);
        }
        for incident in std::mem::take(&mut records.incidents) {
            self.job_nearest(profile, &incident.job_id).incidents.push(incident);
        }
        // The log's lines are handed out later, but a job may be known from them alone.
        let starts = records.lines.iter().filter(|line| line.event == LogEvent::RunStarted);
        for id in starts.filter_map(|line| line.job_id.as_ref()) {
            self.job_nearest(profile, id);
        }
    }
}

fn named_profile(session: &RunSession, names: &[String]) -> Option<usize> {
    let name = session.profile_name.as_deref()?;
    names.iter().position(|known| known == name)
}
