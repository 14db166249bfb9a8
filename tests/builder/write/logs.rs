//! `logs/agent.log`, `errors.log` and `gateway.log`, with their rotations.

use std::collections::HashSet;

use anyhow::Result;

use super::super::era::{Era, Store};
use super::super::gateway::{Event, Level, LogLine};
use super::super::ids::clip;
use super::super::job::Kind;
use super::super::record::{Record, Status};
use super::super::run::Ending;
use super::super::time::{Time, wall_clock};
use super::Folder;
use super::transcript::{self, Body};

const MIB: usize = 1 << 20;

pub fn write(folder: &Folder) -> Result<()> {
    let mut log = Log { folder, lines: Vec::new() };
    let start = (folder.home.start.resolve(folder.home.zone), Event::Start);
    for (time, event) in [start].into_iter().chain(folder.home.gateway.events()) {
        log.gateway(time, event);
    }
    for record in folder.records(Store::Logs) {
        log.lateness(record);
        log.work(record);
        log.ending(record);
        log.delivery(record);
    }
    log.lines.extend(folder.home.log_lines.iter().filter(|(_, line)| line.profile == folder.profile).cloned());
    log.lines.retain(|(time, _)| *time <= folder.now);
    log.lines.sort_by_key(|(time, _)| *time);

    log.save("agent.log", 5 * MIB, 3, |_| true)?;
    log.save("errors.log", 2 * MIB, 2, |line| line.level >= Level::Warning)?;
    log.save("gateway.log", 5 * MIB, 3, |line| line.logger.starts_with("gateway"))
}

struct Log<'a> {
    folder: &'a Folder<'a>,
    lines: Vec<(Time, LogLine)>,
}

