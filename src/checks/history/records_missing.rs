use std::collections::BTreeSet;

use super::prelude::*;
use crate::checks::{Cause, Class, Fault};
use crate::history::{Condition, JobState, Profile, Run, Store, StoreKind, Tally};
use crate::say::Message;
use crate::time::{DAY, HOUR, Zone};

declare!(Check {
    code: "records-missing",
    title: Words { en: "Runs are missing from the records", zh: "部分运行没有记录" },
    help: Words {
        en: "The scheduler's counters show runs that no store holds and that pruning does not explain, as \
             when an old copy of the ledger was restored, or records are gone from the middle of a history \
             that is held from its first slot. Gaps in such a job are not called misses, and stores that all end early are one \
             finding. It also fires when \
             the store from which the archive copied the latest runs is now empty or gone.",
        zh: "调度器的计数器显示有运行不在任何记录中，且无法用清理解释，例如恢复了旧的台账副本，或自首次运\
             行起保存完整的历史中间缺了记录。这类任务的空缺不算漏跑；\
             所有存储都提前结束的只报一次。归档中最近的运行所来自的存储如今为空或\
             不存在时，也会报告。",
    },
    gives: &[Gives::Warning],
    next_step: Words {
        en: "See whether a store was restored or replaced, or whether another process writes its records elsewhere.",
        zh: "检查存储是否被恢复或替换，或是否有别的进程把记录写到了别处。",
    },
    needs: Need::JobList,
    rule: Rule::History(find),
});

/// One run can slip between the reading of two stores.
const FEWEST: u64 = 2;
/// A new job may have been tried by hand this often before its oldest record.
const TRIALS: u64 = 2;
/// No scheduler prunes a store down to nothing sooner than this after a run.
const SURELY_KEPT: f64 = 6.0 * DAY;

fn find(view: &HistoryView) -> Vec<Finding> {
    let profiles = || view.history.profiles.iter().enumerate();
    let mut findings: Vec<Finding> =
        profiles().filter_map(|(place, profile)| stale_stores(view, place, profile)).collect();
    let explained: BTreeSet<JobId> = findings.iter().flat_map(|finding| finding.jobs.clone()).collect();
    let other_jobs = view.jobs().filter(|(index, _)| !explained.contains(index));
    findings.extend(other_jobs.filter_map(|(index, job)| counted_but_unheld(view, index, job)));
    findings.extend(profiles().filter_map(|(place, profile)| emptied_store(view, place, profile)));
    findings
}

/// Every store of runs ends while the list of jobs goes on. That is one fault, however many jobs have run since.
fn stale_stores(view: &HistoryView, place: usize, profile: &Profile) -> Option<Finding> {
    use StoreKind::{Ledger, Outputs, Sessions, Transcripts};
    let of_runs = profile.stores.iter().filter(|store| matches!(store.kind, Ledger | Outputs | Sessions | Transcripts));
    let end = of_runs.filter_map(|store| store.newest).max()?;
    let ran_since =
        |job: &Job| !job.is_retired() && job.last_run_at.is_some_and(|at| end.plus(HOUR) < at && at <= view.now);
    let jobs: Vec<(JobId, &Job)> =
        view.jobs().filter(|(_, job)| job.profile == place && job.tally.is_some() && ran_since(job)).collect();
    let unheld = jobs.iter().filter_map(|(index, job)| Some((job.tally.as_ref()?.unheld_latest?, *index, *job)));
    let (latest, index, job) = unheld.max_by_key(|(at, ..)| *at)?;
    let message = say!(
        en: "The records of runs end at {end}, though the scheduler has run {jobs} since, as late as {latest}. \
             Those runs cannot be judged",
        zh: "运行记录止于 {end}，但调度器此后还运行过 {jobs}，最晚在 {latest}。这些运行无法判定",
        end,
        jobs = Count::jobs(jobs.len()),
        latest,
    );
    let evidence = jobs.iter().take(3).filter_map(|(_, job)| Some(job.tally.as_ref()?.quote.clone()));
    let advice = say!(
        en: "If this is a backup, it leaves out the newer records: audit the home itself.",
        zh: "若这是备份，说明它漏掉了较新的记录：请直接审计原目录。",
    );
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), end, None).advising(advice);
    let cause = Cause::of(&Fault::Shared(Class::Scheduler), &CHECK, job);
    Some(Finding { jobs: jobs.iter().map(|(index, _)| *index).collect(), cause, ..finding.saying(message, evidence) })
}

