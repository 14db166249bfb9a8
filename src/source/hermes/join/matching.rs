//! Matches one job's records into runs: a record belongs to the run within whose time it falls.
//!
//! The ledger's rows come first, as their times are the surest, then sessions, then output files. A record that fits
//! no run so far makes a run of its own.

use std::collections::HashMap;

use super::matched_run::{DatedLine, MatchedRun};
use super::owners::RunRecords;
use super::profile_facts::ProfileFacts;
use crate::source::hermes::records::{
    DocumentEnding, Execution, JobEntry, LogEvent, OutputFile, RunSession, UsageLine,
};
use crate::time::{HOUR, MINUTE, Time};

/// File names are cut to whole seconds, and clocks are read in turn.
const JITTER: f64 = 2.0;
/// From the end of a session to its output file.
const TIME_TO_WRITE: f64 = 2.0 * MINUTE;
/// From the output file to the end of delivery and bookkeeping.
const TIME_TO_SEND: f64 = 10.0 * MINUTE;
/// A row that never ended takes no record from later than this.
const LONGEST_RUN: f64 = 6.0 * HOUR;
/// How many runs of one job can be under way at once.
const MOST_AT_ONCE: usize = 12;

pub struct MatchedRuns<'a> {
    /// Sorted by `from`. A *place* is an index into this.
    pub runs: Vec<MatchedRun<'a>>,
}

impl<'a> MatchedRuns<'a> {
    pub fn new(records: &'a mut RunRecords, profile: &ProfileFacts) -> MatchedRuns<'a> {
        let most = records.executions.len().max(records.sessions.len());
        let mut matched = MatchedRuns { runs: Vec::with_capacity(most) };
        matched.add_executions(&records.executions);
        matched.add_sessions(&mut records.sessions);
        matched.add_outputs(&mut records.outputs, profile);
        matched
    }

    fn add_executions(&mut self, executions: &'a [Execution]) {
        let mut rows: Vec<&Execution> = executions.iter().collect();
        rows.sort_by(|a, b| (a.claimed_at, &a.id).cmp(&(b.claimed_at, &b.id)));
        rows.dedup_by(|a, b| a.id == b.id);
        self.add_runs(rows.into_iter().map(run_of_execution));

        // A row with no end reaches to the start of the next.
        let mut next_start = Time::MAX;
        for run in self.runs.iter_mut().rev().filter(|run| !run.never_began()) {
            if run.end.is_none() {
                run.to = run.to.min(next_start).min(run.from.plus(LONGEST_RUN));
            }
            next_start = run.from;
        }
    }

    fn add_sessions(&mut self, sessions: &'a mut [RunSession]) {
        let mut sessions: Vec<&mut RunSession> = sessions.iter_mut().collect();
        sessions.sort_by(|a, b| (a.started_at, &a.id).cmp(&(b.started_at, &b.id)));
        let any_names_its_row = sessions.iter().any(|session| session.admission.is_some());
        let places = if any_names_its_row { self.places_by_execution_id() } else { HashMap::new() };
        let mut unmatched = Vec::new();
        for session in sessions {
            let place = match &session.admission {
                Some(link) => places.get(link.execution_id.as_str()).copied(),
                None => self.under_way(session.started_at, JITTER).find(|place| self.runs[*place].session.is_none()),
            };
            match place {
                Some(place) => self.runs[place].session = Some(session),
                None => unmatched.push(run_of_session(session)),
            }
        }
        self.add_runs(unmatched);
    }

    fn places_by_execution_id(&self) -> HashMap<&'a str, usize> {
        self.runs.iter().enumerate().filter_map(|(place, run)| Some((run.execution?.id.as_str(), place))).collect()
    }

    fn add_outputs(&mut self, outputs: &'a mut [OutputFile], profile: &ProfileFacts) {
        let mut outputs: Vec<&mut OutputFile> = outputs.iter_mut().collect();
        outputs.sort_by_key(|output| output.stamp);
        let mut unmatched = Vec::new();
        for output in outputs {
            let found = self.writer_in_the_zone(output, profile).or_else(|| self.writer_in_any_zone(output, profile));
            let Some((place, at)) = found else {
                let at = profile.zone.instant(output.stamp);
                unmatched.push(MatchedRun { output: Some(output), output_at: Some(at), ..MatchedRun::ended_at(at) });
                continue;
            };
            let run = &mut self.runs[place];
            if run.end.is_none() && run.execution.is_none() {
                run.end = Some(at);
            }
            run.output = Some(output);
            run.output_at = Some(at);
        }
        self.add_runs(unmatched);
    }

