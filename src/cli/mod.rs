//! The command line: the only reader of the clock and the environment.
//!
//! Each command is a file with its `Args` and a `run`. `Options` are the flags that commands share, `Output` is where
//! the answer goes, and `Status` is the exit code. `runs.rs` is a short example: it asks `app/` for an audit, and hands
//! a report of it to the output.

mod ack;
mod alert;
mod archive;
mod ask;
mod audit;
mod checks;
mod common_options;
mod compare;
mod completions;
mod console;
mod default_sources;
mod diary;
mod environment;
mod init;
mod man;
mod mark;
mod mcp;
mod options;
mod output;
mod overwrite;
mod query;
mod reconcile;
#[cfg(test)]
mod reference;
mod replay;
mod review;
mod rules;
mod run;
mod runs;
mod shell;
mod stats;
mod status;
mod tune;
mod verbose;
mod why;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::options::Options;
use self::status::Status;

/// Says what really happened to an AI agent's scheduled runs. Offline, and read-only.
#[derive(Parser)]
#[command(
    version,
    max_term_width = 110,
    after_help = "Examples:
  cronaudit                                  audit the last 7 days of your Hermes or OpenClaw home
  cronaudit --source backup.zip --now latest
  cronaudit why \"Morning briefing\"

Exit codes: 0 done; 1 --fail-on or a gate tripped; 2 bad usage or config; 3 nothing could be read; 4 a store is damaged"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Audit(audit::Args),
    Init(init::Args),
    Diary(diary::Args),
    Runs(runs::Args),
    Reconcile(reconcile::Args),
    Why(why::Args),
    Alert(alert::Args),
    Ack(ack::Args),
    Review(review::Args),
    Mark(mark::Args),
    Run(run::Args),
    Stats(stats::Args),
    Compare(compare::Args),
    Replay(replay::Args),
    Tune(tune::Args),
    Archive(archive::Args),
    Query(query::Args),
    Mcp(mcp::Args),
    Checks(checks::Args),
    Completions(completions::Args),
    Man(man::Args),
}

pub fn main() -> ExitCode {
    let matches = program().get_matches();
    let Cli { command, options } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    // A wrapped job starts at once, with none of the threads that an audit needs.
    if let Some(Command::Run(args)) = &command {
        return run::run(args, &options);
    }
    if let Err(error) = common_options::refuse_unused(&matches) {
        return exit_code(Err(error));
    }
    if options.verbose {
        verbose::start();
    }
    if !matches!(command, Some(Command::Query(_) | Command::Mcp(_))) {
        crate::source::sqlite::stop_counting_memory();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(crate::limits::THREADS);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    // A thread fewer is a heap fewer, but a server's own thread waits for requests.
    let pool = if matches!(command, Some(Command::Mcp(_))) { pool } else { pool.use_current_thread() };
    // This fails only if the pool exists already.
    let _ = pool.build_global();
    let result = match command.unwrap_or(Command::Audit(audit::Args {})) {
        Command::Audit(_) => audit::run(&options),
        Command::Runs(args) => runs::run(&args, &options),
        Command::Reconcile(_) => reconcile::run(&options),
        Command::Run(args) => return run::run(&args, &options),
        Command::Stats(args) => stats::run(&args, &options),
        Command::Why(args) => why::run(&args, &options),
        Command::Alert(args) => alert::run(&args, &options),
        Command::Ack(args) => ack::run(&args, &options),
        Command::Review(args) => review::run(&args, &options),
        Command::Mark(args) => mark::run(&args, &options),
        Command::Replay(args) => replay::run(&args, &options),
        Command::Tune(args) => tune::run(&args, &options),
        Command::Archive(args) => archive::run(&args, &options),
        Command::Query(args) => query::run(&args, &options),
        Command::Compare(args) => compare::run(&args, &options),
        Command::Diary(args) => diary::run(&args, &options),
        Command::Init(args) => init::run(&args, &options),
        Command::Mcp(args) => mcp::run(&args, &options),
        Command::Checks(args) => checks::run(&args, &options),
        Command::Completions(args) => completions::run(&args, &options, program()),
        Command::Man(args) => man::run(&args, program()),
    };
    exit_code(result)
}

fn program() -> clap::Command {
    common_options::hide_unused(Cli::command())
}

fn exit_code(result: anyhow::Result<Status>) -> ExitCode {
    let status = result.unwrap_or_else(|error| {
        console::tell("error", &format!("{error:#}"));
        Status::of_error(&error)
    });
    ExitCode::from(status as u8)
}
