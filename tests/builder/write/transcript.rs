//! A run's sessions and messages, as they stand once it is over.

use chrono::TimeDelta;
use chrono_tz::Tz;
use serde_json::json;

use super::super::era::Era;
use super::super::ids::hex;
use super::super::record::{Record, Status};
use super::super::run::{EndReason, Ending, PreRun, Step};
use super::super::time::{Time, seconds, wall_clock};
use super::super::tools::{Call, SubAgent, python_json};

const HINT: &str = "[IMPORTANT: You are running as a scheduled cron job. DELIVERY: your final response is sent for \
                    you. SILENT: with nothing new, respond with exactly \"[SILENT]\". Never combine [SILENT] with \
                    content: report, or say [SILENT] alone.";
const FAILURE_HINT: &str = " FAILURE: if the task fails, put [CRON_FAILURE] on the first line and say what failed.";
const ITERATION_NOTICE: &str =
    "You've reached the maximum number of tool-calling iterations allowed. Summarise what you have so far.";
const SUMMARY: &str = "[CONTEXT COMPACTION] Earlier turns were summarised to save space.";

#[derive(Clone, Debug)]
pub enum Body {
    User(String),
    Request { tool_calls: String },
    Result { call_id: String, tool: String, content: String, is_error: bool, duration: TimeDelta },
    Answer { text: String, finish_reason: &'static str },
    FailedTurn,
}

#[derive(Clone, Debug)]
pub struct Message {
    pub time: Time,
    pub body: Body,
    pub compacted_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Scheduler,
    Compression,
    Delegation,
}

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub origin: Origin,
    pub parent_id: Option<String>,
    pub started_at: Time,
    pub end: Option<(Time, EndReason)>,
    pub messages: Vec<Message>,
}

impl Session {
    fn say(&mut self, time: Time, body: Body) {
        self.messages.push(Message { time, body, compacted_at: None });
    }
}

/// The first `user` message: Hermes's notices, the pre-run script's result, then the job's own prompt.
pub fn assembled_prompt(record: &Record, era: Era) -> String {
    let skill_notice = record.run.missing_skill.as_ref().map(|skill| {
        format!(
            "[IMPORTANT: The following skill(s) were listed for this job but could not be found and were skipped: \
             {skill}.]"
        )
    });
    let hint = format!("{HINT}{}]", if era >= Era::V0_21 { FAILURE_HINT } else { "" });
    let script = record.run.pre_run.as_ref().map(|pre_run| match pre_run {
        PreRun::Output(text) => {
            format!("## Script Output\nThe following data was collected by a pre-run script.\n\n```\n{text}\n```")
        }
        PreRun::Error(text) => format!("## Script Error\nThe data-collection script failed.\n\n```\n{text}\n```"),
    });
    let prompt = record.run.prompt.as_ref().unwrap_or(&record.job.prompt).clone();
    [skill_notice, Some(hint), script, Some(prompt)].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

/// The run's own session comes first. Child ids are stamped in `system_zone`.
pub fn sessions(record: &Record, era: Era, system_zone: Tz) -> Vec<Session> {
    if record.handle.session_id.is_empty() {
        return Vec::new();
    }
    let clock = record.work_started_at();
    let first = Session {
        id: record.handle.session_id.clone(),
        origin: Origin::Scheduler,
        parent_id: None,
        started_at: clock,
        end: None,
        messages: Vec::new(),
    };
    if !record.woke_agent() {
        return vec![Session { end: Some((record.work_ended_at(), EndReason::Suppressed)), ..first }];
    }
    let mut writer = Writer { record, era, system_zone, sessions: vec![first], current: 0, clock };
    writer.work();
    writer.finish();
    writer.sessions
}

struct Writer<'a> {
    record: &'a Record,
    era: Era,
    system_zone: Tz,
    sessions: Vec<Session>,
    /// The latest session of the compression chain.
    current: usize,
    clock: Time,
}

