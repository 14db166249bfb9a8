//! `ESTOP`: empty, or JSON that says when and why the owner paused every job.

use serde_json::Value;

use crate::source::hermes::records::PauseFile;
use crate::source::reading::Reading;
use crate::source::store_path::StorePath;
use crate::source::{files, json};

/// Hermes goes by the file's presence alone, so one that cannot be read is a pause too.
pub fn read(store_path: &StorePath, reading: Reading) -> Option<PauseFile> {
    if !store_path.path.exists() {
        return None;
    }
    let bytes = files::read(&store_path.path, crate::limits::SETTINGS_BYTES).unwrap_or_default();
    let content: Value = json::parse(&crate::text::decode(&bytes)).unwrap_or_default();
    let time = |key: &str| reading.time(content[key].as_str()?);
    Some(PauseFile {
        file: store_path.name.clone(),
        engaged_at: time("engaged_at"),
        expires_at: time("expires_at"),
        reason: content["reason"].as_str().map(|reason| reading.keep_error(reason)),
    })
}
