//! A table of runs, from any scheduler that can export one.
//!
//! A **row** is a line of CSV or an object of JSON, and its **columns** are known by their names. An **export** is the
//! tool that wrote them, which gives some names and words a meaning of its own. An **entry** is a row read as a run, and
//! a **draft** is one job's entries. For example, `{"dag_id": "meters", "state": "failed", "start_date": …}` is a row of
//! Airflow's export, and becomes a failed run of the job `meters`.

mod caveats;
mod columns;
mod entry;
mod export;
mod jobs;
mod json;
mod kubernetes;
mod rows;
pub mod run_log;
mod transcripts;
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::columns::{Columns, Field};
use self::entry::{Observations, ParsedRow, RowReader, could_be_a_run};
use self::export::Export;
use self::jobs::Draft;
use super::options::Options;
use super::scheduler::ROOT_PROFILE;
use super::zones::{Fallbacks, home_zone};
use super::{artifacts, encoding};
use crate::history::{History, Job, Kind, Profile, Run, Store, StoreKind};
use crate::limits;
use crate::say::{Message, Words, say};
use crate::source::delimited::{BadRow, Row, line_breaks};
use crate::source::times::TimeReader;
use crate::time::{Time, Zone, ZoneBasis};

/// A table that has yet to be read.
pub struct TableFile {
    pub bytes: Vec<u8>,
    /// The folder that it lies in, unless it came through a pipe.
    pub folder: Option<PathBuf>,
}

impl TableFile {
    pub fn is_a_run_log(&self) -> bool {
        run_log::is_a_log(&self.bytes)
    }
}

/// A table as it is being read.
struct TableReader<'a> {
    reader: RowReader<'a>,
    store: Store,
    /// By job id.
    drafts: BTreeMap<String, Draft>,
    /// Rows that could not be read, and belong to no known job.
    bad_lines: Vec<u64>,
    /// The rows in each result of a Snowflake export.
    result_sizes: BTreeMap<usize, usize>,
    /// The last line, if no line end follows it.
    open_line: Option<u64>,
}

pub fn read(name: &str, file: &TableFile, options: &Options) -> History {
    let mut table = TableReader {
        reader: RowReader::new(name, options.reading(), TimeReader::for_config(options.config)),
        store: Store::new(StoreKind::Table, name),
        drafts: BTreeMap::new(),
        bad_lines: Vec::new(),
        result_sizes: BTreeMap::new(),
        open_line: None,
    };
    let bytes = if file.is_a_run_log() { run_log::without_a_torn_row(&file.bytes) } else { &file.bytes };
    let (text, guessed) = encoding::decode(bytes, options.zones.zone().0);
    if let Err(cause) = table.fill(&text) {
        let mut store = Store::new(StoreKind::Table, name);
        store.damage(cause);
        return options.unreadable(store);
    }
    table.drop_commented_jobs();
    table.drafts.retain(|_, draft| !draft.entries.is_empty() || draft.planned.is_some() || draft.definition.is_some());
    if table.drafts.is_empty() {
        let cause = if table.store.skipped > 0 {
            say!(en: "none of its rows could be read", zh: "没有一行可以读取")
        } else {
            say!(en: "it has no rows", zh: "没有任何行")
        };
        table.store.damage(cause);
        return options.unreadable(table.store);
    }
    table.into_history(guessed, file.folder.as_deref(), options)
}

