//! Tolerant access to a row: SQLite holds any type in any column, and any bytes as text.

use std::borrow::Cow;

use rusqlite::Row;
use rusqlite::types::ValueRef;

pub trait Cells {
    /// `None` for NULL and for the empty string.
    fn text(&self, column: usize) -> Option<Cow<'_, str>>;
    /// Text as it is stored, not yet decoded. Empty for any other type.
    fn bytes(&self, column: usize) -> &[u8];
    fn number(&self, column: usize) -> Option<f64>;
    fn integer(&self, column: usize) -> Option<i64>;
}

impl Cells for Row<'_> {
    fn text(&self, column: usize) -> Option<Cow<'_, str>> {
        match self.get_ref(column).ok()? {
            ValueRef::Null | ValueRef::Text([]) | ValueRef::Blob([]) => None,
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(crate::text::lossy(bytes)),
            ValueRef::Integer(number) => Some(number.to_string().into()),
            ValueRef::Real(number) => Some(number.to_string().into()),
        }
    }

    fn bytes(&self, column: usize) -> &[u8] {
        match self.get_ref(column) {
            Ok(ValueRef::Text(bytes) | ValueRef::Blob(bytes)) => bytes,
            _ => &[],
        }
    }

    fn number(&self, column: usize) -> Option<f64> {
        let number = match self.get_ref(column).ok()? {
            ValueRef::Null => return None,
            ValueRef::Integer(number) => number as f64,
            ValueRef::Real(number) => number,
            ValueRef::Text(_) | ValueRef::Blob(_) => self.text(column)?.trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    fn integer(&self, column: usize) -> Option<i64> {
        match self.get_ref(column).ok()? {
            ValueRef::Integer(number) => Some(number),
            _ => self.number(column).map(|number| number as i64),
        }
    }
}
