//! Times the real binary on large homes: `cargo bench --bench audit [-- FILTER]`.
//!
//! The homes (over 2 GB) are made once, under `target/tmp/bench`. Delete that folder after changing a generator.

mod aged;
#[path = "../builder/mod.rs"]
mod builder;
mod homes;
mod outputs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};

use homes::Planted;

const REPEATS: usize = 5;

struct Fixture {
    folder: &'static str,
    generate: fn(&Path) -> Result<Planted>,
}

const RUNS_100K: Fixture = Fixture { folder: "runs-100k", generate: |root| homes::agent_runs(root, 100_000, 50) };
const RUNS_10K: Fixture = Fixture { folder: "runs-10k", generate: |root| homes::agent_runs(root, 10_000, 50) };
const OPENCLAW: Fixture = Fixture { folder: "openclaw", generate: |root| homes::openclaw_runs(root, 100_000, 1_200) };
const OPENCLAW_WHOLE: Fixture =
    Fixture { folder: "openclaw-whole", generate: |root| homes::openclaw_runs(root, 100_000, 100_000) };
const OUTPUTS: Fixture = Fixture { folder: "outputs-71k", generate: |root| outputs::output_files(root, 71_000) };
const LOGS: Fixture = Fixture { folder: "logs", generate: |root| homes::logs(root, 20) };
const JOBS: Fixture = Fixture { folder: "jobs", generate: |root| homes::many_jobs(root, 1000) };
const AGED: Fixture = Fixture { folder: "aged", generate: aged::year_of_passes };

const FULL_AUDIT: &str = "audit --since all";
const SWEEP: &str = "tune --since all --metric failed --above 0 --vary for=1..40 --vary recover=1..25";

const OUTPUTS_CASE: &str = "71k outputs, no database";
const AGED_CASE: &str = "a year of archive passes";
const KEYWORDS: &str = "error|失败|exception|traceback|❌";

const CASES: [(&str, Fixture, &str); 10] = [
    ("100k runs, full", RUNS_100K, FULL_AUDIT),
    ("100k runs, last 24 h", RUNS_100K, "audit --since 24h"),
    ("100k runs, why of one job", RUNS_100K, "why job-7"),
    ("100k OpenClaw runs, a day of transcripts", OPENCLAW, FULL_AUDIT),
    ("100k OpenClaw runs, every transcript", OPENCLAW_WHOLE, FULL_AUDIT),
    ("10k runs, full", RUNS_10K, FULL_AUDIT),
    (OUTPUTS_CASE, OUTPUTS, FULL_AUDIT),
    ("20 MB of logs", LOGS, FULL_AUDIT),
    ("1,000 jobs", JOBS, FULL_AUDIT),
    ("tune, 1,000 settings on 10k runs", RUNS_10K, SWEEP),
];

struct Measurement {
    wall: Duration,
    peak_kibibytes: Option<u64>,
}

fn main() -> Result<()> {
    // Cargo passes `--bench` as well.
    let filter = env::args().skip(1).find(|argument| !argument.starts_with("--")).unwrap_or_default();
    println!("| Case | Median seconds | Peak MB |\n|---|--:|--:|");
    for (name, fixture, arguments) in CASES.iter().filter(|(name, ..)| name.contains(&filter)) {
        let (home, end) = fixture.prepare()?;
        let mut command = audit(arguments, &home, &end);
        let measurements = (0..REPEATS).map(|_| measure(&mut command)).collect::<Result<Vec<_>>>()?;
        let peak = measurements.iter().filter_map(|measurement| measurement.peak_kibibytes).max();
        let megabytes = peak.map_or("n/a".to_owned(), |kibibytes| (kibibytes / 1024).to_string());
        let seconds = median(measurements.iter().map(|measurement| measurement.wall.as_secs_f64()).collect());
        println!("| {name} | {seconds:.2} | {megabytes} |");
    }
    if OUTPUTS_CASE.contains(&filter) {
        compare_with_ripgrep()?;
    }
    if AGED_CASE.contains(&filter) {
        compare_a_year_with_a_week()?;
    }
    Ok(())
}

fn audit(arguments: &str, home: &Path, now: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cronaudit"));
    command.args(arguments.split(' ')).args(["--no-archive", "--now", now, "--source"]).arg(home);
    command
}

fn compare_with_ripgrep() -> Result<()> {
    let (home, end) = OUTPUTS.prepare()?;
    let mut search = Command::new("rg");
    search.args(["--no-config", "--no-ignore", "-il", KEYWORDS]).arg(home.join("cron/output"));
    let ratio = ratio_of_times(&mut audit(FULL_AUDIT, &home, &end), &mut search).context("this needs ripgrep")?;
    println!("\n{OUTPUTS_CASE}: {ratio:.2} times as long as `rg -il` for the five keywords");
    Ok(())
}

fn compare_a_year_with_a_week() -> Result<()> {
    let (root, end) = AGED.prepare()?;
    println!();
    for words in ["alert --dry-run", "diary", "audit"] {
        let mut of_the_year = with_archive(words, &root, &aged::archive_of_the_year(&root), &end);
        let mut of_the_week = with_archive(words, &root, &aged::archive_of_the_week(&root), &end);
        let ratio = ratio_of_times(&mut of_the_year, &mut of_the_week)?;
        println!("{AGED_CASE}: `{words}` takes {ratio:.2} times as long as with the last week's alone");
    }
    Ok(())
}

fn with_archive(words: &str, root: &Path, archive: &Path, now: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cronaudit"));
    command.args(words.split(' ')).args(["--now", now, "--source"]).arg(aged::home_in(root));
    command.arg("--archive").arg(archive).arg("--state").arg(root.join("state.db"));
    command
}

/// The two take turns, so that a change in the machine's load meets both.
fn ratio_of_times(ours: &mut Command, other: &mut Command) -> Result<f64> {
    let mut ratios = Vec::new();
    for _ in 0..3 * REPEATS {
        let theirs = measure(other)?;
        ratios.push(measure(ours)?.wall.div_duration_f64(theirs.wall));
    }
    Ok(median(ratios))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Fixture {
    /// The home and its present. The latter is saved last, so a home that was left half made is made again.
    fn prepare(&self) -> Result<(PathBuf, String)> {
        let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench").join(self.folder);
        let end_file = home.with_extension("end");
        if !end_file.exists() || !home.exists() {
            if home.exists() {
                fs::remove_dir_all(&home)?;
            }
            let Planted { runs, failed, silent, tools_failed, end } = (self.generate)(&home)?;
            eprintln!(
                "made {}: {runs} runs, {failed} failed, {silent} silent, {tools_failed} did no work",
                self.folder
            );
            fs::write(&end_file, end.to_rfc3339())?;
        }
        Ok((home, fs::read_to_string(end_file)?))
    }
}

fn measure(command: &mut Command) -> Result<Measurement> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::null()).spawn()?;
    let pid = child.id();
    let watcher = thread::spawn(move || watch_peak_memory(pid));
    let status = child.wait()?;
    let wall = start.elapsed();
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(Measurement { wall, peak_kibibytes: watcher.join().ok().flatten() })
}

/// Follows Linux's high-water mark until the process ends, so only growth in its last 5 ms can be missed.
fn watch_peak_memory(pid: u32) -> Option<u64> {
    let high_water_mark = || {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim_end_matches("kB");
        kibibytes.trim().parse().ok()
    };
    std::iter::from_fn(high_water_mark).inspect(|_| thread::sleep(Duration::from_millis(5))).last()
}
