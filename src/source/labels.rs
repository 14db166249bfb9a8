//! The file of `--labels`. One bad row refuses it whole: a lost label would change every score unseen.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::{encoding, files};
use crate::config::{Config, JobPattern};
use crate::history::{History, JobId, Label};
use crate::limits;
use crate::say::{Say, Voice};
use crate::source::delimited::{self, Header, Row};
use crate::source::times::TimeReader;
use crate::text::{did_you_mean, excerpt};
use crate::time::{Time, Zone};

#[derive(Clone, Copy)]
struct LabelColumns {
    job: usize,
    from: usize,
    to: usize,
}

fn columns(header: &Header) -> Option<LabelColumns> {
    Some(LabelColumns {
        job: header.find(&["job", "jobid", "jobname"])?,
        from: header.find(&["from", "start"])?,
        to: header.find(&["to", "end"])?,
    })
}

/// Times without a zone are in `zone`. A label that begins after `now` is left out, and one given twice counts once.
pub fn read(path: &Path, history: &History, config: &Config, zone: Zone, now: Time) -> Result<Vec<Label>> {
    let bytes = std::fs::File::open(path).and_then(|file| files::read_all(file, limits::FILE_BYTES));
    let bytes = bytes.with_context(|| format!("cannot read the labels {}", path.display()))?;
    let (text, _) = encoding::decode(&bytes, zone);
    let rows = delimited::rows(&text, columns)
        .with_context(|| format!("{} has no header with the columns job, from and to", path.display()))?;
    let mut rows: Vec<Row<LabelColumns>> = rows
        .collect::<Result<_, _>>()
        .map_err(|bad| anyhow!("{}, {}", path.display(), bad.message().say(Voice::PLAIN)))?;
    rows.retain(|row| !row.may_be_a_comment() || history.jobs.iter().any(|job| job.name == row.cell(0)));
    let mut times = TimeReader::new(Some(zone), config.date_order);
    for row in &rows {
        times.observe(row.cell(row.columns.from));
        times.observe(row.cell(row.columns.to));
    }
    let (mut labels, mut seen) = (Vec::new(), HashSet::new());
    for row in &rows {
        let place = || format!("{}, line {}", path.display(), row.line);
        let (from, to) = stretch(row, &times, zone).with_context(place)?;
        if from <= now {
            let jobs = jobs_called(row.cell(row.columns.job), history).with_context(place)?;
            if seen.insert((jobs.clone(), from, to)) {
                labels.push(Label { line: row.line, jobs, from, to });
            }
        }
    }
    Ok(labels)
}

fn stretch(row: &Row<LabelColumns>, times: &TimeReader, zone: Zone) -> Result<(Time, Option<Time>)> {
    let (from, to) = (row.cell(row.columns.from), row.cell(row.columns.to));
    ensure!(!from.is_empty(), "`from` is empty");
    let from = times.read(from)?.at;
    let to = (!to.is_empty()).then(|| times.read(to)).transpose()?.map(|read| read.at);
    ensure!(to.is_none_or(|to| from <= to), "`to` lies before `from`");
    ensure!(
        to != Some(from) || from != zone.midnight(zone.date(from)),
        "`from` and `to` are the same midnight; for a whole day, make `to` the next day"
    );
    Ok((from, to))
}

fn jobs_called(name: &str, history: &History) -> Result<Vec<JobId>> {
    ensure!(!name.is_empty(), "`job` is empty; write * for every job");
    // A name pasted from a page may hold no-break spaces.
    let patterns = [name.to_owned(), name.replace(char::is_whitespace, " ")].map(JobPattern::from);
    let is_named = |job: &JobId| patterns.iter().any(|pattern| pattern.matches(&history.jobs[*job]));
    let jobs: Vec<JobId> = history.job_ids().filter(is_named).collect();
    let names = history.jobs.iter().map(|job| job.name.as_str());
    ensure!(!jobs.is_empty(), "no job matches `{}`{}", excerpt(name, 60), did_you_mean(name, names));
    Ok(jobs)
}
