//! One reader for each of Hermes's stores. Each says in a `Store` what it found, and never fails as a whole.
//!
//! The *ledger* is `executions.db`, a *session* an agent's conversation, and an *output* the file that a run ends with.
//! A large store is read in two steps. `Outputs::open`, for one, only lists the files into an *index* of jobs and
//! times; `load` then reads those that the window needs.

pub mod deliveries;
pub mod heartbeat;
pub mod jobs;
pub mod ledger;
pub mod logs;
pub mod outputs;
pub mod pause_file;
mod session_buffer;
pub mod session_files;
pub mod sessions;
pub mod settings;
mod sweep;
pub mod usage;

use chrono::NaiveDateTime;

/// The wall clock in digits, in the order year to second, with anything between them.
pub fn wall_clock(text: &str) -> Option<NaiveDateTime> {
    let mut digits = text.bytes().filter(u8::is_ascii_digit).map(|digit| u32::from(digit - b'0'));
    let mut field = |width: usize| (0..width).try_fold(0, |number, _| Some(number * 10 + digits.next()?));
    let date = chrono::NaiveDate::from_ymd_opt(field(4)? as i32, field(2)?, field(2)?)?;
    date.and_hms_milli_opt(field(2)?, field(2)?, field(2)?, field(3).unwrap_or(0))
}
