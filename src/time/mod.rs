//! Instants, zones and durations. Nothing here reads the clock.

mod duration;
mod instant;
mod period;
mod zone;

pub use duration::{parse_duration, show_duration};
pub use instant::{DAY, HOUR, MINUTE, Span, Time};
pub use period::Period;
pub use zone::{Zone, ZoneBasis};
