//! The table of marks.

use anyhow::{Context, Result};
use rusqlite::{Connection, Row, params};

use super::file::{LockedStateFile, StateFile};
use crate::audit::{Correction, Mark, RunIds};
use crate::history::{Origin, StoreTable};
use crate::source::sqlite::sql;
use crate::time::{Span, Time};

impl StateFile {
    pub fn marks(&self) -> Result<Vec<Mark>> {
        self.read(|db| Ok(self.marks_in(db)?.into_iter().map(|(_, mark)| mark).collect()))
    }

    pub(super) fn marks_in(&self, db: &Connection) -> Result<Vec<(i64, Mark)>> {
        db.prepare(sql!("state/marks"))?.query_and_then([], |row| Ok((row.get(0)?, self.mark(row)?)))?.collect()
    }

    fn mark(&self, row: &Row) -> Result<Mark> {
        let time = |column| row.get::<_, i64>(column).map(Time::from);
        let word = |column| row.get::<_, String>(column);
        Ok(Mark {
            home: self.home.clone(),
            profile: row.get("profile")?,
            job_id: row.get("job_id")?,
            job_name: row.get("job_name")?,
            span: Span::new(time("began_at")?, time("ended_at")?),
            ids: RunIds {
                run: row.get("run_id")?,
                execution: row.get("execution_id")?,
                session: row.get("session_id")?,
                output_file: row.get("output_file")?,
            },
            correction: Correction {
                verdict: word("verdict")?.parse().context("a mark has no known verdict")?,
                note: row.get("note")?,
                author: word("author")?.parse().context("a mark has no known author")?,
                at: time("marked_at")?,
            },
            origin: Origin::row(&self.path.display().to_string().into(), StoreTable("marks"), row.get(0)?),
        })
    }
}

impl LockedStateFile<'_> {
    pub fn clear_marks(&self, fits: impl Fn(&Mark) -> bool) -> Result<()> {
        let work = || {
            let marks = self.file.marks_in(&self.db)?;
            let mut rows = marks.iter().filter(|(_, mark)| fits(mark));
            Ok(rows.try_for_each(|(row, _)| self.db.execute(sql!("state/clear_mark"), [row]).map(drop))?)
        };
        work().map_err(|error| self.file.unwritten(error))
    }

    pub fn add_mark(&self, mark: &Mark) -> Result<()> {
        let Mark { profile, job_id, job_name, span, ids, correction, .. } = mark;
        let values = params![
            profile,
            job_id,
            job_name,
            span.from.micros(),
            span.to.micros(),
            ids.run,
            ids.execution,
            ids.session,
            ids.output_file,
            correction.verdict.to_string(),
            correction.note,
            correction.author.to_string(),
            correction.at.micros(),
        ];
        self.db.execute(sql!("state/store_mark"), values).map(drop).map_err(|error| self.file.unwritten(error.into()))
    }
}
