//! Markdown in which no job's text can become a link, a tag, a mention or a table's edge.
//!
//! Chats undo no backslash escape, so text that holds markup goes into a code span instead.

use std::io::{Result, Write};

use super::plain;
use crate::report::doc::{Block, Doc, Line, Table, Tone};

pub fn write(doc: &Doc, out: &mut dyn Write) -> Result<()> {
    let mut previous: Option<&Block> = None;
    for block in &doc.blocks {
        let continues_a_list = matches!((previous, block), (Some(Block::Item(..) | Block::Stanza(_)), Block::Item(..)));
        if previous.is_some() && !continues_a_list {
            writeln!(out)?;
        }
        match block {
            Block::Title(text) => writeln!(out, "# {}", inline(&text.as_str().into()))?,
            Block::Heading(text) => writeln!(out, "## {}", inline(&text.as_str().into()))?,
            Block::Paragraph(line) => writeln!(out, "{}", whole_line(line))?,
            Block::Stanza(lines) => {
                let lines: Vec<String> = lines.iter().map(whole_line).collect();
                // Two spaces keep the break where Markdown is rendered, and do not show where it is not.
                writeln!(out, "{}", lines.join("  \n"))?;
            }
            Block::Item(depth, line) => writeln!(out, "{}- {}", "  ".repeat(*depth), whole_line(line))?,
            Block::Code(language, text) => {
                let fence = fence_for(text, 3);
                writeln!(out, "{fence}{language}")?;
                text.lines().try_for_each(|line| writeln!(out, "{}", plain(line)))?;
                writeln!(out, "{fence}")?;
            }
            Block::Table(table) => write_table(table, out)?,
        }
        previous = Some(block);
    }
    Ok(())
}

fn write_table(table: &Table, out: &mut dyn Write) -> Result<()> {
    write_row(table.headers.iter().map(|header| cell(&header.as_str().into())), out)?;
    write_row(table.numeric.iter().map(|numeric| if *numeric { "--:" } else { "---" }.to_owned()), out)?;
    table.rows.iter().try_for_each(|cells| write_row(cells.iter().map(cell), out))
}

fn write_row(cells: impl Iterator<Item = String>, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// Even in a code span a pipe would end the cell. Whatever draws a table undoes this one escape.
fn cell(line: &Line) -> String {
    inline(line).replace('|', "\\|")
}

/// A line of its own, whose first word could open a list, a heading or a quotation.
fn whole_line(line: &Line) -> String {
    let text = inline(line);
    let text = text.trim_start();
    let word = text.split([' ', '`']).next().unwrap_or_default();
    match text.strip_prefix(word) {
        Some(rest) if opens_a_block(word) && rest.starts_with('`') => format!("`{word}` {rest}"),
        Some(rest) if opens_a_block(word) => format!("`{word}`{rest}"),
        _ => text.to_owned(),
    }
}

fn opens_a_block(word: &str) -> bool {
    let number = word.strip_suffix(['.', ')']).unwrap_or_default();
    let is_a_number = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    let is_a_bullet_or_rule = !word.is_empty() && word.chars().all(|c| matches!(c, '-' | '+' | '='));
    is_a_number || is_a_bullet_or_rule || word.starts_with(['#', '>'])
}

fn inline(line: &Line) -> String {
    let mut writer = InlineWriter::default();
    for (tone, text) in &line.0 {
        let text = plain(text);
        match tone {
            _ if text.trim().is_empty() => writer.text(&text),
            Tone::Literal => writer.code(&text),
            // Chats know only the code span of one backtick, which cannot hold another.
            Tone::Quoted => writer.code(&text.replace('`', "'")),
            Tone::Strong if has_markup(&text) => writer.code(&text.replace('`', "'")),
            Tone::Strong if text.trim() == text => writer.text(&format!("**{text}**")),
            _ => writer.words(&text),
        }
    }
    writer.finish()
}

/// Joins code spans that touch or have only spaces between them. Touching backticks would end neither.
#[derive(Default)]
struct InlineWriter {
    written: String,
    /// The code span that is still open, with any spaces after it.
    open_span: String,
}

impl InlineWriter {
    fn code(&mut self, text: &str) {
        self.open_span.push_str(text);
    }

    fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.close_span();
            self.written.push_str(text);
        }
    }

    /// Prose, in which only the words that hold markup become code.
    fn words(&mut self, text: &str) {
        let mut follows_markup = false;
        for word in text.split_inclusive(' ') {
            if !has_markup(word) {
                self.text(word);
                follows_markup = false;
                continue;
            }
            if !follows_markup && self.open_span.ends_with(' ') {
                self.close_span();
            }
            self.code(&word.replace('`', "'"));
            follows_markup = true;
        }
        if self.open_span.ends_with(' ') {
            self.close_span();
        }
    }

    fn close_span(&mut self) {
        let span = std::mem::take(&mut self.open_span);
        let code = span.trim_end();
        if code.is_empty() {
            return;
        }
        let fence = fence_for(code, 1);
        let padding = if code.contains('`') { " " } else { "" };
        let spaces = span.strip_prefix(code).unwrap_or_default();
        self.written.push_str(&format!("{fence}{padding}{code}{padding}{fence}{spaces}"));
    }

    fn finish(mut self) -> String {
        self.close_span();
        self.written
    }
}

fn has_markup(text: &str) -> bool {
    // Bare addresses become links too.
    if text.contains(":/") || text.contains("www.") {
        return true;
    }
    let mut before = ' ';
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let after = chars.peek().copied().unwrap_or(' ');
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' => true,
            '<' => after != ' ',
            '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
            '&' => after.is_ascii_alphabetic() || after == '#',
            '@' => after.is_alphanumeric(),
            _ => false,
        };
        if is_markup {
            return true;
        }
        before = c;
    }
    false
}

fn fence_for(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    #[test]
    fn markup_goes_into_code_spans() {
        assert_eq!(inline(&"see [c](https://d) <i> or _e_ f_g".into()), "see `[c](https://d) <i>` or `_e_` f_g");
        assert_eq!(whole_line(&"1. one".into()), "`1.` one");
        assert_eq!(
            inline(&Line::new(Tone::Strong, "[prod] sync").text(": ").quote("no `x`")),
            "`[prod] sync`: `no 'x'`"
        );
        assert_eq!(inline(&Line::new(Tone::Literal, "echo `x`")), "`` echo `x` ``");
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(500))]
        #[test]
        fn no_text_becomes_markup(pieces in prop::collection::vec((0..3_usize, r"[a1 .`*_<>#&~|!\[\]()-]{0,8}"), 1..4)) {
            let tones = [Tone::Plain, Tone::Quoted, Tone::Literal];
            let line = Line(pieces.into_iter().map(|(tone, text)| (tones[tone], text)).collect());
            let text = whole_line(&line);
            prop_assert!(!text.contains('\\'));
            for event in Parser::new_ext(&text, Options::ENABLE_STRIKETHROUGH) {
                let is_text = matches!(event, Event::Text(_) | Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(_));
                prop_assert!(is_text, "{event:?} in {text}");
            }
        }
    }
}
