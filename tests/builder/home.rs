//! A home's settings, and its history as it is told run by run.

use std::rc::Rc;

use chrono::DateTime;
use chrono_tz::Tz;

use super::era::{Era, Store};
use super::gateway::{Event, Gateway, LogLine};
use super::ids::hex;
use super::job::{Job, State};
use super::record::{Record, RunHandle, Skipped, Status};
use super::run::Run;
use super::time::{Time, When, minutes};

#[derive(Clone, Debug)]
pub struct JobHandle {
    pub id: String,
    index: usize,
}

#[derive(Clone, Debug)]
pub(super) struct JobHistory {
    pub id: String,
    /// Each definition with the time from which it holds; the first is the job's creation.
    pub revisions: Vec<(Time, Rc<Job>)>,
    pub records: Vec<Record>,
    /// How many of the records [`Home::spill`] has written.
    pub spilled: usize,
    /// The next slot is the first after this.
    cursor: Time,
}

impl JobHistory {
    pub fn latest(&self) -> &Rc<Job> {
        &self.revisions[self.revisions.len() - 1].1
    }
}

/// Unless told otherwise: in UTC, starting on 2026-10-01, with every store of its era and Hermes's retention.
#[derive(Clone, Debug)]
pub struct Home {
    pub(super) era: Era,
    pub(super) zone: Tz,
    pub(super) system_zone: Option<Tz>,
    pub(super) start: When,
    pub(super) stores: Vec<Store>,
    /// Stores that lie in the root even for a profile's jobs.
    pub(super) in_root: Vec<Store>,
    pub(super) prunes: bool,
    pub(super) jobs: Vec<JobHistory>,
    pub(super) gateway: Gateway,
    pub(super) log_lines: Vec<(Time, LogLine)>,
    now: Option<Time>,
}

impl Home {
    pub fn new(era: Era) -> Self {
        Home {
            era,
            zone: Tz::UTC,
            system_zone: None,
            start: "2026-10-01".into(),
            stores: Store::ALL.to_vec(),
            in_root: Vec::new(),
            prunes: era >= Era::V0_19,
            jobs: Vec::new(),
            gateway: Gateway::default(),
            log_lines: Vec::new(),
            now: None,
        }
    }

    pub fn zone(self, zone: Tz) -> Self {
        Home { zone, ..self }
    }

    /// The zone of log lines, where it is not the home's.
    pub fn system_zone(self, zone: Tz) -> Self {
        Home { system_zone: Some(zone), ..self }
    }

    pub fn starting(self, when: impl Into<When>) -> Self {
        Home { start: when.into(), ..self }
    }

    pub fn only(self, stores: &[Store]) -> Self {
        Home { stores: stores.to_vec(), ..self }
    }

    pub fn without(mut self, store: Store) -> Self {
        self.stores.retain(|kept| *kept != store);
        self
    }

    /// The ledger or the sessions of every profile go to the root's file, as a multiplexing gateway wrote them.
    pub fn in_root(mut self, store: Store) -> Self {
        self.in_root.push(store);
        self
    }

    /// Keeps more than 1,000 ledger rows and 50 output files a job.
    pub fn keep_everything(self) -> Self {
        Home { prunes: false, ..self }
    }

    pub fn time(&self, when: impl Into<When>) -> Time {
        when.into().resolve(self.zone)
    }

    pub fn add(&mut self, job: Job) -> JobHandle {
        let index = self.jobs.len();
        let id = job.id.clone().unwrap_or_else(|| hex(&format!("job {index} {}", job.name), 12));
        let created = job.created.as_ref().unwrap_or(&self.start).resolve(self.zone);
        let revisions = vec![(created, Rc::new(job))];
        self.jobs.push(JobHistory { id: id.clone(), revisions, records: Vec::new(), spilled: 0, cursor: created });
        JobHandle { id, index }
    }

    /// Runs added from now on use the new definition, and slots after `when`.
    pub fn edit(&mut self, job: &JobHandle, when: impl Into<When>, change: impl FnOnce(Job) -> Job) {
        let time = self.time(when);
        let history = &mut self.jobs[job.index];
        let changed = change(Job::clone(history.latest()));
        history.revisions.push((time, Rc::new(changed)));
        history.cursor = history.cursor.max(time);
    }

    pub fn pause(&mut self, job: &JobHandle, when: impl Into<When>) {
        self.edit(job, when, |job| Job { state: State::Paused, ..job });
    }

