//! A document for people, before it takes a format. All its text is plain: each renderer makes it inert.

use crate::checks::{Severity, Verdict};

#[derive(Default)]
pub struct Doc {
    pub blocks: Vec<Block>,
}

pub enum Block {
    Title(String),
    Heading(String),
    Paragraph(Line),
    /// Lines that stay apart, and that a list may follow at once.
    Stanza(Vec<Line>),
    /// A list item, at depth 0 or 1.
    Item(usize, Line),
    /// Lines to be copied as they are, in the named language.
    Code(&'static str, String),
    Table(Table),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Strong,
    Faint,
    /// Something to type, or a path.
    Literal,
    /// Words from a record. In Markdown they stand in a code span.
    Quoted,
    Good,
    Warning,
    Bad,
}

impl From<Severity> for Tone {
    fn from(severity: Severity) -> Tone {
        match severity {
            Severity::Note => Tone::Faint,
            Severity::Warning => Tone::Warning,
            Severity::Error => Tone::Bad,
        }
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Tone {
        match verdict {
            _ if verdict.is_bad() => Tone::Bad,
            _ if verdict.is_healthy() => Tone::Good,
            Verdict::Degraded | Verdict::Unrecognised => Tone::Warning,
            _ => Tone::Faint,
        }
    }
}

/// Pieces of text in their tones; also a table's cell.
#[derive(Clone, Debug, Default)]
pub struct Line(pub Vec<(Tone, String)>);

impl Line {
    pub fn new(tone: impl Into<Tone>, text: impl ToString) -> Line {
        Line::default().then(tone, text)
    }

    pub fn then(mut self, tone: impl Into<Tone>, text: impl ToString) -> Line {
        self.0.push((tone.into(), text.to_string()));
        self
    }

    pub fn text(self, text: impl ToString) -> Line {
        self.then(Tone::Plain, text)
    }

    pub fn quote(self, text: impl ToString) -> Line {
        self.then(Tone::Quoted, text)
    }

    /// A sentence of ours that quotes a record between “ and ”. The quotation may hold such marks, or be cut short.
    pub fn quoting(self, sentence: &str) -> Line {
        let Some((before, rest)) = sentence.split_once('“') else { return self.text(sentence) };
        let (quotation, after) = rest.rsplit_once('”').unwrap_or((rest, ""));
        self.text(before).quote(quotation).text(after)
    }

    /// Its text, in no tone.
    pub fn to_text(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn and(mut self, rest: Line) -> Line {
        self.0.extend(rest.0);
        self
    }

    /// Our own prose, in which backticks mark what to type.
    pub fn prose(mut self, text: &str) -> Line {
        let tones = [Tone::Plain, Tone::Literal].into_iter().cycle();
        self.0.extend(tones.zip(text.split('`').map(str::to_owned)));
        self
    }
}

impl From<String> for Line {
    fn from(text: String) -> Line {
        Line(vec![(Tone::Plain, text)])
    }
}

impl From<&str> for Line {
    fn from(text: &str) -> Line {
        text.to_owned().into()
    }
}

pub struct Table {
    pub headers: Vec<String>,
    /// By column: whether it is aligned right.
    pub numeric: Vec<bool>,
    pub rows: Vec<Vec<Line>>,
}

impl Table {
    /// A header that starts with `>` makes a column of numbers.
    pub fn new(headers: &[&str]) -> Table {
        let numeric = headers.iter().map(|header| header.starts_with('>')).collect();
        Table {
            headers: headers.iter().map(|header| header.trim_start_matches('>').to_owned()).collect(),
            numeric,
            rows: Vec::new(),
        }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = Line>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl Doc {
    pub fn title(&mut self, text: impl ToString) {
        self.blocks.push(Block::Title(text.to_string()));
    }

    pub fn heading(&mut self, text: impl ToString) {
        self.blocks.push(Block::Heading(text.to_string()));
    }

    pub fn paragraph(&mut self, line: impl Into<Line>) {
        self.blocks.push(Block::Paragraph(line.into()));
    }

    pub fn item(&mut self, line: impl Into<Line>) {
        self.blocks.push(Block::Item(0, line.into()));
    }

    /// A line under the last item.
    pub fn detail(&mut self, line: impl Into<Line>) {
        self.blocks.push(Block::Item(1, line.into()));
    }

    pub fn code(&mut self, language: &'static str, text: impl ToString) {
        self.blocks.push(Block::Code(language, text.to_string()));
    }

    /// A table with no rows is left out.
    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }
}

/// One character for a verdict. No two differ by colour alone.
pub fn mark(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ok => "+",
        Verdict::Quiet => ".",
        Verdict::Degraded => "~",
        Verdict::Undelivered => "U",
        Verdict::SilentSuccess => "S",
        Verdict::Failed => "F",
        Verdict::Interrupted => "I",
        Verdict::Skipped => "-",
        Verdict::Running => ">",
        Verdict::Unrecognised => "?",
    }
}
