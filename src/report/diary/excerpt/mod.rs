//! Finds the words of a report that are worth quoting.
//!
//! Take the report "Now I have all the data. / # Tide table, Oct 6 / High water 4.1 m". Its first line is *preamble*
//! and its second a *title*. Its *opening*, for the JSON, starts at the title. Its *news* is the third line, unless
//! yesterday's report said the same. An *alarm* is a line with which a monitor warns of what it watches.

mod alarm;
mod fitting;
mod lines;
mod masthead;
mod news;
#[cfg(test)]
mod tests;
mod words;

use unicode_width::UnicodeWidthStr;

pub use self::alarm::{AlarmLine, alarm};
use self::fitting::{cut_to, joined};
use self::lines::lines_of;
pub use self::news::news;
pub use self::words::are_alike;
use crate::history::Job;
use crate::prose::Phrases;
use crate::text::excerpt;

/// Columns: about two lines on a phone.
const OPENING_WIDTH: usize = 80;

/// The report from its title on.
pub fn opening(report: &str, job: &Job, phrases: &Phrases) -> String {
    let lines = lines_of(report);
    let text = joined(masthead::after_the_preamble(&lines, job, phrases));
    if text.is_empty() {
        return excerpt(report, OPENING_WIDTH);
    }
    cut_to(&text, OPENING_WIDTH)
}

/// All of a report's content, if that fits on a line.
pub fn whole(report: &str, job: &Job, phrases: &Phrases) -> Option<String> {
    let lines = lines_of(report);
    let text = joined(masthead::after_the_preamble(&lines, job, phrases));
    if text.is_empty() || text.width() > news::WIDTH {
        return None;
    }
    Some(text)
}
