//! Exit codes.

use super::options::Options;
use crate::app::{AppError, Audited, ErrorKind};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// `--fail-on` or a gate.
    Tripped = 1,
    BadUsage = 2,
    NothingRead = 3,
    Damaged = 4,
}

impl Status {
    /// Ends a command that audited.
    pub fn of(audited: Audited, options: &Options) -> Status {
        let status = if options.fail_on.is_some_and(|least| audited.view().needs_attention(least.into())) {
            Status::Tripped
        } else if audited.is_damaged() {
            Status::Damaged
        } else {
            Status::Done
        };
        // The process ends here, and freeing 100,000 runs one by one would take a tenth of its time.
        std::mem::forget(audited);
        status
    }

    /// A gate of the command's own comes before damage.
    pub fn unless_tripped(self, gate_tripped: bool) -> Status {
        if gate_tripped { Status::Tripped } else { self }
    }

    pub fn of_error(error: &anyhow::Error) -> Status {
        match error.downcast_ref::<AppError>().map(|error| error.kind) {
            Some(ErrorKind::NothingRead) => Status::NothingRead,
            Some(ErrorKind::Usage) | None => Status::BadUsage,
        }
    }
}
