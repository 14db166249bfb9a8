//! Matches one job's records one to one, by containment in time.

use std::collections::HashMap;

use arcstr::ArcStr;
use thin_vec::{ThinVec, thin_vec};

use super::owners::{JobRecords, RunRecords};
use super::site::Site;
use crate::source::hermes::records::*;
use crate::time::{HOUR, MINUTE, Time};

/// File names are cut to whole seconds, and clocks are read in turn.
const JITTER: f64 = 2.0;
/// From the end of a session to its output file.
const WRITE_UP: f64 = 2.0 * MINUTE;
/// From the output file to the end of delivery and bookkeeping.
const SEND_UP: f64 = 10.0 * MINUTE;

/// The records of one run.
pub struct Draft<'a> {
    pub execution: Option<&'a Execution>,
    pub session: Option<&'a mut Session>,
    /// With its time.
    pub output: Option<(&'a mut Output, Time)>,
    pub usage: Option<Box<UsageLine>>,
    pub lines: ThinVec<(Time, LogLine)>,
    /// Entries of `jobs.json` that have it as their last run.
    pub entries: ThinVec<JobEntry>,
    /// The earliest and the latest time that a record of this run may bear.
    pub from: Time,
    to: Time,
    /// Its end, where a record gives it.
    pub end: Option<Time>,
}

impl Draft<'_> {
    fn new(from: Time, to: Time, end: Option<Time>) -> Self {
        let (lines, entries) = (ThinVec::new(), ThinVec::new());
        Draft { execution: None, session: None, output: None, usage: None, lines, entries, from, to, end }
    }

    pub fn line(&self, event: LogEvent) -> Option<&(Time, LogLine)> {
        self.lines.iter().rfind(|(_, line)| line.event == event)
    }

    /// Microseconds between its end and a moment.
    fn off_end(&self, at: Time) -> i64 {
        self.end.map_or(i64::MAX, |end| (end.micros() - at.micros()).abs())
    }

    /// Whether it was refused before it began, and so left nothing in any other store.
    fn never_began(&self) -> bool {
        self.execution
            .as_ref()
            .is_some_and(|row| row.started_at.is_none() && row.finished_at.is_some() && &*row.status != "unknown")
    }
}

/// One job's drafts, by `from`.
pub struct Drafts<'a>(pub Vec<Draft<'a>>);

