//! `cron/runs/<job>.jsonl`: a line for each finished run, and the same under the name that a migration gave it.

use std::sync::LazyLock;

use arcstr::ArcStr;
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::entry::{self, FallbackFields, RawRunRecord, RecordMaker};
use super::records::{FolderRecords, RecordLocation};
use crate::history::{Store, StoreKind};
use crate::limits::LINE_BYTES;
use crate::say::{Message, say};
use crate::source::files;
use crate::source::json::text;
use crate::source::reach::{Floors, Index};
use crate::source::reading::Reading;
use crate::source::store_path::{StorePath, note_failure};
use crate::time::Time;

pub struct RunLogs {
    /// Each with its job.
    logs: Vec<(ArcStr, StorePath)>,
    pub store: Store,
    pub index: Index<()>,
}

/// The job whose log has this name.
pub fn job_of(name: &str) -> Option<&str> {
    let (job, rest) = name.rsplit_once(".jsonl")?;
    let repeat = rest.strip_prefix(".migrated.").is_some_and(|number| number.parse::<u32>().is_ok());
    (!job.is_empty() && (matches!(rest, "" | ".migrated") || repeat)).then_some(job)
}

impl RunLogs {
    pub fn open(folder: &StorePath) -> RunLogs {
        let (mut store, mut index) = (folder.store(StoreKind::Ledger), Index::new(0.0));
        let names = files::names(&folder.path).inspect_err(|error| note_failure(&mut store, error)).unwrap_or_default();
        let mut logs = Vec::new();
        // macOS leaves a `._` file beside each one that it copies.
        for name in names.iter().filter(|name| !name.starts_with("._")) {
            let file = folder.join(name);
            match job_of(name) {
                Some(job) => logs.push((ArcStr::from(job), file)),
                None => log::debug!("passed over {}: its name is not that of a job's log", file.path.display()),
            }
        }
        let starts: Vec<Vec<Time>> = logs.par_iter().map(|(_, store_path)| starts_in(store_path)).collect();
        for ((job, _), starts) in logs.iter().zip(starts) {
            for at in starts {
                store.saw(at);
                index.add(job, at, ());
            }
        }
        RunLogs { logs, store, index }
    }

    /// The most logs that one job has. They may hold the same records.
    pub fn most_copies(&self) -> usize {
        self.logs.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max().unwrap_or(0)
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading, records: &mut FolderRecords) {
        let read_one = |(job, store_path): &(ArcStr, StorePath)| read(job, store_path, floors.of(job), reading);
        for (mut log, problems) in self.logs.par_iter().with_max_len(1).map(read_one).collect::<Vec<_>>() {
            records.runs.append(&mut log.runs);
            records.holes.append(&mut log.holes);
            problems.into_iter().for_each(|problem| self.store.skip(problem));
        }
    }
}

fn starts_in(store_path: &StorePath) -> Vec<Time> {
    let mut starts = Vec::new();
    // `read` meets the same fault, and names it.
    let _ = files::each_line(&store_path.path, |_, line| starts.extend(start_of(line)));
    starts
}

/// A line's time, without parsing it. Inside a JSON string every quote is escaped, so this finds only keys.
fn start_of(line: &str) -> Option<Time> {
    static KEYS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["\"runAtMs\":", "\"ts\":"].map(Finder::new));
    let value = KEYS.iter().find_map(|key| line.get(key.find(line.as_bytes())? + key.needle().len()..))?;
    entry::time(value.split([',', '}']).next()?.trim().parse().ok()?)
}

fn read(job: &ArcStr, store_path: &StorePath, floor: Time, reading: Reading) -> (FolderRecords, Vec<Message>) {
    let (mut log, mut problems) = (FolderRecords::default(), Vec::new());
    let (mut maker, name) = (RecordMaker::new(&store_path.name, reading), store_path.name.clone());
    let (mut oldest, mut previous) = (Time::MAX, None);
    let result = files::each_line(&store_path.path, |number, line| {
        let start = start_of(line);
        oldest = start.map_or(oldest, |start| oldest.min(start));
        if line.trim().is_empty() || start.is_some_and(|start| start < floor) {
            return;
        }
        let entry = serde_json::from_str::<RawRunRecord>(line).ok();
        if entry.as_ref().and_then(|entry| text(entry.action)).is_some_and(|action| action != "finished") {
            return;
        }
        match entry.and_then(|entry| maker.record(job, RecordLocation::Line(number), &entry, FallbackFields::default()))
        {
            Some(record) => {
                previous = Some(record.started_at);
                log.runs.push(Box::new(record));
            }
            None => {
                log.holes.extend(previous.map(|at| (job.clone(), at.plus(0.001))));
                problems.push(unreadable(name.clone(), number, line));
            }
        }
    });
    if let Some(error) = result.err().filter(|error| !files::is_missing(error)) {
        problems.push(Message::verbatim(format!("{name}: {error}")));
        log.holes.push((job.clone(), Time::MAX));
    }
    if let Some(first) = log.runs.iter_mut().find(|record| record.started_at <= oldest) {
        first.held_from = Some(first.started_at);
    }
    (log, problems)
}

fn unreadable(name: ArcStr, number: u64, line: &str) -> Message {
    let limit = LINE_BYTES >> 20;
    if line.len() < LINE_BYTES {
        say!(en: "{name}: line {number} is not a run record", zh: "{name}：第 {number} 行不是运行记录")
    } else {
        say!(en: "{name}: line {number} is longer than the limit of {limit} MiB", zh: "{name}：第 {number} 行超过 {limit} MiB 的上限")
    }
}