impl Writer<'_> {
    fn say(&mut self, body: Body) {
        self.sessions[self.current].say(self.clock, body);
    }

    /// Calls take their own time, squeezed if the run is too short for them; the model thinks for the rest.
    fn work(&mut self) {
        let run = &self.record.run;
        let span = self.record.work_ended_at() - self.record.work_started_at();
        let turns = run.tool_calls().count() as i32 + 1;
        let in_tools: TimeDelta = run.tool_calls().map(|call| call.duration).sum();
        let longest_call = if in_tools < span { span } else { span / turns };
        let in_tools: TimeDelta = run.tool_calls().map(|call| call.duration.min(longest_call)).sum();
        let thinking = (span - in_tools) / turns;

        self.say(Body::User(assembled_prompt(self.record, self.era)));
        for step in &run.steps {
            match step {
                Step::Call(call) => {
                    self.clock += thinking;
                    self.call(call, call.duration.min(longest_call));
                }
                Step::Compress => self.compress(),
                Step::Compact => self.compact(),
            }
        }
    }

    fn call(&mut self, call: &Call, duration: TimeDelta) {
        let session = &self.sessions[self.current];
        let suffix = hex(&format!("{} {}", session.id, session.messages.len()), 12);
        let call_id = format!("call_{suffix}");
        let function = json!({"name": call.tool, "arguments": python_json(&call.arguments)});
        let tool_calls = python_json(&json!([{"id": call_id, "type": "function", "function": function}]));
        self.say(Body::Request { tool_calls });
        let returned_at = self.clock + duration;
        if let Some(sub_agent) = &call.sub_agent {
            self.delegate(sub_agent, duration);
        }
        self.clock = returned_at;
        let (tool, content, is_error) = (call.tool.clone(), call.result.clone(), call.is_error);
        self.say(Body::Result { call_id, tool, content, is_error, duration });
    }

    fn open_child(&mut self, origin: Origin) {
        let parent_id = self.sessions[self.current].id.clone();
        let suffix = hex(&format!("{parent_id} {}", self.sessions.len()), 6);
        let id = format!("{}_{suffix}", wall_clock(self.clock, self.system_zone, "%Y%m%d_%H%M%S"));
        let parent_id = Some(parent_id);
        self.current = self.sessions.len();
        self.sessions.push(Session { id, origin, parent_id, started_at: self.clock, end: None, messages: Vec::new() });
    }

    fn delegate(&mut self, sub_agent: &SubAgent, duration: TimeDelta) {
        let parent = self.current;
        self.open_child(Origin::Delegation);
        self.say(Body::User(sub_agent.goal.clone()));
        for call in &sub_agent.calls {
            self.call(call, duration / (sub_agent.calls.len() as i32 + 1));
        }
        self.say(Body::Answer { text: sub_agent.summary.clone(), finish_reason: "stop" });
        self.close_child();
        self.current = parent;
    }

    /// Nothing closed a child before 0.18.
    fn close_child(&mut self) {
        self.sessions[self.current].end = (self.era >= Era::V0_19).then_some((self.clock, EndReason::AgentClose));
    }

    fn compress(&mut self) {
        self.sessions[self.current].end = Some((self.clock, EndReason::Compression));
        self.open_child(Origin::Compression);
        self.say(Body::User(SUMMARY.to_owned()));
    }

    fn compact(&mut self) {
        assert!(self.era >= Era::V0_19, "0.13 cannot compact in place: use `compress`");
        let messages = &mut self.sessions[self.current].messages;
        let last_call = messages.iter().rposition(|message| matches!(message.body, Body::Request { .. }));
        let mut kept = vec![messages[0].body.clone(), Body::User(SUMMARY.to_owned())];
        kept.extend(messages[last_call.unwrap_or(messages.len())..].iter().map(|message| message.body.clone()));
        for message in messages {
            message.compacted_at.get_or_insert(self.clock);
        }
        for body in kept {
            self.say(body);
        }
    }

    fn finish(&mut self) {
        let Record { run, status, .. } = self.record;
        if matches!(status, Status::Running | Status::Unknown) {
            return;
        }
        self.clock = self.record.work_ended_at();
        if run.hit_iteration_limit {
            self.say(Body::User(ITERATION_NOTICE.to_owned()));
        }
        let finish_reason = if run.is_cut_off { "length" } else { "stop" };
        let last_word = match &run.ending {
            _ if !run.answer_is_saved => None,
            Ending::Answered(text) => Some(Body::Answer { text: text.clone(), finish_reason }),
            Ending::Empty => Some(Body::Answer { text: String::new(), finish_reason }),
            Ending::Failed(_) if self.era == Era::Unified => Some(Body::FailedTurn),
            _ => None,
        };
        let looks_complete = last_word.is_some() || self.era <= Era::V0_19;
        if let Some(body) = last_word {
            self.say(body);
        }
        if self.current == 0 {
            let usual = if looks_complete { EndReason::CronComplete } else { EndReason::IncompleteNoOutput };
            self.sessions[0].end = Some((self.clock, run.end_reason.unwrap_or(usual)));
        } else {
            self.close_child();
        }
        self.clock += seconds(30);
        for (question, reply) in &run.later_chat {
            self.say(Body::User(question.clone()));
            self.say(Body::Answer { text: reply.clone(), finish_reason: "stop" });
        }
    }
}
