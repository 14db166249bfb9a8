//! Large homes, each of which loads one part of the reader.

use std::path::Path;

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use crate::builder::openclaw::{self, Generation, StateFolder, Turn};
use crate::builder::{Era, Home, Job, JobHandle, Run, Store, Time, hours, minutes, seconds, tools};

/// How many runs are held in memory with their transcripts.
const BATCH: usize = 2000;
const COMMANDS: [&str; 3] = ["fetch orders", "fetch stock", "fetch metrics"];
const REFUSED: &str = "curl: (7) Connection refused";
const WORDS: [&str; 16] = [
    "orders", "latency", "steady", "region", "queue", "shipped", "review", "the", "rose", "within", "budget", "of",
    "weekly", "and", "订单", "正常",
];

/// What a home holds, to check an audit of it against.
#[derive(Clone, Copy, Debug, Default)]
pub struct Planted {
    pub runs: usize,
    pub failed: usize,
    pub silent: usize,
    /// Recorded as successes.
    pub tools_failed: usize,
    /// The home's present.
    pub end: Time,
}

/// Hourly agent jobs in `state.db` and a ledger that keeps every row, at about 8 KB a run.
pub fn agent_runs(root: &Path, runs: usize, jobs: usize) -> Result<Planted> {
    let home = Home::new(Era::V0_21).only(&[Store::Config, Store::Jobs, Store::Heartbeat]).keep_everything();
    let mut planter = Planter::new(home, jobs, 1150);
    while planter.planted.runs < runs {
        planter.plant(BATCH.min(runs - planter.planted.runs));
        planter.home.spill(root)?;
    }
    planter.finish(root)
}

/// About `megabytes` of logs, up to the 20 that Hermes keeps, beside a pruned ledger.
pub fn logs(root: &Path, megabytes: usize) -> Result<Planted> {
    const RUNS_PER_MEGABYTE: usize = 1450;
    let home = Home::new(Era::V0_21).only(&[Store::Config, Store::Jobs, Store::Ledger, Store::Logs]);
    let mut planter = Planter::new(home, 20, 0);
    planter.plant(megabytes * RUNS_PER_MEGABYTE);
    planter.finish(root)
}

/// Ten runs for each of many jobs.
pub fn many_jobs(root: &Path, jobs: usize) -> Result<Planted> {
    agent_runs(root, jobs * 10, jobs)
}

/// The same runs in OpenClaw's late databases. The last `transcripts` of them keep theirs; it prunes those in a day.
pub fn openclaw_runs(root: &Path, runs: usize, transcripts: usize) -> Result<Planted> {
    const JOBS: usize = 50;
    let (mut folder, mut planter) = (StateFolder::default(), Planter::new(Home::new(Era::V0_21), 0, 1150));
    let job = |number| {
        openclaw::job(&format!("job-{number}"), openclaw::cron(&format!("{} * * * *", number + 1), "UTC"), json!({}))
    };
    folder.jobs = (0..JOBS).map(job).collect();
    for number in 0..runs {
        let start =
            openclaw::at("2026-10-01T00:01:00Z") + hours((number / JOBS) as i64) + minutes((number % JOBS) as i64);
        let turn = planter.next_turn(number + transcripts >= runs);
        folder.run(&format!("job-{}", number % JOBS), start, Some(start + hours(1)), turn);
        (planter.planted.runs, planter.planted.end) = (number + 1, start + minutes(1));
    }
    folder.write_to(root, Generation::LateSqlite)?;
    Ok(planter.planted)
}

/// Gives the jobs runs in turn: 3% failed, 20% silent, 2% with every tool call failed, and the rest healthy.
/// Of the Hermes runs, 5% close by denying any trouble.
struct Planter {
    home: Home,
    jobs: Vec<JobHandle>,
    tool_result_bytes: usize,
    random: Rng,
    planted: Planted,
}

impl Planter {
    fn new(mut home: Home, jobs: usize, tool_result_bytes: usize) -> Self {
        let job = |number: usize| Job::agent(&format!("job-{number}")).cron(&format!("{} * * * *", number * 60 / jobs));
        let jobs = (0..jobs).map(|number| home.add(job(number).created("2026-09-30 23:59:30"))).collect();
        Planter { home, jobs, tool_result_bytes, random: Rng::with_seed(1), planted: Planted::default() }
    }

    fn plant(&mut self, runs: usize) {
        for _ in 0..runs {
            let run = self.next_run().took(seconds(self.random.i64(20..40))).tokens(self.random.u32(8000..12_000), 300);
            self.home.run(&self.jobs[self.planted.runs % self.jobs.len()], run);
            self.planted.runs += 1;
        }
    }

    fn next_run(&mut self) -> Run {
        let run = match self.random.u32(0..100) {
            0..3 => {
                self.planted.failed += 1;
                Run::failed("RuntimeError: HTTP 503: the model is overloaded")
            }
            3..5 => {
                self.planted.tools_failed += 1;
                let refused = |command| tools::terminal_exit(command, 7, REFUSED);
                return Run::answered(self.report()).calls(COMMANDS.map(refused));
            }
            5..25 => {
                self.planted.silent += 1;
                Run::silent()
            }
            25..30 => Run::answered(self.report() + "\nThe log shows no errors."),
            _ => Run::answered(self.report()),
        };
        run.calls(COMMANDS.map(|command| tools::terminal(command, &self.prose(self.tool_result_bytes))))
    }

    fn next_turn(&mut self, has_transcript: bool) -> Turn {
        let dice = self.random.u32(0..100);
        if dice < 3 {
            self.planted.failed += 1;
            return Turn::failed("FailoverError: HTTP 503: the model is overloaded");
        }
        let (is_refused, is_silent) = (dice < 5, (5..25).contains(&dice));
        self.planted.silent += usize::from(is_silent);
        let answer = if is_silent { "NO_REPLY".to_owned() } else { self.report() };
        let mut turn = Turn::answered(&answer);
        if !has_transcript {
            return turn;
        }
        self.planted.tools_failed += usize::from(is_refused);
        for command in COMMANDS {
            turn = if is_refused {
                turn.exec(command, 7, REFUSED)
            } else {
                turn.exec(command, 0, &self.prose(self.tool_result_bytes))
            };
        }
        turn.saying(&answer)
    }

    fn report(&mut self) -> String {
        let (body, remark) = (self.prose(400), self.prose(100));
        format!("## Report {}\n\n{body}\n\n- {remark}", self.planted.runs)
    }

    fn prose(&mut self, bytes: usize) -> String {
        let mut text = String::from("Today");
        while text.len() < bytes {
            text.push(' ');
            text.push_str(WORDS[self.random.u32(0..WORDS.len() as u32) as usize]);
        }
        text
    }

    fn finish(self, root: &Path) -> Result<Planted> {
        self.home.write_to(root)?;
        Ok(Planted { end: self.home.now(), ..self.planted })
    }
}
