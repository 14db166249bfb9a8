//! Turns one row into a run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use arcstr::ArcStr;

use super::columns::{Columns, Field};
use super::export::Export;
use super::transcripts::{self, Step};
use super::words::{self, RowStatus};
use crate::history::{Defect, Delivery, JobState, Kind, Origin, Outcome, Response, Run, Silence, Trigger, Usage};
use crate::limits;
use crate::say::{Message, say};
use crate::source::delimited::{BadRow, Row};
use crate::source::reading::{Interner, Reading};
use crate::source::silence::asks_for_silence;
use crate::source::times::{TimeError, TimeReader};
use crate::text::{digest, excerpt, keep_ends, masked, short_id};
use crate::time::{DAY, Time, Zone};

pub enum ParsedRow {
    Run(Box<Entry>),
    /// The scheduler is waiting for this slot.
    Planned(Option<Time>),
    Definition(Definition),
}

/// A row about a job itself: a CronJob of Kubernetes, or a wrapped job that was retired.
pub struct Definition {
    pub state: JobState,
    pub schedule: Option<ArcStr>,
    /// When the job was retired, or its last slot was served.
    pub at: Option<Time>,
}

/// A run, with what only the whole job can make use of. Its id is not yet given.
pub struct Entry {
    pub run: Run,
    pub suspends: bool,
    pub attempt: u32,
    /// Equal for the rows of one run of a Snowflake task graph.
    pub graph_run: Option<u32>,
}

/// What reading the rows showed about the file as a whole.
#[derive(Default)]
pub struct Observations {
    /// The first time of each day and offset from UTC.
    pub offsets: BTreeMap<(i64, i32), Time>,
    /// The first line of each kind.
    pub repeated_hour: Option<u64>,
    pub duration_without_unit: Option<u64>,
    pub numeric_status: Option<u64>,
    /// Cells that could not be read in rows that could: how many, and the first.
    pub odd_cells: Option<(usize, BadRow)>,
    /// The first line that is plainly no run.
    pub footer: Option<u64>,
}

pub struct RowReader<'a> {
    file: ArcStr,
    reading: Reading<'a>,
    times: TimeReader,
    /// JSON may leave out the key of an empty output.
    has_output: bool,
    /// Statuses and schedules, each held once.
    words: Interner,
    /// The first tool that a row was recognised as written by.
    pub export: Export,
    pub observations: Observations,
}

