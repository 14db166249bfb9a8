//! Picks the records that are evidence out of a log file.

use arcstr::ArcStr;
use chrono::NaiveDateTime;

use super::records::{LogEvent, LogLine};
use super::stores::wall_clock;
use crate::source::reading::Reading;
use crate::text::head;

const KEPT_BYTES: usize = 500;

#[derive(Default)]
pub struct ParsedLog {
    pub lines: Vec<LogLine>,
    pub first: Option<NaiveDateTime>,
    pub last: Option<NaiveDateTime>,
    /// Lines before the first that has a time.
    pub strays: usize,
}

pub struct LogParser<'a> {
    file: ArcStr,
    reading: Reading<'a>,
    log: ParsedLog,
    /// The latest record, while lines may still continue it.
    open: Option<LogLine>,
    in_traceback: bool,
    /// The line that ends the open record's last traceback.
    exception: Option<String>,
}

impl<'a> LogParser<'a> {
    pub fn new(file: ArcStr, reading: Reading<'a>) -> LogParser<'a> {
        LogParser { file, reading, log: ParsedLog::default(), open: None, in_traceback: false, exception: None }
    }

    pub fn feed(&mut self, number: u64, line: &str) {
        let Some((wall, level, logger, message)) = split(line) else {
            self.log.strays += usize::from(self.log.first.is_none() && !line.is_empty());
            if line.starts_with("Traceback (most recent call last)") {
                self.in_traceback = true;
            } else if self.in_traceback && !line.is_empty() && !line.starts_with([' ', '\t']) {
                self.in_traceback = false;
                self.exception = Some(self.reading.keep(line, KEPT_BYTES));
            }
            return;
        };
        self.close();
        self.log.first = self.log.first.or(Some(wall));
        self.log.last = self.log.last.max(Some(wall));
        self.open = classify(level, logger, message).map(|(event, job)| {
            // A served turn may be a person's chat: only its time is evidence.
            let text = if event == LogEvent::TurnServed { "an agent turn ended well" } else { message };
            LogLine {
                file: self.file.clone(),
                line: number,
                wall,
                event,
                job_id: job.id.map(Into::into),
                job_name: job.name.map(|name| self.reading.keep_error(name)),
                text: self.reading.keep(head(text, 8 * KEPT_BYTES), KEPT_BYTES),
            }
        });
    }

    fn close(&mut self) {
        self.in_traceback = false;
        match (self.open.take(), self.exception.take()) {
            // The exception names the fault; the message before it names the victim.
            (Some(line), Some(text)) if line.event == LogEvent::Error => {
                self.log.lines.push(LogLine { event: LogEvent::Crash, text, ..line });
            }
            (line, _) => self.log.lines.extend(line),
        }
    }

    pub fn finish(mut self) -> ParsedLog {
        self.close();
        self.log
    }
}

/// `2026-10-05 07:00:12,270 INFO [session] logger: message`, where the session is optional.
fn split(line: &str) -> Option<(NaiveDateTime, &str, &str, &str)> {
    let (stamp, rest) = line.split_at_checked(23)?;
    let shaped = matches!(stamp.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _, b' ', _, _, b':', ..]);
    let wall = wall_clock(shaped.then_some(stamp)?)?;
    let (level, rest) = rest.strip_prefix(' ')?.split_once(' ')?;
    let rest = rest.strip_prefix('[').and_then(|tagged| tagged.split_once("] ")).map_or(rest, |(_, rest)| rest);
    let (logger, message) = rest.split_once(':')?;
    Some((wall, level, logger, message.trim_start()))
}

#[derive(Default)]
struct NamedJob<'a> {
    id: Option<&'a str>,
    name: Option<&'a str>,
}

fn classify<'a>(level: &str, logger: &str, message: &'a str) -> Option<(LogEvent, NamedJob<'a>)> {
    const STARTED: [&str; 3] = ["Starting Hermes Gateway", "In-process cron scheduler started", "Cron ticker started"];
    let opens = |starts: &[&str]| starts.iter().any(|start| message.starts_with(start));
    if logger.starts_with("cron") {
        let found = about_a_job(message);
        // Any other trouble of one job is no error of the scheduler.
        if found.is_some() || message.starts_with("Job '") {
            return found;
        }
    }
    let event = if opens(&STARTED) {
        LogEvent::SchedulerStarted
    } else if opens(&["Stopping gateway"]) {
        LogEvent::SchedulerStopped
    } else if opens(&["cron dispatch paused by global emergency stop"]) {
        LogEvent::SchedulerPaused
    } else if opens(&["Turn ended: reason=text_response"]) {
        LogEvent::TurnServed
    } else if matches!(level, "ERROR" | "CRITICAL") {
        LogEvent::Error
    } else {
        return None;
    };
    Some((event, NamedJob::default()))
}

