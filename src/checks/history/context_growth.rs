use super::prelude::*;
use crate::checks::{BASELINE_RUNS, Cause, Class, Confidence, Fault, Verdict};
use crate::history::{Outcome, Run};

declare!(Check {
    code: "context-growth",
    title: Words { en: "Its input keeps growing", zh: "输入 token 持续增长" },
    help: Words {
        en: "Input tokens climbed to half as much again: run after run over at least 7 of the job's last 20, \
             or slowly or unevenly over up to its last 100. The finding says whether the pass rate fell with \
             them. Tokens that wobble, or jump once, are healthy.",
        zh: "输入 token 增长了一半以上：在最近 20 次运行中至少连续 7 次递增，或在最近至多 100 次中缓慢或\
             起伏地上升。结果会说明通过率是否随之下降。上下波动或只跳升一次的属于正常。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "If its runs share a session, give each a new one. If it reads its earlier output, summarise or trim that.",
        zh: "若各次运行共用一个会话，请改为每次新建；若它会读取自己的历史输出，请做摘要或裁剪。",
    },
    needs: Need::Tokens,
    rule: Rule::History(find),
});

const RUNS: std::ops::RangeInclusive<usize> = 7..=20;
/// The numbers of runs over which a slow or uneven climb is looked for. A window reads no more than the first.
const SPANS: [usize; 4] = [2 * BASELINE_RUNS, BASELINE_RUNS, 30, 20];
/// Such a span is cut into this many parts, and each stands for its median.
const PARTS: usize = *RUNS.start();
const GROWTH: f64 = 1.5;
/// Points of the pass rate. A run or two that went wrong by chance make less.
const CLEAR_FALL: f64 = 15.0;

type TokenSample<'a> = (&'a Run, Verdict, f64);

struct TokenGrowth<'a> {
    first: TokenSample<'a>,
    last: TokenSample<'a>,
    runs: usize,
}

fn find(view: &HistoryView) -> Vec<Finding> {
    let judge = |(index, job): (JobId, &Job)| {
        let finished = view.runs(index).rev().take(SPANS[0]).filter(|(run, _)| run.outcome == Outcome::Success);
        let mut points: Vec<TokenSample> =
            finished.filter_map(|(run, verdict)| Some((run, verdict, f64::from(run.usage.input_tokens()?)))).collect();
        points.reverse();
        let TokenGrowth { first, last, runs } = run_after_run(&points).or_else(|| by_medians(&points))?;
        // The runs that failed between count towards the pass rate too.
        let verdicts: Vec<Verdict> = view
            .runs(index)
            .filter(|(run, verdict)| run.at >= first.0.at && (verdict.is_good() || verdict.is_bad()))
            .map(|(_, verdict)| verdict)
            .collect();
        let (early, late) = verdicts.split_at(verdicts.len() / 2);
        let rate = |verdicts: &[Verdict]| {
            100.0 * verdicts.iter().filter(|verdict| verdict.is_healthy()).count() as f64 / verdicts.len().max(1) as f64
        };
        let (early, late) = (rate(early), rate(late));
        let quality = if late <= early - CLEAR_FALL {
            say!(
                en: "its pass rate fell with them, from {early:.0}% to {late:.0}%",
                zh: "通过率随之从 {early:.0}% 降到 {late:.0}%",
            )
        } else {
            say!(en: "its pass rate has not clearly fallen", zh: "通过率没有明显下降")
        };
        let (from, to) = (first.2, last.2);
        let message = say!(
            en: "Input tokens climbed from {from} to {to} over {runs} runs; {quality}",
            zh: "输入 token 在 {runs} 次运行中从 {from} 涨到 {to}；{quality}",
            quality,
        );
        let evidence = [last, first]
            .map(|(run, _, tokens)| run.origin.note(say!(en: "{tokens} input tokens", zh: "输入 {tokens} 个 token")));
        let finding =
            Finding::on_history(&CHECK, Severity::Warning, (index, job), first.0.at, None).saying(message, evidence);
        Some(Finding {
            confidence: Confidence::Likely,
            cause: Cause::of(&Fault::Own(Class::Context), &CHECK, job),
            ..finding
        })
    };
    view.jobs().filter(|(_, job)| !job.is_retired()).filter_map(judge).collect()
}

fn run_after_run<'a>(points: &[TokenSample<'a>]) -> Option<TokenGrowth<'a>> {
    let mut tails = RUNS.rev().filter_map(|runs| points.get(points.len().checked_sub(runs)?..));
    let tail = tails.find(|tail| climbs(tail))?;
    if !is_a_new_height(tail.last()?, points.get(..points.len() - tail.len())?) {
        return None;
    }
    Some(TokenGrowth { first: *tail.first()?, last: *tail.last()?, runs: tail.len() })
}

fn by_medians<'a>(points: &[TokenSample<'a>]) -> Option<TokenGrowth<'a>> {
    SPANS.into_iter().map(|span| span.min(points.len())).filter(|span| *span >= 2 * PARTS).find_map(|span| {
        let (earlier, tail) = points.split_at(points.len() - span);
        let part = |number: usize| &tail[span * number / PARTS..span * (number + 1) / PARTS];
        let medians: Vec<TokenSample> = (0..PARTS).filter_map(|number| middle(part(number))).collect();
        let (first, last) = (*medians.first()?, *medians.last()?);
        let runs = tail.iter().filter(|point| (first.0.at..=last.0.at).contains(&point.0.at)).count();
        (is_a_new_height(&last, earlier) && climbs(&medians)).then_some(TokenGrowth { first, last, runs })
    })
}

/// Input that swells and falls back, with the day or when a session is compacted, has been this high before.
fn is_a_new_height(last: &TokenSample, earlier: &[TokenSample]) -> bool {
    20 * earlier.iter().filter(|point| point.2 >= last.2).count() <= earlier.len()
}

/// A real run, since the mean of two would make two small steps of one jump.
fn middle<'a>(points: &[TokenSample<'a>]) -> Option<TokenSample<'a>> {
    let mut sorted = points.to_vec();
    sorted.sort_by(|a, b| a.2.total_cmp(&b.2));
    sorted.get(sorted.len() / 2).copied()
}

/// Nearly every later run is above every earlier one, and no single step makes most of the rise.
fn climbs(points: &[TokenSample]) -> bool {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return false };
    let pairs = points.len() * (points.len() - 1) / 2;
    let rising: usize =
        points.iter().enumerate().map(|(place, a)| points[place + 1..].iter().filter(|b| b.2 > a.2).count()).sum();
    let largest_step = points.windows(2).map(|pair| pair[1].2 - pair[0].2).fold(0.0, f64::max);
    last.2 >= GROWTH * first.2 && rising * 100 >= pairs * 95 && largest_step <= 0.5 * (last.2 - first.2)
}
