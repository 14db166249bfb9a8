//! A job: its definition as last seen, and its runs.

use std::sync::Arc;

use arcstr::ArcStr;
use serde::Serialize;

use super::{Control, Conventions, Evidence, Kind, Origin, Quote, Run, Schedule};
use crate::text::is_a_plain_name;
use crate::time::{DAY, Span, Time, Zone};

#[derive(Debug)]
pub struct Job {
    /// An index into `History::profiles`.
    pub profile: usize,
    pub id: ArcStr,
    pub name: String,
    pub kind: Kind,
    pub conventions: &'static Conventions,
    /// What its scheduler's commands begin with, for a job that they can reach.
    pub program: Option<String>,
    /// The seconds that its present definition allows a run.
    pub time_limit: Option<f64>,
    pub prompt: String,
    pub state: JobState,
    pub schedule: Schedule,
    /// Seconds by which the scheduler puts off each slot, to spread its load.
    pub stagger: f64,
    /// Where the definition stands.
    pub definition: Option<Origin>,
    /// The program that it runs, or that gathers its input.
    pub script: Option<Script>,
    /// Equal for jobs that are defined to do the same work for the same reader.
    pub task_digest: Option<u32>,
    /// Its script talks to a chat or a mail server itself, and needs no scheduler to carry its messages.
    pub sends_by_itself: bool,
    /// It wakes its agent only for a change, and takes that change as seen whether or not anyone was told.
    pub tells_each_change_once: bool,
    /// What in its present definition cannot work.
    pub flaws: Vec<Flaw>,
    /// Where its messages go; empty if unknown or nowhere.
    pub targets: Vec<String>,
    /// False if it only keeps its output on disk.
    pub owes_messages: bool,
    pub created_at: Option<Time>,
    /// When it stopped being due, for a job that is not active.
    pub stopped_at: Option<Time>,
    /// When the scheduler says that it last ran, whether or not a store holds that run.
    pub last_run_at: Option<Time>,
    /// The scheduler keeps it back until then, as its provider's quota is spent.
    pub held_until: Option<Time>,
    /// The slot that the scheduler itself is waiting for.
    pub next_run_at: Option<Time>,
    /// Since when its next run has been waiting for its turn.
    pub queued_at: Option<Time>,
    /// For a job that runs only when a check of its own fires: the latest check.
    pub last_checked_at: Option<Time>,
    /// The first of the slots that its scheduler passes over for good, and the record that shows it.
    pub stranded: Option<(Time, Quote)>,
    /// The scheduler's latest word on why it could not start the job.
    pub obstacle: Option<(Time, Quote)>,
    /// From here on, no other schedule is known and every run left a record that we hold. `None`: gaps prove nothing.
    pub complete_from: Option<Time>,
    /// The first run that names the present schedule as its own.
    pub schedule_seen_at: Option<Time>,
    /// Where a gap proves nothing: a known pause, or records lost.
    pub excused: Vec<Span>,
    pub tally: Option<Tally>,
    /// By the scheduler's own count, up to its latest run. 0 if it keeps none.
    pub failures_in_a_row: usize,
    /// The scheduler's own word that slots had no run: the first slot, when it noticed, and the record.
    pub admitted_misses: Vec<(Span, Quote)>,
    /// The scheduler's own word that it dropped a slot because a run was still going.
    pub dropped_slots: Vec<(Time, Quote)>,
    /// What else the scheduler says about the job, such as its own incidents.
    pub remarks: Vec<Evidence>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// Older runs exist and were not read, as the window did not need them.
    pub has_earlier_runs: bool,
    /// From when to read to see its last message before the window, if an archive can tell. `Time::MAX` for none.
    pub last_archived_message: Option<Time>,
    /// Runs exist after the audit's present.
    pub has_later_runs: bool,
    /// When the last of those began.
    pub last_hidden_run: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JobState {
    Active,
    Paused,
    /// The scheduler itself stopped it, after a fault.
    Suspended,
    /// It ran as often as it was meant to.
    Completed,
    /// Deleted in the usual way.
    Removed,
    /// No longer defined, with no sign of an orderly deletion.
    Gone,
    /// No list of jobs was read.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub quote: Quote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    NoScript,
    ScriptWithArguments,
    /// The scheduler runs scripts from one folder only.
    ScriptOutOfReach,
    NeverDue,
    InvalidSchedule,
    NoTarget,
    /// It is to report to the chat in which it was made, and there is none.
    NoOrigin,
    /// The session that it is to run in cannot take its kind of task.
    PromptInMainSession,
    /// The scheduler switched it off, and no failed run shows why.
    Disabled,
}

/// How the scheduler starts a script.
#[derive(Clone, Debug)]
pub struct Script {
    /// Where it runs, relative to the source.
    pub folder: String,
    pub interpreter: &'static str,
    pub name: String,
}

/// The scheduler's own count of a job's runs, beside ours.
#[derive(Clone, Debug)]
pub struct Tally {
    /// Counted runs that no store holds.
    pub unheld: u64,
    /// The oldest run that a store holds.
    pub first_held: Option<Time>,
    /// A store that has not been pruned reaches back to the job's creation.
    pub whole_life: bool,
    /// The scheduler's latest run, if no store holds it though one should.
    pub unheld_latest: Option<Time>,
    pub quote: Evidence,
}

impl Job {
    /// A job known only by its runs.
    pub fn new(profile: usize, id: ArcStr, kind: Kind) -> Job {
        Job {
            profile,
            name: id.to_string(),
            id,
            kind,
            conventions: &Conventions::UNKNOWN,
            program: None,
            time_limit: None,
            prompt: String::new(),
            state: JobState::Unknown,
            schedule: Schedule::Unknown,
            stagger: 0.0,
            definition: None,
            script: None,
            task_digest: None,
            sends_by_itself: false,
            tells_each_change_once: false,
            flaws: Vec::new(),
            targets: Vec::new(),
            owes_messages: true,
            created_at: None,
            stopped_at: None,
            last_run_at: None,
            held_until: None,
            next_run_at: None,
            queued_at: None,
            last_checked_at: None,
            stranded: None,
            obstacle: None,
            complete_from: None,
            schedule_seen_at: None,
            excused: Vec::new(),
            tally: None,
            failures_in_a_row: 0,
            admitted_misses: Vec::new(),
            dropped_slots: Vec::new(),
            remarks: Vec::new(),
            runs: Vec::new(),
            has_earlier_runs: false,
            last_archived_message: None,
            has_later_runs: false,
            last_hidden_run: None,
        }
    }

