//! What each feature amounts to by the rules. The score may then revise that.

use std::cmp::Reverse;

use super::assessment::{Admission, Conclusion};
use super::feature::{Feature, Sign};
use super::features::is_against_habit;
use super::parsed::{OtherContent, ParsedAnswer};

/// A feature's conclusion in an answer that holds nothing else, after a claim of success, and beside a report; then the
/// worst that it can mean in a monitor or a reminder, which speak of other things.
#[rustfmt::skip]
fn row(feature: Feature) -> [Conclusion; 4] {
    use Feature::*;
    use Conclusion::*;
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
        Scrap             => [Lost,     Lost,     Lost,     Lost],
        StepFailed        => [Partial,  Partial,  Partial,  Doubtful],
        PartMissing       => [Partial,  Partial,  Partial,  Partial],
        OldData           => [Partial,  Partial,  Partial,  Partial],
        MadeUp            => [Partial,  Partial,  Partial,  Partial],
        FailureInANote    => [Partial,  Partial,  Partial,  Doubtful],
        SomeItemsFailed   => [Doubtful, Doubtful, Doubtful, Nothing],
        PointsElsewhere   => [Doubtful, Doubtful, Doubtful, Doubtful],
        ErrandTrouble     => [Doubtful, Doubtful, Doubtful, Nothing],
        LooseSetback      => [Doubtful, Doubtful, Nothing,  Nothing],
        FarShorter        => [Doubtful, Doubtful, Doubtful, Nothing],
        // No rule finds this one.
        HighScore         => [Nothing,  Nothing,  Nothing,  Nothing],
    }
}

fn conclusion(feature: Feature, parsed: &ParsedAnswer) -> Conclusion {
    let [alone, after_a_claim, beside_a_report, in_a_monitor] = row(feature);
    let conclusion = match parsed.other_content {
        OtherContent::Nothing => alone,
        OtherContent::SuccessClaim => after_a_claim,
        OtherContent::Report => beside_a_report,
    };
    if parsed.speaks_of_others { conclusion.min(in_a_monitor) } else { conclusion }
}

/// The sign that decides. A doubt that the job's habit bears out is enough to flag the run.
pub fn gravest(signs: &[Sign], parsed: &ParsedAnswer) -> Option<Admission> {
    let sign = signs.iter().min_by_key(|sign| (Reverse(conclusion(sign.feature, parsed)), sign.feature))?;
    let conclusion = match conclusion(sign.feature, parsed) {
        Conclusion::Nothing => return None,
        Conclusion::Doubtful if is_against_habit(sign, signs, parsed) => Conclusion::Partial,
        // By itself it is nearly always healthy, and the score finds the rest.
        Conclusion::Doubtful if sign.feature == Feature::LooseSetback => return None,
        conclusion => conclusion,
    };
    Some(Admission { feature: sign.feature, conclusion, at: sign.at.clone() })
}
