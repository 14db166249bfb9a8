//! Reads nearly all of `state.db` in one pass over `messages`, which costs far less than a seek for each session.

use rayon::prelude::*;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::source::hermes::message::{MessageReader, SESSION_ID};
use crate::source::hermes::records::Session;
use crate::source::hermes::session::{SESSIONS_PER_BATCH, SessionReader, Shape, Wanted};
use crate::source::reading::Reading;
use crate::source::spot::Spot;
use crate::source::sqlite::{BATCH, Cells, LiveDb, sql};
use crate::source::transcript::{Message, id_hash};

/// Where the ids have great gaps, one stretch could hold the whole table.
const MOST_MESSAGES_AT_ONCE: usize = 20 * BATCH;

pub struct Sweep<'a> {
    pub db: &'a LiveDb,
    pub shape: &'a Shape,
    pub spot: &'a Spot,
    pub wanted: &'a [Wanted<'a>],
    pub reading: Reading<'a>,
}

/// The sessions to look out for: by `id_hash`, each one's place in `wanted`.
type Lookout = FxHashMap<u64, usize>;

/// The sessions that a stretch touches, by their place; `None` for one that is left to a seek.
type Touched = Vec<(usize, Option<Box<Session>>)>;

/// One session's messages in one stretch.
struct Group {
    id: Box<[u8]>,
    place: usize,
    messages: Vec<Message>,
    /// A seek will say what is wrong with it.
    has_a_fault: bool,
}

impl Sweep<'_> {
    /// As `wanted`: each session whose own messages all lie in one stretch. The others need a seek, as do all if
    /// this gives up.
    pub fn read(&self) -> Option<Vec<Option<Box<Session>>>> {
        let lookout: Lookout = self.wanted.iter().map(|wanted| wanted.row.id_hash).zip(0..).collect();
        let bounds =
            |db: &Connection| db.query_row(sql!("hermes/message_bounds"), [], |row| Ok((row.get(0)?, row.get(1)?)));
        let (first, last): (i64, i64) = self.db.read(bounds).ok().filter(|_| lookout.len() == self.wanted.len())?;
        let length = last.checked_sub(first)? / (self.wanted.len() / SESSIONS_PER_BATCH + 1) as i64 + 1;
        let starts: Vec<i64> = (first..=last).step_by(usize::try_from(length).ok()?).collect();
        let read = |ids: [i64; 2]| {
            let touched = self.db.read(|db| self.stretch(db, ids, &lookout)).ok()??;
            (self.reading.progress)(touched.len(), 0);
            Some(touched)
        };
        let stretches = starts.par_iter().map(|from| read([*from, from.saturating_add(length - 1).min(last)]));
        let mut stretches: Vec<Touched> = stretches.collect::<Option<_>>()?;
        // Read after all the others, so that no session is seen to have ended while its last message is missed.
        stretches.push(read([last.checked_add(1)?, i64::MAX])?);

        let mut sessions: Vec<Option<Box<Session>>> = self.wanted.iter().map(|_| None).collect();
        let mut seen = vec![false; self.wanted.len()];
        for (place, session) in stretches.into_iter().flatten() {
            let is_split = std::mem::replace(&mut seen[place], true);
            sessions[place] = session.filter(|_| !is_split);
        }
        Some(sessions)
    }

    fn stretch(&self, db: &Connection, ids: [i64; 2], lookout: &Lookout) -> rusqlite::Result<Option<Touched>> {
        let Some(mut groups) = self.groups(db, ids, lookout)? else { return Ok(None) };
        let row_id = |group: &Group| self.wanted[group.place].row.id;
        groups.sort_by_key(row_id);
        let row_ids: Vec<i64> = groups.iter().map(row_id).collect();
        let mut reader = SessionReader::new(db, self.shape, self.spot, self.reading)?;
        let mut headers = reader.headers_in(db, &row_ids)?.into_iter().peekable();
        let build = |Group { id, place, messages, has_a_fault }| {
            let header = headers.next_if(|header| *header.id.as_bytes() == *id).filter(|_| !has_a_fault);
            let session = header.map(|header| reader.build(&self.wanted[place], header, Some(messages))).transpose()?;
            let is_sound = std::mem::take(&mut reader.faults).is_empty();
            Ok((place, session.flatten().filter(|_| is_sound)))
        };
        groups.into_iter().map(build).collect::<rusqlite::Result<_>>().map(Some)
    }

    /// `None` if they hold too many messages.
    fn groups(&self, db: &Connection, ids: [i64; 2], lookout: &Lookout) -> rusqlite::Result<Option<Vec<Group>>> {
        let (mut groups, mut indexes) = (Vec::<Group>::new(), FxHashMap::<u64, Option<usize>>::default());
        let mut reader = MessageReader::new(self.reading);
        let mut statement = db.prepare(&self.shape.message_range_statement)?;
        let mut rows = statement.query(ids)?;
        for _ in 0..MOST_MESSAGES_AT_ONCE {
            let Some(row) = rows.next()? else { return Ok(Some(groups)) };
            let id = row.bytes(SESSION_ID);
            let index = *indexes.entry(id_hash(id)).or_insert_with_key(|hash| {
                let place = *lookout.get(hash)?;
                groups.push(Group { id: id.into(), place, messages: Vec::with_capacity(12), has_a_fault: false });
                Some(groups.len() - 1)
            });
            if let Some(group) = index.and_then(|index| groups.get_mut(index)) {
                group.messages.extend(reader.read(row));
                group.has_a_fault |= !std::mem::take(&mut reader.oversized).is_empty() || *group.id != *id;
            }
        }
        Ok(None)
    }
}
