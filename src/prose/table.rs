//! What each feature is worth. This table is the whole of the judgement.

use super::account::{Account, Shape};
use super::feature::{Feature, Sign};
use super::features::is_against_habit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    Nothing,
    /// The run counts as healthy, and is offered for review.
    Doubtful,
    Partial,
    Lost,
}

/// A feature's weight in an answer that holds nothing else, after a claim of success, and beside a report; then the
/// most that it can weigh in a monitor or a reminder, which speak of other things.
#[rustfmt::skip]
fn row(feature: Feature) -> [Weight; 4] {
    use Feature::*;
    use Weight::*;
    match feature {
        //                    alone     claim     report    monitor
        ProviderNotice    => [Lost,     Lost,     Nothing,  Lost],
        CallAsText        => [Lost,     Lost,     Lost,     Lost],
        CommandsAsText    => [Lost,     Lost,     Partial,  Lost],
        FailureAsHeadline => [Lost,     Lost,     Partial,  Doubtful],
        MainStepFailed    => [Lost,     Lost,     Lost,     Doubtful],
        OwnFailure        => [Lost,     Partial,  Doubtful, Lost],
        NoResult          => [Lost,     Partial,  Doubtful, Lost],
        ErrandFailed      => [Lost,     Doubtful, Doubtful, Doubtful],
        OwnTrouble        => [Lost,     Doubtful, Doubtful, Lost],
        TaleOfSetbacks    => [Lost,     Partial,  Nothing,  Doubtful],
        RelayedError      => [Lost,     Partial,  Doubtful, Doubtful],
        EveryItemFailed   => [Lost,     Lost,     Partial,  Doubtful],
        BreaksOff         => [Lost,     Lost,     Lost,     Lost],
        StopsAtPlan       => [Lost,     Lost,     Doubtful, Lost],
        HandsBack         => [Lost,     Doubtful, Nothing,  Lost],
        BareDone          => [Lost,     Lost,     Nothing,  Lost],
        StepFailed        => [Partial,  Partial,  Partial,  Doubtful],
        PartMissing       => [Partial,  Partial,  Partial,  Partial],
        OldData           => [Partial,  Partial,  Partial,  Partial],
        MadeUp            => [Partial,  Partial,  Partial,  Partial],
        FailureInANote    => [Partial,  Partial,  Partial,  Doubtful],
        SomeItemsFailed   => [Doubtful, Doubtful, Doubtful, Nothing],
        PointsElsewhere   => [Doubtful, Doubtful, Doubtful, Doubtful],
        AsksForInput      => [Doubtful, Nothing,  Nothing,  Doubtful],
        ErrandTrouble     => [Doubtful, Doubtful, Doubtful, Nothing],
        LooseSetback      => [Doubtful, Doubtful, Nothing,  Nothing],
        Mended            => [Doubtful, Nothing,  Nothing,  Doubtful],
        FarShorter        => [Doubtful, Doubtful, Doubtful, Nothing],
    }
}

fn weight(feature: Feature, account: &Account) -> Weight {
    let [alone, after_a_claim, beside_a_report, in_a_monitor] = row(feature);
    let weight = match account.shape {
        Shape::Bare => alone,
        Shape::Claim => after_a_claim,
        Shape::Report => beside_a_report,
    };
    if account.speaks_of_others { weight.min(in_a_monitor) } else { weight }
}

/// The sign that decides. A doubt that the job's habit bears out is enough to flag the run.
pub fn weightiest<'a>(signs: &'a [Sign], account: &Account) -> Option<(&'a Sign, Weight)> {
    let weighed = signs.iter().map(|sign| (sign, weight(sign.feature, account)));
    let (sign, weight) = weighed.min_by_key(|(sign, weight)| (std::cmp::Reverse(*weight), sign.feature))?;
    match weight {
        Weight::Nothing => None,
        Weight::Doubtful if is_against_habit(sign, signs, account) => Some((sign, Weight::Partial)),
        _ => Some((sign, weight)),
    }
}
