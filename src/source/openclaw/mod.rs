//! OpenClaw: its three generations of stores and its markers, none of which is known outside this folder.

mod answer;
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
mod slices;
mod slots;
mod transcripts;

pub use home::OpenClaw;
