//! Finds the job, run or incident that a name on the command line means.

use anyhow::{Result, bail};

use super::setup::Audited;
use crate::config::JobPattern;
use crate::report::why::Subject;
use crate::text::did_you_mean;

const CANDIDATES_LISTED: usize = 12;
/// A shorter prefix of an id would match by chance.
const SHORTEST_PREFIX: usize = 4;

impl Audited {
    /// One job, by its id, its name or a glob.
    pub fn find_job(&self, name: &str) -> Result<usize> {
        let ways: [&dyn Fn() -> Vec<Subject>; 3] =
            [&|| self.jobs_named(name), &|| self.jobs_like(name), &|| self.jobs_starting(name)];
        match self.only(name, "job", &ways)? {
            Subject::Job(job) => Ok(job),
            _ => bail!("`{name}` is not a job"),
        }
    }

    /// Exact names come first, then globs and parts of names, then prefixes of ids.
    pub fn find_subject(&self, name: &str) -> Result<Subject> {
        let by_prefix = || {
            let fits = |id: &str| name.len() >= SHORTEST_PREFIX && id.starts_with(name);
            [self.jobs_starting(name), self.incidents(&fits), self.runs(&fits)].concat()
        };
        // A path may be given as the shell completes it.
        let is_exactly = |id: &str| {
            id == name || (id.contains('/') && name.strip_suffix(id).is_some_and(|home| home.ends_with('/')))
        };
        let ways: [&dyn Fn() -> Vec<Subject>; 5] = [
            &|| self.jobs_named(name),
            &|| self.incidents(&is_exactly),
            &|| self.runs(&is_exactly),
            &|| self.jobs_like(name),
            &by_prefix,
        ];
        self.only(name, "job, run or incident", &ways)
    }

    fn only(&self, name: &str, what: &str, ways: &[&dyn Fn() -> Vec<Subject>]) -> Result<Subject> {
        let found = ways.iter().map(|way| way()).find(|found| !found.is_empty()).unwrap_or_default();
        match found[..] {
            [subject] => Ok(subject),
            [] => {
                let names = self.view.jobs.iter().map(|job| self.view.job(*job).name.as_str());
                let incidents = self.view.incidents().map(|incident| incident.id.as_str());
                let runs = self
                    .view
                    .runs()
                    .map(|judged| crate::report::runs::short_id(judged.run))
                    .filter(|id| strsim::levenshtein(crate::text::head(name, 200), id) <= 2);
                bail!(
                    "no {what} is called `{name}`{}",
                    did_you_mean(name, names.chain(incidents).chain(runs.take(CANDIDATES_LISTED)))
                )
            }
            _ => {
                let listed: Vec<String> =
                    found.iter().take(CANDIDATES_LISTED).map(|subject| self.describe(*subject)).collect();
                let more = if found.len() > listed.len() {
                    format!("\n  and {} more", found.len() - listed.len())
                } else {
                    String::new()
                };
                bail!(
                    "`{name}` could mean several things; pass one id, or narrow with --profile:\n  {}{more}",
                    listed.join("\n  ")
                )
            }
        }
    }

    fn describe(&self, subject: Subject) -> String {
        let view = &self.view;
        match subject {
            Subject::Job(job) => format!("{}  job {} ({})", view.job(job).id, view.name(job), view.job(job).state),
            Subject::Run(key) => format!(
                "{}  run of {} at {}",
                self.audit.run(key).run.id,
                view.name(key.job),
                view.clock(self.audit.run(key).run.at)
            ),
            Subject::Incident(index) => {
                let incident = &self.audit.incidents[index];
                format!(
                    "{}  incident of {} from {}",
                    incident.id,
                    view.names(&incident.jobs),
                    view.clock(incident.from)
                )
            }
        }
    }

    fn jobs(&self, fits: impl Fn(&crate::history::Job) -> bool) -> Vec<Subject> {
        self.view.jobs.iter().copied().filter(|job| fits(self.view.job(*job))).map(Subject::Job).collect()
    }

    fn jobs_named(&self, name: &str) -> Vec<Subject> {
        self.jobs(|job| &*job.id == name || job.name == name)
    }

    fn jobs_like(&self, name: &str) -> Vec<Subject> {
        let (pattern, part) = (JobPattern::from(name.to_owned()), name.to_lowercase());
        let by_glob = self.jobs(|job| pattern.matches(job));
        if by_glob.is_empty() { self.jobs(|job| job.name.to_lowercase().contains(&part)) } else { by_glob }
    }

    fn jobs_starting(&self, prefix: &str) -> Vec<Subject> {
        self.jobs(|job| prefix.len() >= SHORTEST_PREFIX && job.id.starts_with(prefix))
    }

    /// By their own id, else by their cause's.
    fn incidents(&self, fits: &dyn Fn(&str) -> bool) -> Vec<Subject> {
        let incidents =
            self.audit.incidents.iter().enumerate().filter(|(_, incident)| self.view.shows_any(&incident.jobs));
        let named = incidents.filter(|(_, incident)| {
            fits(&incident.id) || fits(incident.id.trim_start_matches("inc-")) || fits(&incident.cause.id)
        });
        named.map(|(index, _)| Subject::Incident(index)).collect()
    }

    fn runs(&self, fits: &dyn Fn(&str) -> bool) -> Vec<Subject> {
        let named = self.view.runs().filter(|judged| {
            let run = judged.run;
            fits(&run.id) || [&run.session_id, &run.output_file].into_iter().flatten().any(|id| fits(id))
        });
        named.map(|judged| Subject::Run(judged.key)).collect()
    }
}
