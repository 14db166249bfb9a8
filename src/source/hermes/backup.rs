//! Unpacks the stores of a `hermes backup` zip, and nothing else: it also holds credentials.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::layout;
use crate::limits;
use crate::source::files;
use crate::source::scratch::Scratch;

pub const MAGIC: &[u8] = b"PK\x03\x04";

pub struct Unpacked {
    pub folder: Scratch,
    /// Entries that could not be unpacked, each with its cause.
    pub problems: Vec<String>,
}

pub fn unpack(path: &Path) -> Result<Unpacked> {
    let file = files::open(path)?;
    let limit = (file.metadata()?.len().saturating_mul(limits::UNPACKED_RATIO))
        .clamp(limits::UNPACKED_FREELY, limits::UNPACKED_BYTES);
    let mut zip = zip::ZipArchive::new(std::io::BufReader::new(file))?;
    let is_a_spreadsheet = ["xl/workbook.xml", "content.xml"].iter().any(|name| zip.index_for_name(name).is_some());
    ensure!(!is_a_spreadsheet, "it is a spreadsheet; save its table of runs as CSV");
    let (mut wanted, mut problems) = (Vec::<(usize, PathBuf, u64)>::new(), Vec::new());
    for index in 0..zip.len() {
        let entry = match zip.by_index_raw(index) {
            Ok(entry) => entry,
            Err(error) => {
                problems.push(format!("entry {}: {error}", index + 1));
                continue;
            }
        };
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if let Some(inside) = layout::store_at(&name).filter(|_| !entry.is_symlink()) {
            wanted.push((index, inside.into(), entry.size()));
        }
    }
    let total = wanted.iter().fold(0, |total: u64, (_, _, size)| total.saturating_add(*size));
    ensure!(total <= limit, "its stores unpack to {} MiB, over the limit of {} MiB", total >> 20, limit >> 20);
    let folder = Scratch::new()?;
    for (index, name, size) in wanted {
        let mut extract = || -> Result<()> {
            // One byte more than it declares: the checksum is verified at the end, and a lie about the size shows.
            let written = std::io::copy(&mut zip.by_index(index)?.take(size + 1), &mut folder.create(&name)?)?;
            ensure!(written == size, "its size is not the declared one");
            Ok(())
        };
        if let Err(error) = extract() {
            let _ = std::fs::remove_file(folder.path().join(&name));
            problems.push(format!("{}: {error}", name.display()));
        }
    }
    Ok(Unpacked { folder, problems })
}
