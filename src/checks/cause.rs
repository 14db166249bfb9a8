//! From a fault to its cause: an id that ties runs together, and what to do about it.

use super::error_text::main_line;
use super::signature::{class_of, gist, is_connection_failure, masked_line};
use super::{Check, Class, Remedy};
use crate::history::Job;
use crate::text::{is_wrapping, short_id};

/// What went wrong, in a form that can be compared between runs.
#[derive(Clone, Debug)]
pub enum Fault {
    /// An error's own text, and its class unless the text shows another.
    Error(String, Class),
    /// An error's own text, where the scheduler's records already show what would mend it.
    Known(String, Remedy),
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
    /// The id that an earlier release gave it, which an acknowledgement may still name.
    pub former_id: Option<String>,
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
        let own = || format!("{} {}", check.code, job.id);
        let plain = |text: &str, class| Cause { id: short_id(text), former_id: None, class, remedy: None };
        let of_error = |error: &str, class| plain(&signature(error, job).unwrap_or_else(own), class);
        match fault {
            Fault::Error(error, _) if is_connection_failure(gist(error)) => of_error(error, Class::Network),
            Fault::Error(error, Class::Delivery) => {
                let remedy =
                    Remedy::for_error(error).filter(|remedy| matches!(remedy, Remedy::RateLimit | Remedy::NoTarget));
                Cause { remedy, ..of_error(error, Class::Delivery) }
            }
            Fault::Error(error, usual) => {
                let line = main_line(error);
                Cause { remedy: Remedy::for_error(line), ..of_error(error, class_of(line).unwrap_or(*usual)) }
            }
            Fault::Known(error, remedy) => {
                let cause =
                    Cause { remedy: Some(*remedy), ..of_error(error, remedy.class().unwrap_or(Class::Business)) };
                // Behind a dash, a stall's error tells what the run did last, which differs each time.
                match error.split_once(" — ").filter(|_| matches!(remedy, Remedy::ModelStall | Remedy::HungTool)) {
                    Some((stall, _)) => {
                        Cause { former_id: Some(cause.id.clone()), id: of_error(stall, cause.class).id, ..cause }
                    }
                    None => cause,
                }
            }
            Fault::Empty => plain("empty", Class::Model),
            Fault::Shared(class) => plain(check.code, *class),
            Fault::Own(class) => plain(&own(), *class),
        }
    }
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
