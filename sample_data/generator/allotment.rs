//! A week of an allotment society's OpenClaw agent, in the generation that writes plain files.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{days, hours};

const ZONE: &str = "Europe/Lisbon";

pub fn write_to(root: &Path) -> Result<()> {
    let mut folder = StateFolder::default();
    frost_watch(&mut folder);
    plot_backup(&mut folder);
    waiting_list(&mut folder);
    water_rota(&mut folder);
    seed_prices(&mut folder);
    folder.write_to(root, Generation::Files)
}

/// Healthy: it speaks only on a cold night.
fn frost_watch(folder: &mut StateFolder) {
    folder.jobs.push(job("frost-watch", cron("0 18 * * *", ZONE), json!({})));
    let night = |low: i32| match low {
        ..=1 => Turn::answered(&format!("Frost tonight, down to {low} °C. Cover the broad beans.")),
        _ => Turn::answered("NO_REPLY").with(json!({"deliveryStatus": "not-delivered"})),
    };
    folder.runs("frost-watch", at("2026-11-02T18:00:00Z"), days(1), [6, 5, 1, 4, 7, 0, 5].map(night));
}

/// The disk fills up on Saturday. The agent still reports a backup; only its transcript shows the truth.
fn plot_backup(folder: &mut StateFolder) {
    folder.jobs.push(job("plot-backup", cron("30 2 * * *", ZONE), json!({})));
    let backup = |day: i32| {
        let report = format!("Backup finished: {} plot records are safe.", 140 + day);
        let turn = Turn::answered(&report);
        if day < 7 { turn } else { turn.exec("./backup-plots", 1, "cp: No space left on device").saying(&report) }
    };
    folder.runs("plot-backup", at("2026-11-02T02:30:00Z"), days(1), (2..9).map(backup));
}

/// Its chat was removed on Friday. OpenClaw books an error, though each list was written.
fn waiting_list(folder: &mut StateFolder) {
    folder.jobs.push(job("waiting-list", cron("0 9 * * *", ZONE), json!({})));
    let lost = json!({"status": "error", "error": "cron announce delivery failed", "deliveryStatus": "unknown"});
    let list = |day: i32| {
        let turn = Turn::answered(&format!("{} households are waiting for a plot.", 20 + day));
        if day < 6 { turn } else { turn.with(lost.clone()) }
    };
    folder.runs("waiting-list", at("2026-11-02T09:00:00Z"), days(1), (2..9).map(list));
}

/// A text for the main session. Its summary is that text, so nothing shows whether the work was done.
fn water_rota(folder: &mut StateFolder) {
    let text = "Tell the member on the rota that the tanks must be checked today.";
    let main = json!({"sessionTarget": "main", "payload": {"kind": "systemEvent", "text": text}, "delivery": null});
    folder.jobs.push(job("water-rota", json!({"kind": "every", "everyMs": 172_800_000}), main));
    folder.runs("water-rota", at("2026-11-02T07:10:00Z"), hours(48), vec![Turn::in_the_main_session(text); 4]);
}

/// Added by hand with the wrong kind of payload, so every run is skipped.
fn seed_prices(folder: &mut StateFolder) {
    folder.jobs.push(job("seed-prices", cron("15 12 * * *", ZONE), json!({"sessionTarget": "main", "delivery": null})));
    let skip = Turn::failed("main job requires payload.kind=\"systemEvent\"")
        .with(json!({"status": "skipped", "durationMs": 2}));
    folder.runs("seed-prices", at("2026-11-06T12:15:00Z"), days(1), vec![skip; 3]);
}
