use super::prelude::*;

declare!(Check {
    code: "records-missing",
    title: Words { en: "Runs are missing from the records", zh: "部分运行没有记录" },
    help: "The scheduler's counters show runs that no store holds and that pruning does not explain, as when an old \
           copy of the ledger was restored. Gaps in such a job are not called misses.",
    weight: "warning",
    next_step: Words {
        en: "See whether a store was restored or replaced, or whether another process writes its records elsewhere.",
        zh: "检查存储是否被恢复或替换，或是否有别的进程把记录写到了别处。",
    },
    needs: Need::JobList,
    rule: Rule::History(find),
});

/// One run can slip between the reading of two stores.
const FEWEST: u64 = 2;

fn find(scene: &Scene) -> Vec<Finding> {
    let judge = |(index, job): (usize, &Job)| {
        let tally = job.tally.as_ref().filter(|_| !job.has_later_runs)?;
        let (from, to, message) = match tally.unheld_latest {
            Some(latest) => {
                let message =
                    format!("The scheduler last ran it at {}, and no store holds that run", scene.clock(job, latest));
                (job.runs.last().map_or(latest, |run| run.last_seen()), latest, message)
            }
            None if tally.whole_life && tally.unheld >= FEWEST => {
                // They most likely lie in the longest gap.
                let times: Vec<Time> = job.created_at.into_iter().chain(job.runs.iter().map(|run| run.at)).collect();
                let gap = times.windows(2).max_by_key(|pair| pair[1].micros() - pair[0].micros())?;
                (
                    gap[0],
                    gap[1],
                    format!("The scheduler counted {} that no store holds", count(tally.unheld as usize, "run")),
                )
            }
            None => return None,
        };
        Some(
            Finding::on_history(&CHECK, Severity::Warning, (index, job), from, Some(to))
                .saying(message, [tally.quote.clone()]),
        )
    };
    scene.jobs().filter_map(judge).collect()
}