impl TableReader<'_> {
    /// Two passes: the last row may be the one that settles how the first row's date is read.
    fn fill(&mut self, text: &str) -> Result<(), Message> {
        let too_many = |limit: usize, what: Words| {
            say!(
                en: "it has over {limit} {what}; export less, or split the file",
                zh: "超过 {limit} {what}；请减少导出量或拆分文件",
                what
            )
        };
        self.open_line = (!text.ends_with(['\n', '\r'])).then(|| line_breaks(text.as_bytes()) + 1);
        let mut count = 0;
        rows::each(text, &mut |row| {
            count += 1;
            row.iter().filter(|_| count <= limits::TABLE_ROWS).for_each(|row| self.reader.observe(row));
        })?;
        if count > limits::TABLE_ROWS {
            return Err(too_many(limits::TABLE_ROWS, Words { en: "rows", zh: "行" }));
        }
        rows::each(text, &mut |row| match row {
            _ if self.drafts.len() > limits::TABLE_JOBS => {}
            Ok(row) => self.add(&row),
            Err(bad) => self.skip(&bad),
        })?;
        if self.drafts.len() > limits::TABLE_JOBS {
            return Err(too_many(limits::TABLE_JOBS, Words { en: "jobs", zh: "个任务" }));
        }
        Ok(())
    }

    fn skip(&mut self, bad: &BadRow) {
        self.bad_lines.push(bad.line);
        self.store.skip(bad.message());
    }

    fn add(&mut self, row: &Row<Columns>) {
        let opens_with_text =
            [Field::Job, Field::Output, Field::Error].iter().any(|field| row.columns.place(*field) == Some(0));
        if row.may_be_a_comment() && !(opens_with_text && could_be_a_run(row)) {
            return;
        }
        let (line, job) = (row.line, self.reader.job(row));
        let no_job = || say!(en: "it names no job", zh: "没有写任务名");
        let read = if job.is_some() { self.reader.read(row) } else { Err(no_job()) };
        let is_known = job.as_ref().is_some_and(|(id, _)| self.drafts.contains_key(id));
        let may_be_cut = self.open_line == Some(line) && row.cells.len() < 3;
        if read.is_err() && !may_be_cut && !is_known && !could_be_a_run(row) {
            self.reader.observations.footer.get_or_insert(line);
            return;
        }
        if row.columns.export == Export::Snowflake {
            *self.result_sizes.entry(row.part).or_default() += 1;
        }
        let Some((id, name)) = job else {
            return self.skip(&BadRow { line, cause: no_job() });
        };
        let draft = self.drafts.entry(id).or_insert_with(|| Draft { name, ..Draft::default() });
        match read {
            Ok(ParsedRow::Run(entry)) => draft.entries.push(*entry),
            Ok(ParsedRow::Planned(slot)) => draft.planned = draft.planned.max(slot),
            Ok(ParsedRow::Definition(definition)) => draft.definition = Some(definition),
            Err(cause) => {
                draft.bad_lines.push(line);
                self.store.skip(BadRow { line, cause }.message());
            }
        }
    }

    /// `# backup` beside `backup` is a row that was commented out. By itself, `# of orders` is a name.
    fn drop_commented_jobs(&mut self) {
        let ids: Vec<String> = self.drafts.keys().cloned().collect();
        let is_a_job = |id: &str| ids.binary_search_by(|known| known.as_str().cmp(id.trim_start())).is_ok();
        self.drafts.retain(|id, _| !id.strip_prefix("# ").is_some_and(is_a_job));
    }

    fn into_history(mut self, guessed_encoding: Option<&str>, folder: Option<&Path>, options: &Options) -> History {
        let export = self.reader.export;
        let is_live = export == Export::RunLog;
        let repeats: usize = self.drafts.values_mut().map(Draft::drop_repeats).sum();
        let runs = || self.drafts.values().flat_map(|draft| &draft.entries).map(|entry| &entry.run);
        runs().for_each(|run| self.store.saw(run.at));
        let end = runs().map(Run::last_seen).max();
        let (zone, basis) = zone_of(&self.reader.observations, options.zones);
        let mut jobs: Vec<Job> = self
            .drafts
            .into_iter()
            .map(|(id, draft)| draft.into_job(&id, export, &self.bad_lines, end, zone))
            .collect();
        qualify_shared_names(&mut jobs);
        jobs::give_ids(&mut jobs);
        let transcripts = folder.and_then(|folder| transcripts::attach_files(&mut jobs, folder, options.reading()));
        // A run whose transcript is missing is still an agent's, and lacks its evidence.
        for job in jobs.iter_mut().filter(|job| job.kind == Kind::Agent && !is_live) {
            job.runs.iter_mut().for_each(|run| run.kind = Kind::Agent);
        }

        let name = &self.store.path;
        let mut profile = Profile::new(name, ROOT_PROFILE, zone, basis);
        if !is_live {
            profile.covered_until = end;
            if jobs.iter().flat_map(|job| &job.runs).all(|run| run.transcript.is_none()) {
                profile.caveats.push(caveats::BLIND.into());
            }
        }
        // The log of `run` has two rows for each run by design.
        let repeats = if is_live { 0 } else { repeats };
        let own = caveats::of_the_file(guessed_encoding, repeats, &self.result_sizes, &self.reader.observations)
            .chain(caveats::of_schedules(&jobs, zone, options.config));
        profile.caveats.extend(own.map(|caveat| caveat.at(name)));
        profile.stores.push(self.store);
        profile.stores.extend(transcripts);
        let mut history = History { profiles: vec![profile], jobs };
        if is_live && let Some(folder) = folder {
            artifacts::observe(&mut history, options.config, folder, options.user_folder);
        }
        history
    }
}

