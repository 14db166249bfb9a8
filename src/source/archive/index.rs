//! Finds the records that a command needs, without going through the others. The cost does not grow with age.

use arcstr::ArcStr;
use rusqlite::{Connection, params};

use super::record::{Purpose, RecordKind};
use crate::source::reach::{Dated, Depth, Floors, Unread};
use crate::source::sqlite::{Cells, columns, each_row, sql};
use crate::time::{DAY, Span, Time};

/// A record of no one job, such as a restart or a send, is read if it lies this near to a run that is read.
const NEAR_A_RUN: f64 = DAY;

/// The records of one kind that one profile holds of one job, or of none.
pub struct RecordGroup {
    pub kind: RecordKind,
    pub profile: String,
    pub job: Option<ArcStr>,
    pub count: usize,
    pub oldest: Time,
    /// Of records that show runs: the times of the last few before the window, from which the job's floor is set.
    before_the_window: Vec<Time>,
}

impl Dated for RecordGroup {
    fn each_job(&self, visit: &mut dyn FnMut(&ArcStr, Vec<Time>)) {
        if let Some(job) = &self.job {
            visit(job, self.before_the_window.clone());
        }
    }

    fn slack(&self) -> f64 {
        self.kind.slack
    }
}

/// A kind that a later release added is left out.
pub fn groups(db: &Connection, kinds: &[RecordKind], depth: &Depth) -> rusqlite::Result<Vec<RecordGroup>> {
    let statement = if has_bookkeeping(db)? { sql!("archive/groups") } else { sql!("archive/groups_uncounted") };
    let mut groups = Vec::new();
    each_row(db, statement, |row| {
        let Some(kind) = kinds.iter().find(|kind| kind.name.as_bytes() == row.bytes(0)) else { return };
        groups.push(RecordGroup {
            kind: *kind,
            profile: row.text(1).unwrap_or_default().into_owned(),
            job: row.get::<_, String>(2).ok().map(ArcStr::from),
            count: usize::try_from(row.integer(3).unwrap_or_default()).unwrap_or_default(),
            oldest: row.integer(4).unwrap_or_default().into(),
            before_the_window: Vec::new(),
        });
    })?;
    for group in groups.iter_mut().filter(|group| group.shows_runs()) {
        let since = group.job.as_ref().map_or(depth.since, |job| depth.since_for(job));
        group.before_the_window = group.times_before(db, since.minus(group.kind.slack), depth.lookback.max(1))?;
    }
    Ok(groups)
}

pub fn has_bookkeeping(db: &Connection) -> rusqlite::Result<bool> {
    Ok(!columns(db, "record_counts")?.is_empty())
}

/// The row ids of the records to read, in ascending order.
pub fn wanted_rows(db: &Connection, groups: &[RecordGroup], floors: &Floors) -> rusqlite::Result<Vec<i64>> {
    let mut rows = Vec::new();
    let mut run_times = Vec::new();
    for group in groups {
        let Some(job) = &group.job else { continue };
        let from = match group.kind.purpose {
            // The snapshot before the first run that is read says how the job was defined by then.
            Purpose::Job => group.times_before(db, floors.needed_from(job), 1)?.pop().unwrap_or(Time::MIN),
            Purpose::Run | Purpose::Note => floors.of(job).minus(group.kind.slack),
        };
        let found = group.rows_in(db, Span::new(from, Time::MAX))?;
        if group.shows_runs() {
            run_times.extend(found.iter().map(|(_, at)| *at));
        }
        rows.extend(found);
    }
    let spans = spans_near(run_times, floors.since());
    for group in groups.iter().filter(|group| group.job.is_none()) {
        for span in &spans {
            rows.extend(group.rows_in(db, *span)?);
        }
    }
    let mut ids: Vec<i64> = rows.into_iter().map(|(id, _)| id).collect();
    ids.sort_unstable();
    ids.dedup();
    Ok(ids)
}

/// The time around each run, and all time from the window's start or the last run on.
fn spans_near(mut run_times: Vec<Time>, since: Time) -> Vec<Span> {
    run_times.retain(|at| *at < since);
    run_times.sort_unstable();
    let mut spans: Vec<Span> = Vec::new();
    for at in run_times {
        match spans.last_mut() {
            Some(last) if at.minus(NEAR_A_RUN) <= last.to => last.to = at.plus(NEAR_A_RUN),
            _ => spans.push(Span::new(at.minus(NEAR_A_RUN), at.plus(NEAR_A_RUN))),
        }
    }
    // With no earlier run to go by, everything is read.
    let from = spans.pop().map_or(Time::MIN, |last| last.from);
    spans.push(Span::new(from, Time::MAX));
    spans
}

impl RecordGroup {
    pub fn shows_runs(&self) -> bool {
        self.kind.purpose == Purpose::Run
    }

    /// Its records below a floor. `None` unless one surely lies there.
    pub fn unread(&self, db: &Connection, floor: Time) -> rusqlite::Result<Option<Unread>> {
        if self.oldest.plus(self.kind.slack) >= floor {
            return Ok(None);
        }
        let from = floor.plus(self.kind.slack).micros();
        let mut statement = db.prepare_cached(sql!("archive/count_from"))?;
        let read: u32 =
            statement.query_row(params![self.kind.name, self.profile, self.job.as_deref(), from], |row| row.get(0))?;
        Ok(Some(Unread { count: self.count.saturating_sub(read as usize), oldest: self.oldest }))
    }

    fn times_before(&self, db: &Connection, moment: Time, most: usize) -> rusqlite::Result<Vec<Time>> {
        let most = i64::try_from(most).unwrap_or(i64::MAX);
        let mut statement = db.prepare_cached(sql!("archive/times_before"))?;
        let values = params![self.kind.name, self.profile, self.job.as_deref(), moment.micros(), most];
        statement.query_map(values, |row| Ok(row.integer(0).unwrap_or_default().into()))?.collect()
    }

    /// Each with its row id and its time.
    fn rows_in(&self, db: &Connection, span: Span) -> rusqlite::Result<Vec<(i64, Time)>> {
        let mut statement = db.prepare_cached(sql!("archive/rows_between"))?;
        let values = params![self.kind.name, self.profile, self.job.as_deref(), span.from.micros(), span.to.micros()];
        statement.query_map(values, |row| Ok((row.get(0)?, row.integer(1).unwrap_or_default().into())))?.collect()
    }
}
