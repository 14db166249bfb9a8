//! One thing to tell.

use super::blindness::Sighting;
use super::policy::{Step, StepKind};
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
    /// Whether it is sent even on a busy day.
    pub interrupts: bool,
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
        /// The run whose error is quoted. Where a first call tells of an old alert, that is its latest breach.
        quoted: Option<RunKey>,
    },
    /// A step of the default policy.
    Trouble {
        step: Step,
        is_of_the_scheduler: bool,
        /// For trouble that began and ended between two messages: its start, and its end.
        whole_span: Option<(Time, Time)>,
    },
    Blindness {
        home: String,
        sighting: Sighting,
    },
}

impl News {
    /// The name of the config's rule, or of the built-in one.
    pub fn rule(&self) -> &str {
        match &self.about {
            About::Rule { name, .. } => name,
            About::Trouble { .. } => "incident",
            About::Blindness { sighting, .. } => (&sighting.what).into(),
        }
    }

    /// Whether it only ends trouble that the same message opens, which a text says in one place.
    pub fn is_told_with_its_start(&self) -> bool {
        matches!(&self.about, About::Trouble { step, whole_span: Some(_), .. } if step.kind == StepKind::Recovered)
    }
}
