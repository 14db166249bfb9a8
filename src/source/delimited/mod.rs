//! Delimited text as people and spreadsheets save it: any separator, a title above the header, empty rows.
//!
//! A *record* is the cells of one line, or of several if a quote spans them. The *header* is the record that names the
//! columns, and a *row* a record below it. In `Report⏎job;status⏎tides;ok`, the first is a title and the last the only
//! row.

mod records;

use std::borrow::Cow;

use csv::StringRecord;

pub use self::records::{BadRow, line_breaks};
use self::records::{CsvRecords, TextRecord};
use crate::limits;
use crate::say::say;

const SEPARATORS: [u8; 7] = *b",\t;|^~ ";

/// The names of a table's columns, reduced by `header_key`.
pub struct Header(Vec<String>);

/// `Started At`, `started_at` and `startedAt` are all `startedat`.
pub fn header_key(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Header {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Header {
        Header(names.into_iter().map(header_key).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.has_any(&[key])
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        self.find(keys).is_some()
    }

    /// The column of the first of `keys` that is there. Keys are written as `header_key` gives them.
    pub fn find(&self, keys: &[&str]) -> Option<usize> {
        keys.iter().find_map(|key| self.find_joined(key, ""))
    }

    /// The column whose key is `key` and then `suffix`, such as a unit.
    pub fn find_joined(&self, key: &str, suffix: &str) -> Option<usize> {
        self.0.iter().position(|name| name.strip_prefix(key) == Some(suffix))
    }
}

pub struct Row<C> {
    /// The line on which it begins, from 1.
    pub line: u64,
    /// Differs between the rows under one header and those under the next.
    pub part: usize,
    /// What the caller made of the header above it.
    pub columns: C,
    pub cells: StringRecord,
}

impl<C> Row<C> {
    /// Trimmed; empty where the row stops short.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim()
    }

    /// It opens as a comment does, and has the cells of a row: a row that was commented out, or `# of orders`.
    pub fn may_be_a_comment(&self) -> bool {
        self.cells.get(0).is_some_and(|first| first.starts_with("# "))
    }
}

/// The rows under the first line that `columns_of` takes for a header; `None` if no line near the top is one.
/// A later header, as in files that were joined, holds for the rows under it.
pub fn rows<'a, C: Clone + 'a>(
    text: &'a str,
    columns_of: impl Fn(&Header) -> Option<C> + 'a,
) -> Option<impl Iterator<Item = Result<Row<C>, BadRow>> + 'a> {
    let (start, separator, columns) = find_header(text, &columns_of)?;
    let line = 1 + line_breaks(text.as_bytes().get(..start)?);
    let mut records = CsvRecords::new(without_padding(text.get(start..)?, separator), separator, line);
    let (mut header, mut columns, mut part) = (records.next()?.ok()?.cells, columns, 0);
    Some(std::iter::from_fn(move || {
        loop {
            let TextRecord { line, follows_a_gap, cells } = match records.next()? {
                Ok(record) => record,
                Err(bad) => return Some(Err(bad)),
            };
            let may_be_a_header = follows_a_gap || cells.get(0).is_some_and(|first| header.iter().any(|n| n == first));
            if let Some(next) = may_be_a_header.then(|| columns_of(&Header::new(&cells))).flatten() {
                (header, columns, part) = (cells, next, part + 1);
            } else if is_a_comment(&cells, header.len()) {
                continue;
            } else if cells.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                let (found, named) = (cells.len(), header.len());
                let cause = say!(
                    en: "{found} cells under {named} columns; quote a cell that holds the separator",
                    zh: "{named} 列下有 {found} 个单元格；含分隔符的单元格请加引号"
                );
                return Some(Err(BadRow { line, cause }));
            } else {
                return Some(Ok(Row { line, part, columns: columns.clone(), cells }));
            }
        }
    }))
}

fn is_a_comment(cells: &StringRecord, columns: usize) -> bool {
    let first = cells.get(0).unwrap_or_default();
    let is_prose =
        first.starts_with("# ") && (cells.len() < 3 || cells.iter().skip(columns).any(|cell| !cell.is_empty()));
    is_prose || (first.starts_with('#') && cells.len() == 1)
}

/// Where the header begins, its separator, and what the caller makes of it.
fn find_header<C>(text: &str, columns_of: impl Fn(&Header) -> Option<C>) -> Option<(usize, u8, C)> {
    let (mut start, mut declared) = (0, None);
    for line in crate::text::head(text, limits::LINE_BYTES).split_inclusive(['\n', '\r']).take(2 * limits::TITLE_LINES)
    {
        if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] = line.trim_start_matches('"').as_bytes() {
            declared = Some(*separator).filter(u8::is_ascii);
        }
        let present = declared.into_iter().chain(SEPARATORS).filter(|separator| line.as_bytes().contains(separator));
        for separator in present {
            // A title of several words is no header, even if it names the columns.
            let is_prose = separator == b' ' && line.contains([',', ';', '\t', ':']);
            let cells = CsvRecords::new(without_padding(line, separator), separator, 1).next().and_then(Result::ok);
            if let Some(columns) = cells.filter(|_| !is_prose).and_then(|row| columns_of(&Header::new(&row.cells))) {
                return Some((start, separator, columns));
            }
        }
        start += line.len();
    }
    None
}

