//! Keeps the marks on a run in its home's state file.

use std::collections::{BTreeSet, HashSet};

use super::audited::Audited;
use super::error::{AppError, Result};
use super::find;
use super::state::StateFile;
use crate::audit::{Author, Correction, Judged, Mark, RunIds};
use crate::checks::{RunKey, Verdict};
use crate::history::{Origin, Outcome, Run};
use crate::limits::NOTE_CHARS;
use crate::text::masked;
use crate::time::{Span, Time};

impl Correction {
    /// Refuses a verdict that no mark can give, and masks the note.
    pub fn checked(verdict: Verdict, note: Option<&str>, author: Author, at: Time) -> Result<Correction> {
        if !Mark::VERDICTS.contains(&verdict) {
            return Err(AppError::usage(format!("a mark is ok, quiet, degraded or silent_success, not {verdict}")));
        }
        if note.is_some_and(|note| note.chars().count() > NOTE_CHARS) {
            return Err(AppError::usage(format!("the note is over the limit of {NOTE_CHARS} characters")));
        }
        let note = note.map(str::trim).filter(|note| !note.is_empty()).map(|note| masked(note).into_owned());
        Ok(Correction { verdict, note, author, at })
    }
}

impl Audited {
    /// Marks runs of one job. A person's mark replaces a person's, and a model's a model's.
    ///
    /// This audit does not show the new marks; the next one does.
    pub fn mark(&self, runs: &[RunKey], correction: &Correction) -> Result<Vec<Mark>> {
        let marks = runs.iter().map(|key| self.new_mark(self.audit.run(*key), correction));
        let marks = marks.collect::<Result<Vec<Mark>>>()?;
        let Some(first) = marks.first() else { return Ok(marks) };
        let runs: HashSet<&RunKey> = runs.iter().collect();
        let writing = self.state_of(&first.home)?.lock()?;
        writing.clear_marks(|old| {
            let is_alike = old.is_by_a_model() == first.is_by_a_model() && old.job_id == first.job_id;
            is_alike && old.find_in(&self.audit.history).is_some_and(|key| runs.contains(&key))
        })?;
        marks.iter().try_for_each(|mark| writing.add_mark(mark))?;
        writing.commit()?;
        Ok(marks)
    }

    /// Fails if the state file of any of these runs cannot be written.
    pub fn ensure_can_mark(&self, runs: impl Iterator<Item = RunKey>) -> Result<()> {
        let history = &self.audit.history;
        let homes: BTreeSet<&str> = runs.map(|key| history.profile_of(&history.jobs[key.job]).home.as_str()).collect();
        for home in homes {
            self.state_of(home)?.lock()?.commit()?;
        }
        Ok(())
    }

    /// Takes back the mark of the run that a name means, also if the run itself is no longer on record.
    /// A model's mark under a person's then counts again.
    pub fn clear_mark(&self, name: &str) -> Result<Mark> {
        let history = &self.audit.history;
        let is_orphan = |mark: &&Mark| mark.ids.all().any(|id| id == name) && mark.find_in(history).is_none();
        let mark = match self.audit.marks.iter().find(is_orphan) {
            Some(orphan) => orphan,
            None => {
                let marked = self.audit.run(find::run(&self.view(), name)?).marked();
                &marked.ok_or_else(|| AppError::usage(format!("the run `{name}` has no mark")))?.mark
            }
        };
        let writing = self.state_of(&mark.home)?.lock()?;
        let its_run = mark.find_in(history);
        writing.clear_marks(|old| match its_run {
            Some(key) => old.is_by_a_model() == mark.is_by_a_model() && old.find_in(history) == Some(key),
            None => (&old.job_id, &old.ids.run) == (&mark.job_id, &mark.ids.run),
        })?;
        writing.commit()?;
        Ok(mark.clone())
    }

    pub(super) fn state_of(&self, home: &str) -> Result<&StateFile> {
        let state = self.states.iter().find(|state| state.home == home);
        state.ok_or_else(|| AppError::usage("there is no place for the state file; pass --state FILE"))
    }

    fn new_mark(&self, judged: Judged, correction: &Correction) -> Result<Mark> {
        let Judged { job, run, .. } = judged;
        if !judged.can_be_marked() {
            return Err(refusal(judged));
        }
        let profile = self.audit.history.profile_of(job);
        Ok(Mark {
            home: profile.home.clone(),
            profile: profile.name.clone(),
            job_id: job.id.to_string(),
            job_name: job.name.clone(),
            span: Span::new(run.at, run.last_seen()),
            ids: RunIds::of(run),
            correction: fitted_to(run, correction),
            origin: Origin::file(&self.state_of(&profile.home)?.path.display().to_string().into()),
        })
    }
}

/// Whether a healthy run is `ok` or `quiet` is on record, and no matter for a model.
fn fitted_to(run: &Run, correction: &Correction) -> Correction {
    let mut fitted = correction.clone();
    if correction.author == Author::Model && correction.verdict.is_healthy() {
        fitted.verdict = if run.silence.is_some() { Verdict::Quiet } else { Verdict::Ok };
    }
    fitted
}

fn refusal(Judged { run, judgement, verdict, .. }: Judged) -> AppError {
    let id = run.short_id();
    match judgement.cause() {
        Some(cause) if run.outcome != Outcome::InFlight => {
            AppError::usage(format!("the scheduler itself recorded that {id} went wrong, and no mark can change that"))
                .hint("To quiet its cause until a day of your choice, put this in the config:")
                .hint(format!("  [[ack]]\n  cause = \"{}\"\n  until = YYYY-MM-DD", cause.id))
        }
        _ => AppError::usage(format!("{id} is {verdict}; only a run that was recorded as a success can be marked"))
            .hint("A failure can be quieted with an [[ack]] in the config."),
    }
}
