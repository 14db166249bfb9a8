//! Finds the labelled values of a report, such as `High: 4.2 m` or the cells of a table.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Stands between a label and its value, or between the cells of a table.
const MARKS: [char; 4] = [':', '：', '=', '|'];
/// Stands between two labelled values on one line.
const SEPARATORS: [char; 6] = ['|', '｜', '，', ';', '·', ','];

pub struct LabelledValue {
    pub label: String,
    pub value: String,
}

impl LabelledValue {
    fn new(label: &str, value: &str) -> LabelledValue {
        LabelledValue { label: bare_label(label).to_owned(), value: value.trim_matches([' ', '*', '`']).to_owned() }
    }
}

/// Whether a text has the marks for so many values. It spares most short answers the parsing.
pub fn has_room_for(values: usize, text: &str) -> bool {
    text.matches(MARKS).take(values).count() == values
}

pub fn bare_label(label: &str) -> &str {
    label.trim_matches(|c: char| !c.is_alphabetic())
}

/// The content of an answer that is one fenced block of code.
pub fn inside_a_fence(answer: &str) -> Option<String> {
    if !answer.starts_with("```") {
        return None;
    }
    let mut content = String::new();
    for event in Parser::new(answer) {
        match event {
            Event::Text(text) => content.push_str(&text),
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {}
            _ => return None,
        }
    }
    Some(content)
}

/// Each label with what follows it. Headings, and the header of a table, hold no values.
pub fn of(markdown: &str) -> impl Iterator<Item = LabelledValue> {
    let mut collector = ValueCollector::default();
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let values = events.flat_map(move |(event, place)| collector.take(event, markdown.get(place).unwrap_or_default()));
    values.filter(|labelled| !labelled.value.is_empty())
}

#[derive(Default)]
struct ValueCollector {
    /// The words of the line or cell in hand, without their markup.
    words: String,
    /// The first cell of a row labels the others.
    row_label: Option<String>,
    is_in_a_header: bool,
}

impl ValueCollector {
    /// Returns the values that this event completes. `source` is the event's own Markdown.
    fn take(&mut self, event: Event, source: &str) -> Vec<LabelledValue> {
        match event {
            // An unfilled `<price>` looks like HTML.
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.words.push_str(&words);
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::End(TagEnd::TableCell) => return self.end_cell().into_iter().collect(),
            Event::Start(Tag::TableRow) => self.row_label = None,
            _ => {
                let values = self.end_lines();
                self.is_in_a_header = match event {
                    Event::Start(Tag::TableHead) => true,
                    // A rule under a paragraph makes it a heading too, which no agent means.
                    Event::Start(Tag::Heading { .. }) => source.starts_with('#'),
                    Event::End(TagEnd::TableHead | TagEnd::Heading(_)) => false,
                    _ => self.is_in_a_header,
                };
                return values;
            }
        }
        Vec::new()
    }

    fn end_cell(&mut self) -> Option<LabelledValue> {
        let cell = std::mem::take(&mut self.words);
        if self.is_in_a_header {
            return None;
        }
        let Some(label) = &self.row_label else {
            self.row_label = Some(cell);
            return None;
        };
        Some(LabelledValue::new(label, &cell))
    }

    fn end_lines(&mut self) -> Vec<LabelledValue> {
        let words = std::mem::take(&mut self.words);
        if self.is_in_a_header {
            return Vec::new();
        }
        words.lines().flat_map(|line| line.split(SEPARATORS)).filter_map(split_at_its_mark).collect()
    }
}

fn split_at_its_mark(part: &str) -> Option<LabelledValue> {
    for (place, mark) in part.match_indices([':', '：', '=']) {
        let value = part.get(place + mark.len()..)?;
        // A colon with no space behind it belongs to a time or an address.
        if mark != ":" || value.starts_with(' ') {
            return Some(LabelledValue::new(part.get(..place)?, value));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_and_headers_are_no_part_of_a_value() {
        let report = "# Tides: today\n- **High:** `4 m` at 06:10\n- Low: <low>\n\nWind: calm\n---\n\n\
                      | Pier | Boats |\n|---|---|\n| North | 3 |\n| South | *n/a* |";
        let values: Vec<String> = of(report).map(|found| format!("{}={}", found.label, found.value)).collect();
        assert_eq!(values, ["High=4 m at 06:10", "Low=<low>", "Wind=calm", "North=3", "South=n/a"]);
    }
}
