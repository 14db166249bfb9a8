//! Where a fact was read: a file, and a line or a row in it.

use arcstr::ArcStr;

use crate::say::Message;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// Relative to the source.
    pub file: ArcStr,
    place: PlaceInFile,
}

#[derive(Clone, Debug, PartialEq)]
enum PlaceInFile {
    Whole,
    Line(u64),
    Number(StoreTable, i64),
    Key(StoreTable, ArcStr),
}

/// The name of what a row belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StoreTable(pub &'static str);

impl fmt::Display for StoreTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl Origin {
    /// Stands before the name of a file whose record was read from the archive.
    pub const ARCHIVED: &str = "archive:";

    pub fn file(file: &ArcStr) -> Origin {
        Origin { file: file.clone(), place: PlaceInFile::Whole }
    }

    pub fn line(file: &ArcStr, line: u64) -> Origin {
        Origin { file: file.clone(), place: PlaceInFile::Line(line) }
    }

    pub fn row(file: &ArcStr, table: StoreTable, id: i64) -> Origin {
        Origin { file: file.clone(), place: PlaceInFile::Number(table, id) }
    }

    pub fn keyed(file: &ArcStr, table: StoreTable, key: &ArcStr) -> Origin {
        Origin { file: file.clone(), place: PlaceInFile::Key(table, key.clone()) }
    }

    /// The file that the record was copied from, if it was read from the archive.
    pub fn archived_from(&self) -> Option<&str> {
        self.file.strip_prefix(Origin::ARCHIVED)
    }

    pub fn line_number(&self) -> Option<u64> {
        match self.place {
            PlaceInFile::Line(line) => Some(line),
            _ => None,
        }
    }

    /// The table and the row's id.
    pub fn row_id(&self) -> Option<(StoreTable, String)> {
        match &self.place {
            PlaceInFile::Number(table, id) => Some((*table, id.to_string())),
            PlaceInFile::Key(table, key) => Some((*table, key.to_string())),
            PlaceInFile::Whole | PlaceInFile::Line(_) => None,
        }
    }

    pub fn quote(&self, text: impl Into<String>) -> Quote {
        Quote { text: text.into(), origin: self.clone() }
    }

    /// Our own words on what stands here.
    pub fn note(&self, text: Message) -> Evidence {
        Evidence { text, origin: self.clone() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line_number(), self.row_id()) {
            (Some(line), _) => write!(f, "{}:{line}", self.file),
            (_, Some((table, id))) => write!(f, "{} {table}[{id}]", self.file),
            _ => f.write_str(&self.file),
        }
    }
}

/// What a record says in its own words, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Quote {
    pub text: String,
    pub origin: Origin,
}

/// A quotation, or a note of ours on a record.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub text: Message,
    pub origin: Origin,
}

impl From<Quote> for Evidence {
    fn from(quote: Quote) -> Evidence {
        Evidence { text: Message::verbatim(quote.text), origin: quote.origin }
    }
}
