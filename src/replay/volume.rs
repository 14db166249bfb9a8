//! How much a rule would have said, whether or not it was right.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use chrono::NaiveDate;

use crate::audit::alert_rule::machine::{Notice, NoticeKind, Sent};
use crate::history::JobId;
use crate::time::{DAY, Span, Zone};

#[derive(Debug, Default)]
pub struct Volume {
    /// Of every kind.
    pub notices: usize,
    pub opens: usize,
    pub repeats: usize,
    pub recovers: usize,
    /// The mean, over at least one day.
    pub per_day: f64,
    /// The days with any notice.
    pub by_day: BTreeMap<NaiveDate, usize>,
    /// Days with an `open` or a `repeat`, and the most of them in a row.
    pub days_firing: usize,
    pub days_in_a_row: usize,
    pub flaps: usize,
    /// Each job that sent notices with their number, the loudest first.
    pub by_job: Vec<(JobId, usize)>,
}

impl<'a> Sent<'a> {
    pub fn within(&self, period: Span) -> &[Notice<'a>] {
        let before = |end| self.notices.partition_point(|notice| notice.point.at < end);
        self.notices.get(before(period.from)..before(period.to)).unwrap_or_default()
    }
}

impl Volume {
    pub fn of(sent: &[Sent], period: Span, zone: Zone) -> Volume {
        let mut volume = Volume::default();
        let mut firing = Vec::new();
        for sent in sent {
            let notices = sent.within(period);
            for notice in notices {
                let day = zone.date(notice.point.at);
                *volume.by_day.entry(day).or_default() += 1;
                if notice.kind != NoticeKind::Recover {
                    firing.push(day);
                }
                volume.flaps += usize::from(notice.kind == NoticeKind::Open && sent.episodes[notice.episode].flaps);
                match notice.kind {
                    NoticeKind::Open => volume.opens += 1,
                    NoticeKind::Repeat => volume.repeats += 1,
                    NoticeKind::Recover => volume.recovers += 1,
                }
            }
            volume.notices += notices.len();
            if !notices.is_empty() {
                volume.by_job.push((sent.job, notices.len()));
            }
        }
        volume.by_job.sort_by_key(|(_, notices)| Reverse(*notices));
        firing.sort_unstable();
        firing.dedup();
        let streaks = firing.chunk_by(|day, next| day.succ_opt() == Some(*next));
        Volume {
            per_day: volume.notices as f64 / (period.to.since(period.from) / DAY).max(1.0),
            days_firing: firing.len(),
            days_in_a_row: streaks.map(<[_]>::len).max().unwrap_or(0),
            ..volume
        }
    }

    /// The first of the days with the most notices.
    pub fn busiest_day(&self) -> Option<(NaiveDate, usize)> {
        self.by_day.iter().map(|(day, notices)| (*day, *notices)).min_by_key(|(_, notices)| Reverse(*notices))
    }
}
