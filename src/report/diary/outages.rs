//! Tells in one line when the scheduler was down, and what that cost.

use super::aside::Aside;
use super::by_cause::ascending;
use super::notation::Notation;
use crate::audit::{ProblemView, View};
use crate::history::JobId;
use crate::say::{Count, Seconds, Words, tell};
use crate::time::{Span, Time};

/// With more outages than this, the line gives their number and not their times.
const TIMED: usize = 3;

/// `None` if there were none.
pub fn line(page: Notation, outages: &[ProblemView], aside: Option<Aside>) -> Option<String> {
    let voice = page.voice;
    let end_of = |outage: &ProblemView| outage.to().or_else(|| aside?.end_of_the_outage(page.view.window.to));
    let spans: Vec<Span> =
        outages.iter().map(|outage| Span::new(outage.from(), end_of(outage).unwrap_or(Time::MAX))).collect();
    let all = Span::new(spans.first()?.from, spans.last()?.to);
    let when = if spans.len() <= TIMED {
        voice.join(spans.iter().map(|span| stretch(page, *span)), Words::LIST)
    } else {
        let times = spans.len();
        tell!(voice, en: "{times} times, {when}", zh: "{when}，共 {times} 次", when = stretch(page, all))
    };
    let costs = costs(page, ascending(outages.iter().flat_map(ProblemView::jobs)), &spans);
    Some(tell!(voice, en: "Scheduler down {when}: {costs}.", zh: "调度器停摆（{when}）：{costs}。"))
}

fn stretch(page: Notation, span: Span) -> String {
    if span.to == Time::MAX {
        return tell!(page.voice, en: "from {from}", zh: "自 {from} 起", from = page.clock(span.from));
    }
    page.stretch(span.from, span.to)
}

/// The runs that outages took from their jobs, and those that they only held up.
fn costs(page: Notation, jobs: Vec<JobId>, outages: &[Span]) -> String {
    let voice = page.voice;
    let lost_by = |job: &JobId| page.view.audit.timetable.missed(*job).filter(|slot| is_under(outages, *slot)).count();
    let (late, bereft): (Vec<JobId>, Vec<JobId>) = jobs.into_iter().partition(|job| lost_by(job) == 0);
    let mut costs = Vec::new();
    if !bereft.is_empty() {
        let lost: usize = bereft.iter().map(lost_by).sum();
        let names = page.some_names(&bereft);
        costs.push(tell!(voice, en: "{names} missed {runs}", zh: "{names} 漏跑 {lost} 次", runs = Count::runs(lost)));
    }
    let names = page.some_names(&late);
    let worst = late.iter().flat_map(|job| delays(page.view, *job, outages)).reduce(f64::max);
    costs.extend(match (late.len(), worst.map(|worst| Seconds(worst).roughly())) {
        (0, _) => None,
        (_, None) => Some(tell!(voice, en: "{names} had to wait", zh: "{names} 被耽搁")),
        (1, Some(worst)) => Some(tell!(voice, en: "{names} came {worst} late", zh: "{names} 晚了 {worst}", worst)),
        (_, Some(worst)) => {
            Some(tell!(voice, en: "{names} came up to {worst} late", zh: "{names} 最多晚了 {worst}", worst))
        }
    });
    voice.join(costs, Words::SEMICOLON)
}

fn is_under(outages: &[Span], slot: Time) -> bool {
    outages.iter().any(|outage| outage.from <= slot && slot <= outage.to)
}

/// The seconds by which outages held up each run of a job.
fn delays(view: &View, job: JobId, outages: &[Span]) -> Vec<f64> {
    let mut delays = Vec::new();
    for gap in &view.audit.timetable.jobs[job].gaps {
        if let (Some(slot), Some(after)) = (gap.late, gap.after)
            && is_under(outages, slot)
        {
            delays.extend(view.job(job).runs.get(after).map(|run| run.at.since(slot)));
        }
    }
    delays
}
