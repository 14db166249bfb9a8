//! Works out the two zones that a home does not always name: its own, and that of its logs.

use chrono::MappedLocalTime;

use crate::source::reach::ZONE_SLACK;
use crate::time::{Time, Zone, ZoneBasis};

/// What stands in when the source does not tell.
#[derive(Clone, Copy, Debug)]
pub struct Fallbacks {
    /// The config's `source_timezone`.
    pub stated: Option<Zone>,
    pub system: Zone,
}

impl Fallbacks {
    pub fn zone(self) -> (Zone, ZoneBasis) {
        self.stated.map_or((self.system, ZoneBasis::Assumed), |zone| (zone, ZoneBasis::Stated))
    }
}

/// The environment can override the configured zone, so the newest record has the last word.
pub fn home_zone(configured: Option<Zone>, samples: &[(Time, i32)], fallbacks: Fallbacks) -> (Zone, ZoneBasis) {
    let fits = |zone: &Zone, samples: &[(Time, i32)]| samples.iter().all(|(at, offset)| zone.offset_at(*at) == *offset);
    let newest = samples.last().map_or(&[][..], std::slice::from_ref);
    if let Some(zone) = configured.filter(|zone| fits(zone, newest)) {
        return (zone, ZoneBasis::Configured);
    }
    let Some((_, offset)) = samples.last() else { return fallbacks.zone() };
    let (local, fixed) = (fallbacks.stated.into_iter().chain([fallbacks.system]), Zone::fixed(*offset));
    let mut candidates = local.clone().chain([fixed]).chain(named_zones());
    let moved = || local.clone().find(|zone| fits(zone, newest)).unwrap_or(fixed);
    (candidates.find(|zone| fits(zone, samples)).unwrap_or_else(moved), ZoneBasis::Inferred)
}

/// Since when the records are in another zone than the configured one, if they kept to that before.
pub fn left_at(configured: Zone, samples: &[(Time, i32)]) -> Option<Time> {
    let last_in_zone = samples.iter().rposition(|(at, offset)| configured.offset_at(*at) == *offset)?;
    samples.get(last_in_zone + 1).map(|(at, _)| *at)
}

fn named_zones() -> impl Iterator<Item = Zone> {
    chrono_tz::TZ_VARIANTS.into_iter().map(Zone::Named)
}

/// A log line's wall clock, read as UTC, with the sorted instants of which one should be its own.
pub struct LogLineTime<'a> {
    pub wall: Time,
    pub instants: &'a [Time],
}

impl LogLineTime<'_> {
    /// Near 1 for a line within a second of an instant. A busy job has a run near any time, so closeness counts.
    fn score(&self, zone: Zone) -> f64 {
        let closeness = |at: Time| {
            let after = self.instants.partition_point(|instant| *instant < at);
            let gaps = self.instants.iter().skip(after.saturating_sub(1)).take(2).map(|near| near.since(at).abs());
            gaps.filter(|gap| *gap < 90.0).map(|gap| 1.0 / (1.0 + gap)).fold(0.0, f64::max)
        };
        match zone.instants(self.wall.utc().naive_utc()).map(closeness) {
            MappedLocalTime::Single(score) => score,
            MappedLocalTime::Ambiguous(first, second) => first.max(second),
            MappedLocalTime::None => 0.0,
        }
    }
}

/// The zone under which the lines fall on their runs; of nearly equal ones, the first in `likely`.
pub fn log_zone(lines: &[LogLineTime], likely: [Zone; 3]) -> Zone {
    const SAMPLED: usize = 200;
    let in_reach =
        |line: &&LogLineTime| line.instants.first().is_some_and(|first| line.wall.plus(ZONE_SLACK) >= *first);
    let lines: Vec<&LogLineTime> = lines.iter().filter(in_reach).collect();
    let lines: Vec<&LogLineTime> = lines.iter().step_by(lines.len() / SAMPLED + 1).copied().collect();
    let total = |zone: Zone| lines.iter().map(|line| line.score(zone)).sum::<f64>();
    let best_of = |start: (f64, Zone), zones: &mut dyn Iterator<Item = Zone>| {
        zones.map(|zone| (total(zone), zone)).fold(start, |best, next| if next.0 > best.0 { next } else { best })
    };
    let quarter_hours = (-48..=56).map(|quarters| Zone::fixed(quarters * 900));
    let best = best_of((0.0, likely[0]), &mut likely.into_iter().chain(quarter_hours));
    let plain = likely.into_iter().find(|zone| total(*zone) >= 0.9 * best.0).unwrap_or(best.1);

    // The clocks may have changed, however lately, in a zone that is none of the likely ones.
    let mut walls: Vec<Time> = lines.iter().map(|line| line.wall).collect();
    walls.sort_unstable();
    let ends = [walls.first().map(|at| at.minus(ZONE_SLACK)), walls.last().map(|at| at.plus(ZONE_SLACK))];
    let probes: Vec<Time> = walls.iter().copied().step_by(SAMPLED / 8).chain(ends.into_iter().flatten()).collect();
    let mut changing = named_zones().filter(|zone| {
        let offsets: Vec<i32> = probes.iter().map(|at| zone.offset_at(*at)).collect();
        let agrees_somewhere = probes.iter().zip(&offsets).any(|(at, offset)| plain.offset_at(*at) == *offset);
        agrees_somewhere && offsets.windows(2).any(|pair| pair[0] != pair[1])
    });
    best_of((total(plain) + 1.0, plain), &mut changing).1
}
