//! Splits text into records, so that a stray quote swallows no row.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};

use crate::limits;
use crate::say::{Message, Words, say};

#[derive(Debug)]
pub struct BadRow {
    pub line: u64,
    pub cause: Message,
}

impl BadRow {
    pub fn message(&self) -> Message {
        let line = self.line;
        say!(en: "line {line}: {cause}", zh: "第 {line} 行：{cause}", cause = self.cause.clone())
    }
}

/// LF, CRLF and a lone CR each end one line.
pub fn line_breaks(bytes: &[u8]) -> u64 {
    let ends_a_line = |at: &usize| bytes.get(*at..at + 2) != Some(b"\r\n");
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_a_line).count() as u64
}

pub struct TextRecord {
    pub line: u64,
    pub follows_a_gap: bool,
    pub cells: StringRecord,
}

/// The records that hold anything. The csv crate counts only LF, so lines are counted here.
pub struct CsvRecords<'a> {
    reader: Reader<Cursor<Cow<'a, [u8]>>>,
    /// A byte offset, and the line that it lies on.
    counted: (usize, u64),
    separator: u8,
    /// The cells of the first record, which is the header.
    width: Option<usize>,
    retries: usize,
}

impl<'a> CsvRecords<'a> {
    pub fn new(text: Cow<'a, str>, separator: u8, line: u64) -> CsvRecords<'a> {
        let bytes = match text {
            Cow::Borrowed(text) => Cow::Borrowed(text.as_bytes()),
            Cow::Owned(text) => Cow::Owned(text.into_bytes()),
        };
        let reader =
            ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(Cursor::new(bytes));
        CsvRecords { reader, counted: (0, line), separator, width: None, retries: 0 }
    }

    /// Whether a quote that was no more than text has joined cells or lines. `raw` is the record as it is written.
    fn has_a_stray_quote(&self, raw: &[u8], cells: &StringRecord, width: usize) -> bool {
        let is_open = memchr::memchr_iter(b'"', raw).count() % 2 == 1;
        let is_tabbed = self.separator == b'\t';
        if memchr::memchr2(b'\n', b'\r', raw).is_none() {
            let has_joined_cells = cells.iter().any(|cell| cell.as_bytes().contains(&self.separator));
            return is_open && has_joined_cells && cells.len() < width;
        }
        let lines = || raw.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|line| !line.is_empty());
        let is_a_row = |line: &[u8]| memchr::memchr_iter(self.separator, line).count() + 1 >= width.max(2);
        is_open || (is_tabbed && lines().all(is_a_row)) || (lines().skip(1).any(is_a_row) && !self.closes_well(raw))
    }

    /// Whether each closing quote is doubled, or ends its cell.
    fn closes_well(&self, raw: &[u8]) -> bool {
        let mut closing = memchr::memchr_iter(b'"', raw).skip(1).step_by(2);
        closing.all(|at| raw.get(at + 1).is_none_or(|next| [self.separator, b'"', b' '].contains(next)))
    }

    /// Goes back to the end of a line with a stray quote. Only long ways back count against the limit.
    fn resume_at(&mut self, offset: usize, read_to: usize) -> bool {
        let mut position = Position::new();
        position.set_byte(offset as u64);
        self.retries += usize::from(read_to - offset > 4096);
        self.retries <= limits::OPEN_QUOTES && self.reader.seek_raw(SeekFrom::Start(offset as u64), position).is_ok()
    }
}

impl Iterator for CsvRecords<'_> {
    type Item = Result<TextRecord, BadRow>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut cells, mut follows_a_gap) = (StringRecord::new(), false);
        loop {
            let from = self.reader.position().byte() as usize;
            // The text is UTF-8 and in memory, so reading cannot fail.
            self.reader.read_record(&mut cells).ok().filter(|read| *read)?;
            let (bytes, to) = (self.reader.get_ref().get_ref(), self.reader.position().byte() as usize);
            let start = from + bytes.get(from..to)?.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
            let line = self.counted.1 + line_breaks(bytes.get(self.counted.0..start)?);
            follows_a_gap |= line_breaks(bytes.get(from.saturating_sub(1)..start)?) > 1;
            self.counted = (start, line);
            let raw = bytes.get(start..to)?.trim_ascii_end();
            let width = *self.width.get_or_insert(cells.len());
            if self.has_a_stray_quote(raw, &cells, width) {
                let end = memchr::memchr2(b'\n', b'\r', raw).unwrap_or(raw.len());
                // Scripts write tabs between cells and quote nothing, so the line stands as it is.
                let unquoted: Option<StringRecord> =
                    (self.separator == b'\t').then(|| String::from_utf8_lossy(&raw[..end]).split('\t').collect());
                match (self.resume_at(start + end, to), unquoted) {
                    (true, Some(unquoted)) => cells = unquoted,
                    (resumed, _) => {
                        let lost = (!resumed)
                            .then_some(Words {
                                en: ", and hides the lines under it", zh: "，其后各行因此无法读取"
                            });
                        let cause = say!(en: "a quote is never closed{lost}", zh: "引号没有闭合{lost}", lost);
                        return Some(Err(BadRow { line, cause }));
                    }
                }
            }
            // Empty rows, and the rules of a table drawn in text.
            if !cells.as_slice().chars().all(|c| c.is_whitespace() || "-+=:`\u{1a}\u{feff}".contains(c)) {
                return Some(Ok(TextRecord { line, follows_a_gap, cells }));
            }
            follows_a_gap = true;
        }
    }
}
