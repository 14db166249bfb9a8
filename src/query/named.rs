//! The queries that come with the program.

use anyhow::{Result, anyhow};

use crate::text::did_you_mean;

pub struct Named {
    pub name: &'static str,
    pub sql: &'static str,
}

macro_rules! named {
    ($($name:literal),*) => {
        &[$(Named { name: $name, sql: include_str!(concat!("../../queries/named/", $name, ".sql")) }),*]
    };
}

impl Named {
    pub const ALL: &[Named] = named!(
        "status-counts",
        "end-reasons",
        "delivery-outcomes",
        "silent-streaks",
        "failing-tools",
        "costliest-jobs"
    );

    /// The comment on its first line.
    pub fn purpose(&self) -> &'static str {
        self.sql.lines().next().unwrap_or_default().trim_start_matches("-- ")
    }
}

/// The SQL that the user means: a single word is a name, as no query is that short.
pub fn sql_of(request: &str) -> Result<&str> {
    let word = request.trim();
    if word.is_empty() || !word.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_')) {
        return Ok(request);
    }
    let name = word.to_lowercase().replace('_', "-");
    Named::ALL.iter().find(|named| named.name == name).map(|named| named.sql).ok_or_else(|| {
        let hint = did_you_mean(&name, Named::ALL.iter().map(|named| named.name));
        anyhow!("there is no query named `{word}`{hint}\n`cronaudit query --list` lists them; anything else must be a SELECT.")
    })
}