/// `Job '…'` holds a name or an id.
fn about_a_job(message: &str) -> Option<(LogEvent, NamedJob<'_>)> {
    let by_id = |event, id| Some((event, NamedJob { id: Some(id), name: None }));
    if let Some((name, id)) = message.strip_prefix("Running job '").and_then(|rest| rest.rsplit_once("' (ID: ")) {
        return Some((LogEvent::RunStarted, NamedJob { id: Some(id.trim_end_matches(')')), name: Some(name) }));
    }
    for (start, event) in
        [("Error processing job ", LogEvent::RunFailed), ("Delivery failed for job ", LogEvent::NotDelivered)]
    {
        if let Some((id, _)) = message.strip_prefix(start).and_then(|rest| rest.split_once(": ")) {
            return by_id(event, id);
        }
    }
    let rest = message.strip_prefix("Job '")?;
    const BY_NAME: [(&str, LogEvent); 6] = [
        ("' failed: ", LogEvent::RunFailed),
        ("' completed successfully", LogEvent::RunReturned),
        ("' reached the iteration limit", LogEvent::TurnLimit),
        ("' missed its scheduled time", LogEvent::SlotMissed),
        ("' already running", LogEvent::SlotDropped),
        ("': deliver=origin but no origin", LogEvent::NowhereToSend),
    ];
    if let Some((id, said)) = rest.split_once("': ").filter(|(id, _)| !id.contains('\'')) {
        const FAILURES: [&str; 4] = ["delivery error", "no delivery target", "platform '", "unknown platform"];
        const MEDIA_FAILURES: [&str; 3] = ["media send failed", "failed to send media", "cannot send media"];
        let undecided = said.ends_with("falling back to standalone") || said.contains("assuming delivered");
        let failed = FAILURES.iter().any(|start| said.starts_with(start))
            || (said.starts_with("delivery to ") && said.contains(" failed"));
        if said.starts_with("delivered to ") {
            return by_id(LogEvent::Delivered, id);
        } else if said.starts_with("agent returned [SILENT]") {
            return by_id(LogEvent::Silent, id);
        } else if MEDIA_FAILURES.iter().any(|words| said.contains(words)) && !failed && !undecided {
            return by_id(LogEvent::AttachmentLost, id);
        } else if failed && !undecided {
            return by_id(LogEvent::NotDelivered, id);
        }
    }
    let (event, name) = BY_NAME.iter().find_map(|(phrase, event)| Some((*event, rest.split_once(phrase)?.0)))?;
    Some((event, NamedJob { id: None, name: Some(name) }))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Vec<LogLine> {
        let mut parser = LogParser::new("agent.log".into(), Reading::for_tests());
        (1..).zip(text.lines()).for_each(|(number, line)| parser.feed(number, line));
        parser.finish().lines
    }

    #[test]
    fn keeps_evidence_and_drops_the_rest() {
        let lines = parse(
            "2026-03-01 08:00:01,250 INFO cron.scheduler: Running job 'Tom's notes' (ID: ab12)\n\
             2026-03-01 08:00:02,000 INFO [cron_ab12_20260301_080001] run_agent: client created\n\
             2026-03-01 08:00:03,000 WARNING cron.scheduler: Job 'ab12': delivery to x:1 failed: y, falling back to standalone\n\
             2026-03-01 08:00:04,000 ERROR cron.scheduler: Job 'Tom's notes' failed: ValueError: {'a': 1}\n\
             2026-03-01 08:00:05,000 ERROR [chat] gateway.run: Agent error\n\
             Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'a'\n\n\
             During handling, another occurred:\nTraceback (most recent call last):\n  File \"b.py\"\nOSError: b",
        );
        let seen: Vec<_> = lines.iter().map(|line| (line.line, line.event, line.job_name.as_deref())).collect();
        let name = Some("Tom's notes");
        assert_eq!(seen, [(1, LogEvent::RunStarted, name), (4, LogEvent::RunFailed, name), (5, LogEvent::Crash, None)]);
        assert_eq!(lines[2].text, "OSError: b");
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_log_parses(text in "((20[0-9]{2}-[01][0-9]-[0-3][0-9] [0-2][0-9]:00:00,000 (INFO|ERROR) (\\[\\PC{0,3}\\] )?cron.x: )?(Job '|Running job '|Traceback \\(most recent call last\\):)?\\PC{0,30}(': |' failed: |' \\(ID: )?\\PC{0,9}\n){0,6}") {
            let lines = parse(&text);
            prop_assert!(lines.len() <= text.lines().count() && lines.is_sorted_by_key(|line| line.line));
        }
    }
}
