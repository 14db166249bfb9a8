//! Every way in which a date or a time of day is written for a reader.

use super::Voice;
use crate::time::Time;

#[derive(Clone, Copy, Debug)]
pub enum DateForm {
    /// `09:00`
    Clock,
    /// `09:00+08:00`
    ClockWithOffset,
    /// `Oct 5`, in a sentence.
    Day,
    /// `Oct 05`, where dates stand below or beside each other.
    AlignedDay,
    /// `Oct 05 09:00`
    DayAndClock,
    /// `Oct 5, 2026`
    DayAndYear,
    /// `Oct 2026`
    Month,
    /// `2026-10-05`
    Full,
    /// `2026-10-05 09:00`
    FullWithClock,
    /// `2026-10-05 09:00 +08:00`
    FullWithOffset,
}

impl DateForm {
    /// For chrono's `format`.
    pub fn pattern(self, voice: Voice) -> &'static str {
        match self {
            DateForm::Clock => "%H:%M",
            DateForm::ClockWithOffset => "%H:%M%:z",
            DateForm::Day => voice.pick("%b %-d", "%-m月%-d日"),
            DateForm::AlignedDay => voice.pick("%b %d", "%-m月%-d日"),
            DateForm::DayAndClock => voice.pick("%b %d %H:%M", "%m月%d日 %H:%M"),
            DateForm::DayAndYear => voice.pick("%b %-d, %Y", "%Y年%-m月%-d日"),
            DateForm::Month => voice.pick("%b %Y", "%Y年%-m月"),
            DateForm::Full => "%Y-%m-%d",
            DateForm::FullWithClock => "%Y-%m-%d %H:%M",
            DateForm::FullWithOffset => "%Y-%m-%d %H:%M %:z",
        }
    }

    /// An instant, in the reader's zone.
    pub fn show(self, at: Time, voice: Voice) -> String {
        voice.zone.local(at).format(self.pattern(voice)).to_string()
    }
}
