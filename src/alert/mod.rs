//! What `alert` has to tell: the notices that no earlier call has told, and what to remember for the next.
//!
//! - A *notice* (`News`) is one thing to tell. A *message* is all the notices of one call.
//! - The *default policy* keeps one state for each job and one for the scheduler. See `policy`.
//! - The config's *rules* go through the machine of `audit::alert_rule`.
//! - A *blindness* is whatever keeps us from seeing a failure, such as a damaged store.
//! - `Told` is what the state file remembers. An `Undo` takes one call's notices out of it again.
//!
//! Say that a daily job fails at 03:00, within `quiet_hours`. The call at 03:15 finds a notice, may not send it, and
//! undoes it. The call at 07:00 finds the same notice, and sends it.

mod blindness;
mod blindness_news;
mod gather;
mod inventory;
mod job_news;
mod notice;
pub mod policy;
mod rules;
mod sightings;
mod told;

pub use blindness::{Blindness, Sighting};
pub use gather::{Call, Present, gather, read_from};
pub use notice::{About, News};
pub use told::{JobKey, Told, Undo, Watch};
