//! Words a run for the log, and writes it there. A failure to write is told, and stops nothing.

use std::path::PathBuf;

use chrono::Local;

use super::job::{Ending, Exit};
use crate::cli::console;
use crate::history::{Kind, Schedule};
use crate::limits::{ERROR_BYTES, NAME_BYTES, RESPONSE_BYTES};
use crate::say::{Lang, Message, Voice, say, tell};
use crate::source::run_log::{self, LogRow, LogStatus};
use crate::text::{excerpt, head, keep_ends, masked};

pub struct RunLogger {
    row: LogRow,
    /// `None` if the user has no data folder.
    log: Option<PathBuf>,
    voice: Voice,
    has_warned: bool,
}

impl RunLogger {
    pub fn new(name: &str, kind: Kind, log: Option<PathBuf>, lang: Lang) -> RunLogger {
        let now = Local::now().fixed_offset();
        let name = if is_a_plain_label(name) { name.into() } else { masked(name) };
        let row = LogRow::started(run_id(&name, now.timestamp_micros()), head(&name, NAME_BYTES).to_owned(), kind, now);
        RunLogger { row, log, voice: Voice { lang, ..Voice::PLAIN }, has_warned: false }
    }

    /// Returns whether that could be written.
    pub fn retire(&mut self) -> bool {
        self.row.status = LogStatus::Retired;
        self.write()
    }

    pub fn start(&mut self, schedule: Option<&str>) {
        let schedule = schedule.map(str::trim).filter(|schedule| *schedule != "@reboot");
        if let Some(schedule) = schedule
            && matches!(Schedule::parse(schedule), Schedule::Unreadable(_))
        {
            let schedule = excerpt(schedule, 60);
            let warning = tell!(
                self.voice,
                en: "`{schedule}` is neither a cron expression nor an interval, so a missed run will not be noticed",
                zh: "`{schedule}` 既不是 cron 表达式也不是间隔，因此无法发现漏跑"
            );
            console::tell("warning", &warning);
        }
        self.row.schedule = schedule.map(|schedule| head(schedule, NAME_BYTES).to_owned());
        self.write();
    }

    pub fn finish(&mut self, Ending { exit, was_stopped, mut stdout, stderr }: Ending) {
        let code = match exit {
            Exit::Code(code) => code,
            Exit::Signal(signal) => -signal,
        };
        self.row.finished_at = Some(Local::now().fixed_offset());
        self.row.exit_code = Some(code);
        self.row.status = match code {
            0 => LogStatus::Succeeded,
            _ if was_stopped => LogStatus::Interrupted,
            _ => LogStatus::Failed,
        };
        let runtime_error = stdout.agent.take().and_then(|agent| agent.fill(&mut self.row));
        let output = self.row.output.take().unwrap_or_else(|| stdout.text(RESPONSE_BYTES));
        if code != 0 {
            let error = runtime_error.unwrap_or_else(|| failure(code, &stderr.text(ERROR_BYTES / 2), &output));
            self.row.error = Some(keep_ends(&error, ERROR_BYTES));
        } else if let Some(cause) = &stdout.write_error {
            let warning = tell!(
                self.voice,
                en: "the job's output could not be written: {cause}",
                zh: "无法写出任务的输出：{cause}"
            );
            console::tell("error", &warning);
            self.row.status = LogStatus::Failed;
            self.row.error = Some(warning);
        } else if self.row.kind == Kind::Script {
            // A script may exit 0 over its own traceback.
            self.row.error = Some(stderr.text(ERROR_BYTES)).filter(|text| !text.is_empty());
        }
        self.row.output = Some(output);
        self.write();
    }

    fn write(&mut self) -> bool {
        let written = match &self.log {
            Some(log) => run_log::append(log, &self.row).map_err(|error| Message::from(&error).at(log.display())),
            None => Err(say!(en: "there is no data folder; pass --log FILE", zh: "没有数据目录；请传入 --log FILE")),
        };
        let Err(cause) = written else { return true };
        if !self.has_warned {
            self.has_warned = true;
            let name = &self.row.job;
            let warning = tell!(self.voice, en: "cannot keep the record of {name}: {cause}", zh: "无法保存 {name} 的记录：{cause}", cause);
            console::tell("warning", &warning);
        }
        false
    }
}

/// Short words with no digit or sign hold no key. Masking takes longer to set up than all else before the job starts.
fn is_a_plain_label(name: &str) -> bool {
    const LONGEST_WORD: usize = 12;
    let is_a_word =
        |word: &str| (1..=LONGEST_WORD).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic);
    let words: Vec<&str> = name.split([' ', '-', '_']).collect();
    words.len() <= 3 && words.into_iter().all(is_a_word)
}

/// Sixteen hex digits, of which the first ten already tell runs apart.
fn run_id(name: &str, micros: i64) -> String {
    use sha2::Digest;
    let digest = sha2::Sha256::digest(format!("{name} {micros} {}", std::process::id()));
    digest.iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}

/// A failed command's error, in the form that the checks know from every scheduler's scripts.
fn failure(code: i32, stderr: &str, stdout: &str) -> String {
    let mut error = format!("exit {code}");
    if !stderr.is_empty() {
        error += &format!("\nstderr:\n{stderr}");
    }
    if !stdout.is_empty() {
        error += &format!("\nstdout:\n{}", keep_ends(stdout, ERROR_BYTES / 2 - 64));
    }
    error
}
