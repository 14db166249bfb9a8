//! A notice of `alert`: that of `replay`, with its rule and its text.

use schemars::JsonSchema;
use serde::Serialize;

use super::cells::{Stamp, rounded};
use super::job::{JobRef, JobRefs};
use crate::alert::{About, Blindness, News};
use crate::audit::View;

/// A notice that `alert` prints.
#[derive(Serialize, JsonSchema)]
pub struct NewsRow<'a> {
    /// When the notice came due.
    at: Stamp,
    /// `open`, `repeat` or `recover`.
    kind: String,
    /// A rule's name, `incident` for the default policy, or what blinds `alert`, such as `damaged-store`.
    rule: &'a str,
    /// The run that set it off.
    run_id: Option<&'a str>,
    /// For a rule, the value of its metric.
    value: Option<f64>,
    /// For a rule, the limit that the value was held to.
    threshold: Option<f64>,
    /// The id of its cause, for an `[[ack]]`.
    cause_id: Option<&'a str>,
    /// The source that it is about.
    home: Option<&'a str>,
    /// The profile of its first job.
    profile: Option<&'a str>,
    /// The id of its first job.
    job_id: Option<&'a str>,
    /// The name of its first job.
    job_name: Option<&'a str>,
    #[serde(flatten)]
    jobs: JobRefs<'a>,
    /// The incident that it tells of.
    incident_id: Option<&'a str>,
    /// The path of a damaged or emptied store.
    store: Option<&'a str>,
    /// When the trouble began.
    since: Stamp,
    /// The text of the notice.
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
