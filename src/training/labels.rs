//! The table of labels. It names each answer by a digest, and so holds nobody's text or name.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use sha2::{Digest, Sha256};

/// What became of a run's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkLabel {
    Healthy,
    Partial,
    Lost,
    /// Lost, though nothing in its words shows it: a report of invented figures, say. It counts as lost in the
    /// figures. The model does not learn from it, as it would learn to doubt every such report.
    LostUnseen,
}

/// How a run came to be labelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Draw {
    Random,
    /// It looked like trouble, or the score and the rules were unsure of it.
    Picked,
}

#[derive(Clone, Debug, Deserialize)]
pub struct LabelRow {
    pub digest: String,
    pub label: WorkLabel,
    pub draw: Draw,
    /// The rules were written with this run in view, so it cannot measure them.
    pub shaped_the_rules: bool,
}

/// The first 8 bytes of the SHA-256 of the job's id, a line break and the answer, in hexadecimal.
///
/// The id is part of it because the same words can be healthy from one job and not from another.
pub fn digest(job_id: &str, answer: &str) -> String {
    let hash = Sha256::digest(format!("{job_id}\n{answer}"));
    hash.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// The rows by their digest.
pub fn read(path: &Path) -> Result<HashMap<String, LabelRow>> {
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path);
    let rows: csv::Result<Vec<LabelRow>> = reader.and_then(|mut reader| reader.deserialize().collect());
    let rows = rows.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(rows.into_iter().map(|row| (row.digest.clone(), row)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_projects_table_is_read() {
        let rows = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/labels.tsv")).unwrap();
        assert!(rows.len() > 3000);
        assert!(rows.keys().all(|key| key.len() == digest("job", "answer").len()));
    }
}
