//! Finds the job, run or incident that a name means.

use super::error::{AppError, Result};
use crate::audit::{Subject, View};
use crate::checks::RunKey;
use crate::config::JobPattern;
use crate::history::Job;
use crate::text::{did_you_mean, head};

const CANDIDATES_LISTED: usize = 12;
/// A shorter prefix of an id would match by chance.
const SHORTEST_PREFIX: usize = 4;

/// One job, by its id, its name or a glob.
pub fn job(view: &View, name: &str) -> Result<usize> {
    let search = Search { view, name };
    match search.only("job", &[Search::jobs_named, Search::jobs_like, Search::jobs_starting])? {
        Subject::Job(job) => Ok(job),
        _ => Err(AppError::usage(format!("`{name}` is not a job"))),
    }
}

/// One run, by any of its ids or a prefix of one.
pub fn run(view: &View, name: &str) -> Result<RunKey> {
    match (Search { view, name }).only("run", &[Search::runs_named, Search::runs_starting])? {
        Subject::Run(key) => Ok(key),
        _ => Err(AppError::usage(format!("`{name}` is not a run"))),
    }
}

/// Exact names come first, then globs and parts of names, then prefixes of ids.
pub fn subject(view: &View, name: &str) -> Result<Subject> {
    let ways = [Search::jobs_named, Search::incidents_named, Search::runs_named, Search::jobs_like, Search::by_prefix];
    Search { view, name }.only("job, run or incident", &ways)
}

struct Search<'a> {
    view: &'a View<'a>,
    name: &'a str,
}

impl Search<'_> {
    /// What the first way that finds anything finds, if that is one thing.
    fn only(&self, what: &str, ways: &[fn(&Self) -> Vec<Subject>]) -> Result<Subject> {
        let found = ways.iter().map(|way| way(self)).find(|found| !found.is_empty());
        match found.as_deref() {
            Some([subject]) => Ok(*subject),
            Some(several) => Err(self.ambiguous(several)),
            None => Err(self.unknown(what)),
        }
    }

    fn unknown(&self, what: &str) -> AppError {
        let Search { view, name } = *self;
        let jobs = view.jobs.iter().map(|job| view.job(*job).name.as_str());
        let incidents = view.incidents().map(|incident| incident.id.as_str());
        let is_near = |id: &&str| strsim::levenshtein(head(name, 200), id) <= 2;
        let runs = view.runs().map(|judged| judged.run.short_id()).filter(is_near);
        let hint = did_you_mean(name, jobs.chain(incidents).chain(runs.take(CANDIDATES_LISTED)));
        AppError::usage(format!("no {what} is called `{name}`{hint}"))
    }

    fn ambiguous(&self, found: &[Subject]) -> AppError {
        let name = self.name;
        let mut error =
            AppError::usage(format!("`{name}` could mean several things; pass one id, or narrow with --profile:"));
        for subject in found.iter().take(CANDIDATES_LISTED) {
            error = error.hint(format!("  {}", self.describe(*subject)));
        }
        match found.len().saturating_sub(CANDIDATES_LISTED) {
            0 => error,
            more => error.hint(format!("  and {more} more")),
        }
    }

    fn describe(&self, subject: Subject) -> String {
        let view = self.view;
        match subject {
            Subject::Job(job) => format!("{}  job {} ({})", view.job(job).id, view.name(job), view.job(job).state),
            Subject::Run(key) => {
                let run = view.audit.run(key).run;
                format!("{}  run of {} at {}", run.id, view.name(key.job), view.clock(run.at))
            }
            Subject::Incident(index) => {
                let incident = &view.audit.incidents[index];
                let (jobs, from) = (view.names(&incident.jobs), view.clock(incident.from));
                format!("{}  incident of {jobs} from {from}", incident.id)
            }
        }
    }

    /// A path may be given as the shell completes it.
    fn is_exactly(&self, id: &str) -> bool {
        id == self.name || (id.contains('/') && self.name.strip_suffix(id).is_some_and(|home| home.ends_with('/')))
    }

    fn is_prefix_of(&self, id: &str) -> bool {
        self.name.len() >= SHORTEST_PREFIX && id.starts_with(self.name)
    }

    fn jobs_named(&self) -> Vec<Subject> {
        self.jobs(|job| &*job.id == self.name || job.name == self.name)
    }

    fn jobs_like(&self) -> Vec<Subject> {
        let (pattern, part) = (JobPattern::from(self.name.to_owned()), self.name.to_lowercase());
        let by_glob = self.jobs(|job| pattern.matches(job));
        if by_glob.is_empty() { self.jobs(|job| job.name.to_lowercase().contains(&part)) } else { by_glob }
    }

    fn jobs_starting(&self) -> Vec<Subject> {
        self.jobs(|job| self.is_prefix_of(&job.id))
    }

    fn incidents_named(&self) -> Vec<Subject> {
        self.incidents(|id| self.is_exactly(id))
    }

    fn runs_named(&self) -> Vec<Subject> {
        self.runs(|id| self.is_exactly(id))
    }

    fn runs_starting(&self) -> Vec<Subject> {
        self.runs(|id| self.is_prefix_of(id))
    }

    fn by_prefix(&self) -> Vec<Subject> {
        let fits = |id: &str| self.is_prefix_of(id);
        [self.jobs_starting(), self.incidents(fits), self.runs_starting()].concat()
    }

    fn jobs(&self, fits: impl Fn(&Job) -> bool) -> Vec<Subject> {
        self.view.jobs.iter().copied().filter(|job| fits(self.view.job(*job))).map(Subject::Job).collect()
    }

    /// By their own id, else by their cause's.
    fn incidents(&self, fits: impl Fn(&str) -> bool) -> Vec<Subject> {
        let named = self.view.audit.incidents.iter().enumerate().filter(|(_, incident)| {
            let ids = [&incident.id, incident.id.trim_start_matches("inc-"), &incident.cause.id];
            self.view.shows_any(&incident.jobs) && ids.into_iter().any(&fits)
        });
        named.map(|(index, _)| Subject::Incident(index)).collect()
    }

    fn runs(&self, fits: impl Fn(&str) -> bool) -> Vec<Subject> {
        let named = self.view.runs().filter(|judged| {
            // A mark remembers the ids that pruning has taken.
            let (run, mut former) = (judged.run, judged.marked().into_iter().flat_map(|marked| marked.mark.ids.all()));
            fits(&run.id)
                || former.any(&fits)
                || [&run.session_id, &run.output_file].into_iter().flatten().any(|id| fits(id))
        });
        named.map(|judged| Subject::Run(judged.key)).collect()
    }
}
