//! `cron/output/<job>/<end time>.md`: one document for each finished run.

use std::io;
use std::path::Path;

use arcstr::ArcStr;
use chrono::NaiveDateTime;
use rayon::prelude::*;

use super::wall_clock;
use crate::history::{Store, StoreKind};
use crate::say::Message;
use crate::source::files;
use crate::source::hermes::by_job::ByJob;
use crate::source::hermes::document::{self, Unreadable};
use crate::source::hermes::records::OutputFile;
use crate::source::reach::{Floors, Index, ZONE_SLACK};
use crate::source::reading::Reading;
use crate::source::store_path::{StorePath, note_failure};
use crate::time::Time;

const KEPT_FILES: i64 = 50;
/// So many of a job's latest documents are searched for its instructions: a closed gate leaves no prompt.
const RECENT: usize = 50;
/// Fewer files are read sooner than they are handed to another thread.
const FEWEST_FOR_A_THREAD: usize = 50;

pub struct Outputs {
    folder: StorePath,
    /// Its times are on the wall clock until the home's zone is known.
    pub store: Store,
    pub index: Index<ListedFile>,
}

#[derive(Default)]
pub struct ListedFile {
    name: String,
    stamp: NaiveDateTime,
    /// Its folder lists it as a regular file, so it needs no second look before it is opened.
    is_regular: bool,
}

impl Outputs {
    pub fn open(folder: StorePath, retention: Option<i64>) -> Outputs {
        let mut store = folder.store(StoreKind::Outputs);
        let mut index = Index::new(ZONE_SLACK);
        let kept = usize::try_from(retention.unwrap_or(KEPT_FILES)).unwrap_or(0);
        let jobs = files::names(&folder.path).inspect_err(|error| note_failure(&mut store, error)).unwrap_or_default();
        let listings: Vec<_> = jobs.par_iter().map(|job| list(&folder.path.join(job))).collect();
        for (job, listing) in jobs.iter().zip(listings) {
            let listed = listing.unwrap_or_else(|error| {
                // A name with a dot is a file, or a link to one, that a job keeps there itself.
                if !files::is_missing(&error) && !job.contains('.') {
                    store.damage(Message::from(&error).at(job));
                }
                Vec::new()
            });
            if let [first, .., last] = &listed[..]
                && (kept - kept / 10..=kept).contains(&listed.len())
            {
                let span = (last.stamp - first.stamp).as_seconds_f64();
                store.retention = Some(store.retention.map_or(span, |shortest| shortest.min(span)));
            }
            for file in listed {
                let at = Time::from(file.stamp.and_utc());
                store.saw(at);
                index.add(job, at, file);
            }
        }
        Outputs { folder, store, index }
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading) -> ByJob<OutputFile> {
        let mut wanted = std::mem::take(&mut self.index).into_wanted(floors);
        wanted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        (reading.progress)(0, wanted.iter().map(|(_, listed)| listed.len()).sum());
        let read_job = |(job, listed): (ArcStr, Vec<ListedFile>)| {
            let read = JobFolder { store_path: self.folder.join(&job), job: &job, reading }.read_all(&listed);
            (reading.progress)(listed.len(), 0);
            (job, read)
        };
        let mut outputs = ByJob::default();
        for (job, (of_job, problems)) in wanted.into_par_iter().map(read_job).collect::<Vec<_>>() {
            outputs.add(job, of_job);
            problems.into_iter().for_each(|problem| self.store.skip(problem));
        }
        outputs
    }
}

/// A job's documents, oldest first.
fn list(folder: &Path) -> io::Result<Vec<ListedFile>> {
    let mut listed = Vec::new();
    for entry in files::entries(folder)? {
        let entry = entry?;
        if let Ok(name) = entry.file_name().into_string()
            && let Some(stamp) = stamp(&name)
        {
            listed.push(ListedFile { name, stamp, is_regular: entry.file_type().is_ok_and(|kind| kind.is_file()) });
        } else {
            log::debug!("passed over {}: its name is not the time of a run", entry.path().display());
        }
    }
    listed.sort_unstable_by_key(|file| file.stamp);
    Ok(listed)
}

struct JobFolder<'a> {
    store_path: StorePath,
    job: &'a ArcStr,
    reading: Reading<'a>,
}

impl JobFolder<'_> {
    /// The documents, and what is wrong with the others.
    fn read_all(&self, listed: &[ListedFile]) -> (Vec<OutputFile>, Vec<Message>) {
        let mut results: Vec<_> =
            listed.par_iter().with_min_len(FEWEST_FOR_A_THREAD).map(|file| self.read(file, false)).collect();
        // Every prompt repeats the instructions, so they are taken from the latest alone.
        let mut recent = results.iter_mut().zip(listed).rev().take(RECENT);
        let latest =
            recent.find(|(result, _)| matches!(result, Ok(Some(read)) if read.document.prompt.digest.is_some()));
        if let Some((result, file)) = latest {
            *result = self.read(file, true);
        }
        let mut problems = Vec::new();
        let sound = results.into_iter().filter_map(|result| result.map_err(|problem| problems.push(problem)).ok()?);
        (sound.collect(), problems)
    }

    /// `None` for a file that is no run, or has been pruned since the listing.
    fn read(&self, file: &ListedFile, with_instructions: bool) -> Result<Option<OutputFile>, Message> {
        let StorePath { path, name, .. } = self.store_path.join(&file.name);
        let opened = if file.is_regular { files::open_listed(&path) } else { files::open(&path) };
        let bytes = match opened.and_then(|opened| files::read_all(opened, crate::limits::FILE_BYTES)) {
            Ok(bytes) => bytes,
            Err(error) if files::is_missing(&error) => return Ok(None),
            Err(error) => return Err(Message::from(&error).at(&name)),
        };
        match document::parse(&crate::text::lossy(&bytes), with_instructions, self.reading) {
            Ok(document) => {
                let job_id = self.job.clone();
                Ok(Some(OutputFile { file: name, job_id, stamp: file.stamp, is_archived: false, document }))
            }
            Err(Unreadable::NotARun) => {
                log::debug!("passed over {}: it is not the record of a run", path.display());
                Ok(None)
            }
            Err(Unreadable::Malformed(cause)) => Err(Message::from(cause).at(&name)),
        }
    }
}

/// `None` for the files that a job keeps there itself.
fn stamp(name: &str) -> Option<NaiveDateTime> {
    let shape = name.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    wall_clock(name).filter(|_| shape.eq(*b"0000-00-00_00-00-00.md"))
}
