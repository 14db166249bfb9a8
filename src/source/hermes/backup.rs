//! Unpacks the stores of a `hermes backup` zip, and nothing else: it also holds credentials.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::layout;
use crate::limits;
use crate::say::{Message, Problem, say};
use crate::source::files;
use crate::source::scratch::TemporaryFolder;

pub const MAGIC: &[u8] = b"PK\x03\x04";

pub struct Unpacked {
    pub folder: TemporaryFolder,
    /// Entries that could not be unpacked, each with its cause.
    pub problems: Vec<Message>,
}

pub fn unpack(path: &Path) -> Result<Unpacked> {
    let file = files::open(path)?;
    let limit = (file.metadata()?.len().saturating_mul(limits::UNPACKED_RATIO))
        .clamp(limits::UNPACKED_FREELY, limits::UNPACKED_BYTES);
    let mut zip = zip::ZipArchive::new(std::io::BufReader::new(file))?;
    let is_a_spreadsheet = ["xl/workbook.xml", "content.xml"].iter().any(|name| zip.index_for_name(name).is_some());
    ensure!(
        !is_a_spreadsheet,
        Problem(say!(
            en: "it is a spreadsheet; save its table of runs as CSV",
            zh: "这是电子表格；请把运行表另存为 CSV"
        ))
    );
    let (mut wanted, mut problems) = (Vec::<(usize, PathBuf, u64)>::new(), Vec::new());
    for index in 0..zip.len() {
        let entry = match zip.by_index_raw(index) {
            Ok(entry) => entry,
            Err(error) => {
                let (number, error) = (index + 1, error.to_string());
                problems.push(say!(en: "entry {number}: {error}", zh: "第 {number} 项：{error}"));
                continue;
            }
        };
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        if let Some(inside) = layout::store_at(&name).filter(|_| !entry.is_symlink()) {
            wanted.push((index, inside.into(), entry.size()));
        }
    }
    let total = wanted.iter().fold(0, |total: u64, (_, _, size)| total.saturating_add(*size));
    if total > limit {
        let (total, limit) = (total >> 20, limit >> 20);
        anyhow::bail!(Problem(say!(
            en: "its stores unpack to {total} MiB, over the limit of {limit} MiB",
            zh: "解压后有 {total} MiB，超过 {limit} MiB 的上限"
        )));
    }
    let folder = TemporaryFolder::new()?;
    for (index, name, size) in wanted {
        let mut extract = || -> Result<()> {
            // One byte more than it declares: the checksum is verified at the end, and a lie about the size shows.
            let written = std::io::copy(&mut zip.by_index(index)?.take(size + 1), &mut folder.create(&name)?)?;
            ensure!(written == size, Problem(say!(en: "its size is not the declared one", zh: "大小与声明的不符")));
            Ok(())
        };
        if let Err(error) = extract() {
            let _ = std::fs::remove_file(folder.path().join(&name));
            problems.push(Message::from(&error).at(name.display()));
        }
    }
    Ok(Unpacked { folder, problems })
}
