//! `cron/output/<job>/<end time>.md`: one document for each finished run.

use chrono::NaiveDateTime;
use rayon::prelude::*;

use super::wall_clock;
use crate::history::{Store, StoreKind};
use crate::say::Message;
use crate::source::files;
use crate::source::hermes::by_job::ByJob;
use crate::source::hermes::document::{self, Unreadable};
use crate::source::hermes::records::Output;
use crate::source::reach::{Floors, Index, ZONE_SLACK};
use crate::source::reading::Reading;
use crate::source::spot::Spot;
use crate::source::spot::note_failure;
use crate::time::Time;

const NAME_FORMAT: &str = "%Y-%m-%d_%H-%M-%S.md";
const KEPT_FILES: i64 = 50;
/// So many of a job's latest documents are searched for its instructions: a closed gate leaves no prompt.
const RECENT: usize = 50;

pub struct Outputs {
    folder: Spot,
    /// Its times are on the wall clock until the home's zone is known.
    pub store: Store,
    pub index: Index<NaiveDateTime>,
}

impl Outputs {
    pub fn open(folder: Spot, retention: Option<i64>) -> Outputs {
        let mut store = folder.store(StoreKind::Outputs);
        let mut index = Index::new(ZONE_SLACK);
        let kept = usize::try_from(retention.unwrap_or(KEPT_FILES)).unwrap_or(0);
        for job in files::names(&folder.path).inspect_err(|error| note_failure(&mut store, error)).unwrap_or_default() {
            let names = files::names(&folder.path.join(&job)).unwrap_or_else(|error| {
                // A name with a dot is a file, or a link to one, that a job keeps there itself.
                if !files::is_missing(&error) && !job.contains('.') {
                    store.damage(Message::from(&error).at(&job));
                }
                Vec::new()
            });
            let stamps: Vec<NaiveDateTime> = names.iter().filter_map(|name| stamp(name)).collect();
            for stamp in &stamps {
                let at = Time::from(stamp.and_utc());
                store.saw(at);
                index.add(&job, at, *stamp);
            }
            if let [first, .., last] = stamps[..]
                && (kept - kept / 10..=kept).contains(&stamps.len())
            {
                let span = (last - first).as_seconds_f64();
                store.retention = Some(store.retention.map_or(span, |shortest| shortest.min(span)));
            }
        }
        Outputs { folder, store, index }
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading) -> ByJob<Output> {
        let mut wanted: Vec<_> = self.index.wanted(floors).collect();
        wanted.sort_unstable();
        (reading.progress)(0, wanted.len());
        let read = |(place, &(job, stamp)): (usize, &(&arcstr::ArcStr, &NaiveDateTime))| {
            let is_recent = wanted.get(place + RECENT).is_none_or(|(later, _)| *later != job);
            (reading.progress)(1, 0);
            let spot = self.folder.join(&format!("{job}/{}", file_name(*stamp)));
            let bytes = match files::read(&spot.path, crate::limits::FILE_BYTES) {
                Ok(bytes) => bytes,
                // Pruned since the listing.
                Err(error) if files::is_missing(&error) => return Ok(None),
                Err(error) => return Err(Message::from(&error).at(&spot.name)),
            };
            match document::parse(&crate::text::lossy(&bytes), is_recent, reading) {
                Ok(document) => {
                    let (file, job_id) = (spot.name, job.clone());
                    Ok(Some(Output { file, job_id, stamp: *stamp, is_archived: false, document }))
                }
                Err(Unreadable::NotARun) => Ok(None),
                Err(Unreadable::Malformed(cause)) => Err(Message::from(cause).at(&spot.name)),
            }
        };
        let results: Vec<_> = wanted.par_iter().enumerate().map(read).collect();
        let mut outputs =
            ByJob::with_room(wanted.chunk_by(|a, b| a.0 == b.0).map(|of_job| (of_job[0].0, of_job.len())));
        for result in results {
            match result {
                Ok(output) => output.into_iter().for_each(|output| outputs.push(output)),
                Err(problem) => self.store.skip(problem),
            }
        }
        outputs
    }
}

pub fn file_name(stamp: NaiveDateTime) -> String {
    stamp.format(NAME_FORMAT).to_string()
}

/// `None` for the files that a job keeps there itself.
fn stamp(name: &str) -> Option<NaiveDateTime> {
    let shape = name.bytes().map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    wall_clock(name).filter(|_| shape.eq(*b"0000-00-00_00-00-00.md"))
}
