//! Rows from JSON: objects in an array, in several arrays, one to a line, or listed under a key.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::{Columns, Field};
use super::kubernetes;
use crate::limits;
use crate::say::{Message, Words, say};
use crate::source::delimited::{BadRow, Header, Row, line_breaks};
use crate::source::json::unquoted;
use crate::text::{built_in, head};

pub type Visit<'a> = dyn FnMut(Result<Row<Columns>, BadRow>) + 'a;

pub fn opens(text: &str) -> bool {
    static OPENING: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"\A(?:\s|(?://|```).*\n|\[)*(?:\{\s*[\x22'}]|\[\s*\])"));
    OPENING.is_match(head(text, limits::LINE_BYTES))
}

/// Airflow's command line may log to standard output before it prints its runs. Returns the text from their list on.
pub fn after_airflows_log(text: &str) -> Option<&str> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| built_in(r#"(?m)^\[\s*\{\s*"dag_id":"#));
    text.get(LIST.find(head(text, limits::LINE_BYTES))?.start()..)
}

/// Visits the rows in `json`, which is `text` or its end.
pub fn each<'a>(text: &'a str, json: &'a str, visit: &mut Visit) {
    let patience = text.len() + limits::LINE_BYTES;
    Scanner { text, visit, counted: (0, 1), part: 0, last_header: None, patience }.scan(json, 2);
}

/// Steps over brackets and commas itself and parses one object at a time, so that a broken one spares the rest.
struct Scanner<'a, 'v> {
    text: &'a str,
    visit: &'a mut Visit<'v>,
    /// A byte offset, and the line that it lies on.
    counted: (usize, u64),
    part: usize,
    last_header: Option<(Vec<String>, Columns)>,
    /// Bytes that broken objects may still make us read in vain.
    patience: usize,
}

impl<'a> Scanner<'a, '_> {
    /// `rest` is a slice of the text. `wrappers` bounds how deep a list may lie under keys.
    fn scan(&mut self, mut rest: &'a str, wrappers: u8) {
        let mut open_lists = 0_usize;
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ',' | '\u{feff}' | '\u{1a}'));
            if let Some(inside) = rest.strip_prefix('[') {
                (rest, open_lists, self.part) = (inside, open_lists + 1, self.part + 1);
            } else if let Some(after) = rest.strip_prefix(']') {
                (rest, open_lists) = (after, open_lists.saturating_sub(1));
            } else if rest.starts_with("//") || rest.starts_with("```") {
                rest = rest.split_once('\n').map_or("", |(_, after)| after);
            } else if rest.is_empty() {
                if open_lists > 0 {
                    let line = self.counted.1;
                    (self.visit)(Err(BadRow {
                        line,
                        cause: say!(en: "the list is never closed; the file was cut", zh: "列表没有闭合，文件被截断"),
                    }));
                }
                return;
            } else {
                let Some(after) = self.object(rest, wrappers) else { return };
                rest = after;
            }
        }
    }

    /// Visits the object that opens `rest`, and returns where to go on.
    fn object(&mut self, rest: &'a str, wrappers: u8) -> Option<&'a str> {
        static NEXT_OBJECT: LazyLock<Regex> = LazyLock::new(|| built_in(r"[\r\n][ \t,]*\{"));
        let line = self.line_of(rest);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Object>();
        match values.next()? {
            Ok(object) => {
                let (json, after) = rest.split_at_checked(values.byte_offset())?;
                if kubernetes::is_a_resource(&object.0) {
                    self.resource(line, json);
                } else {
                    self.row(line, object, wrappers);
                }
                Some(after)
            }
            Err(error) => {
                let lines_read = rest.split_inclusive('\n').take(error.line().saturating_sub(1));
                self.patience = self.patience.saturating_sub(lines_read.map(str::len).sum::<usize>() + error.column());
                let next = NEXT_OBJECT.find(rest).filter(|_| self.patience > 0);
                let message = error.to_string();
                let most = limits::TABLE_KEYS;
                let fault = if error.is_data() {
                    say!(en: "expected an object of at most {most} keys", zh: "应为至多 {most} 个键的对象")
                } else {
                    Message::verbatim(message.split(" at line ").next().unwrap_or_default())
                };
                let lost = next
                    .is_none()
                    .then_some(Words { en: "; nothing after it was read", zh: "；其后的内容未读取" });
                let cause =
                    say!(en: "not a row of JSON ({fault}){lost}", zh: "不是一行 JSON（{fault}）{lost}", fault, lost);
                (self.visit)(Err(BadRow { line, cause }));
                rest.get(next?.start()..)
            }
        }
    }

    fn row(&mut self, line: u64, Object(keys, values): Object<'a>, wrappers: u8) {
        let columns = match self.last_header.take() {
            Some((last_keys, columns)) if last_keys == keys => columns,
            _ => Columns::of(&Header::new(keys.iter().map(String::as_str))),
        };
        self.last_header = Some((keys, columns));
        let may_wrap = wrappers > 0 && !columns.has(Field::Job);
        let mut lists = values.iter().map(|value| value.get()).filter(|value| may_wrap && opens(value)).peekable();
        if lists.peek().is_some() {
            // Beside a list, other objects describe the export.
            let has_a_list = lists.clone().any(|value| value.starts_with('['));
            lists.filter(|value| value.starts_with('[') == has_a_list).for_each(|list| self.scan(list, wrappers - 1));
        } else {
            let cells = values.into_iter().map(cell).collect();
            (self.visit)(Ok(Row { line, part: self.part, columns, cells }));
        }
    }

    fn resource(&mut self, line: u64, json: &str) {
        static COLUMNS: LazyLock<Columns> = LazyLock::new(|| Columns::of(&Header::new(kubernetes::COLUMNS)));
        match kubernetes::row(json) {
            Ok(Some(cells)) => (self.visit)(Ok(Row { line, part: self.part, columns: *COLUMNS, cells })),
            Ok(None) => {}
            Err(_) => {
                let cause = say!(en: "not a Job or CronJob of Kubernetes", zh: "不是 Kubernetes 的 Job 或 CronJob");
                (self.visit)(Err(BadRow { line, cause }));
            }
        }
    }

    fn line_of(&mut self, slice: &str) -> u64 {
        let offset = slice.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let passed = self.text.as_bytes().get(self.counted.0..offset).unwrap_or_default();
        self.counted = (offset, self.counted.1 + line_breaks(passed));
        self.counted.1
    }
}

fn cell(value: &RawValue) -> String {
    if value.get() == "null" { String::new() } else { unquoted(value).into_owned() }
}

/// Keys in order, with their values unparsed.
struct Object<'a>(Vec<String>, Vec<&'a RawValue>);

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Object<'a>, D::Error> {
        from.deserialize_map(Object(Vec::new(), Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Object<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Object<'a>, M::Error> {
        while let Some((key, value)) = map.next_entry()? {
            if self.0.len() == limits::TABLE_KEYS {
                return Err(M::Error::custom("too many keys"));
            }
            self.0.push(key);
            self.1.push(value);
        }
        Ok(self)
    }
}
