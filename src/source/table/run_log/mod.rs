//! The log that `cronaudit run` keeps: a table of runs in JSON Lines, which is live and prunes itself.
//!
//! A run has two **rows** with one `run_id`. The first is written before the job starts and says `running`; the second
//! repeats it and adds the end. For example, a wrapper that is killed leaves only the first, and its run is later
//! judged `interrupted`.

mod agent_output;
#[cfg(unix)]
mod file;
#[cfg(unix)]
mod pruning;
mod row;

pub use agent_output::AgentOutput;
#[cfg(unix)]
pub use file::append;
pub use row::{LogRow, LogStatus, is_a_log, without_a_torn_row};
