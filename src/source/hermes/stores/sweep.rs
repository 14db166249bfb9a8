//! Reads nearly all of `state.db` in one pass over `messages`, which costs less than a seek for each session.

use rayon::prelude::*;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::shelves::{Place, Shelves};
use crate::source::hermes::message::{MessageReader, SESSION_ID};
use crate::source::hermes::records::Session;
use crate::source::hermes::session::{SESSIONS_PER_BATCH, SessionReader, Shape};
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
    pub shelves: &'a Shelves,
    pub reading: Reading<'a>,
}

/// The sessions to look out for, by `id_hash`.
type Lookout = FxHashMap<u64, Place>;

/// The sessions that a stretch touches; `None` for one that is left to a seek.
type Touched = Vec<(Place, Option<Session>)>;

/// One session's messages in one stretch.
struct Group {
    id: Box<[u8]>,
    place: Place,
    row_id: i64,
    messages: Vec<Message>,
    /// A seek will say what is wrong with it.
    has_a_fault: bool,
}

impl Sweep<'_> {
    /// Shelves each session whose own messages all lie in one stretch. `None` if it gave up, and what it has shelved
    /// may be incomplete.
    pub fn read(&self) -> Option<()> {
        let count = self.shelves.count();
        let mut lookout = Lookout::with_capacity_and_hasher(count, Default::default());
        lookout.extend(self.shelves.places().map(|place| (self.shelves.row(place).id_hash, place)));
        let bounds =
            |db: &Connection| db.query_row(sql!("hermes/message_bounds"), [], |row| Ok((row.get(0)?, row.get(1)?)));
        let (first, last): (i64, i64) = self.db.read(bounds).ok().filter(|_| lookout.len() == count)?;
        let length = last.checked_sub(first)? / (count / SESSIONS_PER_BATCH + 1) as i64 + 1;
        let starts: Vec<i64> = (first..=last).step_by(usize::try_from(length).ok()?).collect();
        let read = |ids: [i64; 2]| {
            let touched = self.db.read(|db| self.stretch(db, ids, &lookout)).ok()??;
            (self.reading.progress)(touched.len(), 0);
            self.shelves.put(touched);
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

    fn stretch(&self, db: &Connection, ids: [i64; 2], lookout: &Lookout) -> rusqlite::Result<Option<Touched>> {
        let Some(mut groups) = self.groups(db, ids, lookout)? else { return Ok(None) };
        groups.sort_by_key(|group| group.row_id);
        let row_ids: Vec<i64> = groups.iter().map(|group| group.row_id).collect();
        let mut reader = SessionReader::new(db, self.shape, self.spot, self.reading)?;
        let mut headers = reader.headers_in(db, &row_ids)?.into_iter().peekable();
        let mut touched = Vec::with_capacity(groups.len());
        for Group { id, place, messages, has_a_fault, .. } in groups {
            let session = match headers.next_if(|header| *header.id.as_bytes() == *id).filter(|_| !has_a_fault) {
                Some(header) => reader.build(&self.shelves.wanted(place), header, Some(messages))?,
                None => None,
            };
            let is_sound = std::mem::take(&mut reader.faults).is_empty();
            touched.push((place, session.filter(|_| is_sound)));
        }
        Ok(Some(touched))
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
                let (row_id, messages) = (self.shelves.row(place).id, Vec::with_capacity(12));
                groups.push(Group { id: id.into(), place, row_id, messages, has_a_fault: false });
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