    /// The run that wrote a file, and when, if the file's name is on today's clock. In the repeated hour of autumn a
    /// name means two instants, and the one nearer to a run's end counts.
    fn writer_in_the_zone(&self, output: &OutputFile, profile: &ProfileFacts) -> Option<(usize, Time)> {
        let instants = profile.zone.instants(output.stamp);
        let second = if instants.single().is_none() { instants.latest() } else { None };
        let candidates = instants.earliest().into_iter().chain(second);
        let writers =
            candidates.filter_map(|at| Some((self.ending_near(at, JITTER, |run| could_write(run, output))?, at)));
        writers.min_by_key(|(place, at)| self.runs[*place].micros_from_its_end(*at))
    }

    /// The same, if the home was in another zone then. The run's own records must be in that zone too.
    fn writer_in_any_zone(&self, output: &OutputFile, profile: &ProfileFacts) -> Option<(usize, Time)> {
        let as_utc = Time::from(output.stamp.and_utc());
        profile.offsets.iter().find_map(|offset| {
            let at = as_utc.minus(f64::from(*offset));
            let place =
                self.ending_near(at, JITTER, |run| could_write(run, output) && run.offset() == Some(*offset))?;
            Some((place, at))
        })
    }

    /// For a job that no other store knows: its log's lines mark out the runs.
    pub fn add_logged_runs(&mut self, lines: &[DatedLine]) {
        for DatedLine { at, line } in lines {
            let unfinished = self.runs.last_mut().filter(|run| run.end.is_none());
            match (line.event, unfinished) {
                (LogEvent::RunStarted, _) => self.runs.push(MatchedRun::new(*at, *at, None)),
                (LogEvent::RunReturned | LogEvent::RunFailed, Some(run)) => {
                    run.to = *at;
                    run.end = Some(*at);
                }
                (LogEvent::RunFailed, None) => self.runs.push(MatchedRun::ended_at(*at)),
                _ => {}
            }
        }
    }

    /// A line that fits no run is dropped, unless `makes_runs`.
    pub fn add_usage(&mut self, lines: &'a [UsageLine], makes_runs: bool) {
        let mut unmatched = Vec::new();
        for line in lines {
            if let Some(place) = self.ending_near(line.at, JITTER, |run| run.usage.is_none()) {
                self.runs[place].usage = Some(line);
            } else if makes_runs {
                let start = line.at.minus(line.seconds.unwrap_or(0.0));
                unmatched.push(MatchedRun { usage: Some(line), ..MatchedRun::new(start, line.at, Some(line.at)) });
            }
        }
        self.add_runs(unmatched);
    }

    pub fn add_log_lines(&mut self, lines: &'a [DatedLine]) {
        for dated in lines {
            let place = match dated.line.event {
                // These are about slots that had no run.
                LogEvent::SlotMissed | LogEvent::SlotDropped => None,
                LogEvent::RunStarted => self.starting_at(dated.at),
                LogEvent::Delivered
                | LogEvent::NotDelivered
                | LogEvent::AttachmentLost
                | LogEvent::Silent
                | LogEvent::NowhereToSend => self.sending_at(dated.at),
                _ => self.ending_near(dated.at, JITTER, |_| true),
            };
            if let Some(place) = place {
                self.runs[place].lines.push(dated);
            }
        }
    }

    /// Today's entry makes a run of its own if `makes_runs`, or if it is the only sign that the job went wrong, or
    /// that it has recovered.
    pub fn add_job_entries(&mut self, entries: &'a [JobEntry], makes_runs: bool) {
        for entry in entries {
            let Some(at) = entry.last_run_at else { continue };
            if let Some(place) = self.sending_at(at) {
                self.runs[place].entries.push(entry);
            } else if entry.is_current && (makes_runs || self.lack_news_of(entry, at)) {
                self.add_runs([MatchedRun { entries: vec![entry], ..MatchedRun::ended_at(at) }]);
            }
        }
    }