    /// The first slot after a moment, for a job of a home in `home`.
    pub fn slot_after(&self, moment: Time, home: Zone) -> Option<Time> {
        Some(self.schedule.next_after(moment.minus(self.stagger), home)?.plus(self.stagger))
    }

    /// The scheduler's command for this job. People paste it, so an id that is not plain stays out of it.
    pub fn command(&self, control: Control) -> Option<String> {
        let program = self.program.as_ref()?;
        let arguments = (self.conventions.command)(control)?;
        // Editing a job that has no more runs to come changes nothing.
        if self.state == JobState::Completed && arguments.contains("<job>") && control != Control::RunNow {
            return None;
        }
        let id = if is_a_plain_name(&self.id) { &self.id } else { "<job>" };
        Some(format!("{program} {}", arguments.replace("<job>", id)))
    }

    /// Whether it is to send, and says at most through which channel.
    pub fn names_no_chat(&self) -> bool {
        !self.targets.is_empty() && self.targets.iter().all(|target| !target.contains(':'))
    }

    /// Whether it runs this program, as the jobs from `init` do. What it prints is about other jobs, and judging that
    /// would have each alert raise the next.
    pub fn is_our_own(&self) -> bool {
        self.kind == Kind::Script && self.name.starts_with("cronaudit ")
    }

