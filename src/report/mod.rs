//! What each command says, and the formats in which it can say it.
//!
//! A `Report` is one command's answer. It gives a `Doc` for people, and rows for JSON and CSV. A doc is made of blocks,
//! a block of `Line`s, and a line of pieces of text, each in a `Tone`. A command to paste has the tone `Literal`, which
//! a terminal shows in colour and Markdown as a code span.

pub mod acks;
pub mod alert;
pub mod archived;
pub mod ask;
pub mod audit;
pub mod catalogue;
mod command;
pub mod compare;
mod coverage;
mod defuse;
pub mod diary;
pub mod doc;
mod entry;
pub mod html;
pub mod init;
pub mod marks;
pub mod query;
mod quotation;
pub mod reconcile;
mod render;
pub mod replay;
pub mod review;
pub mod runs;
#[cfg(feature = "stats")]
pub mod stats;
mod terms;
mod view;
pub mod why;

use std::io::Write;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use self::doc::Doc;
#[cfg(feature = "mcp")]
pub use self::render::json::{SCHEMA, compact as json_text};
pub use self::render::terminal::write as write_doc;
pub use self::render::{Terminal, plain};
use crate::rows::RowList;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    Html,
    Parquet,
    Prometheus,
}

impl Format {
    /// The formats that every report has.
    pub const TEXT: &[Format] = &[Format::Table, Format::Json, Format::Csv, Format::Markdown];
}

pub const WITHOUT_STATS: &str = "this build has neither `stats` nor Parquet, which need the cargo feature `stats`; \
    to get them, run `cargo install --locked --path .` without --no-default-features";

/// What a row of `stats` stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Grouping {
    Job,
    Day,
    JobDay,
}

/// A command's answer. Only the form that was asked for is ever built.
pub trait Report {
    /// For people: the formats `table` and `markdown`.
    fn doc(&self) -> Doc;

    /// The list that is the whole of the CSV, and the last field of the JSON.
    fn records(&self) -> RowList<'_>;

    /// The JSON's other fields, as an object.
    fn fields(&self) -> Value {
        json!({})
    }

    /// Lists of the JSON that are too long to build at once. They stand between `fields` and `records`.
    fn long_lists(&self) -> Vec<RowList<'_>> {
        Vec::new()
    }

    fn html(&self) -> Result<String> {
        bail!("this command has no HTML form")
    }

    fn metrics(&self) -> Result<String> {
        bail!("this command has no metrics")
    }
}

pub fn write(report: &dyn Report, format: Format, terminal: Terminal, out: &mut dyn Write) -> Result<()> {
    match format {
        Format::Table => render::terminal::write(&report.doc(), terminal, out)?,
        Format::Markdown => render::markdown::write(&report.doc(), out)?,
        Format::Json => {
            render::json::write(&report.fields(), report.long_lists().into_iter().chain([report.records()]), out)?
        }
        Format::Csv => render::csv::write(report.records(), out)?,
        Format::Prometheus => out.write_all(report.metrics()?.as_bytes())?,
        Format::Html => out.write_all(report.html()?.as_bytes())?,
        #[cfg(feature = "stats")]
        Format::Parquet => out.write_all(&crate::stats::parquet::write(report.records())?)?,
        #[cfg(not(feature = "stats"))]
        Format::Parquet => bail!(WITHOUT_STATS),
    }
    Ok(out.flush()?)
}
