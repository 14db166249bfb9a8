//! Sorts the entries for the page, so that a job's trouble is told once.

use super::aside::{Aside, Mended};
use super::attention::{Entry, Standing, ascending};
use crate::checks::{MISSED_RUN, RECURRING};
use crate::history::JobId;
use crate::replay::{ALERT_OPEN, MASKED_INCIDENT, NOISY_ALERT};

/// Something that needs the reader, with the warnings that only say more about it.
pub struct Matter<'a> {
    pub entry: &'a Entry<'a>,
    pub riders: Vec<&'a Entry<'a>>,
}

/// Something that is over.
pub struct Past<'a> {
    pub entry: &'a Entry<'a>,
    /// The same jobs' earlier faults, of other causes.
    pub earlier: Vec<&'a Entry<'a>>,
    /// What mended it after the period, if it was still open at the end.
    pub mended: Option<Mended>,
}

pub struct Agenda<'a> {
    pub matters: Vec<Matter<'a>>,
    pub over: Vec<Past<'a>>,
    pub acknowledged: Vec<JobId>,
}

impl<'a> Matter<'a> {
    pub fn entries(&self) -> impl Iterator<Item = &'a Entry<'a>> {
        std::iter::once(self.entry).chain(self.riders.iter().copied())
    }

    /// Whether it tells of bad runs of all these jobs.
    fn covers(&self, jobs: &[JobId]) -> bool {
        self.entry.is_of_bad_runs() && jobs.iter().all(|job| self.entry.jobs.contains(job))
    }

    fn carries(&self, other: &Entry) -> bool {
        let check = other.finding.check;
        if self.entry.is_of_the_scheduler || other.is_of_the_scheduler {
            return self.entry.is_of_the_scheduler && other.is_of_the_scheduler;
        }
        if *check == MISSED_RUN {
            return *self.entry.finding.check == MISSED_RUN && self.entry.jobs == other.jobs;
        }
        let is_a_doubt = |entry: &Entry| entry.incidents.is_empty() && entry.finding.check.is_on_a_run();
        let says_more = is_a_doubt(other) || [&RECURRING, &NOISY_ALERT, &MASKED_INCIDENT, &ALERT_OPEN].contains(&check);
        (says_more && self.covers(&other.jobs))
            || (is_a_doubt(self.entry) && is_a_doubt(other) && self.entry.jobs == other.jobs)
    }
}

impl<'a> Agenda<'a> {
    pub fn new(entries: &'a [Entry<'a>], aside: Option<Aside>) -> Agenda<'a> {
        let (mut open, mut over, mut acknowledged) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            let mended = aside.filter(|_| entry.needs_somebody()).and_then(|aside| aside.mended(entry));
            if entry.standing == Standing::Acknowledged {
                acknowledged.extend(&entry.jobs);
            } else if entry.needs_somebody() && mended.is_none() {
                open.push(entry);
            } else {
                over.push((entry, mended));
            }
        }
        open.sort_by_key(|entry| (entry.incidents.is_empty(), *entry.finding.check != RECURRING));
        let mut matters: Vec<Matter> = Vec::new();
        for entry in open {
            match matters.iter_mut().find(|matter| matter.carries(entry)) {
                Some(matter) => matter.riders.push(entry),
                None => matters.push(Matter { entry, riders: Vec::new() }),
            }
        }
        // A spell of a job that goes on failing is not over, and a warning about an incident ends with it.
        let goes_on = |entry: &Entry| entry.is_of_bad_runs() && matters.iter().any(|matter| matter.covers(&entry.jobs));
        let hit = ascending(
            over.iter()
                .filter(|(entry, _)| entry.runs > 0 && entry.is_of_bad_runs())
                .flat_map(|(entry, _)| entry.jobs.clone()),
        );
        let only_says_more = |entry: &Entry| {
            [&RECURRING, &NOISY_ALERT, &MASKED_INCIDENT].contains(&entry.finding.check)
                && entry.jobs.iter().all(|job| hit.contains(job) || matters.iter().any(|matter| matter.covers(&[*job])))
        };
        over.retain(|(entry, _)| !goes_on(entry) && !only_says_more(entry));
        over.sort_by_key(|(entry, _)| entry.incidents.is_empty());
        Agenda { matters, over: by_job(over), acknowledged: ascending(acknowledged.into_iter()) }
    }
}

/// A job that failed in several ways is told once, by its latest fault.
fn by_job<'a>(over: Vec<(&'a Entry<'a>, Option<Mended>)>) -> Vec<Past<'a>> {
    let has_failed = |entry: &Entry| entry.is_of_bad_runs() && !entry.incidents.is_empty();
    let mut all: Vec<Past> = Vec::new();
    for (entry, mended) in over {
        let is_alike = |past: &&mut Past| has_failed(entry) && has_failed(past.entry) && past.entry.jobs == entry.jobs;
        match all.iter_mut().find(is_alike) {
            Some(past) if entry.finding.from > past.entry.finding.from => {
                past.earlier.push(std::mem::replace(&mut past.entry, entry));
                past.mended = mended;
            }
            Some(past) => past.earlier.push(entry),
            None => all.push(Past { entry, earlier: Vec::new(), mended }),
        }
    }
    all
}
