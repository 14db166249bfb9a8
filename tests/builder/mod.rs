//! Builds Hermes and OpenClaw homes on disk, the same bytes every time, for the tests, the sample and the benchmark.
//!
//! ```ignore
//! let mut home = Home::new(Era::V0_21);
//! let job = home.add(Job::agent("digest").cron("0 9 * * *"));
//! home.runs(&job, 5, Run::answered("3 new posts").call(tools::terminal("fetch-posts", "3")));
//! let broken = home.run(&job, Run::failed("RuntimeError: HTTP 429"));
//! let folder = home.write(); // audit `folder.path()` at `home.now()`, and look for `broken.execution_id`
//! ```
//!
//! [`Job`] and [`Run`] say what happened. [`Home`] places that in time, and `write` turns it into each store.

// Every program that includes this module uses only a part of it, and of its re-exports.
#![allow(dead_code, unused_imports)]

mod era;
mod gateway;
mod home;
mod ids;
mod job;
pub mod openclaw;
mod record;
mod run;
mod time;
pub mod tools;
mod write;

pub use era::{Era, Store};
pub use gateway::{Level, LogLine};
pub use home::{Home, JobHandle};
pub use job::Job;
pub use record::RunHandle;
pub use run::{EndReason, Run};
pub use time::{Time, When, days, hours, minutes, seconds};
pub use tools::Call;
pub use write::backup;
