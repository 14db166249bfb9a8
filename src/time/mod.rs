//! Instants, zones and durations. Nothing here reads the clock.

mod duration;
mod instant;
mod zone;

pub use duration::{parse_duration, show_duration};
pub use instant::{DAY, HOUR, MINUTE, Span, Time};
pub use zone::{Zone, ZoneBasis};
