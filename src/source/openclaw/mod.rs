//! OpenClaw: its three generations of stores and its markers, none of which is known outside this folder.
//!
//! - A *job definition* is one job of `cron/jobs.json` or `cron_jobs`. Its *state* tells of its last and next run.
//! - A *run record* is a line of `cron/runs/<job>.jsonl`, or a row of `cron_run_logs` or `task_runs`.
//! - A *session* is a conversation under `agents/`. A *turn* is the part of it that is one run.
//! - An *echo* is a summary that only repeats the job's own text.
//!
//! For example, `{"status": "ok", "summary": "NO_REPLY", "sessionId": "s1"}` in `cron/runs/tides.jsonl` is a run
//! record of the job `tides`. Its turn in `agents/main/sessions/s1.jsonl` shows whether the agent chose to be silent
//! or gave no answer.

mod answer;
mod controls;
mod entry;
mod errors;
mod gateway_db;
mod home;
mod hosting;
mod job_list;
mod join;
mod markers;
mod messages;
mod records;
mod run;
mod run_logs;
mod slots;
mod transcripts;
mod turns;
mod unserved;

pub use home::OpenClaw;
