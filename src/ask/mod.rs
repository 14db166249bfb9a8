//! The second reader: what `review --ask` says to the user's own model, and what it takes from the reply.
//!
//! A *question* shows the model one run. Its *reply* is a verdict with a quote. A *case* is a question with the runs
//! that it settles: a job that gave one answer three times makes one case of three runs.
//!
//! For example, a backup job answers "Done! (The push was rejected.)". The question holds that answer and the job's
//! prompt. The reply `{"quote": "The push was rejected", "verdict": "silent_success"}` counts, because the answer holds
//! those words, and becomes a model's mark on the run.
//!
//! Nothing here runs a command or saves a mark: `cli/` and `app/` do that.

mod cases;
mod question;
mod reply;

pub use cases::{AskOutcome, AskedCase, Case, Cases};
pub use reply::Reply;
