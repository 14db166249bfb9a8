//! The kinds of evidence that an answer can hold.

use std::ops::Range;

/// `table` says what each is worth. Of two that are worth the same, the earlier here is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// A provider's error, limit or billing notice, or its refusal.
    ProviderNotice,
    /// A tool call written out as text.
    CallAsText,
    /// Shell commands in place of their results.
    CommandsAsText,
    /// Its title or status line says that the run failed.
    FailureAsHeadline,
    /// The step that the job exists for failed or was skipped.
    MainStepFailed,
    /// It could not fetch, log in, find its tool or the like.
    OwnFailure,
    /// It says that nothing was made, sent or done.
    NoResult,
    /// A page, a file, a report or the like failed, and nothing says that it is somebody else's.
    ErrandFailed,
    /// It opens with an error, a timeout or a refusal that concerns its own means.
    OwnTrouble,
    /// Several lesser signs of one failure: setbacks, a diagnosis, a request for help, silence.
    TaleOfSetbacks,
    /// A program's error, shown as the program wrote it.
    RelayedError,
    /// Most lines fail, or a tally has no successes.
    EveryItemFailed,
    /// It ends on the colon of an announcement, whatever notes came before.
    BreaksOff,
    /// It ends by announcing its next step.
    StopsAtPlan,
    /// It tells its reader how to do the work, or asks what to do.
    HandsBack,
    /// Only "done", from a job that usually reports.
    BareDone,
    /// A word or part of one, and no sentence, from a job that usually reports.
    Scrap,
    /// A step of the run failed, beside others that worked.
    StepFailed,
    /// It names the part that a setback cost.
    PartMissing,
    /// Old data stood in for what could not be had.
    OldData,
    /// It says that its figures are simulated or from memory.
    MadeUp,
    /// A note under a report says that something could not be fetched or run.
    FailureInANote,
    /// A tally of its own items has failures among the successes.
    SomeItemsFailed,
    /// It points to a report that is not there.
    PointsElsewhere,
    /// An error, a timeout or a refusal concerns a page, a file or the like, and it does not say what came of it.
    ErrandTrouble,
    /// Something failed, and it is unclear whose.
    LooseSetback,
    /// Far shorter than the job's answers usually are.
    FarShorter,
    /// It reads like the answers of runs that went wrong, by the learned score.
    HighScore,
}

/// A feature, and the bytes of the answer that show it.
#[derive(Debug)]
pub struct Sign {
    pub feature: Feature,
    pub at: Range<usize>,
}

impl Feature {
    pub fn at(self, at: &Range<usize>) -> Sign {
        Sign { feature: self, at: at.clone() }
    }

    /// The text is not the job's own answer at all.
    pub fn is_foreign_text(self) -> bool {
        matches!(self, Feature::ProviderNotice | Feature::CallAsText | Feature::CommandsAsText)
    }

    /// The job's own words say that something went wrong.
    pub fn is_admitted(self) -> bool {
        !self.is_foreign_text() && !self.is_no_answer()
    }

    /// The agent stopped before it had an answer.
    pub fn is_no_answer(self) -> bool {
        use Feature::*;
        matches!(self, BreaksOff | StopsAtPlan | HandsBack | BareDone | Scrap)
    }

    /// It rests on the form of the answer, and not on what its words mean.
    pub fn is_structural(self) -> bool {
        use Feature::*;
        matches!(self, CallAsText | BreaksOff | BareDone | Scrap | FarShorter)
    }
}