impl<'a> RowReader<'a> {
    pub fn new(file: &str, reading: Reading<'a>, times: TimeReader) -> RowReader<'a> {
        let (words, observations) = Default::default();
        RowReader { file: file.into(), reading, times, has_output: false, words, export: Export::Plain, observations }
    }

    /// Every row is shown here before the first is read.
    pub fn observe(&mut self, row: &Row<Columns>) {
        if self.export == Export::Plain {
            self.export = row.columns.export;
        }
        self.has_output |= row.columns.has(Field::Output);
        Field::TIMES.iter().filter_map(|field| time_text(row, *field)).for_each(|text| self.times.observe(&text));
    }

    /// The job's id and its name, which differ for a task that is qualified by its database and schema, or its namespace.
    pub fn job(&self, row: &Row<Columns>) -> Option<(String, String)> {
        let name = Some(row.text(Field::Job)).filter(|name| !name.is_empty())?;
        let mut parts = Vec::new();
        if matches!(row.columns.export, Export::Snowflake | Export::Kubernetes) {
            parts.extend(row.value(Field::Database));
            parts.extend(row.value(Field::Schema));
        }
        parts.push(row.value(Field::JobId).unwrap_or(name));
        let id = parts.join(".");
        Some((identity(&id), self.keep(name, limits::NAME_BYTES)))
    }

    /// An error says why the row is no run. A cell that the run can do without costs only itself.
    pub fn read(&mut self, row: &Row<Columns>) -> Result<ParsedRow, Message> {
        let (word, status) = status_of(row)?;
        let [scheduled, started, finished] = self.times(row)?;
        let (outcome, suspends) = match status {
            RowStatus::Planned => return Ok(ParsedRow::Planned(scheduled.or(started))),
            RowStatus::OfTheJob(state) => {
                let schedule = row.value(Field::Schedule).map(|schedule| self.word(schedule));
                return Ok(ParsedRow::Definition(Definition { state, schedule, at: started }));
            }
            RowStatus::Suspended => (Outcome::Failure, true),
            RowStatus::Ran(outcome) => (outcome, false),
        };
        let (started, mut finished) = self.start_and_end(row, started, finished);
        if outcome == Outcome::InFlight && row.columns.export == Export::GitHub {
            // That column is only the time of the last change.
            finished = None;
        }
        let attempt = row.value(Field::Attempt).and_then(words::number).map_or(0, |number| number as u32);
        // GitHub lists only a run's last attempt, so that row stands for the slot of the first.
        let first_asked = if attempt > 1 { self.time(row, Field::Created).ok().flatten() } else { None };
        let is_a_retry = attempt > 1 && first_asked.is_none();
        let trigger = if is_a_retry { Trigger::Retry } else { row.columns.export.trigger(row.text(Field::Trigger)) };
        // Snowflake gives a scheduled time to runs that served no slot too.
        let slot = scheduled.filter(|_| matches!(trigger, Trigger::Schedule | Trigger::Unknown));
        let at = first_asked
            .or(started)
            .or(slot)
            .or(finished)
            .or(scheduled)
            .ok_or_else(|| say!(en: "it has no time", zh: "没有时间"))?;
        if outcome == Outcome::Unrecognised && word.and_then(words::exit_code).is_some() {
            self.observations.numeric_status.get_or_insert(row.line);
        }
        let origin = Origin::line(&self.file, row.line);
        let mut run = Run {
            execution_id: row.value(Field::ExecutionId).map(|id| identity(id).into()),
            trigger: if trigger == Trigger::Unknown && slot.is_some() { Trigger::Schedule } else { trigger },
            scheduled_at: slot,
            claimed_at: first_asked,
            started_at: started,
            finished_at: finished,
            delivery: Delivery::NotOwed,
            usage: self.usage(row),
            ..Run::new(self.file.clone(), origin, kind_of(row), at, outcome)
        };
        run.wording_mut().model = row.value(Field::Model).map(|model| self.word(model));
        run.wording_mut().schedule = row.value(Field::Schedule).map(|schedule| self.word(schedule));
        run.wording_mut().status = word.map(|word| self.word(word));
        if let Some(error) = self.error(row, outcome) {
            run.details_mut().error = Some(Box::new(run.origin.quote(error)));
        }
        self.add_response(row, &mut run);
        self.add_steps(row, &mut run);
        let graph_run = row.value(Field::GraphRun).filter(|_| attempt > 0).map(|id| digest(id.as_bytes()));
        Ok(ParsedRow::Run(Box::new(Entry { run, suspends, attempt, graph_run })))
    }

    /// In the order of `Field::TIMES`. One time is enough to place a run.
    fn times(&mut self, row: &Row<Columns>) -> Result<[Option<Time>; 3], Message> {
        let read = Field::TIMES.map(|field| self.time(row, field));
        let times = read.each_ref().map(|time| time.as_ref().ok().copied().flatten());
        let errors = || read.iter().filter_map(|time| time.as_ref().err());
        if let Some(error) = errors().find(|error| error.needs_a_setting() || times == [None; 3]) {
            return Err(error.message());
        }
        errors().for_each(|error| self.pass_over(row, error.message()));
        Ok(times)
    }

    fn pass_over(&mut self, row: &Row<Columns>, cause: Message) {
        self.observations.odd_cells.get_or_insert((0, BadRow { line: row.line, cause })).0 += 1;
    }

    fn time(&mut self, row: &Row<Columns>, field: Field) -> Result<Option<Time>, TimeError> {
        let Some(text) = time_text(row, field) else { return Ok(None) };
        let read = if row.columns.in_utc { self.times.in_zone(Zone::UTC).read(&text) } else { self.times.read(&text) }?;
        if let Some(zone) = read.zone.or(row.columns.in_utc.then_some(Zone::UTC)) {
            let day = (read.at.since(Time::MIN) / DAY) as i64;
            self.observations.offsets.entry((day, zone.offset_at(read.at))).or_insert(read.at);
        }
        if read.is_repeated {
            self.observations.repeated_hour.get_or_insert(row.line);
        }
        Ok(Some(read.at))
    }

    /// A duration stands in for whichever of the two is missing.
    fn start_and_end(
        &mut self,
        row: &Row<Columns>,
        start: Option<Time>,
        end: Option<Time>,
    ) -> (Option<Time>, Option<Time>) {
        let ends_on_a_clock = row.value(Field::Finished).is_some_and(is_a_clock);
        match (start, end) {
            (Some(start), Some(end)) if end < start && ends_on_a_clock => (Some(start), Some(end.plus(DAY))),
            (Some(start), None) => (Some(start), self.duration(row).map(|seconds| start.plus(seconds))),
            (None, Some(end)) => (self.duration(row).map(|seconds| end.minus(seconds)), Some(end)),
            both => both,
        }
    }

    fn duration(&mut self, row: &Row<Columns>) -> Option<f64> {
        let text = row.value(Field::Duration)?;
        let (number, unit) = (words::number(text), row.columns.duration_unit);
        if number.is_some() && unit.is_none() {
            self.observations.duration_without_unit.get_or_insert(row.line);
        }
        let seconds = number.map(|number| number * unit.unwrap_or(1.0)).or_else(|| words::duration(text));
        let seconds = seconds.filter(|seconds| *seconds < 366.0 * DAY);
        if seconds.is_none() {
            let shown = excerpt(&self.keep(text, limits::NAME_BYTES), 60);
            self.pass_over(
                row,
                say!(
                    en: "`{shown}` is not a clear duration such as 68.5, 1m 8s or 0:01:08",
                    zh: "`{shown}` 不是形如 68.5、1m 8s 或 0:01:08 的明确时长"
                ),
            );
        }
        seconds
    }

    fn usage(&mut self, row: &Row<Columns>) -> Usage {
        let input = self.figure(row, Field::InputTokens, words::count);
        let output = self.figure(row, Field::OutputTokens, words::count);
        // Of a bare total, nearly all is input.
        let rest = self.figure(row, Field::Tokens, words::count).map(|total| total.saturating_sub(output.unwrap_or(0)));
        Usage::new(input.or(rest), output, self.figure(row, Field::Cost, words::dollars))
    }

    fn figure<T>(&mut self, row: &Row<Columns>, field: Field, read: fn(&str) -> Option<T>) -> Option<T> {
        let text = row.value(field)?;
        let figure = read(text);
        if figure.is_none() {
            let shown = excerpt(&self.keep(text, limits::NAME_BYTES), 60);
            let cause = say!(
                en: "`{shown}` is not a clear count of tokens or sum of US dollars",
                zh: "`{shown}` 不是明确的 token 数或美元金额"
            );
            self.pass_over(row, cause);
        }
        figure
    }

    fn add_steps(&mut self, row: &Row<Columns>, run: &mut Run) {
        let Some(json) = row.value(Field::Steps) else { return };
        let Ok(mut steps) = serde_json::from_str::<Vec<Step>>(json) else {
            return self.pass_over(row, say!(en: "its `steps` cannot be read", zh: "其中的 `steps` 无法读取"));
        };
        steps.iter_mut().for_each(|step| step.line = row.line);
        transcripts::attach(run, &steps, &self.file, self.reading);
    }

    /// Plain cron has one stream for both, so a failed run's output stands in for its error.
    fn error(&self, row: &Row<Columns>, outcome: Outcome) -> Option<String> {
        let code = || row.value(Field::ErrorCode).filter(|code| *code != "0").map(|code| format!("error code {code}"));
        let text = row.value(Field::Error).or_else(|| row.value(Field::Output).filter(|_| outcome == Outcome::Failure));
        text.map(str::to_owned).or_else(code).map(|error| self.keep(&error, limits::ERROR_BYTES))
    }

    fn add_response(&self, row: &Row<Columns>, run: &mut Run) {
        // Most tasks never set a return value, so a null one does not say that there was nothing to report.
        let output = if row.columns.export == Export::Snowflake {
            row.value(Field::Output)
        } else if row.columns.export == Export::RunLog {
            row.columns.has(Field::Output).then(|| row.text(Field::Output))
        } else {
            self.has_output.then(|| row.text(Field::Output))
        };
        let Some((text, unmasked)) = output.map(|output| self.reading.keep_response(&with_plain_line_ends(output)))
        else {
            return;
        };
        // A script may have nothing to say. An agent that has nothing to say writes a marker.
        if text.is_empty() && run.kind == Kind::Agent && run.outcome == Outcome::Success {
            let defect = Some(Defect::Placeholder);
            run.response = Some(Response { text, origin: run.origin.clone(), defect, unmasked });
            return;
        }
        run.silence = match run.outcome {
            Outcome::Success if text.is_empty() => Some(Silence::NoOutput),
            Outcome::Success if asks_for_silence(&text) => Some(Silence::Marker),
            _ => None,
        };
        run.response =
            (!text.is_empty()).then(|| Response { text, origin: run.origin.clone(), defect: None, unmasked });
    }

    fn keep(&self, text: &str, bytes: usize) -> String {
        self.reading.keep(&with_plain_line_ends(text), bytes)
    }

    fn word(&mut self, text: &str) -> ArcStr {
        self.words.known(text).unwrap_or_else(|| self.words.get(&self.keep(text, limits::NAME_BYTES)))
    }
}

fn kind_of(row: &Row<Columns>) -> Kind {
    let is_an_automation = row.columns.export == Export::Snowflake && row.text(Field::Job).starts_with("COCO_ROUTINE_");
    if is_an_automation || row.text(Field::Kind).eq_ignore_ascii_case("agent") { Kind::Agent } else { Kind::Script }
}

fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// A name as an id, the same with and without masking. Names that differ only in a secret stay apart.
fn identity(name: &str) -> String {
    let name = with_plain_line_ends(name);
    let safe = masked(&name);
    let id = keep_ends(&safe, limits::NAME_BYTES);
    if safe == name { id } else { format!("{id} {}", short_id(&name)) }
}

/// False for a total or a footer, which has no status, and nothing like a date.
pub fn could_be_a_run(row: &Row<Columns>) -> bool {
    let mut statuses = Field::OUTCOMES.into_iter().filter_map(|field| row.value(field));
    let holds_a_date = |cell: &str| cell.bytes().filter(u8::is_ascii_digit).count() >= 6;
    row.cells.iter().any(holds_a_date)
        || statuses.any(|word| words::status(word) != RowStatus::Ran(Outcome::Unrecognised))
}

fn is_a_clock(text: &str) -> bool {
    text.find(':').is_some_and(|colon| colon <= 2) && text.len() <= "00:00:00.000000+00:00".len()
}

/// A bare clock belongs to the day in the row's date column.
fn time_text(row: &Row<Columns>, field: Field) -> Option<Cow<'_, str>> {
    let text = row.value(field)?;
    let day = row.value(Field::Date).filter(|_| is_a_clock(text));
    Some(day.map_or(text.into(), |day| format!("{day} {text}").into()))
}

