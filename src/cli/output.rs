//! Where answers go: standard output, or a file.

use std::io::{BufWriter, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::{environment, overwrite};
use crate::report::{self, Format, Report, Terminal};

pub struct Output {
    pub format: Format,
    file: Option<PathBuf>,
}

impl Output {
    /// Checks the request before any work is done. The first of `formats` is the default.
    pub fn new(options: &Options, formats: &[Format]) -> Result<Output> {
        Output::sparing(options, formats, &[])
    }

    /// For a command whose own flags name `inputs`, which the output must not replace.
    pub fn sparing(options: &Options, formats: &[Format], inputs: &[Option<&Path>]) -> Result<Output> {
        let format = options.format.or(formats.first().copied()).unwrap_or(Format::Table);
        let listed = formats.iter().map(Format::to_string).collect::<Vec<_>>().join(", ");
        ensure!(formats.contains(&format), "this command has no format {format}; it has {listed}");
        ensure!(format != Format::Parquet || cfg!(feature = "stats"), report::WITHOUT_STATS);
        let to_a_terminal = options.output.is_none() && std::io::stdout().is_terminal();
        ensure!(format != Format::Parquet || !to_a_terminal, "Parquet is binary; pass --output FILE");
        overwrite::refuse(options, inputs)?;
        Ok(Output { format, file: options.output.clone() })
    }

    pub fn write(&self, report: &dyn Report) -> Result<()> {
        let terminal = if self.file.is_some() { Terminal::default() } else { environment::terminal() };
        self.write_with(|out| report::write(report, self.format, terminal, out))
    }

    /// Succeeds only if all of it was written, even to a reader that has gone. Of the formats, only JSON says that it
    /// `is_empty`.
    pub fn deliver(&self, report: &dyn Report, is_empty: bool) -> Result<()> {
        if is_empty && self.format != Format::Json {
            return self.write_with(|_| Ok(()));
        }
        if self.file.is_some() {
            return self.write(report);
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        report::write(report, self.format, environment::terminal(), &mut out).context("cannot write the notices")
    }

    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        match &self.file {
            Some(file) => to_file(file, write).with_context(|| format!("cannot write {}", file.display())),
            None => to_stdout(write),
        }
    }
}

/// A reader sees the old file or the new one, never a part.
fn to_file(file: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let existing = std::fs::metadata(file).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file() || names_a_descriptor(file)) {
        return write(&mut BufWriter::new(std::fs::OpenOptions::new().append(true).open(file)?));
    }
    let file = overwrite::resolved(file);
    let permissions = existing.map(|existing| existing.permissions());
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(permissions.clone().unwrap_or(std::os::unix::fs::PermissionsExt::from_mode(0o666)));
    let draft = builder.prefix(".cronaudit-").tempfile_in(file.parent().unwrap_or(&file))?;
    if let Some(permissions) = permissions {
        // The umask may have shut out the old file's readers. Some file systems have no permissions to set.
        let _ = draft.as_file().set_permissions(permissions);
    }
    write(&mut BufWriter::new(draft.as_file()))?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// `/dev/stdout`, `/dev/fd/3` or a link to one. The file behind it is the caller's, and may be a log that it appends to.
fn names_a_descriptor(file: &Path) -> bool {
    const LINKS_FOLLOWED: usize = 8;
    let followed = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let is_a_descriptor = |path: PathBuf| {
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        folder.ends_with("fd") && (folder.starts_with("/dev") || folder.starts_with("/proc"))
    };
    std::iter::successors(Some(file.to_owned()), followed).take(LINKS_FOLLOWED).any(is_a_descriptor)
}

/// A reader that has had enough, such as `head`, is no error.
fn to_stdout(write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    match write(&mut BufWriter::new(std::io::stdout().lock())) {
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        other => other,
    }
}
