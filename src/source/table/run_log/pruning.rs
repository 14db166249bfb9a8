//! Chooses the rows that stay when the log is full. A job that runs every minute must not push out a monthly one.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::row::OPENING;

#[derive(Deserialize)]
struct RowKey {
    job: String,
    run_id: String,
}

/// The lines that stay, in order: each job's newest runs, within an equal share of `budget` bytes. A line that is not
/// ours always stays.
pub fn pruned(log: &[u8], budget: usize) -> Vec<&[u8]> {
    let lines: Vec<&[u8]> = log.split_inclusive(|byte| *byte == b'\n').collect();
    let mut stays: Vec<bool> = lines.iter().map(|line| !line.starts_with(OPENING)).collect();
    let mut jobs = rows_by_job(&lines);
    keep_the_recent_jobs(&mut jobs, &lines, budget);

    // Small jobs come first, and leave what they do not need to the others.
    jobs.sort_by_cached_key(|rows| rows.iter().map(|row| lines[*row].len()).sum::<usize>());
    let mut left = budget;
    for (done, rows) in jobs.iter().enumerate() {
        let share = left / (jobs.len() - done);
        let mut used = 0;
        for row in rows {
            if used > 0 && used + lines[*row].len() > share {
                break;
            }
            used += lines[*row].len();
            stays[*row] = true;
        }
        left = left.saturating_sub(used);
    }
    lines.into_iter().zip(stays).filter(|(_, stays)| *stays).map(|(line, _)| line).collect()
}

/// For each job, the last row of each run, as an index into `lines`. Jobs and rows are newest first.
fn rows_by_job(lines: &[&[u8]]) -> Vec<Vec<usize>> {
    let mut jobs: Vec<Vec<usize>> = Vec::new();
    let mut place_of_job = HashMap::new();
    let mut runs_seen = HashSet::new();
    for (row, line) in lines.iter().enumerate().rev().filter(|(_, line)| line.starts_with(OPENING)) {
        let Ok(RowKey { job, run_id }) = serde_json::from_slice(line) else { continue };
        if !runs_seen.insert(run_id) {
            continue;
        }
        let place = *place_of_job.entry(job).or_insert(jobs.len());
        if place == jobs.len() {
            jobs.push(Vec::new());
        }
        jobs[place].push(row);
    }
    jobs
}

/// Every job keeps its newest run. Where names hold a date, those alone would outgrow the log, so old jobs go.
fn keep_the_recent_jobs(jobs: &mut Vec<Vec<usize>>, lines: &[&[u8]], budget: usize) {
    let mut used = 0;
    jobs.retain(|rows| {
        used += rows.first().map_or(0, |row| lines[*row].len());
        used <= budget / 2
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn row(job: &str, run: usize, output: usize) -> String {
        format!(
            "{{\"cronaudit_log\":1,\"run_id\":\"{run}\",\"job\":\"{job}\",\"output\":\"{}\"}}\n",
            "x".repeat(output)
        )
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(100))]

        #[test]
        fn each_job_keeps_an_unbroken_row_of_its_newest_runs(
            runs in proptest::collection::vec(("a|a|a|a|b|c", 1..200usize), 1..150),
        ) {
            let mut log = format!("{{\"job\":\"by hand\"}}\n{}", row("monthly", 999, 50));
            for (run, (job, output)) in runs.iter().enumerate() {
                log += &(row(job, run, 0) + &row(job, run, *output));
            }
            let kept = String::from_utf8(pruned(log.as_bytes(), 4_000).concat()).unwrap();
            prop_assert!(kept.len() <= 4_020 && kept.contains("by hand") && kept.contains("monthly"));
            prop_assert!(!kept.contains(r#""output":"""#), "a start outlived its end");
            for name in ["a", "b", "c"] {
                let own = runs.iter().enumerate().filter(|(_, (job, _))| job == name);
                let stayed: Vec<bool> = own.map(|(run, (job, output))| kept.contains(&row(job, run, *output))).collect();
                prop_assert!(stayed.is_sorted() && stayed.last() != Some(&false));
            }
        }
    }
}
