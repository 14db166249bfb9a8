//! Finds the job, run or incident that a name means.

use super::error::{AppError, Result, suggestion};
use crate::audit::{Problem, Subject, View};
use crate::checks::RunKey;
use crate::config::JobPattern;
use crate::history::{Job, JobId, JobState};
use crate::say::{Words, tell};
use crate::text::head;

const CANDIDATES_LISTED: usize = 12;
/// A shorter prefix of an id would match by chance.
const SHORTEST_PREFIX: usize = 4;

/// One job, by its id, its name or a glob.
pub fn job(view: &View, name: &str) -> Result<JobId> {
    let search = Search { view, name };
    match search
        .only(Words { en: "job", zh: "任务" }, &[Search::jobs_named, Search::jobs_like, Search::jobs_starting])?
    {
        Subject::Job(job) => Ok(job),
        _ => Err(AppError::usage(tell!(view.voice(), en: "`{name}` is not a job", zh: "`{name}` 不是任务"))),
    }
}

/// One run, by any of its ids or a prefix of one.
pub fn run(view: &View, name: &str) -> Result<RunKey> {
    match (Search { view, name }).only(Words { en: "run", zh: "运行" }, &[Search::runs_named, Search::runs_starting])?
    {
        Subject::Run(key) => Ok(key),
        _ => Err(AppError::usage(tell!(view.voice(), en: "`{name}` is not a run", zh: "`{name}` 不是运行"))),
    }
}

/// Exact names come first, then globs and parts of names, then prefixes of ids.
pub fn subject(view: &View, name: &str) -> Result<Subject> {
    let ways = [
        Search::jobs_named,
        Search::incidents_named,
        Search::runs_named,
        Search::jobs_like,
        Search::by_prefix,
        Search::incidents_once_named,
    ];
    Search { view, name }.only(Words { en: "job, run or incident", zh: "任务、运行或故障" }, &ways)
}

struct Search<'a> {
    view: &'a View<'a>,
    name: &'a str,
}

impl Search<'_> {
    /// What the first way that finds anything finds, if that is one thing.
    fn only(&self, what: Words, ways: &[fn(&Self) -> Vec<Subject>]) -> Result<Subject> {
        let found = ways.iter().map(|way| way(self)).find(|found| !found.is_empty());
        match found.as_deref() {
            Some([subject]) => Ok(*subject),
            Some(several) => Err(self.ambiguous(several)),
            None => Err(self.unknown(what)),
        }
    }

    fn unknown(&self, what: Words) -> AppError {
        let Search { view, name } = *self;
        let jobs = view.jobs.iter().map(|job| view.job(*job).name.as_str());
        let incidents = view.incidents().map(|incident| incident.id.as_str());
        let is_near = |id: &&str| strsim::levenshtein(head(name, 200), id) <= 2;
        let runs = view.runs().map(|judged| judged.run.short_id()).filter(is_near);
        let hint = suggestion(name, jobs.chain(incidents).chain(runs.take(CANDIDATES_LISTED)), view.voice());
        AppError::usage(tell!(
            view.voice(),
            en: "no {what} is called `{name}`{hint}",
            zh: "没有名为 `{name}` 的{what}{hint}",
            what
        ))
    }

    fn ambiguous(&self, found: &[Subject]) -> AppError {
        let (name, voice) = (self.name, self.view.voice());
        let mut error = AppError::usage(tell!(
            voice,
            en: "`{name}` could mean several things; pass one id, or narrow with --profile:",
            zh: "`{name}` 可能指多个对象；请给出其中一个 ID，或用 --profile 缩小范围："
        ));
        for subject in found.iter().take(CANDIDATES_LISTED) {
            error = error.hint(format!("  {}", self.describe(*subject)));
        }
        match found.len().saturating_sub(CANDIDATES_LISTED) {
            0 => error,
            more => error.hint(tell!(voice, en: "  and {more} more", zh: "  另有 {more} 个")),
        }
    }

    fn describe(&self, subject: Subject) -> String {
        let (view, voice) = (self.view, self.view.voice());
        match subject {
            Subject::Job(job) => {
                let (id, name, state) = (&view.job(job).id, view.name(job), view.job(job).state);
                tell!(voice, en: "{id}  job {name} ({state})", zh: "{id}  任务 {name}（{state}）")
            }
            Subject::Run(key) => {
                let run = view.audit.run(key).run;
                let (id, name, at) = (&run.id, view.name(key.job), view.clock(run.at));
                tell!(voice, en: "{id}  run of {name} at {at}", zh: "{id}  {name} 在 {at} 的运行")
            }
            Subject::Incident(index) => {
                let incident = &view.audit.incidents[index];
                let (id, jobs, from) = (&incident.id, view.names(&incident.jobs), view.clock(incident.from));
                tell!(voice, en: "{id}  incident of {jobs} from {from}", zh: "{id}  {jobs} 自 {from} 起的故障")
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
        let found = self.jobs(|job| &*job.id == self.name || job.name == self.name);
        let found = self.without_the_replaced(found);
        if !found.is_empty() {
            return found;
        }
        // As a report prints it: cut short, or with its profile.
        self.view.jobs.iter().copied().filter(|job| self.view.name(*job) == self.name).map(Subject::Job).collect()
    }

    /// A job that was deleted and made anew has passed its name on. Its id still finds it.
    fn without_the_replaced(&self, mut found: Vec<Subject>) -> Vec<Subject> {
        let is_deleted = |job: &Job| matches!(job.state, JobState::Gone | JobState::Removed);
        let is_replaced = |old: &Job| {
            let is_its_heir = |job: &Job| job.profile == old.profile && job.name == old.name && !is_deleted(job);
            is_deleted(old) && &*old.id != self.name && !self.jobs(is_its_heir).is_empty()
        };
        found.retain(|subject| !matches!(subject, Subject::Job(job) if is_replaced(self.view.job(*job))));
        found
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

    fn incidents_once_named(&self) -> Vec<Subject> {
        let audit = self.view.audit;
        let is_meant = |incident: &Problem| {
            self.name.starts_with("inc-")
                && self.view.shows_any(&incident.jobs)
                && incident.was_called(self.name, audit)
        };
        audit.incidents.iter().position(is_meant).map(Subject::Incident).into_iter().collect()
    }

    fn runs_named(&self) -> Vec<Subject> {
        self.runs(|id| self.is_exactly(id))
    }

    fn runs_starting(&self) -> Vec<Subject> {
        self.runs(|id| self.is_prefix_of(id))
    }

    fn by_prefix(&self) -> Vec<Subject> {
        let fits = |id: &str| self.is_prefix_of(id);
        let jobs = self.jobs_starting();
        let mut runs = self.runs_starting();
        // A run's id may open with its job's.
        runs.retain(|run| !matches!(run, Subject::Run(key) if jobs.contains(&Subject::Job(key.job))));
        [jobs, self.incidents(fits), runs].concat()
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
