//! A report as plain lines, without its markup.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_width::UnicodeWidthChar;

use crate::text::head;

/// Bytes of a report that are read.
const READ: usize = 6_000;

#[derive(Clone, Debug, Default)]
pub struct ReportLine {
    pub text: String,
    pub place: LinePlace,
    /// A heading, or a line that opens in bold or with a symbol.
    pub is_set_off: bool,
    pub follows_a_rule: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LinePlace {
    #[default]
    Paragraph,
    Heading,
    ListItem,
    TableHeader,
    TableRow,
}

pub fn lines_of(report: &str) -> Vec<ReportLine> {
    let report = head(report.trim_start(), READ);
    let mut reader = LineReader::default();
    for (event, bytes) in Parser::new_ext(report, Options::ENABLE_TABLES).into_offset_iter() {
        let opens_with_a_hash = report.as_bytes().get(bytes.start) == Some(&b'#');
        reader.read(event, opens_with_a_hash);
    }
    reader.end_line();
    reader.lines
}

#[derive(Default)]
struct LineReader {
    lines: Vec<ReportLine>,
    /// The line that is being read.
    line: ReportLine,
}

impl LineReader {
    fn read(&mut self, event: Event, opens_with_a_hash: bool) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) => self.add_text(&text),
            Event::Start(Tag::Strong | Tag::Emphasis) => self.line.is_set_off |= self.line.text.is_empty(),
            Event::Start(Tag::Heading { .. }) if opens_with_a_hash => self.begin(LinePlace::Heading),
            Event::Start(Tag::Item) => self.begin(LinePlace::ListItem),
            Event::Start(Tag::TableHead) => self.begin(LinePlace::TableHeader),
            Event::Start(Tag::TableRow) => self.begin(LinePlace::TableRow),
            Event::Start(Tag::TableCell) if !self.line.text.is_empty() => self.line.text += ", ",
            // Markdown makes a heading of a paragraph with a rule under it, which no agent means.
            Event::End(TagEnd::Heading(_)) if !opens_with_a_hash => self.add_rule(),
            Event::Rule => self.add_rule(),
            Event::SoftBreak | Event::HardBreak => self.begin(LinePlace::Paragraph),
            Event::End(TagEnd::Heading(_) | TagEnd::Paragraph | TagEnd::Item | TagEnd::Table | TagEnd::CodeBlock) => {
                self.begin(LinePlace::Paragraph);
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        for (place, part) in text.split('\n').enumerate() {
            if place > 0 {
                self.end_line();
            }
            self.line.text += part;
        }
    }

    fn add_rule(&mut self) {
        self.end_line();
        self.line.follows_a_rule = true;
    }

    fn begin(&mut self, place: LinePlace) {
        self.end_line();
        self.line.place = place;
    }

    fn end_line(&mut self) {
        if self.line.text.trim().is_empty() {
            self.line.text.clear();
            return;
        }
        let mut line = std::mem::take(&mut self.line);
        // Chats have bullets and rules of their own.
        let written = line.text.trim();
        let text = written.trim_start_matches(['•', '·', '▪', '▶']).trim_matches(['━', '─', '═', '=', ' ']);
        if written.starts_with(['•', '·', '▪', '▶']) {
            line.place = LinePlace::ListItem;
        }
        if !text.chars().any(|c| c.is_alphanumeric() || c.width() == Some(2)) || text.starts_with("MEDIA:") {
            self.line.follows_a_rule = true;
            return;
        }
        line.is_set_off |= line.place == LinePlace::Heading || !written.starts_with(char::is_alphanumeric);
        line.text = without_a_shortcode(text).replace("**", "").replace('|', "·");
        self.lines.push(line);
    }
}

/// Slack writes an emoji as `:brain:`.
fn without_a_shortcode(text: &str) -> &str {
    let Some((name, rest)) = text.strip_prefix(':').and_then(|text| text.split_once(": ")) else { return text };
    if name.chars().all(|c| c.is_ascii_lowercase() || c == '_') { rest } else { text }
}
