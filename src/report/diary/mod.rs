//! `diary`: a day, or a few, as it stood when it ended.
//!
//! The *period* is the days that it covers. The *agenda* sorts its problems into open, *past* and acknowledged; the
//! JSON groups them by cause. The *aside* is what happened after the period: Monday's diary, read on Tuesday at 07:30, says
//! that a job which failed on Monday was fine again at 06:00. A job's *work* is its runs and missed slots in the period.

mod agenda;
mod aside;
mod blind_spots;
mod by_cause;
mod changes;
mod closing;
mod day;
mod excerpt;
mod formats;
mod heading;
mod headline;
mod job_history;
mod notation;
mod open;
mod outages;
mod over;
mod page;
mod past;
mod report_lines;
mod reports;
mod spending;
mod stories;
mod work;

pub use self::day::Diary;
