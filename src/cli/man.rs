use std::path::PathBuf;

use anyhow::{Context, Result};

use super::status::Status;

/// Write a manual page for each command
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cronaudit man ~/.local/share/man/man1")]
pub struct Args {
    /// Where to put them; it is made if need be
    folder: PathBuf,
}

pub fn run(args: &Args, command: clap::Command) -> Result<Status> {
    std::fs::create_dir_all(&args.folder)
        .and_then(|()| clap_mangen::generate_to(command, &args.folder))
        .with_context(|| format!("the pages could not be written to {}", args.folder.display()))?;
    Ok(Status::Done)
}
