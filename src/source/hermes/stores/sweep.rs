//! Reads nearly all of `state.db` in one pass over `messages`, which costs less than a seek for each session.

use rayon::prelude::*;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::session_buffer::{BufferIndex, SessionBuffer};
use crate::source::hermes::message::{MessageReader, SESSION_ID};
use crate::source::hermes::records::RunSession;
use crate::source::hermes::session::{SESSIONS_PER_BATCH, SessionReader, SessionsLayout};
use crate::source::reading::Reading;
use crate::source::sqlite::{BATCH, Cells, LiveDb, sql};
use crate::source::store_path::StorePath;
use crate::source::transcript::{TranscriptMessage, id_hash};

/// Where the ids have great gaps, one stretch could hold the whole table.
const MOST_MESSAGES_AT_ONCE: usize = 20 * BATCH;
/// Few runs overlap, and the messages of so few sessions are still in the processor's cache when they are closed.
const MOST_OPEN: usize = 48;

pub struct MessageScan<'a> {
    pub db: &'a LiveDb,
    pub shape: &'a SessionsLayout,
    pub store_path: &'a StorePath,
    pub buffer: &'a SessionBuffer,
    pub reading: Reading<'a>,
}

/// The sessions to look out for, by `id_hash`.
type WantedSessions = FxHashMap<u64, BufferIndex>;

/// The sessions that a stretch touches; `None` for one that is left to a seek.
type SweptSessions = Vec<(BufferIndex, Option<RunSession>)>;

/// One session's messages, as far as the sweep has come.
struct PartialSession {
    id: Box<[u8]>,
    place: BufferIndex,
    messages: Vec<TranscriptMessage>,
    /// A seek will say what is wrong with it.
    has_a_fault: bool,
}

impl MessageScan<'_> {
    /// Stores each session whose own messages lie close together. `None` if it gave up, and what it has stored
    /// may be incomplete.
    pub fn read(&self) -> Option<()> {
        let count = self.buffer.count();
        let mut wanted = WantedSessions::with_capacity_and_hasher(count, Default::default());
        wanted.extend(self.buffer.places().map(|place| (self.buffer.row(place).id_hash, place)));
        let bounds =
            |db: &Connection| db.query_row(sql!("hermes/message_bounds"), [], |row| Ok((row.get(0)?, row.get(1)?)));
        let (first, last): (i64, i64) = self.db.read(bounds).ok().filter(|_| wanted.len() == count)?;
        let length = last.checked_sub(first)? / (count / SESSIONS_PER_BATCH + 1) as i64 + 1;
        let starts: Vec<i64> = (first..=last).step_by(usize::try_from(length).ok()?).collect();
        let read = |ids: [i64; 2]| {
            let touched = self.db.read(|db| self.stretch(db, ids, &wanted)).ok()??;
            (self.reading.progress)(touched.len(), 0);
            self.buffer.put(touched);
            Some(())
        };
        // One at a time, so that no thread is left with a long tail.
        starts
            .par_iter()
            .with_max_len(1)
            .try_for_each(|from| read([*from, from.saturating_add(length - 1).min(last)]))?;
        // Read after all the others, so that no session is seen to have ended while its last message is missed.
        read([last.checked_add(1)?, i64::MAX])
    }

    /// `None` if it holds too many messages.
    fn stretch(
        &self,
        db: &Connection,
        ids: [i64; 2],
        wanted: &WantedSessions,
    ) -> rusqlite::Result<Option<SweptSessions>> {
        let mut messages = MessageReader::new(self.reading);
        let mut sessions = SessionReader::new(db, self.shape, self.store_path, self.reading)?;
        let (mut open, mut touched) = (Vec::new(), Vec::with_capacity(SESSIONS_PER_BATCH + MOST_OPEN));
        let mut statement = db.prepare(&self.shape.message_range_statement)?;
        let mut rows = statement.query(ids)?;
        for _ in 0..MOST_MESSAGES_AT_ONCE {
            let Some(row) = rows.next()? else {
                self.close(&mut open, &mut sessions, &mut touched)?;
                return Ok(Some(touched));
            };
            if let Some(group) = group_of(row.bytes(SESSION_ID), &mut open, wanted) {
                group.messages.extend(messages.read(row));
                group.has_a_fault |= !messages.oversized.is_empty();
                messages.oversized.clear();
            }
            if open.len() == MOST_OPEN {
                self.close(&mut open[..MOST_OPEN / 2], &mut sessions, &mut touched)?;
                open.drain(..MOST_OPEN / 2);
            }
        }
        Ok(None)
    }

    /// Makes sessions of the groups' messages. One that has more messages further on will be put twice.
    fn close(
        &self,
        groups: &mut [PartialSession],
        reader: &mut SessionReader,
        touched: &mut SweptSessions,
    ) -> rusqlite::Result<()> {
        let row_id = |group: &PartialSession| self.buffer.row(group.place).id;
        groups.sort_by_key(row_id);
        let row_ids: Vec<i64> = groups.iter().map(row_id).collect();
        let mut headers = reader.headers_in(&row_ids)?.into_iter().peekable();
        for PartialSession { id, place, messages, has_a_fault } in groups {
            let session = match headers.next_if(|header| *header.id.as_bytes() == **id).filter(|_| !*has_a_fault) {
                Some(header) => reader.build(&self.buffer.wanted(*place), header, Some(std::mem::take(messages)))?,
                None => None,
            };
            let is_sound = std::mem::take(&mut reader.faults).is_empty();
            touched.push((*place, session.filter(|_| is_sound)));
        }
        Ok(())
    }
}

/// The open group of a session, which is opened if need be. `None` for a session that is not wanted.
fn group_of<'a>(
    id: &[u8],
    open: &'a mut Vec<PartialSession>,
    wanted: &WantedSessions,
) -> Option<&'a mut PartialSession> {
    if open.last().is_some_and(|latest| *latest.id == *id) {
        return open.last_mut();
    }
    let place = *wanted.get(&id_hash(id))?;
    let Some(index) = open.iter().rposition(|group| group.place == place) else {
        open.push(PartialSession { id: id.into(), place, messages: Vec::with_capacity(12), has_a_fault: false });
        return open.last_mut();
    };
    let group = open.get_mut(index)?;
    group.has_a_fault |= *group.id != *id;
    Some(group)
}
