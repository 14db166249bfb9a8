//! Fits the lines of a report on one line.

use unicode_width::UnicodeWidthChar;

use super::lines::ReportLine;
use crate::text::excerpt;

pub fn joined(lines: &[ReportLine]) -> String {
    let mut joined = String::new();
    for line in lines {
        if !joined.is_empty() {
            let runs_on = joined.ends_with(['.', ':', '!', '?', ',', '{', '[', '。', '：', '，']);
            joined += if runs_on { " " } else { " · " };
        }
        joined += &line.text;
    }
    joined
}

/// On one line of at most `columns`.
pub fn cut_to(text: &str, columns: usize) -> String {
    let mut width = 0;
    let fitting = text.chars().take_while(|c| {
        width += c.width().unwrap_or(0);
        width <= columns
    });
    excerpt(text, fitting.count())
}

/// Up to and including its first full stop.
pub fn first_sentence(text: &str) -> &str {
    let stops = [". ", "! ", "。", "！"].into_iter().filter_map(|stop| Some(text.find(stop)? + stop.len()));
    stops.min().and_then(|end| text.get(..end)).unwrap_or(text).trim_end()
}
