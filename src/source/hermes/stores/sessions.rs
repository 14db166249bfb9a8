//! `state.db`: finds the sessions of cron runs without reading any other.

use std::collections::HashMap;

use rayon::prelude::*;
use rusqlite::Connection;

use super::session_buffer::{BufferIndex, SessionBuffer};
use super::settings::Settings;
use super::sweep::MessageScan;
use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::database;
use crate::source::hermes::by_job::ByJob;
use crate::source::hermes::records::{ExecutionLink, RunSession};
use crate::source::hermes::session::{SESSIONS_PER_BATCH, SessionReader, SessionRow, SessionsLayout, legacy_id};
use crate::source::reach::{Floors, Index};
use crate::source::reading::Reading;
use crate::source::sqlite::{Cells, LiveDb, columns, each_row, fit, sql};
use crate::source::store_path::StorePath;
use crate::source::transcript::id_hash;
use crate::time::{DAY, Time};

pub struct Sessions<'a> {
    store_path: &'a StorePath,
    db: Option<LiveDb>,
    pub store: Store,
    pub survey: SessionsSurvey,
}

/// What the indexes tell.
#[derive(Default)]
pub struct SessionsSurvey {
    /// The first session of each run.
    pub index: Index<SessionRow>,
    admissions: HashMap<i64, ExecutionLink>,
    shape: SessionsLayout,
    /// Of every kind.
    all_sessions: usize,
}

impl SessionsSurvey {
    fn of(db: &Connection, store: &mut Store, settings: &Settings) -> rusqlite::Result<SessionsSurvey> {
        let mut survey = SessionsSurvey::default();
        let (of_sessions, of_messages) = (columns(db, "sessions")?, columns(db, "messages")?);
        if of_sessions.is_empty() || of_messages.is_empty() {
            store.damage(say!(
                en: "it lacks the table `sessions` or `messages`",
                zh: "缺少 `sessions` 或 `messages` 表"
            ));
            return Ok(survey);
        }
        let has = |columns: &[String], name: &str| columns.iter().any(|column| column == name);
        survey.shape.session_statement = fit(sql!("hermes/sessions"), &of_sessions);
        let messages = fit(sql!("hermes/messages"), &of_messages);
        survey.shape.message_statement = [&messages, sql!("hermes/messages_of_session")].join("\n");
        survey.shape.message_range_statement = [&messages, sql!("hermes/messages_between")].join("\n");
        survey.shape.old_schema = !has(&of_messages, "compacted");
        if has(&of_sessions, "parent_session_id") {
            each_row(db, sql!("hermes/session_parents"), |row| {
                survey
                    .shape
                    .children
                    .entry(row.text(1).unwrap_or_default().into_owned())
                    .or_default()
                    .extend(row.integer(0));
            })?;
        }
        let starts = starts(db)?;
        let start_of = |row_id| starts.get(starts.binary_search_by_key(&row_id, |(id, _)| *id).ok()?)?.1;
        survey.all_sessions = starts.len();
        let mut admitted = admissions(db)?;
        each_row(db, sql!("hermes/session_ids"), |row| {
            let (Some(row_id), Some(id)) = (row.integer(0), row.text(1)) else { return };
            let admission = if admitted.is_empty() { None } else { admitted.remove(&*id) };
            let job = admission.as_ref().map(|(job, _)| job.as_str());
            let Some(job) = job.or_else(|| legacy_id(&id).map(|(job, _)| job)) else { return };
            match start_of(row_id) {
                Some(at) => {
                    store.saw(at);
                    survey.index.add(job, at, SessionRow { id: row_id, id_hash: id_hash(id.as_bytes()) });
                    survey.admissions.extend(admission.map(|(_, admission)| (row_id, admission)));
                }
                None => store.skip(say!(
                    en: "session {id} has no readable start",
                    zh: "会话 {id} 的开始时间无法读取",
                    id = id.to_string()
                )),
            }
        })?;
        // Pruning is on by default in the builds that also record the last activity.
        let prunes = settings.prunes_sessions.unwrap_or_else(|| has(&of_sessions, "last_activity_at"));
        let kept = settings.session_days.unwrap_or(90.0) * DAY;
        let held = store.newest.zip(store.oldest).map_or(0.0, |(newest, oldest)| newest.since(oldest));
        store.retention = (prunes && !store.is_snapshot && held > 0.9 * kept).then_some(kept);
        Ok(survey)
    }
}

impl<'a> Sessions<'a> {
    pub fn open(store_path: &'a StorePath, settings: &Settings) -> Sessions<'a> {
        let (store, db, survey) =
            database::open(store_path, StoreKind::Sessions, |db, store| SessionsSurvey::of(db, store, settings));
        Sessions { store_path, db, store, survey }
    }

    pub fn load(&mut self, floors: &Floors, reading: Reading) -> ByJob<RunSession> {
        let Some(db) = &self.db else { return ByJob::default() };
        let SessionsSurvey { index, admissions, shape, all_sessions } = std::mem::take(&mut self.survey);
        let buffer = SessionBuffer::new(index.into_wanted(floors), admissions);
        let count = buffer.count();
        (reading.progress)(0, count);
        // A sweep also passes over every chat, so it pays only where runs are nearly all there is.
        let is_dense = count >= 2 * SESSIONS_PER_BATCH && count * 4 >= all_sessions * 3;
        let sweep = MessageScan { db, shape: &shape, store_path: self.store_path, buffer: &buffer, reading };
        let is_swept = is_dense && sweep.read().is_some();
        let seek = |places: &[BufferIndex]| {
            let read = db.read(|db| {
                let mut reader = SessionReader::new(db, &shape, self.store_path, reading)?;
                let sessions = places.iter().map(|place| Ok((*place, reader.run(&buffer.wanted(*place))?)));
                Ok((sessions.collect::<rusqlite::Result<Vec<_>>>()?, reader.faults))
            });
            (reading.progress)(places.len(), 0);
            let (sessions, faults) = read?;
            buffer.put(sessions);
            Ok(faults)
        };
        let batches: Vec<anyhow::Result<_>> =
            buffer.vacate(!is_swept).par_chunks(SESSIONS_PER_BATCH).map(seek).collect();
        for batch in batches {
            let faults = batch.inspect_err(|error| self.store.damage(error)).unwrap_or_default();
            faults.into_iter().for_each(|fault| fault.note_in(&mut self.store));
        }
        buffer.into_sessions()
    }
}

/// Each session's row and start, by row.
fn starts(db: &Connection) -> rusqlite::Result<Vec<(i64, Option<Time>)>> {
    let mut starts = Vec::new();
    each_row(db, sql!("hermes/session_starts"), |row| {
        starts.extend(row.integer(0).map(|id| (id, row.number(1).and_then(Time::from_epoch))));
    })?;
    starts.sort_unstable();
    Ok(starts)
}

/// By session id: the job, and the link to the execution.
fn admissions(db: &Connection) -> rusqlite::Result<HashMap<String, (String, ExecutionLink)>> {
    let (mut admitted, present) = (HashMap::new(), columns(db, "session_admissions")?);
    if !present.is_empty() {
        each_row(db, &fit(sql!("hermes/admissions"), &present), |row| {
            let request = row.text(0).unwrap_or_default();
            let parts = request.strip_prefix("cron:").and_then(|rest| rest.rsplit_once(':'));
            if let (Some((job, execution)), Some(session)) = (parts, row.text(2)) {
                let admission = ExecutionLink { execution_id: execution.into(), outcome: row.text(1).map(Into::into) };
                admitted.insert(session.into_owned(), (job.to_owned(), admission));
            }
        })?;
    }
    Ok(admitted)
}
