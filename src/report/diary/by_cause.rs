//! The period's problems, grouped by cause, so that the JSON holds a job that flaps all day once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::audit::{ProblemKind, ProblemView, View};
use crate::checks::Finding;
use crate::history::JobId;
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

impl Standing {
    fn of(problem: &ProblemView, view: &View) -> Standing {
        if !problem.is_open() {
            let has_recovered = problem.recovery().is_some();
            return if has_recovered { Standing::Recovered } else { Standing::Ended };
        }
        if problem.is_acknowledged() {
            return Standing::Acknowledged;
        }
        if problem.from() >= view.window.from { Standing::New } else { Standing::Ongoing }
    }

    pub fn needs_somebody(self) -> bool {
        matches!(self, Standing::New | Standing::Ongoing)
    }

    pub fn is_over(self) -> bool {
        matches!(self, Standing::Recovered | Standing::Ended)
    }
}

/// Problems of one kind, one cause and one standing.
#[derive(Clone)]
pub struct CauseGroup<'a> {
    pub standing: Standing,
    pub latest: ProblemView<'a>,
    /// Oldest first.
    pub earlier: Vec<ProblemView<'a>>,
}

/// By standing, then the gravest and widest first.
pub fn groups<'a>(view: &View<'a>) -> Vec<CauseGroup<'a>> {
    let mut by_cause: BTreeMap<(Standing, &str, ProblemKind), CauseGroup> = BTreeMap::new();
    for problem in view.problems() {
        let standing = Standing::of(&problem, view);
        let key = (standing, problem.problem.cause.id.as_str(), problem.kind());
        match by_cause.get_mut(&key) {
            Some(group) => group.add(problem),
            None => drop(by_cause.insert(key, CauseGroup::of(standing, problem))),
        }
    }
    let mut groups: Vec<CauseGroup> = by_cause.into_values().collect();
    groups.sort_by_cached_key(|group| {
        (group.standing, Reverse((group.finding().severity, group.jobs().len(), group.run_count())), group.from())
    });
    groups
}

impl<'a> CauseGroup<'a> {
    fn of(standing: Standing, problem: ProblemView<'a>) -> CauseGroup<'a> {
        CauseGroup { standing, latest: problem, earlier: Vec::new() }
    }

    fn add(&mut self, later: ProblemView<'a>) {
        self.earlier.push(std::mem::replace(&mut self.latest, later));
    }

    /// Oldest first.
    pub fn problems(&self) -> impl Iterator<Item = &ProblemView<'a>> + Clone {
        self.earlier.iter().chain([&self.latest])
    }

    pub fn finding(&self) -> &'a Finding {
        self.latest.finding()
    }

    pub fn jobs(&self) -> Vec<JobId> {
        ascending(self.problems().flat_map(ProblemView::jobs))
    }

    /// The runs that had this cause.
    pub fn run_count(&self) -> usize {
        self.problems().flat_map(|problem| &problem.spans).map(|span| span.runs.len()).sum()
    }

    pub fn from(&self) -> Time {
        self.problems().map(ProblemView::from).fold(self.latest.from(), Time::min)
    }

    /// `None` unless it is over.
    pub fn to(&self) -> Option<Time> {
        if !self.standing.is_over() {
            return None;
        }
        self.problems().filter_map(ProblemView::to).max()
    }

    /// The jobs that it hit in the period, and that are rid of it while it goes on in others.
    pub fn recovered_jobs(&self, view: &View) -> Vec<JobId> {
        let still_hit = self.jobs();
        let runs = self.problems().flat_map(|problem| &problem.problem.runs);
        let hit = runs.filter(|key| view.window.contains(view.audit.run(**key).run.at)).map(|key| key.job);
        ascending(hit.filter(|job| view.shows_any(&[*job]) && !still_hit.contains(job)))
    }
}

pub fn ascending(jobs: impl Iterator<Item = JobId>) -> Vec<JobId> {
    jobs.collect::<BTreeSet<_>>().into_iter().collect()
}
