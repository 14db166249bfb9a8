use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::output::to_stdout;
use super::{Cli, Status};

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit completions bash > ~/.local/share/bash-completion/completions/cronaudit")]
pub struct Args {
    /// The shell that will read them
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut command = Cli::command().bin_name("cronaudit");
    command.build();
    to_stdout(|out| Ok(args.shell.try_generate(&command, out).and_then(|()| out.flush())?))?;
    Ok(Status::Done)
}
