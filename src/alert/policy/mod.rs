//! The default policy. `alert` follows it from call to call, and `replay` over all history at once.
//!
//! - A *timeline* is the bad periods of one job, or the outages of the scheduler, as the audit found them.
//! - A bad period is *trouble* once it has outlasted the tolerance, or keeps coming back. Otherwise it is a *blip*.
//! - An `AlertState` follows a timeline, and gives a *step* whenever there is something to say.
//! - Steps wait through quiet hours and on a busy day. What is then *still news* is told.
//!
//! An hourly job fails at 03:00 and at 04:00. Its next run comes too late to end that within 90 minutes, so the second
//! failure gives the step `Opened`. A good run at 06:00 gives `Recovered`. Two more failures on the next day give
//! `KeepsFailing`, and then there is only a weekly `Reminder` until the job has been well for five days.

mod state;
mod step;
mod timeline;
mod timing;

pub use state::{AlertState, WELL_FOR, reminder_gap};
pub use step::{Step, StepKind, still_news};
pub use timeline::Timeline;
pub use timing::{MessageTiming, keep_recent};