fn counted_but_unheld(view: &HistoryView, index: JobId, job: &Job) -> Option<Finding> {
    if job.has_later_runs {
        return None;
    }
    let tally = job.tally.as_ref()?;
    let (from, to, message) = match tally.unheld_latest {
        Some(latest) => {
            let message = say!(
                en: "The scheduler last ran it at {latest}, and no store holds that run",
                zh: "调度器最近一次运行它是在 {latest}，但任何记录里都没有这次运行",
                latest,
            );
            let last_held = job.runs.iter().rfind(|run| run.at < latest);
            (last_held.map_or(latest, |run| run.last_seen()), latest, message)
        }
        None => earlier_runs_unheld(job, tally, view.history.profile_of(job).zone)?,
    };
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), from, Some(to));
    Some(finding.saying(message, [tally.quote.clone()]))
}

/// The start and the end of the job's longest gap, where such runs most likely lie.
fn earlier_runs_unheld(job: &Job, tally: &Tally, zone: Zone) -> Option<(Time, Time, Message)> {
    if tally.unheld < FEWEST || !(tally.whole_life || lie_in_holes(job, tally, zone)) {
        return None;
    }
    let times: Vec<Time> = job.created_at.into_iter().chain(job.runs.iter().map(|run| run.at)).collect();
    let gap = times.windows(2).max_by_key(|pair| pair[1].micros() - pair[0].micros())?;
    let message = say!(
        en: "The scheduler counted {runs} that no store holds",
        zh: "调度器的计数中有 {runs}不在任何记录里",
        runs = Count::runs(tally.unheld as usize),
    );
    Some((gap[0], gap[1], message))
}

/// The archive fills in for a store that was wiped, and would hide that it was.
fn emptied_store(view: &HistoryView, place: usize, profile: &Profile) -> Option<Finding> {
    let active = view.jobs().filter(|(_, job)| job.profile == place && job.state == JobState::Active);
    let last_runs = active.filter_map(|(index, job)| Some((index, job, job.runs.last()?)));
    let lost: Vec<_> = last_runs.filter(|(_, job, run)| !job.has_later_runs && is_lost(view, profile, run)).collect();
    let &(index, job, run) = lost.iter().max_by_key(|(.., run)| run.at)?;
    let message = say!(
        en: "{file} is now empty or gone. Only the archive still holds the latest runs",
        zh: "{file} 如今为空或已不存在，最近的运行只保存在归档中",
        file = run.origin.archived_from()?.to_owned(),
    );
    let note = say!(en: "the last run that it held, at {at}", zh: "其中原有的最后一次运行，{at}", at = run.at);
    let finding = Finding::on_history(&CHECK, Severity::Warning, (index, job), run.last_seen(), None);
    Some(Finding {
        jobs: lost.iter().map(|(index, ..)| *index).collect(),
        ..finding.saying(message, [run.origin.note(note)])
    })
}

/// Whether a recent run was read from the archive, and its own store holds nothing now.
fn is_lost(view: &HistoryView, profile: &Profile, run: &Run) -> bool {
    let Some(file) = run.origin.archived_from() else { return false };
    // An upgrade moves runs from one ledger to another, and Hermes at times writes to another profile's store.
    let ledgers = profile.stores.iter().filter(|store| store.kind == StoreKind::Ledger);
    let of_the_home = view.history.stores().filter(|(other, _)| other.home == profile.home).map(|(_, store)| store);
    let own_store = of_the_home.filter(|store| store.kind != StoreKind::Jobs && file.starts_with(&store.path));
    view.now.since(run.at) < SURELY_KEPT && ledgers.chain(own_store).all(holds_nothing)
}

/// A damaged store is reported as that.
fn holds_nothing(store: &Store) -> bool {
    store.is_snapshot || (store.records == 0 && store.condition != Condition::Damaged)
}

/// Whether the unheld runs cannot be older than the oldest record, and the slots left empty since have room for them.
fn lie_in_holes(job: &Job, tally: &Tally, zone: Zone) -> bool {
    let (Some(created), Some(first_held), Some(complete_from)) = (job.created_at, tally.first_held, job.complete_from)
    else {
        return false;
    };
    let holds_first_slot = job.schedule.slots_after(created, zone).nth(1).is_some_and(|second| second > first_held);
    // A store that keeps only some runs can reach further back than the pruned ones that kept them all.
    let is_complete = job.has_earlier_runs || job.runs.first().is_some_and(|run| complete_from <= run.last_seen());
    if tally.unheld <= TRIALS || !holds_first_slot || !is_complete {
        return false;
    }
    let empty_slots = job.runs.windows(2).filter(|pair| pair[0].last_seen() >= complete_from).flat_map(|pair| {
        let slots = job.schedule.slots_after(pair[0].last_seen(), zone).take(crate::limits::SLOTS_PER_GAP);
        // One of them is the later run's own.
        slots.take_while(|slot| *slot <= pair[1].at).skip(1)
    });
    let needed = (tally.unheld - TRIALS).max(FEWEST) as usize;
    empty_slots.filter(|slot| !job.excused.iter().any(|span| span.contains(*slot))).nth(needed - 1).is_some()
}
