//! What the owner of one job has been told, and what a new record changes about that.

use serde::{Deserialize, Serialize};

use super::step::{Step, StepKind};
use super::timeline::{Onset, Timeline};
use crate::audit::{BadPeriod, PeriodEnd};
use crate::time::{DAY, HOUR, Time};

const WEEK: f64 = 7.0 * DAY;
/// A job that kept failing has recovered once it has had no trouble for this long.
pub const WELL_FOR: f64 = 5.0 * DAY;
/// A notice that is told this long after it was due starts the wait for its reminder anew.
const TOLD_LATE: f64 = 6.0 * HOUR;

/// The wait for the next reminder, after so many: a day, three more, then weekly.
pub fn reminder_gap(reminders: u32) -> f64 {
    match reminders {
        0 => DAY,
        1 => 3.0 * DAY,
        _ => WEEK,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AlertState {
    /// A period whose last event is no later than this is dealt with. It goes by the records, and not by the clock,
    /// so that a record which arrives late is still news.
    done_until: Time,
    /// The present of the last call that followed it.
    pub followed_until: Time,
    /// The period that lasted then, whether or not it was trouble yet.
    ongoing: Option<OngoingPeriod>,
    alert: Option<OpenAlert>,
    /// When the last trouble ended. `None` during trouble, and before the first.
    well_since: Option<Time>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct OngoingPeriod {
    since: Time,
    /// When its latest event began.
    latest: Time,
}

/// The owner has last heard that the job is in trouble.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct OpenAlert {
    since: Time,
    last_notice: Time,
    reminders: u32,
    keeps_failing: bool,
}

impl AlertState {
    /// Takes whatever went wrong after a moment as news.
    pub fn after(moment: Time) -> AlertState {
        AlertState { done_until: moment, followed_until: moment, ongoing: None, alert: None, well_since: None }
    }

    /// For a first call, which tells only what is open.
    pub fn at_first_sight(timeline: &Timeline) -> AlertState {
        let now = timeline.audit.now;
        let done_until = match timeline.open_period() {
            // The bad period of a one-shot has no end.
            Some(open) if timeline.is_history(open) => open.last_at(),
            Some(open) => open.last_at().minus(1e-3),
            None => {
                let last_event = timeline.periods.last().map(BadPeriod::last_at);
                let newest_run = timeline.newest_run().unwrap_or(now);
                newest_run.minus(1e-3).max(last_event.unwrap_or(Time::MIN))
            }
        };
        AlertState { followed_until: now, ..AlertState::after(done_until) }
    }

    /// Also takes whatever went wrong after a moment as news.
    pub fn or_after(self, moment: Time) -> AlertState {
        AlertState { done_until: self.done_until.min(moment), ..self }
    }

    /// For trouble that has been told, and of which only this much is known.
    pub fn already_told(since: Time, last_notice: Time, last_call: Time) -> AlertState {
        AlertState {
            done_until: since.minus(1e-3),
            followed_until: last_call,
            ongoing: Some(OngoingPeriod { since, latest: since }),
            alert: Some(OpenAlert { since, last_notice, reminders: 0, keeps_failing: false }),
            well_since: None,
        }
    }

    pub fn keeps_failing(&self) -> bool {
        self.alert.is_some_and(|alert| alert.keeps_failing)
    }

    /// Takes in what is new on a timeline, up to the audit's present. The steps are in order of time.
    pub fn follow(&mut self, timeline: &Timeline) -> Vec<Step> {
        let mut steps = Vec::new();
        let first_new = timeline.periods.partition_point(|period| period.last_at() <= self.done_until);
        self.close_lost_period(timeline, first_new, &mut steps);
        for place in first_new..timeline.periods.len() {
            self.follow_period(timeline, place, &mut steps);
        }
        let now = timeline.audit.now;
        if self.ongoing.is_none() && timeline.is_stopped() {
            self.close(PeriodEnd::stop_at(now), &mut steps);
        }
        self.recover_if_well(timeline, self.ongoing.map_or(now, |ongoing| ongoing.since), &mut steps);
        if self.ongoing.is_none() {
            // The next call reads older records only in part, and might take them for something new.
            let settled = timeline.newest_run().map_or(now, |newest| newest.minus(1e-3)).min(now.minus(DAY));
            self.done_until = self.done_until.max(settled);
        }
        self.followed_until = now;
        steps
    }

    /// Ends the period of the last call, if the records no longer hold it and show a good run after it.
    fn close_lost_period(&mut self, timeline: &Timeline, first_new: usize, steps: &mut Vec<Step>) {
        let Some(ongoing) = self.ongoing else { return };
        let Some(end) = timeline.end_after(ongoing.latest) else { return };
        let is_still_held = timeline.periods.get(first_new).is_some_and(|period| period.from < end.began);
        if !is_still_held {
            self.close(end, steps);
        }
    }

    fn follow_period(&mut self, timeline: &Timeline, place: usize, steps: &mut Vec<Step>) {
        let period = &timeline.periods[place];
        let since = self.ongoing.map_or(period.from, |ongoing| ongoing.since.min(period.from));
        self.recover_if_well(timeline, since, steps);
        if !self.is_in_trouble()
            && let Some(onset) = timeline.onset(place, since)
        {
            self.open(period, since, &onset, steps);
        }
        if self.is_in_trouble() && !period.acknowledged {
            self.remind(timeline, period, steps);
        }
        match period.end {
            Some(end) => {
                self.close(end, steps);
                self.done_until = self.done_until.max(period.last_at());
            }
            None => {
                let latest = period.events.last().map_or(since, |event| event.began);
                self.ongoing = Some(OngoingPeriod { since, latest });
            }
        }
    }

    fn is_in_trouble(&self) -> bool {
        self.alert.is_some() && self.well_since.is_none()
    }

    fn open(&mut self, period: &BadPeriod, since: Time, onset: &Onset, steps: &mut Vec<Step>) {
        // The owner knows already that it keeps failing.
        if self.alert.is_some() {
            self.well_since = None;
            return;
        }
        if period.acknowledged {
            return;
        }
        let is_a_relapse = self.well_since.is_some_and(|well_since| since.since(well_since) < WEEK);
        let keeps_failing = is_a_relapse || onset.recurs_since.is_some();
        let since = onset.recurs_since.unwrap_or(since);
        let alert = OpenAlert { since, last_notice: onset.at, reminders: 0, keeps_failing };
        steps.push(alert.step(if keeps_failing { StepKind::KeepsFailing } else { StepKind::Opened }, period));
        self.alert = Some(alert);
        self.well_since = None;
    }

    fn remind(&mut self, timeline: &Timeline, period: &BadPeriod, steps: &mut Vec<Step>) {
        let Some(alert) = &mut self.alert else { return };
        let until = period.end.map_or(timeline.audit.now, |end| end.began);
        // A job that has not failed again since the last notice has nothing new to say.
        while let Some(again) = period.events.get(period.events.partition_point(|event| event.at <= alert.last_notice))
        {
            let gap = if alert.keeps_failing { WEEK } else { reminder_gap(alert.reminders) };
            let at = alert.last_notice.plus(gap).max(again.at);
            if at > until || timeline.may_be_mending(period, at) {
                return;
            }
            alert.last_notice = at;
            alert.reminders += 1;
            steps.push(alert.step(StepKind::Reminder, period));
        }
    }

    fn close(&mut self, end: PeriodEnd, steps: &mut Vec<Step>) {
        self.ongoing = None;
        if end.is_a_stop {
            steps.extend(self.alert.take().map(|alert| alert.last_step(StepKind::Stopped, end)));
            self.well_since = None;
            return;
        }
        if !self.is_in_trouble() {
            return;
        }
        self.well_since = Some(end.at);
        if !self.keeps_failing() {
            steps.extend(self.alert.take().map(|alert| alert.last_step(StepKind::Recovered, end)));
        }
    }

    /// Ends the alert of a job that kept failing, if it had been well for long enough by `moment`.
    fn recover_if_well(&mut self, timeline: &Timeline, moment: Time, steps: &mut Vec<Step>) {
        let Some(at) = self.well_since.map(|well_since| well_since.plus(WELL_FOR)) else { return };
        if at <= moment {
            let end = PeriodEnd { run: timeline.last_good_run(at), ..PeriodEnd::recovery_at(at) };
            steps.extend(self.alert.take().map(|alert| alert.last_step(StepKind::Recovered, end)));
        }
    }

    /// Notes that a step is told at `now`. One that waited must not be followed by its reminder at once.
    pub fn note_told(&mut self, step: &Step, now: Time) {
        let Some(alert) = &mut self.alert else { return };
        if now.since(step.at) > TOLD_LATE {
            alert.last_notice = now;
        }
        if step.kind != StepKind::Reminder {
            alert.reminders = 0;
        }
    }

    /// Takes back the times that a clock which ran ahead has left.
    pub fn rewind_to(&mut self, now: Time) {
        self.followed_until = self.followed_until.min(now);
        self.done_until = self.done_until.min(now);
        self.well_since = self.well_since.map(|well_since| well_since.min(now));
        if let Some(ongoing) = &mut self.ongoing {
            ongoing.since = ongoing.since.min(now);
            // The slots that seemed to be missed had not come yet.
            if ongoing.latest > now {
                ongoing.latest = ongoing.since;
            }
        }
        if let Some(alert) = &mut self.alert {
            alert.since = alert.since.min(now);
            alert.last_notice = alert.last_notice.min(now);
        }
    }
}

impl OpenAlert {
    fn step(self, kind: StepKind, period: &BadPeriod) -> Step {
        let at = self.last_notice;
        Step { event: period.event_by(at), ..Step::new(kind, at, self.since, self.keeps_failing) }
    }

    fn last_step(self, kind: StepKind, end: PeriodEnd) -> Step {
        Step { good_run: end.run, ..Step::new(kind, end.at, self.since, self.keeps_failing) }
    }
}
