//! What the reading of an answer comes to.

use std::ops::Range;

use super::feature::Feature;

/// What a sign says of the run's work, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    Nothing,
    /// The run counts as healthy, and is offered for review.
    Doubtful,
    Partial,
    Lost,
}

/// The gravest sign in an answer.
#[derive(Clone, Debug)]
pub struct Admission {
    pub feature: Feature,
    pub conclusion: Conclusion,
    /// The bytes that show it.
    pub at: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Assessment {
    pub admission: Option<Admission>,
    /// It says that something went wrong and was then put right.
    pub recovered: bool,
}

impl Assessment {
    pub fn conclusion(&self) -> Conclusion {
        self.admission.as_ref().map_or(Conclusion::Nothing, |admission| admission.conclusion)
    }

    /// The admission, if it is enough to flag the run.
    pub fn flag(&self) -> Option<&Admission> {
        self.admission.as_ref().filter(|admission| admission.conclusion >= Conclusion::Partial)
    }

    pub fn is_lost(&self) -> bool {
        self.conclusion() == Conclusion::Lost
    }
}
