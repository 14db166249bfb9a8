//! Tests of the binary as a user runs it. They form one test program, so that it is linked once.

#[path = "../builder/mod.rs"]
mod builder;
mod disk;
mod harness;

mod advice;
mod alert;
mod alert_blindness;
mod alert_policy;
mod answers;
mod archive;
#[cfg(unix)]
mod archive_file;
#[cfg(target_os = "linux")]
mod ask;
mod attention;
mod backup;
mod checks;
mod clock;
mod compare;
mod damage;
#[cfg(unix)]
mod default_sources;
mod diary;
mod diary_news;
mod diary_over;
mod entries;
mod explanations;
mod exports;
mod faint_traces;
mod focus;
mod hermes_history;
#[cfg(unix)]
mod hidden_failures;
mod html;
mod imports;
mod inert;
#[cfg(unix)]
mod init;
mod languages;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod live;
mod manual;
mod marks;
#[cfg(feature = "mcp")]
mod mcp;
mod on_call;
mod openclaw;
mod openclaw_history;
mod pinned;
mod prometheus;
mod query;
mod reading;
mod replay;
mod sample;
#[cfg(unix)]
mod state_file;
mod stats;
mod table_transcripts;
mod tables;
mod tune;
mod usage;
mod verdicts;
#[cfg(target_os = "linux")]
mod wrapper;
