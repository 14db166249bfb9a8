//! An answer's Markdown as lines, each with its place in the structure.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use regex::Regex;

use crate::text::built_in;

/// In bytes. A word in quotation marks is a name or a status, and still the author's.
const SHORTEST_QUOTATION: usize = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Heading,
    /// An entry of a list.
    Item,
    /// A row of a table's body.
    Row,
    Paragraph,
    /// Inside a fence.
    Code,
    /// Inside a fence that is marked as a shell's or a program's.
    Commands,
}

impl LineKind {
    pub fn is_an_entry(self) -> bool {
        matches!(self, LineKind::Item | LineKind::Row)
    }

    pub fn is_fenced(self) -> bool {
        matches!(self, LineKind::Code | LineKind::Commands)
    }
}

#[derive(Debug)]
pub struct OutlineLine {
    /// Its bytes in the answer, without the marks of a list or a heading.
    pub at: Range<usize>,
    pub kind: LineKind,
}

pub struct Outline {
    pub lines: Vec<OutlineLine>,
    /// The answer, byte for byte, with blanks for what is not its author's: code, links, quotations, excused text.
    pub own: String,
    /// Inline code and quotations that the config does not excuse, in order.
    pub cited: Vec<Range<usize>>,
}

/// Inline code stays where `is_a_name` says that it only names a command, a file or a number.
pub fn outline(text: &str, excused: &[Range<usize>], is_a_name: impl Fn(&str) -> bool) -> Outline {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r#"https?://[!-~]*[0-9A-Za-z/]|"(?:[^"\\\n]|\\.)*"|“[^”\n]*”|「[^」\n]*」|《[^》\n]+》|«[^»\n]+»"#)
    });
    let (blocks, mut cited) = parse(text, is_a_name);
    cited.extend(QUOTED.find_iter(text).map(|found| found.range()).filter(|at| at.len() >= SHORTEST_QUOTATION));
    cited.sort_by_key(|at| at.start);
    let mut own = text.as_bytes().to_vec();
    for borrowed in cited.iter().chain(excused) {
        own.get_mut(borrowed.clone()).unwrap_or_default().fill(b' ');
    }
    cited.retain(|at| !excused.iter().any(|excused| excused.start < at.end && at.start < excused.end));
    Outline { lines: lines(text, &blocks), own: String::from_utf8(own).unwrap_or_default(), cited }
}

/// A block's bytes, and the kind of its lines; `None` for lines that say nothing, as a table's header.
type MarkdownBlock = (Range<usize>, Option<LineKind>);

/// The blocks, in order of their start, and the spans of inline code and links.
fn parse(text: &str, is_a_name: impl Fn(&str) -> bool) -> (Vec<MarkdownBlock>, Vec<Range<usize>>) {
    const PROGRAMS: [&str; 8] = ["bash", "sh", "shell", "zsh", "powershell", "python", "py", "tool_code"];
    let (mut blocks, mut spans) = (Vec::new(), Vec::new());
    for (event, at) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        // The rest of an item is the blocks and paragraphs inside it.
        let start = at.start..at.start + 1;
        match event {
            // A rule under a paragraph makes it a heading too, which no agent means.
            Event::Start(Tag::Heading { .. }) if text.as_bytes().get(at.start) == Some(&b'#') => {
                blocks.push((start, Some(LineKind::Heading)));
            }
            Event::Start(Tag::Item) => blocks.push((start, Some(LineKind::Item))),
            Event::Start(Tag::TableHead) => blocks.push((start, None)),
            Event::Start(Tag::TableRow) => blocks.push((start, Some(LineKind::Row))),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let kind = if PROGRAMS.contains(&&*language) { LineKind::Commands } else { LineKind::Code };
                blocks.push((at, Some(kind)));
            }
            Event::Code(code) if is_a_name(&code) => {}
            Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Image { .. }) => spans.push(at),
            _ => {}
        }
    }
    (blocks, spans)
}

fn lines(text: &str, blocks: &[MarkdownBlock]) -> Vec<OutlineLine> {
    let (mut lines, mut end) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let begun = blocks.partition_point(|(at, _)| at.start < end);
        let block = begun.checked_sub(1).and_then(|last| blocks.get(last)).filter(|(at, _)| at.end > start);
        let Some(kind) = block.map_or(Some(LineKind::Paragraph), |(_, kind)| *kind) else { continue };
        let line = line.trim_end();
        let (kind, body) = if kind.is_fenced() { (kind, line.trim_start()) } else { unmarked(kind, line) };
        let is_a_rule = body.chars().all(|c| matches!(c, '-' | '=' | '|' | ':' | ' ' | '_' | '*' | '─' | '━'));
        if !is_a_rule && !body.starts_with("```") {
            lines.push(OutlineLine { at: start + line.len() - body.len()..start + line.len(), kind });
        }
    }
    lines
}

/// Chats have list marks and headings of their own, which Markdown takes for prose.
fn unmarked(kind: LineKind, line: &str) -> (LineKind, &str) {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| built_in(r"^(?:[-*+] +|[•·▪▶☐→] *|\**[0-9]{1,2}(?:[.)] +|、))"));
    let body = line.trim_start_matches([' ', '\t', '>', '#', '|', '　']);
    if let Some(mark) = ITEM.find(body).filter(|_| kind != LineKind::Row) {
        // A numbered heading is an entry of a digest.
        return (LineKind::Item, body.get(mark.end()..).unwrap_or_default());
    }
    let is_all_bold = body.matches("**").count() == 2
        && body.ends_with("**")
        && body.split("**").next().is_some_and(|before| !before.contains(char::is_alphanumeric));
    (if kind == LineKind::Paragraph && is_all_bold { LineKind::Heading } else { kind }, body)
}

#[cfg(test)]
mod tests {
    use super::LineKind::*;
    use super::*;

    #[test]
    fn steps_tables_and_fences_are_structure() {
        let text =
            "Lead\n---\n# Title\n📦 **Bold**\n\n- one\n• two\n\n| a | b |\n|---|---|\n| c | d |\n\n```sh\nls\n```\n";
        let lines: Vec<_> =
            outline(text, &[], |_| false).lines.into_iter().map(|line| (line.kind, &text[line.at])).collect();
        let expected = [
            (Paragraph, "Lead"),
            (Heading, "Title"),
            (Heading, "📦 **Bold**"),
            (Item, "one"),
            (Item, "two"),
            (Row, "c | d |"),
            (Commands, "ls"),
        ];
        assert_eq!(lines, expected);
    }

    #[test]
    fn borrowed_text_is_blanked() {
        let own = outline("See [it broke](https://example.com), “unable to sleep” and `failed`.", &[], |_| false).own;
        assert_eq!(own.split_whitespace().collect::<Vec<_>>(), ["See", ",", "and", "."]);
    }
}
