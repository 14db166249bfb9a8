//! `cron/output/<job id>/<end time>.md`.

use anyhow::Result;

use super::super::era::{Era, Store};
use super::super::job::{Kind, State};
use super::super::record::{Record, profile_prefix};
use super::super::run::Ending;
use super::super::time::wall_clock;
use super::{Folder, transcript};

const FILES_KEPT: usize = 50;

pub fn write(folder: &Folder) -> Result<()> {
    let kept = if folder.home.prunes { FILES_KEPT } else { usize::MAX };
    let prefix = profile_prefix(folder.profile);
    for history in folder.jobs(Store::Outputs) {
        if history.revisions.iter().any(|(time, job)| *time <= folder.now && job.state == State::Removed) {
            continue;
        }
        let newest = history.records.iter().rev().filter(|record| record.is_booked(folder.now)).take(kept);
        for record in newest.filter(|record| !record.run.absent_from.contains(&Store::Outputs)) {
            folder.put(&record.handle.output_path[prefix.len()..], &document(folder, record))?;
        }
    }
    Ok(())
}

fn document(folder: &Folder, record: &Record) -> String {
    let Record { job, job_id, run, .. } = record;
    let (title_suffix, body) = match (job.kind, &run.ending) {
        (Kind::Script, ending) => ("", format!("**Mode:** no_agent (script)\n{}", script_body(ending))),
        (Kind::Agent, Ending::NoInput) => return String::new(),
        (Kind::Agent, Ending::Gated) => ("", "\nScript gate returned `wakeAgent=false` — agent skipped.".to_owned()),
        (Kind::Agent, Ending::Failed(error)) => (" (FAILED)", failure_body(folder, record, error)),
        (Kind::Agent, _) => ("", answer_body(folder, record)),
    };
    let run_time = wall_clock(record.work_ended_at(), folder.home.zone, "%Y-%m-%d %H:%M:%S");
    format!("# Cron Job: {}{title_suffix}\n\n**Job ID:** {job_id}\n**Run Time:** {run_time}\n{body}\n", job.name)
}

fn script_body(ending: &Ending) -> String {
    match ending {
        Ending::Answered(stdout) => format!("\n---\n\n{stdout}"),
        Ending::Failed(error) => format!("**Status:** script failed\n\n{error}"),
        Ending::Gated => "**Status:** silent (wakeAgent=false)".to_owned(),
        _ => "**Status:** silent (empty output)".to_owned(),
    }
}

fn failure_body(folder: &Folder, record: &Record, error: &str) -> String {
    let schedule = record.job.schedule.display(folder.home.zone);
    let prompt = transcript::assembled_prompt(record, folder.era());
    format!("**Schedule:** {schedule}\n\n## Prompt\n\n{prompt}\n\n## Error\n\n```\n{error}\n```")
}

fn answer_body(folder: &Folder, record: &Record) -> String {
    let section = |heading: &str, text: &str| match folder.era() {
        Era::Unified => format!("**{heading} Characters:** {}\n## {heading}\n\n{text}", text.chars().count()),
        _ => format!("## {heading}\n\n{text}"),
    };
    format!(
        "**Schedule:** {}\n\n{}\n\n{}",
        record.job.schedule.display(folder.home.zone),
        section("Prompt", &transcript::assembled_prompt(record, folder.era())),
        section("Response", record.response().unwrap_or("(No response generated)")),
    )
}
