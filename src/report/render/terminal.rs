//! Text for a terminal: it fits the width, and aligns with Chinese and emoji.

use std::io::{Result, Write};

use anstyle::{AnsiColor, Style};
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Padding};
use textwrap::core::Word;
use unicode_width::UnicodeWidthStr;

use super::plain;
use crate::report::doc::{Block, Doc, Line, Table, Tone};

/// Longer lines are hard to read, however wide the terminal.
const PROSE_WIDTH: usize = 110;
const GUTTER: usize = 2;
const NARROWEST_COLUMN: usize = 14;

#[derive(Clone, Copy, Debug, Default)]
pub struct Terminal {
    /// `None` in a pipe or a file, where no table is cut.
    pub width: Option<usize>,
    pub colour: bool,
}

pub fn write(doc: &Doc, terminal: Terminal, out: &mut dyn Write) -> Result<()> {
    let mut previous: Option<&Block> = None;
    for block in &doc.blocks {
        let stands_apart = match (previous, block) {
            (None, _) => false,
            (Some(Block::Heading(_)), _) | (_, Block::Code("text", _)) => false,
            (Some(Block::Code("text", _)), Block::Item(..) | Block::Paragraph(_)) => false,
            (_, Block::Title(_) | Block::Heading(_) | Block::Stanza(_) | Block::Table(_) | Block::Code(..)) => true,
            (Some(previous), _) => {
                matches!(previous, Block::Code(..))
                    || matches!((previous, block), (Block::Item(..), Block::Paragraph(_)))
            }
        };
        if stands_apart {
            writeln!(out)?;
        }
        let text = match block {
            Block::Title(text) | Block::Heading(text) => terminal.wrap(&Line::new(Tone::Strong, text), "", ""),
            Block::Paragraph(line) => terminal.wrap(line, "", ""),
            // A pipe may lead to a chat, which wraps lines itself.
            Block::Stanza(lines) if terminal.width.is_none() => {
                lines.iter().map(|line| terminal.cell(line, usize::MAX) + "\n").collect()
            }
            Block::Stanza(lines) => lines.iter().map(|line| terminal.wrap(line, "", "") + "\n").collect(),
            Block::Item(0, line) => terminal.wrap(line, "- ", "  "),
            Block::Item(_, line) => terminal.wrap(line, "    ", "      "),
            // A quotation is set in, so that it cannot pass for lines of ours.
            Block::Code("text", text) => text.lines().map(|line| format!("  | {}\n", plain(line))).collect(),
            Block::Code(_, text) => text.lines().map(plain).collect::<Vec<_>>().join("\n"),
            Block::Table(table) => terminal.table(table),
        };
        text.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        previous = Some(block);
    }
    Ok(())
}

impl Terminal {
    fn paint(self, tone: Tone, text: &str) -> String {
        let style = match tone {
            _ if !self.colour || text.is_empty() => Style::new(),
            Tone::Plain | Tone::Quoted => Style::new(),
            Tone::Strong => Style::new().bold(),
            Tone::Faint => Style::new().dimmed(),
            Tone::Literal => AnsiColor::Cyan.on_default(),
            Tone::Good => AnsiColor::Green.on_default(),
            Tone::Warning => AnsiColor::Yellow.on_default(),
            Tone::Bad => AnsiColor::Red.on_default().bold(),
        };
        format!("{style}{text}{style:#}")
    }

    fn wrap(self, line: &Line, first_indent: &str, later_indent: &str) -> String {
        // A no-break space keeps a command on one line while it is wrapped.
        const GLUE: &str = "\u{202f}";
        let piece = |(tone, text): &(Tone, String)| {
            let painted = self.paint(*tone, &plain(text));
            if *tone == Tone::Literal { painted.replace(' ', GLUE) } else { painted }
        };
        let text: String = line.0.iter().map(piece).collect();
        let options = textwrap::Options::new(self.width.map_or(PROSE_WIDTH, |width| width.clamp(20, PROSE_WIDTH)))
            .initial_indent(first_indent)
            .subsequent_indent(later_indent)
            .word_separator(textwrap::WordSeparator::Custom(words))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .break_words(self.width.is_some());
        textwrap::fill(&text, options).replace(GLUE, " ")
    }

    /// A cell, cut with an ellipsis where it is wider than its column.
    fn cell(self, line: &Line, width: usize) -> String {
        let is_cut = line_width(line) > width;
        let mut room = width.saturating_sub(usize::from(is_cut));
        let mut cell = String::new();
        for (tone, text) in &line.0 {
            let text = plain(text);
            if !is_cut || text.width() <= room {
                room = room.saturating_sub(text.width());
                cell += &self.paint(*tone, &text);
                continue;
            }
            let starts = text.char_indices().map(|(end, _)| crate::text::head(&text, end));
            cell += &self.paint(*tone, starts.take_while(|start| start.width() <= room).last().unwrap_or_default());
            break;
        }
        cell + if is_cut { "…" } else { "" }
    }

    fn table(self, table: &Table) -> String {
        let headers: Vec<Line> = table.headers.iter().map(|header| Line::new(Tone::Faint, header)).collect();
        let rows = || std::iter::once(&headers).chain(&table.rows);
        let natural = (0..headers.len())
            .map(|column| rows().filter_map(|row| row.get(column)).map(line_width).max().unwrap_or(0));
        let widths = fit(natural.collect(), self.width.unwrap_or(usize::MAX));
        let mut builder = Builder::new();
        rows()
            .for_each(|row| builder.push_record(row.iter().zip(&widths).map(|(line, width)| self.cell(line, *width))));
        let mut grid = builder.build();
        grid.with(tabled::settings::Style::empty()).with(Padding::new(0, GUTTER, 0, 0));
        for (column, _) in table.numeric.iter().enumerate().take(widths.len()).filter(|(_, numeric)| **numeric) {
            grid.modify(Columns::one(column), Alignment::right());
        }
        grid.to_string()
    }
}

/// Chinese has no spaces, so a line may also end after its punctuation.
fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    Box::new(line.split_inclusive([' ', '，', '。', '；', '：', '、']).map(Word::from))
}

fn line_width(line: &Line) -> usize {
    line.0.iter().map(|(_, text)| plain(text).width()).sum()
}

/// Narrows the widest columns until the table fits; if that is not enough, drops columns from the right.
fn fit(mut natural: Vec<usize>, room: usize) -> Vec<usize> {
    let total = |widths: &[usize], cap: usize| {
        widths.iter().map(|width| width.min(&cap) + GUTTER).sum::<usize>().saturating_sub(GUTTER)
    };
    while natural.len() > 1 && total(&natural, NARROWEST_COLUMN) > room {
        natural.pop();
    }
    let widest = natural.iter().copied().max().unwrap_or(0).min(room);
    let cap = (1..=widest).rev().find(|cap| total(&natural, *cap) <= room).unwrap_or(1);
    natural.into_iter().map(|width| width.min(cap)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_fit_and_align_with_wide_characters() {
        let mut table = Table::new(&["job", ">runs", "note"]);
        table.row(["每日简报 ⚠️🚀", "7", "ok"].map(Line::from));
        table.row(["digest", "120", &"很长的说明".repeat(20)].map(Line::from));
        let text = Terminal { width: Some(40), colour: false }.table(&table);
        assert!(text.lines().all(|line| line.trim_end().width() <= 40), "{text}");
        let end_of =
            |number: &str| text.lines().find_map(|line| Some(line.split_once(number)?.0.width() + number.len()));
        assert_eq!(end_of("7"), end_of("120"), "{text}");
    }
}
