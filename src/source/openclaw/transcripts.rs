//! Finds each run's transcript under `agents/`: in a file, or in the rows of an agent's database.
//!
//! People's chats lie there too. Only a session that a run names is opened, and only that run's part is kept.

use arcstr::ArcStr;
use rayon::prelude::*;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use rustc_hash::FxHashMap;

use super::records::{RunRecord, SessionStore};
use super::turns::{ParseCache, RunTranscripts, TurnBounds, TurnSplitter};
use crate::history::{Condition, Store, StoreKind};
use crate::limits;
use crate::say::{Message, say};
use crate::source::reading::Reading;
use crate::source::sqlite::{BATCH, Cells, columns, is_local, sql};
use crate::source::store_path::{StorePath, note_failure};
use crate::source::{database, files};
use crate::text::lossy;

/// A session has about ten events.
const SESSIONS_PER_BATCH: usize = BATCH / 10;

/// The runs of one session, oldest first.
type RunsOfSession<'a> = Vec<&'a mut RunRecord>;

/// Gives each run its session, where that survives, and returns the stores that were looked into.
pub fn attach(agents: &StorePath, runs: &mut [Box<RunRecord>], reading: Reading) -> Vec<Store> {
    let mut stores = Vec::new();
    let mut by_id: FxHashMap<ArcStr, RunsOfSession> = FxHashMap::default();
    for run in runs {
        if let Some(id) = run.session_id.clone() {
            by_id.entry(id).or_default().push(run);
        }
    }
    let mut sessions: Vec<(ArcStr, RunsOfSession)> = by_id.into_iter().collect();
    sessions.iter_mut().for_each(|(_, runs)| runs.sort_by_key(|run| run.started_at));
    sessions.sort_by_key(|(_, runs)| runs.first().map(|run| run.started_at));
    for (_, agent) in agents.folders(&mut stores) {
        let finders = [(in_a_database as Finder, "agent/openclaw-agent.sqlite"), (in_files, "sessions")];
        for (find, place) in finders {
            let mut store = find(&agent.join(place), &mut sessions, reading);
            for (_, runs) in sessions.extract_if(.., |(_, runs)| runs.iter().any(|run| run.session.is_some())) {
                runs.iter().filter(|run| run.session.is_some()).for_each(|run| store.saw(run.started_at));
            }
            stores.extend((store.records > 0 || store.condition == Condition::Damaged).then_some(store));
        }
    }
    stores
}

type Finder = fn(&StorePath, &mut [(ArcStr, RunsOfSession)], Reading) -> Store;

/// The session whose transcript has this name. One that was deleted or reset is only renamed.
pub fn session_of(name: &str) -> Option<&str> {
    let (id, rest) = name.split_once(".jsonl")?;
    (rest.is_empty() || rest.starts_with(".deleted.") || rest.starts_with(".reset.")).then_some(id)
}

fn in_files(folder: &StorePath, sessions: &mut [(ArcStr, RunsOfSession)], reading: Reading) -> Store {
    let mut store = folder.store(StoreKind::Transcripts);
    let names = files::names(&folder.path).inspect_err(|error| note_failure(&mut store, error)).unwrap_or_default();
    // The names are sorted, so the plain one is the last to be put in.
    let by_id: FxHashMap<&str, &String> =
        names.iter().rev().filter_map(|name| Some((session_of(name)?, name))).collect();
    if !names.is_empty() {
        let others = names.len().saturating_sub(sessions.iter().filter(|(id, _)| by_id.contains_key(&**id)).count());
        log::debug!("passed over {others} files in {}: no run that was read names them", folder.path.display());
    }
    let read_batch = |batch: &mut [(ArcStr, RunsOfSession)]| {
        let (mut known, mut problems) = (ParseCache::default(), Vec::new());
        for (name, runs) in batch.iter_mut().filter_map(|(id, runs)| Some((by_id.get(&**id)?, runs))) {
            let (store_path, mut splitter) =
                (folder.join(name), TurnSplitter::new(&TurnBounds::of(runs), &mut known, reading));
            let result = files::each_line_within(&store_path.path, limits::MESSAGE_BYTES, |number, line| {
                if !line.trim().is_empty() && !splitter.add(number as i64, line) {
                    let name = store_path.name.clone();
                    problems
                        .push(say!(en: "{name}: line {number} is not an event", zh: "{name}：第 {number} 行不是事件"));
                }
            });
            match result {
                Ok(()) => share_out(splitter.finish(&store_path.name, SessionStore::File), runs),
                // Pruned since the listing.
                Err(error) if files::is_missing(&error) => {}
                Err(error) => problems.push(Message::verbatim(format!("{}: {error}", store_path.name))),
            }
        }
        problems
    };
    let problems: Vec<Message> = sessions.par_chunks_mut(SESSIONS_PER_BATCH / 10).flat_map_iter(read_batch).collect();
    problems.into_iter().for_each(|problem| store.skip(problem));
    store
}

/// The statements that fit a database.
#[derive(Default)]
struct AgentTables {
    events: Option<&'static str>,
    keeps_deleted: bool,
}

