//! The text formats. This is the one place where users' text is made inert.
//!
//! A *renderer* writes a `Doc` or rows in one format. Text is *inert* when whatever shows it obeys nothing in it: an
//! escape character in a job's name is shown as `�`, and does not clear the terminal.

pub mod csv;
pub mod json;
pub mod markdown;
pub mod terminal;

use std::borrow::Cow;

pub use terminal::Terminal;

/// Characters that steer a terminal, or reorder the text around them.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Text on one line, with nothing in it that a terminal would obey.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(steers) {
        return text.into();
    }
    let harmless = |c: char| if c.is_whitespace() { ' ' } else { '\u{fffd}' };
    text.chars().map(|c| if steers(c) { harmless(c) } else { c }).collect()
}