    pub fn resume(&mut self, job: &JobHandle, when: impl Into<When>) {
        self.edit(job, when, |job| Job { state: State::Scheduled, ..job });
    }

    /// The job and its output files go; its rows stay.
    pub fn remove(&mut self, job: &JobHandle, when: impl Into<When>) {
        self.edit(job, when, |job| Job { state: State::Removed, ..job });
    }

    pub fn next_slot(&self, job: &JobHandle) -> Option<Time> {
        let history = &self.jobs[job.index];
        history.latest().schedule.slot_after(history.cursor, self.zone)
    }

    /// Add a job's runs in order of time. A slot inside an outage that is already declared waits for the restart.
    pub fn run(&mut self, job: &JobHandle, run: Run) -> RunHandle {
        let (slot, skipped) = self.slot_for(job, &run);
        let claimed_at = self.gateway.next_tick(slot) + run.lateness;
        let history = &mut self.jobs[job.index];
        let mut record = Record::new(&job.id, history.latest().clone(), run, slot, claimed_at, self.era);
        record.skipped = skipped;
        record.assign_ids(history.records.len(), self.era, self.zone);
        record.settle_delivery(&history.records, self.era);
        if record.status == Status::Unknown {
            self.gateway.note(record.handle.finished_at, Event::Start);
        }
        history.cursor = history.cursor.max(record.released_at());
        let handle = record.handle.clone();
        history.records.push(record);
        handle
    }

    pub fn runs(&mut self, job: &JobHandle, count: usize, run: Run) -> Vec<RunHandle> {
        (0..count).map(|_| self.run(job, run.clone())).collect()
    }

    /// Serves every slot before `end` with what `script` makes of its local time.
    pub fn run_until(
        &mut self,
        job: &JobHandle,
        end: impl Into<When>,
        mut script: impl FnMut(DateTime<Tz>) -> Run,
    ) -> Vec<RunHandle> {
        let end = self.time(end);
        let mut handles = Vec::new();
        while let Some(slot) = self.next_slot(job).filter(|slot| *slot < end) {
            handles.push(self.run(job, script(slot.with_timezone(&self.zone))));
        }
        handles
    }

    fn slot_for(&self, job: &JobHandle, run: &Run) -> (Time, Option<Skipped>) {
        let history = &self.jobs[job.index];
        let slot_after = |time| {
            let slot = history.latest().schedule.slot_after(time, self.zone);
            slot.unwrap_or_else(|| panic!("{} has no next slot: place the run with `at`", history.latest().name))
        };
        let first = match &run.slot {
            Some(when) => when.resolve(self.zone),
            None if run.is_manual => history.cursor + minutes(10),
            None => slot_after(history.cursor),
        };
        let count = run.skipped_slots;
        ((0..count).fold(first, |slot, _| slot_after(slot)), (count > 0).then_some(Skipped { first, count }))
    }

    pub fn gateway_stops(&mut self, when: impl Into<When>) {
        self.gateway.note(self.time(when), Event::Stop);
    }

    pub fn gateway_crashes(&mut self, when: impl Into<When>) {
        self.gateway.note(self.time(when), Event::Crash);
    }

    pub fn gateway_starts(&mut self, when: impl Into<When>) {
        self.gateway.note(self.time(when), Event::Start);
    }

    pub fn outage(&mut self, from: impl Into<When>, to: impl Into<When>) {
        self.gateway_stops(from);
        self.gateway_starts(to);
    }

    pub fn log(&mut self, when: impl Into<When>, line: LogLine) {
        self.log_lines.push((self.time(when), line));
    }

    /// The moment at which the home is written. Whatever comes later is left out, or still in flight.
    pub fn set_now(&mut self, when: impl Into<When>) {
        self.now = Some(self.time(when));
    }

    /// What [`Home::set_now`] was given, else a minute after the last thing that happened.
    pub fn now(&self) -> Time {
        self.now.unwrap_or_else(|| {
            let runs = self.jobs.iter().flat_map(|job| &job.records).map(|record| record.handle.finished_at);
            let others = self.jobs.iter().map(|job| job.cursor).chain(self.log_lines.iter().map(|(time, _)| *time));
            let last = runs.chain(others).chain(self.gateway.events().map(|(time, _)| time)).max();
            last.unwrap_or_else(|| self.start.resolve(self.zone)) + minutes(1)
        })
    }
}
