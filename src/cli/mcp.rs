use anyhow::{Result, ensure};

use super::options::Options;
use super::status::Status;

/// Serve audit, runs, why, diary, query and review to an agent, as MCP tools on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cronaudit mcp --allow-marks\n  hermes mcp add cronaudit --command cronaudit --args mcp --source ~/.hermes"
)]
pub struct Args {
    /// Also offer `mark` and `ack`, by which the agent overrules a verdict or quiets a job. Both say that an agent did it
    #[arg(long)]
    allow_marks: bool,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    let request = options.request();
    let is_a_stream = |path: &std::path::PathBuf| {
        path.as_os_str() == "-" || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    };
    ensure!(
        !request.sources.iter().any(is_a_stream),
        "`mcp` reads its sources afresh for each call, so none can be standard input or a pipe"
    );
    serve(args, options)
}

#[cfg(feature = "mcp")]
fn serve(args: &Args, options: &Options) -> Result<Status> {
    // A mistake in the config should stop the server from starting, and not fail each call.
    options.session()?;
    let (request, allows_marks) = (options.request(), args.allow_marks);
    crate::mcp::serve(crate::mcp::Toolbox { request, machine: super::environment::machine, allows_marks })?;
    Ok(Status::Done)
}

#[cfg(not(feature = "mcp"))]
fn serve(_: &Args, _: &Options) -> Result<Status> {
    anyhow::bail!("this build has no `mcp`; to get it, install without --no-default-features, or with --features mcp")
}
