//! From a fault to its cause: an id that ties runs together, and what to do about it.

use super::classify::classify;
use super::{Class, Remedy, gist, is_connection_failure, main_line, masked_line};
use crate::checks::Check;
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

#[derive(Clone, Debug)]
pub struct Cause {
    /// Made from the fault alone, so it stays the same as history is pruned.
    pub id: String,
    pub class: Class,
    pub remedy: Option<Remedy>,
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
        let (class, remedy) = match fault {
            Fault::Error(error, usual) => class_and_remedy(error, *usual),
            Fault::Known(_, class, remedy) => (*class, Some(*remedy)),
            Fault::Empty => (Class::Model, None),
            Fault::Shared(class) | Fault::Own(class) => (*class, None),
        };
        if class == Class::Script && remedy.is_none() {
            return Cause { id, class, remedy: job.conventions.failure_advice.as_ref().map(Remedy::OfItsScheduler) };
        }
        Cause { id, class, remedy }
    }
}

fn class_and_remedy(error: &str, usual: Class) -> (Class, Option<Remedy>) {
    if is_connection_failure(gist(error)) {
        return (Class::Network, None);
    }
    if usual == Class::Delivery {
        // The other remedies speak of a model or a script.
        let remedy = classify(error).remedy.filter(|remedy| matches!(remedy, Remedy::RateLimit | Remedy::NoTarget));
        return (Class::Delivery, remedy);
    }
    let found = classify(main_line(error));
    (found.class.unwrap_or(usual), found.remedy)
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