impl Log<'_> {
    fn scheduler(&mut self, time: Time, level: Level, message: String) {
        self.lines.push((time, LogLine::new(level, "cron.scheduler", message)));
    }

    fn gateway(&mut self, time: Time, event: Event) {
        let ticker_started = match self.folder.era() {
            Era::V0_13 => ("gateway.run", "Cron ticker started (interval=60s)"),
            _ => ("cron.scheduler_provider", "In-process cron scheduler started (interval=60s)"),
        };
        let lines = match event {
            Event::Start => [("gateway.run", "Starting Hermes Gateway..."), ticker_started],
            Event::Stop => {
                [("gateway.run", "Stopping gateway..."), ("gateway.run", "Gateway stopped (total teardown 0.41s)")]
            }
            Event::Crash => return,
        };
        self.lines.extend(lines.map(|(logger, message)| (time, LogLine::new(Level::Info, logger, message))));
    }

    fn lateness(&mut self, record: &Record) {
        let Record { job, handle, .. } = record;
        let zone = self.folder.home.zone;
        if !record.is_catch_up(zone) {
            return;
        }
        let next = job.schedule.slot_after(handle.claimed_at, zone).unwrap_or(handle.claimed_at);
        let message = format!(
            "Job '{}' missed its scheduled time ({}, grace={}s). Running now; next run provisionally set to: {}",
            job.name,
            self.folder.iso(handle.slot),
            job.schedule.grace(handle.slot, zone).num_seconds(),
            self.folder.iso(next),
        );
        self.lines.push((handle.claimed_at, LogLine::new(Level::Info, "cron.jobs", message)));
    }

    fn work(&mut self, record: &Record) {
        if !record.woke_agent() {
            return;
        }
        let Record { job, job_id, handle, .. } = record;
        let era = self.folder.era();
        self.scheduler(handle.started_at, Level::Info, format!("Running job '{}' (ID: {job_id})", job.name));
        let prompt = transcript::assembled_prompt(record, era);
        self.scheduler(handle.started_at, Level::Info, format!("Prompt: {}", clip(&prompt, 100)));
        // Compaction repeats a result's row, but the call was made once.
        let mut logged = HashSet::new();
        for session in transcript::sessions(record, era, self.folder.system_zone()) {
            for message in session.messages {
                if let Body::Result { call_id, tool, content, is_error: true, duration } = message.body
                    && logged.insert(call_id)
                {
                    let (seconds, preview) = (duration.as_seconds_f64(), clip(&content, 200));
                    let text = format!("Tool {tool} returned error ({seconds:.2}s): {preview}");
                    let line = LogLine::new(Level::Warning, "agent.tool_executor", text).session(&session.id);
                    self.lines.push((message.time, line));
                }
            }
        }
    }

    fn ending(&mut self, record: &Record) {
        let Record { job, job_id, run, .. } = record;
        let (name, time) = (&job.name, record.work_ended_at());
        let quiet_gate = match (job.kind, &run.ending) {
            (Kind::Script, Ending::Silent) => format!("Job '{job_id}' (no_agent): empty stdout — silent run"),
            (Kind::Script, Ending::Gated) => format!("Job '{job_id}' (no_agent): wakeAgent=false gate — silent run"),
            (Kind::Agent, Ending::Gated) => format!("Job '{name}' (ID: {job_id}): wakeAgent=false, skipping agent run"),
            (Kind::Agent, Ending::NoInput) => format!("Job '{name}': script produced no output, skipping AI call."),
            (Kind::Agent, Ending::Answered(_) | Ending::Empty) => return self.turn_ended(record),
            (Kind::Agent, Ending::Failed(error)) => {
                let line = LogLine::new(Level::Error, "cron.scheduler", format!("Job '{name}' failed: {error}"));
                return self.lines.push((time, line.traceback(error)));
            }
            (_, Ending::OwnerDied) if self.folder.era().has(Store::Ledger) => {
                let message = "Marked 1 interrupted cron execution(s) unknown after restart".to_owned();
                return self.scheduler(record.handle.finished_at, Level::Warning, message);
            }
            _ => return,
        };
        self.scheduler(time, Level::Info, quiet_gate);
    }

    fn turn_ended(&mut self, record: &Record) {
        let Record { job, run, handle, .. } = record;
        let (name, time) = (&job.name, record.work_ended_at());
        let reason = match run.ending {
            _ if run.hit_iteration_limit => "max_iterations_reached(90/90)",
            Ending::Empty => "empty_response_exhausted",
            _ if run.is_cut_off => "text_response(finish_reason=length)",
            _ => "text_response(finish_reason=stop)",
        };
        let tool_turns = run.tool_calls().count();
        let message = format!(
            "Turn ended: reason={reason} model={} api_calls={turns}/90 budget={turns}/90 tool_turns={tool_turns} \
             last_msg_role=assistant response_len={} session={}",
            record.model(),
            record.response().map_or(0, |text| text.chars().count()),
            handle.session_id,
            turns = tool_turns + 1,
        );
        let line = LogLine::new(Level::Info, "agent.conversation_loop", message).session(&handle.session_id);
        self.lines.push((time, line));
        if run.hit_iteration_limit {
            let message = format!("Job '{name}' reached the iteration limit but produced a final fallback response");
            self.scheduler(time, Level::Warning, message);
        }
        self.scheduler(time, Level::Info, format!("Job '{name}' completed successfully"));
    }

    fn delivery(&mut self, record: &Record) {
        let (job_id, time, target) = (&record.job_id, record.handle.finished_at, record.job.deliver_setting());
        let was_silent = record.response().is_none_or(|text| self.folder.era().silences(text));
        if let Some(error) = record.delivery_error() {
            self.scheduler(time, Level::Error, format!("Job '{job_id}': delivery to {target} failed: {error}"));
        } else if record.was_delivered() {
            self.scheduler(time, Level::Info, format!("Job '{job_id}': delivered to {target}"));
        } else if record.status == Status::Completed && was_silent {
            self.scheduler(time, Level::Info, format!("Job '{job_id}': agent returned [SILENT] — skipping delivery"));
        }
    }

    fn save(&self, name: &str, size_limit: usize, backups: usize, belongs: impl Fn(&LogLine) -> bool) -> Result<()> {
        let mut rotated = Vec::new();
        let mut current = String::new();
        for (time, line) in self.lines.iter().filter(|(_, line)| belongs(line)) {
            let text = self.format(*time, line);
            if current.len() + text.len() > size_limit {
                rotated.push(std::mem::take(&mut current));
            }
            current.push_str(&text);
        }
        for (content, age) in rotated.iter().rev().zip(1..=backups) {
            self.folder.put(&format!("logs/{name}.{age}"), content)?;
        }
        self.folder.put(&format!("logs/{name}"), &current)
    }

    fn format(&self, time: Time, line: &LogLine) -> String {
        let stamp = wall_clock(time, self.folder.system_zone(), "%Y-%m-%d %H:%M:%S,%3f");
        let level = match line.level {
            Level::Info => "INFO",
            Level::Warning => "WARNING",
            Level::Error => "ERROR",
        };
        let tag = line.session_id.as_ref().map(|id| format!(" [{id}]")).unwrap_or_default();
        format!("{stamp} {level}{tag} {}: {}\n", line.logger, line.message)
    }
}
