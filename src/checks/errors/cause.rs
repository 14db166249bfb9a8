//! From a fault to its cause: an id that ties runs together, and what to do about it.

use super::classify::classify;
use super::{Class, ErrorSource, Remedy, crash_site, gist, is_connection_failure, masked_line};
use crate::checks::{Check, Gives};
use crate::history::Job;
use crate::text::{is_wrapping, short_id};

/// What went wrong, in a form that can be compared between runs.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An error's own text, and its class unless the text shows another.
    Error(String, Class),
    /// An error's own text, where the scheduler's records already show what would mend it.
    Known(String, Class, Remedy),
    /// Nothing came out, and no error says why. Jobs that go empty together share a cause.
    Empty,
    /// Shared by every job that it hits at the time.
    Shared(Class),
    /// Particular to this job and this check.
    Own(Class),
}

impl Fault {
    pub fn error(&self) -> Option<&str> {
        match self {
            Fault::Error(error, _) | Fault::Known(error, ..) => Some(error),
            Fault::Empty | Fault::Shared(_) | Fault::Own(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Cause {
    /// Made from the fault alone, so it stays the same as history is pruned.
    pub id: String,
    pub class: Class,
    pub remedy: Option<Remedy>,
    /// What reported its error, if it has one.
    pub source: Option<ErrorSource>,
}

impl PartialEq for Cause {
    fn eq(&self, other: &Cause) -> bool {
        self.id == other.id
    }
}

impl Cause {
    pub fn of(fault: &Fault, check: &Check, job: &Job) -> Cause {
        let shared = match fault {
            // Behind a dash, a stall's error tells what the run did last, which differs each time.
            Fault::Known(error, _, Remedy::ModelStall | Remedy::HungTool) => {
                signature(error.split(" — ").next().unwrap_or(error), job)
            }
            Fault::Error(error, _) | Fault::Known(error, ..) => signature(error, job),
            Fault::Empty => Some("empty".to_owned()),
            Fault::Shared(_) => Some(check.code.to_owned()),
            Fault::Own(_) => None,
        };
        let id = short_id(&shared.unwrap_or_else(|| format!("{} {}", check.code, job.id)));
        let source = fault_source(fault, check);
        let (class, remedy) = match (fault, source) {
            (Fault::Error(error, usual), Some(source)) => class_and_remedy(error, *usual, source),
            (Fault::Known(_, class, remedy), _) => (*class, Some(*remedy)),
            (Fault::Empty, _) => (Class::Model, Some(Remedy::EmptyAnswer)),
            (Fault::Error(_, class) | Fault::Shared(class) | Fault::Own(class), _) => (*class, None),
        };
        if class == Class::Script && remedy.is_none() {
            let remedy = job.conventions.failure_advice.as_ref().map(Remedy::OfItsScheduler);
            return Cause { id, class, remedy, source };
        }
        Cause { id, class, remedy, source }
    }
}

/// The class that a check gives an unknown error shows where it read that error.
fn fault_source(fault: &Fault, check: &Check) -> Option<ErrorSource> {
    let is_the_runs_own = matches!(check.gives, [Gives::Failed]);
    Some(match fault {
        Fault::Shared(_) | Fault::Own(_) => return None,
        Fault::Known(..) | Fault::Empty | Fault::Error(_, Class::Model | Class::Scheduler) => ErrorSource::Runtime,
        Fault::Error(_, Class::Delivery) => ErrorSource::Delivery,
        Fault::Error(_, Class::Script) => ErrorSource::Script,
        Fault::Error(_, Class::Network) => ErrorSource::Agent,
        Fault::Error(..) if is_the_runs_own => ErrorSource::Runtime,
        Fault::Error(..) => ErrorSource::Tool,
    })
}

fn class_and_remedy(error: &str, usual: Class, source: ErrorSource) -> (Class, Option<Remedy>) {
    if source == ErrorSource::Agent {
        return (usual, None);
    }
    let found = classify(error, source);
    let class = found.class.unwrap_or(usual);
    if found.remedy.is_none() && class == Class::Script && crash_site(error).is_some() {
        return (class, Some(Remedy::Crash));
    }
    (class, found.remedy)
}

/// `None` for a bare exit code, which ties no two jobs together.
fn signature(error: &str, job: &Job) -> Option<String> {
    let line = gist(error);
    if is_connection_failure(line) {
        return Some("connection".to_owned());
    }
    let anonymous = line.replace(&format!("'{}'", job.name), "'#'").replace(&format!("'{}'", job.id), "'#'");
    (!is_wrapping(line)).then(|| masked_line(&anonymous))
}
