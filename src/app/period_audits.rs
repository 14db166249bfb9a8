//! The audits behind a diary: of its days, of how things stood before them, and of the time since.

use super::audited::Audited;
use super::error::Result;
use super::moment::Day;
use super::session::Session;
use crate::audit::PeriodViews;
use crate::time::{Period, Span, Time};

pub struct PeriodAudits {
    period: Period,
    before: Option<Audited>,
    pub during: Audited,
    after: Option<Audited>,
    uses_own_zones: bool,
}

impl PeriodAudits {
    pub fn views(&self) -> PeriodViews<'_> {
        PeriodViews {
            period: self.period,
            before: self.before.as_ref().map(Audited::view),
            during: self.during.view(),
            after: self.after.as_ref().map(Audited::view),
            uses_own_zones: self.uses_own_zones,
        }
    }
}

impl Session<'_> {
    /// Audits `days` days, of which `last` is the last.
    pub fn audit_period(&self, last: Day, days: u16) -> Result<PeriodAudits> {
        let (last, now, zone) = self.date_of(last)?;
        let period = Period::new(last, days, zone, now);
        let window = period.window();
        let mut during = self.audit_of(period.end(), window, period.read_from())?;
        // The jobs that exist at the end of an early period may suggest another zone than the one that bounded it.
        during.zone = zone;

        let mut before = None;
        if has_an_older_warning(&during) {
            let end = Time::from_micros(window.from.micros() - 1);
            // A job that was asked for may not have existed yet, and then nothing had been told of it.
            before = self.audit_beside(&during, end, Span::new(period.read_from(), window.from)).ok();
        }
        let mut after = None;
        if now >= window.to {
            after = Some(self.audit_beside(&during, now, Span::new(window.to, now.plus(1e-6)))?);
        }
        Ok(PeriodAudits { period, before, during, after, uses_own_zones: self.request.zone.is_none() })
    }
}

/// A warning such as `recurring` dates from its first bad run, but opens days later. Only an earlier audit tells when.
fn has_an_older_warning(audited: &Audited) -> bool {
    let open = audited.view().open_problems();
    open.iter().any(|problem| !problem.kind().is_an_incident() && problem.from() < audited.window.from)
}
