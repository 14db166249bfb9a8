//! `diary`: a day, or a few, as it stood when it ended.
//!
//! The *period* is the days that it covers. Its problems are grouped by cause, and the *agenda* sorts them into open,
//! over and acknowledged. The *aside* is what happened after the period: Monday's diary, read on Tuesday at 07:30, says
//! that a job which failed on Monday was fine again at 06:00. A job's *work* is its runs and missed slots in the period.

mod agenda;
mod aside;
mod blind_spots;
mod by_cause;
mod changes;
mod day;
mod excerpt;
mod formats;
mod headline;
mod notation;
mod open;
mod over;
mod page;
mod report_lines;
mod reports;
mod spending;
mod work;

pub use self::day::Diary;
