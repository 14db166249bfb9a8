//! When a message may be sent.

use crate::config::QuietHours;
use crate::time::{DAY, Time, Zone};

/// After this many messages in 24 hours, the day is busy.
const MESSAGES_A_DAY: usize = 2;

#[derive(Clone, Copy)]
pub struct MessageTiming {
    pub quiet_hours: Option<QuietHours>,
    pub zone: Zone,
}

impl MessageTiming {
    /// The first moment, from `now` on, at which a message may follow those that were `sent`, oldest first.
    pub fn earliest(self, now: Time, has_new_trouble: bool, sent: &[Time]) -> Time {
        let mut at = now;
        if !has_new_trouble && let Some(oldest) = sent.iter().rev().nth(MESSAGES_A_DAY - 1) {
            at = at.max(oldest.plus(DAY));
        }
        self.quiet_hours.map_or(at, |quiet_hours| quiet_hours.end_after(at, self.zone))
    }
}

/// Sorts the times of messages, and drops those that can no longer hold one back.
pub fn keep_recent(sent: &mut Vec<Time>) {
    sent.sort_unstable();
    sent.dedup();
    sent.drain(..sent.len().saturating_sub(MESSAGES_A_DAY));
}