impl<'a> Drafts<'a> {
    pub fn match_up(records: &'a mut RunRecords, site: &Site) -> Drafts<'a> {
        let mut drafts = Drafts(Vec::with_capacity(records.executions.len().max(records.sessions.len())));
        let mut executions: Vec<&Execution> = records.executions.iter().collect();
        executions.sort_by(|a, b| (a.claimed_at, &a.id).cmp(&(b.claimed_at, &b.id)));
        executions.dedup_by(|a, b| a.id == b.id);
        drafts.add_executions(executions);
        let mut sessions: Vec<&mut Session> = records.sessions.iter_mut().collect();
        sessions.sort_by(|a, b| (a.started_at, &a.id).cmp(&(b.started_at, &b.id)));
        drafts.add_sessions(sessions);
        let mut outputs: Vec<&mut Output> = records.outputs.iter_mut().collect();
        outputs.sort_by_key(|output| output.stamp);
        drafts.add_outputs(outputs, site);
        drafts
    }

    fn add_executions(&mut self, executions: Vec<&'a Execution>) {
        for row in executions {
            let from = row.started_at.unwrap_or(row.claimed_at);
            // The finish of an `unknown` row is the time of the sweep that found it.
            let end = row.finished_at.filter(|_| &*row.status != "unknown");
            let to = row.finished_at.unwrap_or(Time::MAX);
            self.0.push(Draft { execution: Some(row), ..Draft::new(from, to, end) });
        }
        self.sort();
        let mut next_start = Time::MAX;
        for draft in self.0.iter_mut().rev().filter(|draft| !draft.never_began()) {
            if draft.end.is_none() {
                draft.to = draft.to.min(next_start).min(draft.from.plus(6.0 * HOUR));
            }
            next_start = draft.from;
        }
    }

    fn add_sessions(&mut self, sessions: Vec<&'a mut Session>) {
        let mut by_id: Option<HashMap<ArcStr, usize>> = None;
        let mut alone = Vec::new();
        for session in sessions {
            let place = match &session.admission {
                Some(admission) => {
                    let ids = self
                        .0
                        .iter()
                        .enumerate()
                        .filter_map(|(place, d)| Some((d.execution.as_ref()?.id.clone(), place)));
                    by_id.get_or_insert_with(|| ids.collect()).get(&admission.execution_id).copied()
                }
                None => self.around(session.started_at, JITTER).find(|place| self.0[*place].session.is_none()),
            };
            match place {
                Some(place) => self.0[place].session = Some(session),
                None => {
                    let end = session.ended_at.filter(|_| session.end_reason.as_deref() != Some("startup_orphan_reap"));
                    let last_sign = session.last_message_at.unwrap_or(session.started_at);
                    // A file is not rewritten while its run fails to reach the model, which can take many retries.
                    let patience = if session.from_file { HOUR } else { SEND_UP };
                    let to = end.map_or(last_sign.plus(patience), |end| end.plus(WRITE_UP));
                    let draft = Draft::new(session.started_at, to, end);
                    alone.push(Draft { session: Some(session), ..draft });
                }
            }
        }
        self.extend(alone);
    }

    fn add_outputs(&mut self, outputs: Vec<&'a mut Output>, site: &Site) {
        let mut alone = Vec::new();
        for output in outputs {
            let instants = site.zone.instants(output.stamp);
            let in_zone =
                instants.earliest().into_iter().chain(instants.latest().filter(|_| instants.single().is_none()));
            // The home may have been in another zone then; the run's own records say which.
            let as_utc = Time::from(output.stamp.and_utc());
            let elsewhere = site.offsets.iter().map(|offset| (as_utc.minus(f64::from(*offset)), Some(*offset)));
            let run_at = |(at, offset): (Time, Option<i32>)| {
                let fits = |draft: &Draft| {
                    let own = draft
                        .execution
                        .as_ref()
                        .and_then(|row| row.offset)
                        .or(draft.session.as_ref().and_then(|s| s.offset));
                    let has_no_agent = |session: &Session| {
                        output.document.is_script || (session.from_file && output.document.prompt.digest.is_none())
                    };
                    draft.output.is_none()
                        && !draft.session.as_deref().is_some_and(has_no_agent)
                        && offset.is_none_or(|offset| own == Some(offset))
                };
                Some((self.ending_at(at, JITTER, fits)?, at))
            };
            // In the repeated hour of autumn, a name can fit a run of each pass.
            let nearest =
                in_zone.filter_map(|at| run_at((at, None))).min_by_key(|(place, at)| self.0[*place].off_end(*at));
            let found = nearest.or_else(|| elsewhere.into_iter().find_map(run_at));
            match found {
                Some((place, at)) => {
                    let draft = &mut self.0[place];
                    draft.end = draft.end.or(Some(at).filter(|_| draft.execution.is_none()));
                    draft.output = Some((output, at));
                }
                None => {
                    let at = site.zone.instant(output.stamp);
                    alone.push(Draft { output: Some((output, at)), ..Draft::new(at, at, Some(at)) });
                }
            }
        }
        self.extend(alone);
    }

    /// Adds the records that only annotate a run. With `stand_alone`, they make runs of their own.
    pub fn annotate(&mut self, records: &mut JobRecords, stand_alone: bool) {
        if stand_alone {
            self.add_logged_runs(&records.lines);
        }
        let mut alone = Vec::new();
        for line in std::mem::take(&mut records.usage) {
            match self.ending_at(line.at, JITTER, |draft| draft.usage.is_none()) {
                Some(place) => self.0[place].usage = Some(Box::new(line)),
                None if stand_alone => {
                    let draft = Draft::new(line.at.minus(line.seconds.unwrap_or(0.0)), line.at, Some(line.at));
                    alone.push(Draft { usage: Some(Box::new(line)), ..draft });
                }
                None => {}
            }
        }
        self.extend(alone);
        for (at, line) in
            records.lines.iter().filter(|(_, line)| !matches!(line.event, LogEvent::SlotMissed | LogEvent::SlotDropped))
        {
            let place = match line.event {
                LogEvent::RunStarted => self.starting_at(*at),
                LogEvent::Delivered
                | LogEvent::NotDelivered
                | LogEvent::AttachmentLost
                | LogEvent::Silent
                | LogEvent::NowhereToSend => self.sent_at(*at),
                _ => self.ending_at(*at, JITTER, |_| true),
            };
            place.into_iter().for_each(|place| self.0[place].lines.push((*at, line.clone())));
        }
        for entry in &records.entries {
            let Some(at) = entry.last_run_at else { continue };
            let is_bad = entry.last_status.as_deref() != Some("ok") || entry.last_delivery_error.is_some();
            match self.sent_at(at) {
                Some(place) => self.0[place].entries.push(entry.clone()),
                None if entry.is_current && (stand_alone || (self.0.is_empty() && is_bad)) => {
                    self.extend(vec![Draft { entries: thin_vec![entry.clone()], ..Draft::new(at, at, Some(at)) }]);
                }
                None => {}
            }
        }
    }

    fn add_logged_runs(&mut self, lines: &[(Time, LogLine)]) {
        for (at, line) in lines {
            let open = self.0.last_mut().filter(|draft| draft.end.is_none());
            match (line.event, open) {
                (LogEvent::RunStarted, _) => self.0.push(Draft::new(*at, *at, None)),
                (LogEvent::RunReturned | LogEvent::RunFailed, Some(draft)) => (draft.to, draft.end) = (*at, Some(*at)),
                (LogEvent::RunFailed, None) => self.0.push(Draft::new(*at, *at, Some(*at))),
                _ => {}
            }
        }
    }

    fn extend(&mut self, more: Vec<Draft<'a>>) {
        if !more.is_empty() {
            self.0.extend(more);
            self.sort();
        }
    }

    fn sort(&mut self) {
        self.0.sort_by_key(|draft| draft.from);
    }

    /// The drafts whose window, lengthened by `slack`, holds a moment: the latest to begin first.
    fn around(&self, at: Time, slack: f64) -> impl Iterator<Item = usize> {
        const OVERLAPPING: usize = 12;
        let begun = self.0.partition_point(|draft| draft.from <= at.plus(JITTER));
        (0..begun)
            .rev()
            .take(OVERLAPPING)
            .filter(move |place| at <= self.0[*place].to.plus(slack) && !self.0[*place].never_began())
    }

    pub fn has_one_under_way(&self, at: Time) -> bool {
        self.around(at, JITTER).next().is_some()
    }

    /// Of the drafts under way at a moment, the one that ended nearest to it.
    fn ending_at(&self, at: Time, slack: f64, fits: impl Fn(&Draft) -> bool) -> Option<usize> {
        self.around(at, slack).filter(|place| fits(&self.0[*place])).min_by_key(|place| self.0[*place].off_end(at))
    }

    /// The run whose message went out at a moment. A ledger row spans its delivery; other records end before it.
    fn sent_at(&self, at: Time) -> Option<usize> {
        let finished = |draft: &Draft| draft.end.is_some() || draft.output.is_some();
        self.ending_at(at, JITTER, finished)
            .or_else(|| self.ending_at(at, SEND_UP, |draft| finished(draft) && draft.execution.is_none()))
            .or_else(|| self.ending_at(at, JITTER, |draft| draft.execution.is_some()))
    }

    /// The run whose agent started at a moment: one under way, else the next to leave a record.
    fn starting_at(&self, at: Time) -> Option<usize> {
        let under_way = self.around(at, 0.0).find(|place| self.0[*place].end.is_none_or(|end| end >= at));
        under_way.or_else(|| {
            let next = self.0.partition_point(|draft| draft.from < at);
            self.0.get(next).filter(|draft| draft.execution.is_none() && draft.from.since(at) < HOUR).map(|_| next)
        })
    }
}
