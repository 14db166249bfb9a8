//! Markdown in which no job's text can become a link, a tag or a table's edge.

use std::io::{Result, Write};

use super::plain;
use crate::report::doc::{Block, Doc, Line, Table, Tone};

pub fn write(doc: &Doc, out: &mut dyn Write) -> Result<()> {
    let mut previous: Option<&Block> = None;
    for block in &doc.blocks {
        if previous
            .is_some_and(|previous| !matches!((previous, block), (Block::Item(..) | Block::Stanza(_), Block::Item(..))))
        {
            writeln!(out)?;
        }
        match block {
            Block::Title(text) => writeln!(out, "# {}", escaped(text))?,
            Block::Heading(text) => writeln!(out, "## {}", escaped(text))?,
            Block::Paragraph(line) => writeln!(out, "{}", at_line_start(inline(line)))?,
            Block::Stanza(lines) => {
                let lines: Vec<String> = lines.iter().map(|line| at_line_start(inline(line))).collect();
                // Two spaces keep the break where Markdown is rendered, and do not show where it is not.
                writeln!(out, "{}", lines.join("  \n"))?;
            }
            Block::Item(depth, line) => writeln!(out, "{}- {}", "  ".repeat(*depth), at_line_start(inline(line)))?,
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
    let mut row = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    row(table.headers.iter().map(|header| escaped(header)).collect())?;
    row(table.numeric.iter().map(|numeric| if *numeric { "--:" } else { "---" }.to_owned()).collect())?;
    table.rows.iter().try_for_each(|cells| row(cells.iter().map(inline).collect()))
}

fn inline(line: &Line) -> String {
    let piece = |(tone, text): &(Tone, String)| match tone {
        _ if text.trim().is_empty() => plain(text).into_owned(),
        // Inside a code span a pipe would still end a table's cell.
        Tone::Literal if !text.contains(['|', '`']) => format!("`{}`", plain(text)),
        Tone::Strong if text.trim() == text => format!("**{}**", escaped(text)),
        _ => escaped(text),
    };
    line.0.iter().map(piece).collect()
}

fn escaped(text: &str) -> String {
    let chars: Vec<char> = plain(text).chars().collect();
    let mut safe = String::with_capacity(text.len());
    for (place, c) in chars.iter().enumerate() {
        let (before, after) = (place.checked_sub(1).map(|place| chars[place]), chars.get(place + 1).copied());
        let in_a_word = before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '~' => true,
            '_' => !in_a_word,
            '&' => after.is_some_and(|c| c.is_ascii_alphabetic() || c == '#'),
            // Bare addresses become links too.
            ':' => after == Some('/'),
            '.' => safe.ends_with("www"),
            '@' => in_a_word,
            _ => false,
        };
        safe.extend(is_markup.then_some('\\').into_iter().chain([*c]));
    }
    safe
}

/// At the start of a line, more characters open a block.
fn at_line_start(text: String) -> String {
    let text = text.trim_start();
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    match text.split_at_checked(digits) {
        Some((number, rest)) if digits > 0 && (rest.starts_with(". ") || rest.starts_with(") ")) => {
            format!("{number}\\{rest}")
        }
        _ if text.starts_with(['#', '>', '-', '+', '=']) => format!("\\{text}"),
        _ => text.to_owned(),
    }
}

fn fence_for(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(shortest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escaped("a|b [c](https://d) <i> _e_ f_g"), r"a\|b \[c\](https\://d) \<i> \_e\_ f_g");
        assert_eq!(at_line_start("1. one".into()), r"1\. one");
    }
}
