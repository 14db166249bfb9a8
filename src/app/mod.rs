//! A request in, an audit out. Nothing here prints, or reads the clock or the environment: a front end brings those.
//!
//! A `Request` is what the user asked for. A `Session` is one whose config has been read and whose sources have been
//! found. It gives an `Audited`: an audit with the window and the jobs that were asked for. The `Host` is the front end
//! that takes warnings. `--since 24h` arrives as a `Moment`, and becomes an instant only once the present is known.

mod acking;
mod alerting;
mod archiving;
mod audited;
mod clock;
mod error;
pub mod find;
mod focus;
mod init;
mod marking;
mod moment;
mod period_audits;
mod request;
mod session;
mod settings;
mod state;

pub use acking::USUAL_ACK;
pub use alerting::alert;
pub use audited::Audited;
pub use error::{AppError, ErrorKind};
pub use init::{Installation, SetupLines};
pub use moment::{Day, LAST_WEEK, Moment, Now};
pub use request::{Host, Machine, RUN_LOG_NAME, Request};
pub use session::Session;
pub use settings::{CONFIG_NAME, read_config};