/// The scheduler's word, and what it means. A column that says how a run went wrong outweighs one that does not.
fn status_of(row: &Row<Columns>) -> Result<(Option<&str>, RowStatus), Message> {
    let export = row.columns.export;
    if let (None, Some(phase)) = (row.value(Field::Status), row.value(Field::Phase)) {
        // "Completed" with no conclusion is no word on how it went.
        let status = export.status(phase);
        let is_over = status == RowStatus::Ran(Outcome::Success);
        return Ok((Some(phase), if is_over { RowStatus::Ran(Outcome::Unrecognised) } else { status }));
    }
    let said = Field::OUTCOMES.map(|field| {
        let word = row.value(field)?;
        let status = match field {
            Field::ExitCode => words::exit_code(word).map_or_else(|| words::status(word), RowStatus::Ran),
            Field::Succeeded => words::succeeded(word),
            // Older releases of n8n have no status, only `finished`, which is also false while a run goes on.
            _ if export == Export::N8n && word == "false" && row.value(Field::Finished).is_none() => {
                RowStatus::Ran(Outcome::InFlight)
            }
            _ => export.status(word),
        };
        Some((Some(word), status))
    });
    let went_wrong =
        |status| matches!(status, RowStatus::Ran(Outcome::Failure | Outcome::Interrupted | Outcome::Skipped));
    let is_cut = |field| row.columns.place(field).is_none_or(|place| place >= row.cells.len());
    let mut said = said.into_iter().flatten();
    match said.next() {
        Some(first @ (_, RowStatus::Ran(Outcome::Success | Outcome::Unrecognised))) => {
            Ok(said.find(|(_, status)| went_wrong(*status)).unwrap_or(first))
        }
        Some(first) => Ok(first),
        _ if Field::OUTCOMES.into_iter().all(is_cut) => {
            Err(say!(en: "it has no status or exit code", zh: "没有状态或退出码"))
        }
        _ if row.columns.has(Field::Finished) && row.value(Field::Finished).is_none() => {
            Ok((None, RowStatus::Ran(Outcome::InFlight)))
        }
        _ => Ok((None, RowStatus::Ran(Outcome::Unrecognised))),
    }
}
