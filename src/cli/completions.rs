use anyhow::Result;
use clap_complete::{Generator, Shell};

use super::options::Options;
use super::output::Output;
use super::status::Status;
use crate::report::Format;

/// Print completions for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit completions bash >> ~/.bash_completion")]
pub struct Args {
    /// The shell that will read them
    shell: Shell,
}

pub fn run(args: &Args, options: &Options, command: clap::Command) -> Result<Status> {
    let mut command = command.bin_name("cronaudit");
    command.build();
    Output::new(options, &[Format::Table])?
        .write_with(|out| Ok(args.shell.try_generate(&command, out).and_then(|()| out.flush())?))?;
    Ok(Status::Done)
}
