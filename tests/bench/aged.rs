//! A home that was archived every hour for a year, and the same home with an archive of its last week alone.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::builder::{Era, Home, Job, Run, Store, Time, hours, minutes};
use crate::homes::Planted;

const JOBS: usize = 10;
const HOURS_OF_A_YEAR: i64 = 365 * 24;
const HOURS_OF_A_WEEK: i64 = 7 * 24;

pub fn home_in(root: &Path) -> PathBuf {
    root.join("home")
}

pub fn archive_of_the_year(root: &Path) -> PathBuf {
    root.join("year.db")
}

pub fn archive_of_the_week(root: &Path) -> PathBuf {
    root.join("week.db")
}

/// Each pass is a real call of `cronaudit archive`, so this takes some minutes.
pub fn year_of_passes(root: &Path) -> Result<Planted> {
    let mut home = Home::new(Era::V0_21).only(&[Store::Config, Store::Jobs, Store::Ledger]);
    let mut jobs = Vec::new();
    for number in 0..JOBS {
        jobs.push(home.add(Job::script(&format!("job-{number}")).cron(&format!("{} * * * *", number + 1))));
    }
    let start = home.time("2026-10-01");
    let mut random = Rng::with_seed(1);
    let mut planted = Planted::default();
    for hour in 0..HOURS_OF_A_YEAR {
        for job in &jobs {
            let fails = random.u32(0..100) < 3;
            home.run(job, if fails { Run::failed("HTTP 503: the gauge is busy") } else { Run::silent() });
            planted.runs += 1;
            planted.failed += usize::from(fails);
        }
        planted.end = start + hours(hour) + minutes(30);
        home.set_now(planted.end);
        if home_in(root).exists() {
            std::fs::remove_dir_all(home_in(root))?;
        }
        home.write_to(&home_in(root))?;
        archive(root, &archive_of_the_year(root), planted.end)?;
        if hour >= HOURS_OF_A_YEAR - HOURS_OF_A_WEEK {
            archive(root, &archive_of_the_week(root), planted.end)?;
        }
    }
    Ok(planted)
}

fn archive(root: &Path, file: &Path, now: Time) -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cronaudit"));
    command.args(["archive", "--now", &now.to_rfc3339(), "--source"]).arg(home_in(root)).arg("--archive").arg(file);
    ensure!(command.stdout(Stdio::null()).status()?.success(), "{command:?} failed");
    Ok(())
}
