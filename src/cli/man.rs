use std::path::PathBuf;

use anyhow::{Context, Result};

use super::status::Status;

/// Write the manual pages into a folder, for packaging
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    folder: PathBuf,
}

pub fn run(args: &Args, command: clap::Command) -> Result<Status> {
    clap_mangen::generate_to(command, &args.folder)
        .with_context(|| format!("the pages could not be written to {}", args.folder.display()))?;
    Ok(Status::Done)
}
