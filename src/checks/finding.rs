//! What a check reports.

use serde::Serialize;

use super::errors::advice;
use super::{Cause, Check, Class, Fault, Remedy};
use crate::history::{Evidence, Job, JobId};
use crate::say::Message;
use crate::time::Time;

/// A run's place: indexes into `History::jobs` and that job's `runs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunKey {
    pub job: JobId,
    pub run: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Confidence {
    /// From structure.
    Certain,
    /// From prose or a baseline.
    Likely,
    /// Only a status survives.
    Unverified,
}

/// What a finding does to its run's verdict, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// The scheduler's own record already decided the verdict.
    Recorded,
    WorkLost,
    MessageLost,
    Degraded,
    Note,
}

impl Effect {
    pub fn severity(self) -> Severity {
        match self {
            Effect::Recorded | Effect::WorkLost | Effect::MessageLost => Severity::Error,
            Effect::Degraded => Severity::Warning,
            Effect::Note => Severity::Note,
        }
    }
}

/// What a check on a run returns.
#[derive(Debug)]
pub struct Hit {
    pub effect: Effect,
    pub confidence: Confidence,
    pub message: Message,
    /// The most telling piece first.
    pub evidence: Vec<Evidence>,
    pub fault: Fault,
    /// For when the fault itself shows none.
    pub remedy: Option<Remedy>,
}

impl Hit {
    pub fn certain(effect: Effect, message: Message, evidence: impl Into<Evidence>) -> Hit {
        let fault = Fault::Own(Class::Model);
        Hit { effect, confidence: Confidence::Certain, message, evidence: vec![evidence.into()], fault, remedy: None }
    }

    pub fn likely(effect: Effect, message: Message, evidence: impl Into<Evidence>) -> Hit {
        Hit { confidence: Confidence::Likely, ..Hit::certain(effect, message, evidence) }
    }

    pub fn because(self, fault: Fault) -> Hit {
        Hit { fault, ..self }
    }

    pub fn or_else_advise(self, remedy: Remedy) -> Hit {
        Hit { remedy: Some(remedy), ..self }
    }

    pub fn and(mut self, more: impl IntoIterator<Item = impl Into<Evidence>>) -> Hit {
        self.evidence.extend(more.into_iter().map(Into::into));
        self
    }
}

#[derive(Debug)]
pub struct Finding {
    pub check: &'static Check,
    /// `Note` for a finding on history, which changes no verdict.
    pub effect: Effect,
    pub severity: Severity,
    pub confidence: Confidence,
    pub jobs: Vec<JobId>,
    pub run: Option<RunKey>,
    pub from: Time,
    /// `None` while it lasts.
    pub to: Option<Time>,
    pub message: Message,
    /// The most telling piece first.
    pub evidence: Vec<Evidence>,
    pub cause: Cause,
    /// Advice that rests on the job's settings and other runs too. It replaces the usual.
    pub advice_from_history: Option<Message>,
    /// It still lasts, or no good run of its job has come since. The audit sets this and the next.
    pub open: bool,
    pub acknowledged: bool,
}

impl Finding {
    /// A finding on the history of the job at `index`.
    pub fn on_history(
        check: &'static Check,
        severity: Severity,
        (index, job): (JobId, &Job),
        from: Time,
        to: Option<Time>,
    ) -> Finding {
        Finding {
            check,
            effect: Effect::Note,
            severity,
            confidence: Confidence::Certain,
            jobs: vec![index],
            run: None,
            from,
            to,
            message: check.title.into(),
            evidence: Vec::new(),
            cause: Cause::of(&Fault::Own(Class::Scheduler), check, job),
            advice_from_history: None,
            open: false,
            acknowledged: false,
        }
    }

    pub fn saying(self, message: Message, evidence: impl IntoIterator<Item = impl Into<Evidence>>) -> Finding {
        Finding { message, evidence: evidence.into_iter().map(Into::into).collect(), ..self }
    }

    pub fn advising(self, advice: Message) -> Finding {
        Finding { advice_from_history: Some(advice), ..self }
    }

    /// What to change. Where we know nothing, there is no advice.
    pub fn advice(&self) -> Option<Message> {
        if let Some(advice) = &self.advice_from_history {
            return Some(advice.clone());
        }
        let of_the_cause = self.cause.remedy.and_then(advice::in_general);
        of_the_cause.or_else(|| self.check.next_step.map(Message::from))
    }

    /// Whether one change would mend both, however their errors are worded.
    pub fn needs_the_same_cure(&self, other: &Finding) -> bool {
        let is_of_a_kind = self.check == other.check && self.cause.class == other.cause.class;
        self.cause == other.cause || (is_of_a_kind && self.cause.remedy == other.cause.remedy)
    }

    pub fn needs_attention(&self) -> bool {
        self.open && !self.acknowledged && self.severity > Severity::Note
    }
}
