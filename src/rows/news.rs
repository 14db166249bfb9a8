//! A notice of `alert`: that of `replay`, with its rule and its text.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, rounded};
use super::job::{JobRef, JobRefs};
use crate::alert::{About, Blindness, News};
use crate::audit::View;

#[derive(Serialize, JsonSchema)]
pub struct NewsRow<'a> {
    at: Stamp,
    kind: String,
    /// A rule of the config, `incident` for the default policy, or what keeps us from seeing, such as `damaged-store`.
    rule: &'a str,
    run_id: Option<&'a str>,
    value: Option<f64>,
    threshold: Option<f64>,
    cause_id: Option<&'a str>,
    home: Option<&'a str>,
    /// This and the next two are of the first of its jobs.
    profile: Option<&'a str>,
    job_id: Option<&'a str>,
    job_name: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    incident_id: Option<&'a str>,
    store: Option<&'a str>,
    since: Stamp,
    message: String,
    /// The job has relapsed, and is now only reminded of weekly.
    keeps_failing: bool,
}

impl<'a> NewsRow<'a> {
    pub fn new(view: &View<'a>, news: &'a News, message: String) -> NewsRow<'a> {
        let job = news.jobs.first().map(|job| JobRef::new(view, *job));
        let mut row = NewsRow {
            at: Stamp::new(view, news.at),
            kind: news.kind.to_string(),
            rule: news.rule(),
            run_id: news.run.map(|key| &*view.audit.run(key).run.id),
            value: None,
            threshold: None,
            cause_id: news.cause_id.as_deref(),
            home: job.as_ref().map(|job| job.home),
            profile: job.as_ref().map(|job| job.profile),
            job_id: job.as_ref().map(|job| job.job_id),
            job_name: job.as_ref().map(|job| job.job_name),
            jobs: JobRefs::new(view, &news.jobs),
            incident_id: None,
            store: None,
            since: Stamp::new(view, news.since),
            message,
            keeps_failing: false,
        };
        match &news.about {
            About::Rule { value, threshold, .. } => {
                row.value = Some(rounded(*value, 6));
                row.threshold = Some(rounded(*threshold, 6));
            }
            About::Trouble { step, .. } => {
                row.incident_id = step.event.map(|event| &*view.audit.incidents[event.incident].id);
                row.keeps_failing = step.keeps_failing;
            }
            About::Blindness { home, sighting } => {
                row.home = Some(home);
                if let Blindness::DamagedStore { path } | Blindness::EmptiedStore { path } = &sighting.what {
                    row.store = Some(path);
                }
            }
        }
        row
    }
}