/// Drops the spaces that open a cell, behind which a quote would not count as one.
fn without_padding(text: &str, separator: u8) -> Cow<'_, str> {
    let first_line = text.split(['\n', '\r']).next().unwrap_or_default();
    if !first_line.as_bytes().windows(2).any(|pair| pair == [separator, b' ']) {
        return Cow::Borrowed(text);
    }
    let (mut opens_a_cell, mut is_quoted, mut in_quotes) = (true, false, false);
    let kept = text.chars().filter(|c| {
        if opens_a_cell && *c == ' ' {
            return false;
        }
        is_quoted = if opens_a_cell { *c == '"' } else { is_quoted };
        in_quotes ^= is_quoted && *c == '"';
        opens_a_cell = !in_quotes && (*c == char::from(separator) || matches!(c, '\n' | '\r'));
        true
    });
    Cow::Owned(kept.collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Vec<Result<(u64, String, String), u64>> {
        let columns = |header: &Header| header.find(&["job"]).zip(header.find(&["startedat"]));
        let cells =
            |row: Row<(usize, usize)>| (row.line, row.cell(row.columns.0).into(), row.cell(row.columns.1).into());
        rows(text, columns).into_iter().flatten().map(|row| row.map(cells).map_err(|bad| bad.line)).collect()
    }

    fn row(line: u64, job: &str, at: &str) -> Result<(u64, String, String), u64> {
        Ok((line, job.into(), at.into()))
    }

    #[test]
    fn reads_what_people_type() {
        assert_eq!(read("sep=:\nJob:Started At\na:1"), [row(3, "a", "1")]);
        assert_eq!(read("job, started_at\n\"a, b\", \"1, 2\"\n# a note"), [row(2, "a, b", "1, 2")]);
        assert_eq!(read("| job | startedAt |\n|---|---|\n| a | 1 |\n+---+"), [row(3, "a", "1")]);
        assert_eq!(read("job,started_at\na,1\n\nstarted_at,job\n2,b"), [row(2, "a", "1"), row(5, "b", "2")]);
        assert_eq!(read("name,age\na,1"), []);
    }

    #[test]
    fn a_bad_row_spares_the_rest() {
        let read = read("job,started_at\na,\"1\nb,2\nc,\"3\"\nd,4,5\ne");
        assert_eq!(read, [Err(2), row(3, "b", "2"), row(4, "c", "3"), Err(5), row(6, "e", "")]);
    }

    #[test]
    fn a_stray_quote_hides_no_row() {
        let rows = [row(2, "a", "1"), row(3, "b", "2"), row(4, "c", "3")];
        for (first, last) in [("\"Cut", "\"Cut"), ("\"Cut", "5\""), ("\"Cut", "whole")] {
            assert_eq!(read(&format!("job\tstarted_at\tout\na\t1\t{first}\nb\t2\t\nc\t3\t{last}\n")), rows);
        }
        assert_eq!(read("out\tjob\tstarted_at\n\"Cut\ta\t1"), rows[..1]);
        assert_eq!(read("job,started_at,out\na,\"1,last\n"), [Err(2)]);
        assert_eq!(
            read("job,started_at,out\na,1,\"Cut\nb,2,\nc,3,\"Cut"),
            [Err(2), row(3, "b", "2"), row(4, "c", "3")]
        );
        assert_eq!(read("job,started_at,out\na,1,\"x,y,z\n1,2,3\"\n"), rows[..1]);
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(100))]

        #[test]
        fn every_dialect_gives_the_same_cells_and_true_lines(
            cells in proptest::collection::vec(("[a-c备]([,;\t|\" \na]{0,5}z)?", "[0-9]{1,3}", 0..3u64), 1..6),
            separator in "[,;\t|]",
            end in "\n|\r\n|\r",
            title_lines in 0..3u64,
        ) {
            let mut text = format!("Runs, \"March; all{end}").repeat(title_lines as usize);
            text += &format!("\"STARTED AT\"{separator}Job{end}");
            let (mut line, mut expected) = (title_lines + 2, Vec::new());
            for (job, at, empty_rows) in &cells {
                text += &format!("{separator}{end}").repeat(*empty_rows as usize);
                text += &format!("{at}{separator}\"{}\"{end}", job.replace('"', "\"\""));
                expected.push(row(line + empty_rows, job, at));
                line += empty_rows + 1 + job.matches('\n').count() as u64;
            }
            prop_assert_eq!(read(&text), expected);
        }

        #[test]
        fn any_text_is_read_in_order(body in "[a,\" \r\n#é]{0,60}", header in "job, ?started_at\n") {
            let lines = read(&(header + &body)).into_iter().map(|row| row.map_or_else(|line| line, |row| row.0));
            prop_assert!(lines.is_sorted_by(|a, b| a < b));
        }
    }
}
