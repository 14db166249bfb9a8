//! Rebuilds the sample: a fortnight in the life of a small online shop's agent.
//!
//! `cargo run --no-default-features --example make-sample [DIR]`. Without `DIR` it writes `sample_data/hermes`,
//! `sample_data/labels.csv` and `sample_data/openclaw`.
//! Each module holds a few jobs, and each job's comment tells its story.

mod allotment;
#[path = "../../tests/builder/mod.rs"]
mod builder;
mod data;
mod dice;
mod operations;
mod support;
mod web;

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use chrono::SecondsFormat;
use chrono_tz::Tz;

use builder::{Era, Home, Time};

const ZONE: Tz = Tz::Asia__Shanghai;
const NOW: &str = "2026-10-26 00:40";

fn main() -> Result<()> {
    let mut home = Home::new(Era::V0_21).zone(ZONE).starting("2026-10-12 00:05");
    home.set_now(NOW);
    // The host is patched and nobody restarts the gateway until morning: four jobs catch up at once.
    home.outage("2026-10-20 01:38:12", "2026-10-20 07:51:40");

    web::morning_briefing(&mut home);
    web::industry_news(&mut home);
    web::price_crawler(&mut home);
    support::ticket_triage(&mut home);
    support::review_digest(&mut home);
    data::sales_report(&mut home);
    data::quality_gate(&mut home);
    let slow_stretches = data::inventory_sync(&mut home);
    operations::certificate_watch(&mut home);
    operations::dependency_updates(&mut home);
    operations::log_digest(&mut home);

    if let Some(folder) = env::args_os().nth(1) {
        return home.write_to(Path::new(&folder));
    }
    let sample_data = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample_data");
    fs::write(sample_data.join("labels.csv"), labels(&slow_stretches))?;
    allotment::write_to(&sample_data.join("openclaw"))?;
    home.write_to(&sample_data.join("hermes"))
}

fn labels(stretches: &[(Time, Time)]) -> String {
    let local = |time: &Time| time.with_timezone(&ZONE).to_rfc3339_opts(SecondsFormat::Secs, false);
    let rows = stretches.iter().map(|(from, to)| format!("{},{},{}\n", data::INVENTORY_SYNC, local(from), local(to)));
    format!("job,from,to\n{}", rows.collect::<String>())
}
