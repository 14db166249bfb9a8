//! One thing to tell.

use crate::audit::alert_rule::machine::NoticeKind;
use crate::checks::RunKey;
use crate::config::{Metric, Side};
use crate::history::JobId;
use crate::time::Time;

#[derive(Clone, Debug)]
pub struct News {
    pub kind: NoticeKind,
    pub at: Time,
    /// When the alert opened, or the trouble began.
    pub since: Time,
    pub jobs: Vec<JobId>,
    pub cause_id: Option<String>,
    /// The run that brought it about.
    pub run: Option<RunKey>,
    /// The run whose error is quoted. Where a first call tells of an old alert, that is its latest breach.
    pub quoted: Option<RunKey>,
    pub about: About,
}

#[derive(Clone, Debug)]
pub enum About {
    Rule {
        name: String,
        metric: Metric,
        side: Side,
        value: f64,
        threshold: f64,
    },
    /// An index into the audit's incidents, while the records still show it.
    Incident(Option<usize>),
    /// The problem is empty once the store can be read again.
    Store {
        home: String,
        path: String,
        problem: String,
    },
}

impl News {
    /// The name of the config's rule, or of the built-in one.
    pub fn rule(&self) -> &str {
        match &self.about {
            About::Rule { name, .. } => name,
            About::Incident(_) => "incident",
            About::Store { .. } => "damaged-store",
        }
    }

    pub fn is_of_the_same_alert(&self, other: &News) -> bool {
        let path = |news: &News| match &news.about {
            About::Store { home, path, .. } => Some((home.clone(), path.clone())),
            _ => None,
        };
        (self.rule(), self.since, &self.jobs, path(self)) == (other.rule(), other.since, &other.jobs, path(other))
    }
}