    /// A deleted job may have left only its id.
    pub fn is_nameless(&self) -> bool {
        self.name == *self.id
    }

    /// Its name as a page shows it. A UUID in place of a name is cut to its first group, which `why` takes too.
    pub fn short_name(&self) -> String {
        let groups: Vec<&str> = self.name.split('-').collect();
        let is_a_uuid = groups.iter().map(|group| group.len()).eq([8, 4, 4, 4, 12]);
        if self.is_nameless() && is_a_uuid {
            return groups[0].to_owned();
        }
        crate::text::excerpt(&self.name, 60)
    }

    /// Run after run has the same words, and need not hold a copy of them.
    pub fn share_wording(&mut self) {
        let mut latest: Option<&Arc<_>> = None;
        for run in &mut self.runs {
            match latest {
                Some(same) if run.wording == *same => run.wording = Arc::clone(same),
                _ => latest = Some(&run.wording),
            }
        }
    }

    /// Whether neither a store nor the scheduler knows of any run.
    pub fn has_never_run(&self) -> bool {
        self.runs.is_empty() && self.last_run_at.is_none() && !self.has_earlier_runs && !self.has_later_runs
    }

    /// Whether it is known that no further run is due.
    pub fn is_retired(&self) -> bool {
        !matches!(self.state, JobState::Active | JobState::Unknown)
    }

    /// Whether it is gone, and left no name to know it by.
    pub fn is_forgotten(&self) -> bool {
        self.is_nameless() && self.is_retired()
    }

    /// Whether it was retired as of `now`. The list of jobs is today's, and an audit may be of a day before the job was stopped.
    pub fn was_retired_by(&self, now: Time) -> bool {
        self.is_retired() && !self.has_later_runs && self.stopped_at.is_none_or(|stopped| stopped <= now)
    }

    /// Whether no good run can be expected of it any more. One that the scheduler suspended waits to be mended.
    pub fn has_ended_by(&self, now: Time) -> bool {
        self.was_retired_by(now) && self.state != JobState::Suspended
    }

    /// Whether its last run's trouble is over, though no good run followed.
    pub fn needs_nobody_by(&self, now: Time) -> bool {
        self.was_stopped_by_its_owner(now) || self.is_old_news_by(now)
    }

    /// A job that ended by itself, such as a one-shot, is news over a weekend. After that its moment has passed.
    pub fn is_old_news_by(&self, now: Time) -> bool {
        let is_old = self.runs.last().is_some_and(|last| now.since(last.last_seen()) > 3.0 * DAY);
        is_old && self.has_ended_by(now) && !self.was_stopped_by_its_owner(now)
    }

    /// Whoever paused or deleted a job has dealt with it.
    pub fn was_stopped_by_its_owner(&self, now: Time) -> bool {
        match self.state {
            JobState::Paused | JobState::Removed => self.was_retired_by(now),
            // A one-shot deletes itself, and may have failed unseen.
            JobState::Gone => self.was_retired_by(now) && self.runs.len() > 1,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::Outcome;

    #[test]
    fn a_change_to_one_run_leaves_those_that_shared_its_words() {
        let mut job = Job::new(0, "j".into(), Kind::Script);
        for status in ["ok", "ok", "ok", "error"] {
            let mut run = Run::new("r".into(), Origin::file(&"f".into()), Kind::Script, Time::MIN, Outcome::Success);
            run.wording_mut().status = Some(status.into());
            job.runs.push(run);
        }
        job.share_wording();
        assert!(Arc::ptr_eq(&job.runs[0].wording, &job.runs[2].wording));
        job.runs[1].wording_mut().status = None;
        let statuses: Vec<_> = job.runs.iter().map(|run| run.wording.status.as_deref()).collect();
        assert_eq!(statuses, [Some("ok"), None, Some("ok"), Some("error")]);
    }
}
