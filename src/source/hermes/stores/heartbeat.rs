//! The ticker's signs of life.

use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::files;
use crate::source::hermes::records::Heartbeat;
use crate::source::reading::Reading;
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;
use crate::time::Time;

pub fn read(cron: &StorePath, reading: Reading) -> (Store, Option<Heartbeat>) {
    let text = |store_path: &StorePath| {
        files::read(&store_path.path, crate::limits::SETTINGS_BYTES)
            .map(|bytes| crate::text::lossy(&bytes).into_owned())
    };
    let beat = cron.join("ticker_heartbeat");
    let mut store = beat.store(StoreKind::Heartbeat);
    let at = match text(&beat) {
        Err(error) => {
            note_failure(&mut store, &error);
            None
        }
        Ok(text) => epoch(&text).or_else(|| {
            store.skip(say!(en: "it does not start with a time", zh: "内容不是以时间开头"));
            None
        }),
    };
    let last_success = || epoch(&text(&cron.join("ticker_last_success")).ok()?);
    let heartbeat = at.or_else(last_success).map(|at| {
        store.saw(at);
        let error = text(&cron.join("ticker_last_error")).ok();
        let error = error.and_then(|text| Some(reading.keep_error(text.split_once('\n')?.1)));
        Heartbeat { file: beat.name, at, error }
    });
    (store, heartbeat)
}

fn epoch(text: &str) -> Option<Time> {
    Time::from_epoch(text.split_whitespace().next()?.parse().ok()?)
}