fn in_a_database(store_path: &StorePath, sessions: &mut [(ArcStr, RunsOfSession)], reading: Reading) -> Store {
    let (mut store, db, tables) = database::open(store_path, StoreKind::Transcripts, |db, _| {
        let present = columns(db, "transcript_events")?;
        let compresses = present.iter().any(|column| column == "event_zstd");
        let events = if compresses { sql!("openclaw/events") } else { sql!("openclaw/plain_events") };
        let keeps_deleted = !columns(db, "session_transcript_archives")?.is_empty();
        Ok(AgentTables { events: (!present.is_empty()).then_some(events), keeps_deleted })
    });
    let Some((db, events)) = db.zip(tables.events) else { return store };
    let read_batch = |batch: &mut [(ArcStr, RunsOfSession)]| {
        let wanted: Vec<_> = batch.iter().map(|(id, runs)| (id.clone(), TurnBounds::of(runs))).collect();
        let read = db.read(|db| {
            let mut reader = EventReader {
                db,
                events: db.prepare(events)?,
                file: store_path.name.clone(),
                known: ParseCache::default(),
                reading,
                problems: Vec::new(),
                keeps_deleted: tables.keeps_deleted,
            };
            let sessions = wanted.iter().map(|(id, bounds)| reader.session(id, bounds));
            Ok((sessions.collect::<rusqlite::Result<Vec<_>>>()?, reader.problems))
        });
        let (sessions, problems) = read?;
        batch.iter_mut().zip(sessions).for_each(|((_, runs), parts)| share_out(parts, runs));
        anyhow::Ok(problems)
    };
    for read in sessions.par_chunks_mut(SESSIONS_PER_BATCH).map(read_batch).collect::<Vec<_>>() {
        let problems = read.inspect_err(|error| store.damage(error)).unwrap_or_default();
        problems.into_iter().for_each(|problem| store.skip(problem));
    }
    store
}

fn share_out(parts: RunTranscripts, runs: &mut RunsOfSession) {
    runs.iter_mut().zip(parts).for_each(|(run, part)| run.session = part);
}

struct EventReader<'a> {
    db: &'a Connection,
    events: rusqlite::Statement<'a>,
    keeps_deleted: bool,
    file: ArcStr,
    known: ParseCache,
    reading: Reading<'a>,
    problems: Vec<Message>,
}

impl EventReader<'_> {
    fn session(&mut self, id: &ArcStr, bounds: &[TurnBounds]) -> rusqlite::Result<RunTranscripts> {
        match self.read(id, bounds) {
            Err(error) if is_local(&error) => {
                let (id, error) = (id.clone(), error.to_string());
                self.problems.push(say!(en: "session {id}: {error}", zh: "会话 {id}：{error}"));
                Ok(RunTranscripts::new())
            }
            other => other,
        }
    }

    fn read(&mut self, id: &ArcStr, bounds: &[TurnBounds]) -> rusqlite::Result<RunTranscripts> {
        let mut splitter = TurnSplitter::new(bounds, &mut self.known, self.reading);
        let mut note = |row: i64| {
            let id = id.clone();
            self.problems
                .push(say!(en: "row {row} of session {id} is not an event", zh: "会话 {id} 的第 {row} 行不是事件"));
        };
        let (mut rows, mut store) = (self.events.query([&**id])?, SessionStore::Deleted);
        while let Some(row) = rows.next()? {
            store = SessionStore::Events;
            // The event was moved to cold storage, and half a transcript would mislead.
            if row.get_ref(1)? == ValueRef::Null && row.get_ref(2)? == ValueRef::Null {
                return Ok(RunTranscripts::new());
            }
            let (number, unpacked) = (row.integer(0).unwrap_or_default(), unpack(row.bytes(2)));
            if !splitter.add(number, &row.text(1).unwrap_or_else(|| lossy(&unpacked))) {
                note(number);
            }
        }
        if store == SessionStore::Deleted && self.keeps_deleted {
            let mut statement = self.db.prepare_cached(sql!("openclaw/deleted_session"))?;
            if let Some(row) = statement.query([&**id])?.next()? {
                let number = row.integer(0).unwrap_or_default();
                let bytes = if row.bytes(1) == b"zstd" { unpack(row.bytes(2)) } else { row.bytes(2).to_vec() };
                if !lossy(&bytes).trim().split('\n').all(|line| splitter.add(number, line)) {
                    note(number);
                }
            }
        }
        Ok(splitter.finish(&self.file, store))
    }
}

/// Empty for a frame that is damaged, or that unpacks to more than the limit.
fn unpack(frame: &[u8]) -> Vec<u8> {
    let decoder = (!frame.is_empty()).then(|| ruzstd::decoding::StreamingDecoder::new(frame).ok()).flatten();
    decoder.and_then(|decoder| files::read_all(decoder, limits::MESSAGE_BYTES).ok()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(200))]

        #[test]
        fn any_frame_is_unpacked_or_refused(event in "(high|water|[0-9潮]){1,60}", place: usize, byte: u8) {
            let mut frame = compress_to_vec(event.as_bytes(), CompressionLevel::Fastest);
            proptest::prop_assert_eq!(unpack(&frame), event.as_bytes());
            let place = place % frame.len();
            frame[place] = byte;
            unpack(&frame);
            unpack(&frame[..place]);
        }
    }
}
