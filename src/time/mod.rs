//! Instants, zones and durations. Nothing here reads the clock.
//!
//! A `Time` is an instant, and a `Span` the time from one up to another. A *wall* time is what a clock shows in a
//! `Zone`: 02:30 is two instants on the night when the clocks go back. A duration is a number of seconds.

mod duration;
mod instant;
mod period;
mod zone;

pub use duration::{parse_duration, show_duration};
pub use instant::{DAY, HOUR, MINUTE, Span, Time};
pub use period::Period;
pub use zone::{Zone, ZoneBasis};
