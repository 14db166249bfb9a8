use super::prelude::*;
use crate::history::Tally;
use crate::time::Zone;

declare!(Check {
    code: "records-missing",
    title: Words { en: "Runs are missing from the records", zh: "部分运行没有记录" },
    help: Words {
        en: "The scheduler's counters show runs that no store holds and that pruning does not explain, as \
             when an old copy of the ledger was restored, or records are gone from the middle of a history \
             that is held from its first slot. Gaps in such a job are not called misses.",
        zh: "调度器的计数器显示有运行不在任何记录中，且无法用清理解释，例如恢复了旧的台账副本，或自首次运\
             行起保存完整的历史中间缺了记录。这类任务的空缺不算漏跑。",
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

fn find(view: &HistoryView) -> Vec<Finding> {
    let judge = |(index, job): (JobId, &Job)| {
        let tally = job.tally.as_ref().filter(|_| !job.has_later_runs)?;
        let (from, to, message) = match tally.unheld_latest {
            Some(latest) => {
                let message = say!(
                    en: "The scheduler last ran it at {latest}, and no store holds that run",
                    zh: "调度器最近一次运行它是在 {latest}，但任何记录里都没有这次运行",
                    latest,
                );
                (job.runs.last().map_or(latest, |run| run.last_seen()), latest, message)
            }
            None if tally.unheld >= FEWEST
                && (tally.whole_life || lie_in_holes(job, tally, view.history.profile_of(job).zone)) =>
            {
                // They most likely lie in the longest gap.
                let times: Vec<Time> = job.created_at.into_iter().chain(job.runs.iter().map(|run| run.at)).collect();
                let gap = times.windows(2).max_by_key(|pair| pair[1].micros() - pair[0].micros())?;
                let message = say!(
                    en: "The scheduler counted {runs} that no store holds",
                    zh: "调度器的计数中有 {runs}不在任何记录里",
                    runs = Count::runs(tally.unheld as usize),
                );
                (gap[0], gap[1], message)
            }
            None => return None,
        };
        Some(
            Finding::on_history(&CHECK, Severity::Warning, (index, job), from, Some(to))
                .saying(message, [tally.quote.clone()]),
        )
    };
    view.jobs().filter_map(judge).collect()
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
