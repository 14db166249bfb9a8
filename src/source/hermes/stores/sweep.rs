//! Reads nearly all of `state.db` in one pass over `messages`, which costs far less than a seek for each session.

use std::collections::VecDeque;

use rayon::prelude::*;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::sessions::{SESSIONS_PER_BATCH, Shape, Wanted};
use crate::source::hermes::layout::Spot;
use crate::source::hermes::message::{Message, MessageReader, SESSION_ID};
use crate::source::hermes::records::Session;
use crate::source::hermes::session::{Header, SessionReader};
use crate::source::reading::{Interner, Reading};
use crate::source::sqlite::{BATCH, Cells, LiveDb, sql};

pub struct Sweep<'a> {
    pub db: &'a LiveDb,
    pub shape: &'a Shape,
    pub spot: &'a Spot,
    /// By ascending row id.
    pub wanted: &'a [Wanted<'a>],
    pub reading: Reading<'a>,
}

/// The sessions to look out for, by id: each one's place in `wanted`, and its row.
type Lookout<'a> = FxHashMap<&'a [u8], (usize, &'a Header)>;

/// Runs overlap in time, so the rows of a few sessions interleave. One that is closed too soon is met twice, and
/// left to a seek.
const INTERLEAVED: usize = 12;

/// A session whose rows are coming by.
struct Open<'a> {
    place: usize,
    header: &'a Header,
    messages: Vec<Message>,
}

impl Sweep<'_> {
    /// As `wanted`: each session that has no children and whose messages all lie in one stretch. The others need a
    /// seek, as do all after any error.
    pub fn read(&self) -> anyhow::Result<Vec<Option<Box<Session>>>> {
        let read_headers = |batch: &[Wanted]| self.db.read(|db| self.headers(db, batch));
        let headers: Vec<Vec<(usize, Header)>> =
            self.wanted.par_chunks(BATCH).map(read_headers).collect::<Result<_, _>>()?;
        let mut lookout = Lookout::with_capacity_and_hasher(self.wanted.len(), Default::default());
        for (batch, headers) in headers.iter().enumerate() {
            let childless = headers.iter().filter(|(_, header)| !self.shape.children.contains_key(&*header.id));
            lookout.extend(childless.map(|(place, header)| (header.id.as_bytes(), (batch * BATCH + place, header))));
        }
        let bounds =
            |db: &Connection| db.query_row(sql!("hermes/message_bounds"), [], |row| Ok((row.get(0)?, row.get(1)?)));
        let (first, last): (i64, i64) = self.db.read(bounds)?;
        let stretches = (self.wanted.len() / SESSIONS_PER_BATCH + 1) as i64;
        let length = last.saturating_sub(first) / stretches + 1;
        let read_stretch = |number: i64| {
            let from = first.saturating_add(number.saturating_mul(length));
            // The last stretch also takes what has been written meanwhile.
            let to = if number + 1 == stretches { i64::MAX } else { from.saturating_add(length - 1) };
            let sessions = self.db.read(|db| self.stretch(db, [from, to], &lookout));
            (self.reading.progress)(sessions.as_ref().map_or(0, Vec::len), 0);
            sessions
        };
        let found: Vec<_> = (0..stretches).into_par_iter().map(read_stretch).collect::<Result<_, _>>()?;
        let mut sessions: Vec<Option<Box<Session>>> = self.wanted.iter().map(|_| None).collect();
        let mut seen = vec![false; self.wanted.len()];
        for (place, session) in found.into_iter().flatten() {
            sessions[place] = session.filter(|_| !std::mem::replace(&mut seen[place], true));
        }
        Ok(sessions)
    }

    /// Each with its place in the batch.
    fn headers(&self, db: &Connection, batch: &[Wanted]) -> rusqlite::Result<Vec<(usize, Header)>> {
        let (mut headers, mut words) = (Vec::with_capacity(batch.len()), Interner::default());
        let mut statement = db.prepare(&self.shape.session_statement)?;
        let mut rows =
            statement.query([batch.first(), batch.last()].map(|wanted| wanted.map(|wanted| wanted.row_id)))?;
        while let Some(row) = rows.next()? {
            if let Ok(place) = batch.binary_search_by_key(&row.integer(15), |wanted| Some(wanted.row_id)) {
                headers.push((place, Header::read(row, &mut words, self.reading)));
            }
        }
        Ok(headers)
    }

    fn stretch(
        &self,
        db: &Connection,
        ids: [i64; 2],
        lookout: &Lookout,
    ) -> rusqlite::Result<Vec<(usize, Option<Box<Session>>)>> {
        let mut reader = SessionReader::new(db, self.shape, self.spot, self.reading)?;
        let mut message_reader = MessageReader::new(self.reading);
        let (mut sessions, mut for_a_seek) = (Vec::new(), Vec::new());
        let mut close = |Open { place, header, messages }| {
            reader
                .build(&self.wanted[place], header.clone(), Some(messages))
                .map(|session| sessions.push((place, session)))
        };
        // The newest first.
        let mut open: VecDeque<Open> = VecDeque::new();
        let mut statement = db.prepare(&self.shape.message_range_statement)?;
        let mut rows = statement.query(ids)?;
        while let Some(row) = rows.next()? {
            let id = row.bytes(SESSION_ID);
            let index = match open.iter().position(|open| open.header.id.as_bytes() == id) {
                Some(index) => index,
                None => {
                    let Some((place, header)) = lookout.get(id).copied() else { continue };
                    open.push_front(Open { place, header, messages: Vec::with_capacity(12) });
                    if open.len() > INTERLEAVED {
                        open.pop_back().map_or(Ok(()), &mut close)?;
                    }
                    0
                }
            };
            open[index].messages.extend(message_reader.read(row));
            // Met twice, it is left to a seek, which says what was wrong.
            if message_reader.oversized.pop().is_some() {
                for_a_seek.push((open[index].place, None));
            }
        }
        open.into_iter().try_for_each(close)?;
        sessions.append(&mut for_a_seek);
        Ok(sessions)
    }
}
