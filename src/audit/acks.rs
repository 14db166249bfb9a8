//! The config's `[[ack]]` entries.

use crate::checks::Cause;
use crate::config::Config;
use crate::history::History;
use crate::time::{Time, Zone};

/// The causes that are acknowledged at present.
pub struct Acks(Vec<String>);

impl Acks {
    pub fn new(config: &Config, history: &History, now: Time) -> Acks {
        let today = history.profiles.first().map_or(Zone::UTC, |profile| profile.zone).date(now);
        Acks(config.ack.iter().filter(|ack| today <= ack.until).map(|ack| ack.cause.clone()).collect())
    }

    pub fn cover(&self, cause: &Cause) -> bool {
        self.0.contains(&cause.id)
    }
}