/// The zone of the table's schedules. Programs write UTC wherever they run, so it yields to a stated zone.
fn zone_of(observations: &Observations, fallbacks: Fallbacks) -> (Zone, ZoneBasis) {
    let mut samples: Vec<(Time, i32)> = observations.offsets.iter().map(|((_, offset), at)| (*at, *offset)).collect();
    samples.sort_unstable();
    match fallbacks.stated.filter(|_| samples.iter().all(|(_, offset)| *offset == 0)) {
        Some(stated) => (stated, ZoneBasis::Stated),
        None => home_zone(None, &samples, fallbacks),
    }
}

/// Tasks of one name in different schemas go by their full names.
fn qualify_shared_names(jobs: &mut [Job]) {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    jobs.iter().for_each(|job| *uses.entry(job.name.clone()).or_default() += 1);
    jobs.iter_mut().filter(|job| uses.get(&job.name) > Some(&1)).for_each(|job| job.name = job.id.to_string());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::source::archive::ArchiveChoice;

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_table_is_read_or_refused(
            csv in "job,start,duration,status,schedule\n(\"?(a|# a|潮|),(2026-03-0[1-3] 9:00|2/3/26|9{10}|),(5|PT1M|1e30|),(ok|failed|pending|\"),(0 9 \\* \\* \\*|1s|)[\r\n]){0,6}",
            json in r#"\[?((\{"runs":\[)?\{"job":("a"|"\\ud83c"|null),"start":(1772470802|"潮"|\{\}),"status":("ok"|1)[}\]]{0,3}[,\n]){0,4}"#,
            exported in r#"\[(\{("dag_id":"a","state"|"name":"a","createdAt":1,"conclusion"|"workflowId":1,"mode":"trigger","finished"|"cronaudit_log":1,"job":"a","steps":\[(1|\{"step":"turn_limit"\})\],"status"):(""|false|"retired"|"cancelled"|"success"),"startedAt":(null|177247080[0-9]),"attempt":[12]\},){0,4}\]"#,
        ) {
            let (config, zones) = (&Config::default(), Fallbacks { stated: Some(Zone::UTC), system: Zone::UTC });
            let archive = &ArchiveChoice::None;
            let options = Options { config, zones, archive, redact: true, user_folder: None, progress: &|_, _| {}, answers_without_secrets: Default::default() };
            for text in [csv, json, exported] {
                let history = read("runs", &TableFile { bytes: text.into_bytes(), folder: None }, &options);
                proptest::prop_assert!(history.jobs.iter().all(|job| job.runs.is_sorted_by_key(|run| run.at)));
                proptest::prop_assert!(!history.jobs.is_empty() || !history.profiles[0].stores[0].problems.is_empty());
            }
        }
    }
}