    /// Whether the runs so far would give a wrong idea of the job's present state. Its last run ended `at`.
    fn lack_news_of(&self, entry: &JobEntry, at: Time) -> bool {
        let went_wrong = entry.last_status.as_deref() != Some("ok") || entry.last_delivery_error.is_some();
        let Some(last) = self.runs.last() else { return went_wrong };
        let is_later = last.end.is_some_and(|end| at.since(end) > TIME_TO_SEND);
        let had_failed = last.execution.is_some_and(|row| matches!(&*row.status, "failed" | "unknown"))
            || last.document().is_some_and(|document| document.ending == DocumentEnding::Failed);
        is_later && entry.last_status.is_some() && (went_wrong || had_failed)
    }

    fn add_runs(&mut self, more: impl IntoIterator<Item = MatchedRun<'a>>) {
        let before = self.runs.len();
        self.runs.extend(more);
        if self.runs.len() > before {
            self.runs.sort_by_key(|run| run.from);
        }
    }

    pub fn has_one_under_way(&self, at: Time) -> bool {
        self.under_way(at, JITTER).next().is_some()
    }

    /// The places of the runs whose time, lengthened by `slack`, holds a moment: the latest to begin first.
    fn under_way(&self, at: Time, slack: f64) -> impl Iterator<Item = usize> {
        let begun = self.runs.partition_point(|run| run.from <= at.plus(JITTER));
        let latest = self.runs.iter().enumerate().take(begun).rev().take(MOST_AT_ONCE);
        latest.filter(move |(_, run)| at <= run.to.plus(slack) && !run.never_began()).map(|(place, _)| place)
    }

    /// Of the runs under way at a moment that `fits` accepts, the one that ended nearest to it.
    fn ending_near(&self, at: Time, slack: f64, fits: impl Fn(&MatchedRun) -> bool) -> Option<usize> {
        let fitting = self.under_way(at, slack).filter(|place| fits(&self.runs[*place]));
        fitting.min_by_key(|place| self.runs[*place].micros_from_its_end(at))
    }

    /// The run whose message went out at a moment. A ledger row spans its delivery; other records end before it.
    fn sending_at(&self, at: Time) -> Option<usize> {
        self.ending_near(at, JITTER, |run| run.has_finished())
            .or_else(|| self.ending_near(at, TIME_TO_SEND, |run| run.has_finished() && run.execution.is_none()))
            .or_else(|| self.ending_near(at, JITTER, |run| run.execution.is_some()))
    }

    /// The run whose agent started at a moment: one under way, else the next to leave a record.
    fn starting_at(&self, at: Time) -> Option<usize> {
        if let Some(place) = self.under_way(at, 0.0).find(|place| self.runs[*place].end.is_none_or(|end| end >= at)) {
            return Some(place);
        }
        let place = self.runs.partition_point(|run| run.from < at);
        let next = self.runs.get(place)?;
        (next.execution.is_none() && next.from.since(at) < HOUR).then_some(place)
    }
}

fn run_of_execution(row: &Execution) -> MatchedRun<'_> {
    let from = row.started_at.unwrap_or(row.claimed_at);
    let to = row.finished_at.unwrap_or(Time::MAX);
    // The finish of an `unknown` row is the time of the sweep that found it.
    let end = if row.status == "unknown" { None } else { row.finished_at };
    MatchedRun { execution: Some(row), ..MatchedRun::new(from, to, end) }
}

fn run_of_session(session: &mut RunSession) -> MatchedRun<'_> {
    let end = if session.was_orphaned() { None } else { session.ended_at };
    let last_sign = session.last_message_at.unwrap_or(session.started_at);
    let to = match end {
        Some(end) => end.plus(TIME_TO_WRITE),
        // A file is not rewritten while its run fails to reach the model, which can take many retries.
        None if session.from_file => last_sign.plus(HOUR),
        None => last_sign.plus(TIME_TO_SEND),
    };
    let run = MatchedRun::new(session.started_at, to, end);
    MatchedRun { session: Some(session), ..run }
}

/// A run writes one file, and a run with a session writes none that shows no agent.
fn could_write(run: &MatchedRun, output: &OutputFile) -> bool {
    if run.output.is_some() {
        return false;
    }
    let Some(session) = &run.session else { return true };
    let shows_no_agent = output.document.is_script || (session.from_file && output.document.prompt.digest.is_none());
    !shows_no_agent
}
