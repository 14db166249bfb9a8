//! A change in a job's state, and which of several are still worth telling.

use crate::audit::BadEvent;
use crate::audit::alert_rule::machine::NoticeKind;
use crate::checks::RunKey;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepKind {
    Opened,
    /// It has relapsed within a week, or its blips keep coming back.
    KeepsFailing,
    Reminder,
    Recovered,
    /// Its owner has paused or removed it.
    Stopped,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kind: StepKind,
    /// What it is to the reader, who may not have been told the steps before it.
    pub notice_kind: NoticeKind,
    pub at: Time,
    /// When the trouble began.
    pub since: Time,
    pub keeps_failing: bool,
    /// What went wrong last. An end has none.
    pub event: Option<BadEvent>,
    pub good_run: Option<RunKey>,
}

impl Step {
    pub(super) fn new(kind: StepKind, at: Time, since: Time, keeps_failing: bool) -> Step {
        let notice_kind = match kind {
            StepKind::Opened | StepKind::KeepsFailing => NoticeKind::Open,
            StepKind::Reminder => NoticeKind::Repeat,
            StepKind::Recovered | StepKind::Stopped => NoticeKind::Recover,
        };
        Step { kind, notice_kind, at, since, keeps_failing, event: None, good_run: None }
    }
}

/// Of one job's steps that have not been told, those that the reader needs now: the last, and the start of any trouble
/// that they have not heard of.
pub fn still_news(steps: &[Step]) -> Vec<Step> {
    let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return Vec::new() };
    let opening = steps.iter().rfind(|step| step.notice_kind == NoticeKind::Open).copied();
    let has_heard_of_trouble = first.notice_kind != NoticeKind::Open;
    if has_heard_of_trouble {
        return match opening {
            // Its recovery was never told, so to the reader it is the same trouble.
            Some(relapse) if last.notice_kind != NoticeKind::Recover => {
                vec![Step { notice_kind: NoticeKind::Repeat, since: first.since, ..relapse }]
            }
            _ => vec![*last],
        };
    }
    match last.kind {
        StepKind::Stopped => Vec::new(),
        StepKind::Recovered => opening.into_iter().chain([*last]).collect(),
        StepKind::Opened | StepKind::KeepsFailing | StepKind::Reminder => opening.into_iter().collect(),
    }
}
