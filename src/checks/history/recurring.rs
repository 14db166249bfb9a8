use std::collections::BTreeSet;

use super::prelude::*;
use super::scheduler_outage::CHECK as SCHEDULER_OUTAGE;
use crate::checks::common_ground::{self, BadRun};
use crate::checks::{Cause, Class, Confidence, Fault, Judgement, Remedy};
use crate::history::Run;
use crate::time::DAY;

declare!(Check {
    code: "recurring",
    title: Words { en: "The trouble keeps coming back", zh: "故障反复出现" },
    help: Words {
        en: "Within the last 7 days a job had 3 or more separate bad spells, which hold a quarter of its runs, or \
             20 which hold an eighth; or the scheduler went down on 3 or more days. A good run does not close it: \
             it is open until that no longer holds. One long streak, rare blips and acknowledged causes do not count.",
        zh: "最近 7 天内，某任务出现 3 段或更多彼此分开的故障，且出错的运行占到四分之一（达到 20 段时为八分之一）；或调度器有 3 天或更多\
             发生停摆。一次正常运行不会解除此项，直到上述条件不再成立为止。一段持续的故障、偶发的失败和已确认\
             的原因不算。",
    },
    gives: &[Gives::Warning],
    needs: Need::Status,
    rule: Rule::History(find),
});

/// How far back it looks.
pub const RECALLED: f64 = 7.0 * DAY;
/// Bad spells of a job, or days with an outage.
const TIMES: usize = 3;
/// One run in this many must be bad.
const SHARE: usize = 4;
/// With so many spells, a smaller share is trouble too.
const MANY_TIMES: usize = 20;
const SHARE_OF_A_BUSY_JOB: usize = 8;
const QUOTED: usize = 3;

/// Whether so many separate bad spells, with so many bad runs among all, are trouble together.
pub fn keeps_coming_back(spells: usize, bad: usize, runs: usize) -> bool {
    spells >= TIMES && SHARE * bad >= runs
}

fn find(view: &HistoryView) -> Vec<Finding> {
    let of_jobs = view.jobs().filter(|(_, job)| !job.was_retired_by(view.now)).filter_map(|job| in_a_job(view, job));
    let of_schedulers = (0..view.history.profiles.len()).filter_map(|profile| in_a_scheduler(view, profile));
    of_jobs.chain(of_schedulers).collect()
}

/// What made a run bad, unless the config has dealt with that.
fn trouble(judgement: &Judgement) -> Option<&Finding> {
    judgement.decisive().filter(|finding| judgement.verdict.is_bad() && !finding.acknowledged)
}

fn in_a_job(view: &HistoryView, (index, job): (JobId, &Job)) -> Option<Finding> {
    let profile = view.history.profile_of(job);
    let since = profile.seen_until(view.now).minus(RECALLED);
    let recent = job.runs.iter().zip(&view.judgements[index]).skip(job.runs.partition_point(|run| run.at < since));
    let mut good_runs: Vec<&Run> = Vec::new();
    let mut bad_runs: Vec<BadRun> = Vec::new();
    // The first run of each.
    let mut spells: Vec<BadRun> = Vec::new();
    let mut runs = 0;
    let mut is_in_a_spell = false;
    for (run, judgement) in recent {
        runs += usize::from(judgement.verdict.is_good() || judgement.verdict.is_bad());
        if let Some(finding) = trouble(judgement) {
            bad_runs.push((run, finding));
            if !is_in_a_spell {
                spells.push((run, finding));
            }
            is_in_a_spell = true;
        } else if judgement.is_a_recovery() {
            good_runs.push(run);
            is_in_a_spell = false;
        }
    }
    let bad = bad_runs.len();
    let times = spells.len();
    let flaps_all_day = times >= MANY_TIMES && SHARE_OF_A_BUSY_JOB * bad >= runs;
    if !keeps_coming_back(times, bad, runs) && !flaps_all_day {
        return None;
    }
    let (first, _) = spells.first()?;
    let (_, latest) = bad_runs.last()?;
    let message = say!(
        en: "{bad} of {runs} runs went wrong within 7 days, in {times} separate spells. The latest: {error}",
        zh: "7 天内 {runs} 次运行有 {bad} 次出错，前后反复了 {times} 回。最近一回：{error}",
        error = latest.message.excerpt(110),
    );
    let evidence = spells.iter().rev().take(QUOTED).filter_map(|(_, finding)| finding.evidence.first().cloned());
    let is_certain = spells.iter().all(|(_, finding)| finding.confidence == Confidence::Certain);
    Some(Finding {
        confidence: if is_certain { Confidence::Certain } else { Confidence::Likely },
        advice_from_history: common_ground::advice(&bad_runs, &good_runs, profile.zone),
        cause: Cause { remedy: latest.cause.remedy, ..Cause::of(&Fault::Own(latest.cause.class), &CHECK, job) },
        ..Finding::on_history(&CHECK, Severity::Warning, (index, job), first.at, None).saying(message, evidence)
    })
}

fn in_a_scheduler(view: &HistoryView, index: usize) -> Option<Finding> {
    let profile = &view.history.profiles[index];
    let since = profile.seen_until(view.now).minus(RECALLED);
    let cares = |job: &JobId| !view.history.jobs[*job].is_retired() && !view.rules[*job].ignores(SCHEDULER_OUTAGE.code);
    let outages = view.timetable.outages.iter().filter(|outage| outage.profile == index && outage.from >= since);
    let outages: Vec<_> = outages.filter(|outage| outage.jobs.iter().any(cares)).collect();
    // By their start, so that one long outage is one day's.
    let days: BTreeSet<_> = outages.iter().map(|outage| profile.zone.date(outage.from)).collect();
    if days.len() < TIMES {
        return None;
    }
    let jobs: BTreeSet<JobId> = outages.iter().flat_map(|outage| outage.jobs.iter().copied()).filter(cares).collect();
    let (place, first) = (*jobs.first()?, outages.first()?);
    let job = &view.history.jobs[place];
    let message = say!(
        en: "The scheduler went down on {days} within a week, for {lasted} in all",
        zh: "一周内调度器有 {days}发生停摆，累计 {lasted}",
        days = Count::days(days.len()),
        lasted = Seconds(outages.iter().map(|outage| outage.to.unwrap_or(view.now).since(outage.from)).sum()),
    );
    let evidence = outages.iter().rev().take(QUOTED).filter_map(|outage| outage.evidence.first().cloned());
    Some(Finding {
        jobs: jobs.into_iter().collect(),
        // Acknowledging the outages covers this too.
        cause: Cause {
            remedy: Some(Remedy::KeepsStopping),
            ..Cause::of(&Fault::Shared(Class::Scheduler), &SCHEDULER_OUTAGE, job)
        },
        ..Finding::on_history(&CHECK, Severity::Warning, (place, job), first.from, None).saying(message, evidence)
    })
}
