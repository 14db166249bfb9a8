//! `state.db`.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{Connection, named_params};
use serde_json::json;

use super::super::era::{Era, Store};
use super::super::ids::{clip, hex};
use super::super::job::ROOT_PROFILE;
use super::super::record::{Record, Status};
use super::super::time::{epoch, wall_clock};
use super::super::tools::python_json;
use super::Folder;
use super::transcript::{self, Body, Message, Origin, Session};

pub const FILE: &str = "state.db";

pub fn write(folder: &Folder) -> Result<()> {
    if !folder.holds(Store::Sessions) {
        return Ok(());
    }
    let mut sessions: Vec<(&Record, Session)> = Vec::new();
    for record in folder.records(Store::Sessions) {
        let all = transcript::sessions(record, folder.era(), folder.system_zone());
        sessions.extend(all.into_iter().filter_map(|session| Some((record, as_of_now(folder, record, session)?))));
    }
    // Rows go in by time, so runs interleave as they really do and a later write keeps every earlier row's id.
    let mut messages: Vec<(&str, &Message)> = sessions
        .iter()
        .flat_map(|(_, session)| session.messages.iter().map(|message| (session.id.as_str(), message)))
        .collect();
    messages.sort_by_key(|(_, message)| message.time);

    let fill = |database: &Connection| {
        let mut titles = HashMap::new();
        for (record, session) in &sessions {
            insert_session(folder, record, session, title(folder, record, session, &mut titles), database)?;
            if folder.era() == Era::Unified && session.origin == Origin::Scheduler {
                insert_admission(folder, record, database)?;
            }
        }
        messages.iter().try_for_each(|(session_id, message)| insert_message(session_id, message, database))
    };
    folder.database(FILE, |database| create(folder.era(), database), fill)
}

fn create(era: Era, database: &Connection) -> Result<()> {
    database.execute_batch(include_str!("../sql/state.sql"))?;
    if era >= Era::V0_19 {
        database.execute_batch(include_str!("../sql/state_0_19.sql"))?;
    }
    if era == Era::Unified {
        database.execute_batch(include_str!("../sql/state_unified.sql"))?;
    }
    database.execute(include_str!("../sql/insert_schema_version.sql"), [era.schema_version()])?;
    Ok(())
}

fn as_of_now(folder: &Folder, record: &Record, mut session: Session) -> Option<Session> {
    let now = folder.now;
    session.end = session.end.filter(|(time, _)| *time <= now);
    session.messages.retain(|message| message.time <= now);
    for message in &mut session.messages {
        message.compacted_at = message.compacted_at.filter(|time| *time <= now);
    }
    // 0.13 saves its messages when the run ends, so a run that has not ended shows none.
    if folder.era() == Era::V0_13 && !record.is_booked(now) {
        session.messages.clear();
    }
    (session.started_at <= now).then_some(session)
}

fn title(folder: &Folder, record: &Record, session: &Session, taken: &mut HashMap<String, u32>) -> Option<String> {
    let (ended_at, _) = session.end.filter(|_| folder.era() >= Era::V0_19 && session.origin == Origin::Scheduler)?;
    let title = format!("{} · {}", clip(&record.job.name, 60), wall_clock(ended_at, folder.home.zone, "%b %d %H:%M"));
    let uses = *taken.entry(title.clone()).and_modify(|uses| *uses += 1).or_insert(1);
    Some(if uses == 1 { title } else { format!("{title} #{uses}") })
}

fn insert_session(
    folder: &Folder,
    record: &Record,
    session: &Session,
    title: Option<String>,
    database: &Connection,
) -> Result<()> {
    let is_marked_sub_agent = session.origin == Origin::Delegation && folder.era() >= Era::V0_19;
    let mut model_config = json!({"max_iterations": 90});
    if is_marked_sub_agent {
        model_config["_delegate_from"] = json!(session.parent_id);
    }
    let active = || session.messages.iter().filter(|message| message.compacted_at.is_none());
    let tool_calls = active().filter(|message| matches!(message.body, Body::Request { .. })).count() as u32;
    // The first session carries all the usage, so that a run's total is the figure that the test gave.
    let has_usage = session.origin == Origin::Scheduler && record.woke_agent();
    database.prepare_cached(include_str!("../sql/insert_session.sql"))?.execute(named_params! {
        ":id": session.id,
        ":source": if is_marked_sub_agent { "subagent" } else { "cron" },
        ":model": record.model(),
        ":model_config": python_json(&model_config),
        ":parent_session_id": session.parent_id,
        ":started_at": epoch(session.started_at),
        ":ended_at": session.end.map(|(time, _)| epoch(time)),
        ":end_reason": session.end.map(|(_, reason)| reason.as_str()),
        ":message_count": active().count() as u32,
        ":tool_call_count": tool_calls,
        ":api_call_count": tool_calls + u32::from(record.woke_agent()),
        ":input_tokens": if has_usage { record.run.input_tokens } else { 0 },
        ":output_tokens": if has_usage { record.run.output_tokens } else { 0 },
        ":estimated_cost_usd": has_usage.then_some(record.run.cost),
        ":title": title,
    })?;
    if folder.era() >= Era::V0_19 && record.job.profile != ROOT_PROFILE {
        database.prepare_cached(include_str!("../sql/set_session_profile.sql"))?.execute([&record.job.profile])?;
    }
    Ok(())
}

fn insert_admission(folder: &Folder, record: &Record, database: &Connection) -> Result<()> {
    let request_id = format!("cron:{}:{}", record.job_id, record.handle.execution_id);
    let status = match record.status {
        _ if !record.has_finished(folder.now) => "started",
        Status::Unknown => "unknown",
        _ => "terminal",
    };
    database.prepare_cached(include_str!("../sql/insert_admission.sql"))?.execute(named_params! {
        ":admission_id": hex(&request_id, 32),
        ":request_id": request_id,
        ":principal_id": "cron-owner",
        ":target_session_id": record.handle.session_id,
        ":status": status,
    })?;
    Ok(())
}

fn insert_message(session_id: &str, message: &Message, database: &Connection) -> Result<()> {
    let (role, content, finish_reason) = match &message.body {
        Body::User(text) => ("user", text.as_str(), None),
        Body::Request { .. } => ("assistant", "", Some("tool_calls")),
        Body::Result { content, .. } => ("tool", content.as_str(), None),
        Body::Answer { text, finish_reason } => ("assistant", text.as_str(), Some(*finish_reason)),
        Body::FailedTurn => ("assistant", "This turn did not complete.", None),
    };
    let (tool_calls, tool_call_id, tool_name) = match &message.body {
        Body::Request { tool_calls, .. } => (Some(tool_calls), None, None),
        Body::Result { call_id, tool, .. } => (None, Some(call_id), Some(tool)),
        _ => (None, None, None),
    };
    database.prepare_cached(include_str!("../sql/insert_message.sql"))?.execute(named_params! {
        ":session_id": session_id,
        ":role": role,
        ":content": content,
        ":tool_call_id": tool_call_id,
        ":tool_calls": tool_calls,
        ":tool_name": tool_name,
        ":timestamp": epoch(message.time),
        ":finish_reason": finish_reason,
    })?;
    if message.compacted_at.is_some() {
        database.prepare_cached(include_str!("../sql/set_message_compacted.sql"))?.execute([])?;
    }
    if matches!(message.body, Body::FailedTurn) {
        database.prepare_cached(include_str!("../sql/set_message_failed_turn.sql"))?.execute([])?;
    }
    Ok(())
}
