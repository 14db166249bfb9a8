use super::prelude::*;
use crate::checks::{Cause, Class, Confidence, Fault, Verdict};
use crate::history::{Outcome, Run};

declare!(Check {
    code: "context-growth",
    title: Words { en: "Its input keeps growing", zh: "输入 token 持续增长" },
    help: "Input tokens climbed run after run, over at least 7 of the job's last 20, to half as much again. The \
           finding says whether the pass rate fell with them. Tokens that wobble, or jump once, are healthy.",
    weight: "warning",
    next_step: Words {
        en: "Stop feeding the job all its earlier output: summarise or trim what it reads.",
        zh: "不要把全部历史输出都喂给任务：对它读取的内容做摘要或裁剪。",
    },
    needs: Need::Tokens,
    rule: Rule::History(find),
});

const RUNS: std::ops::RangeInclusive<usize> = 7..=20;
const GROWTH: f64 = 1.5;

type Point<'a> = (&'a Run, Verdict, f64);

fn find(scene: &Scene) -> Vec<Finding> {
    let judge = |(index, job): (usize, &Job)| {
        let finished = scene.runs(index).rev().filter(|(run, _)| run.outcome == Outcome::Success && !job.is_retired());
        let measured = finished
            .take(crate::checks::BASELINE_RUNS)
            .filter_map(|(run, verdict)| Some((run, verdict, f64::from(run.usage.input_tokens?))));
        let mut points: Vec<Point> = measured.take(*RUNS.end()).collect();
        points.reverse();
        let climb = (0..points.len())
            .map(|skipped| &points[skipped..])
            .take_while(|tail| RUNS.contains(&tail.len()))
            .find(|tail| climbs(tail))?;
        let (first, last) = (climb.first()?, climb.last()?);
        // The runs that failed between count towards the pass rate too.
        let verdicts: Vec<Verdict> = scene
            .runs(index)
            .filter(|(run, verdict)| run.at >= first.0.at && (verdict.is_good() || verdict.is_bad()))
            .map(|(_, verdict)| verdict)
            .collect();
        let (early, late) = verdicts.split_at(verdicts.len() / 2);
        let rate = |verdicts: &[Verdict]| {
            100.0 * verdicts.iter().filter(|verdict| verdict.is_healthy()).count() as f64 / verdicts.len().max(1) as f64
        };
        let quality = match rate(late) < rate(early) {
            true => format!("its pass rate fell with them, from {:.0}% to {:.0}%", rate(early), rate(late)),
            false => "its pass rate has not fallen".to_owned(),
        };
        let message =
            format!("Input tokens climbed from {} to {} over {} runs; {quality}", first.2, last.2, climb.len());
        let evidence = [last, first].map(|(run, _, tokens)| run.origin.quote(format!("{tokens} input tokens")));
        let finding =
            Finding::on_history(&CHECK, Severity::Warning, (index, job), first.0.at, None).saying(message, evidence);
        Some(Finding {
            confidence: Confidence::Likely,
            cause: Cause::of(&Fault::Own(Class::Context), &CHECK, job),
            ..finding
        })
    };
    scene.jobs().filter_map(judge).collect()
}

/// Nearly every later run is above every earlier one, and no single step makes most of the rise.
fn climbs(points: &[Point]) -> bool {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return false };
    let pairs = points.len() * (points.len() - 1) / 2;
    let rising: usize =
        points.iter().enumerate().map(|(place, a)| points[place + 1..].iter().filter(|b| b.2 > a.2).count()).sum();
    let largest_step = points.windows(2).map(|pair| pair[1].2 - pair[0].2).fold(0.0, f64::max);
    last.2 >= GROWTH * first.2 && rising * 100 >= pairs * 95 && largest_step <= 0.5 * (last.2 - first.2)
}
