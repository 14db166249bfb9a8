//! The public rows. One struct gives a row's JSON, its CSV and Parquet columns, its SQL parameters and its schema.
//!
//! Fields may be added, never removed. So may the values of an enum. The doc comments of a row and its fields are
//! written for users: `reference.rs` makes `docs/fields.md` of them.
//!
//! A *row* is one item of a list, and a *cell* one of its values: `RunRow` is an item of `runs[]`, and its `started_at`
//! a `Stamp`, which is a time in the reader's zone.

mod ack;
mod cells;
mod columns;
mod comparison;
mod coverage;
mod diary;
mod finding;
mod job;
mod list;
mod marks;
mod news;
mod plain;
#[cfg(test)]
pub mod reference;
mod rule;
mod run;
mod tuning;

pub use ack::AckRow;
pub use cells::{Stamp, rounded};
pub use columns::Column;
pub use comparison::{MeasureRow, SideRow};
pub use coverage::{CoverageJson, NotCheckedRow, StoreRow, WindowRow};
pub use diary::DiaryJobRow;
pub use finding::{FindingRow, IncidentRow, QuoteRow};
pub use job::{AuditedJobRow, JobRef, JobRefs, JobRow};
pub use list::{RowList, merged, value};
pub use marks::{MarkRow, QuestionRow, ReviewRow};
pub use news::NewsRow;
pub use plain::{ArchiveRow, CheckRow, DisagreementRow, NamedQueryRow, StepRow};
pub use rule::{BasisRow, OpenedRow, RuleRow, RuleSummary};
pub use run::RunRow;
pub use tuning::{SettingRow, TrialRow};
#[cfg(feature = "stats")]
pub use {cells::seconds, columns::ColumnKind};
