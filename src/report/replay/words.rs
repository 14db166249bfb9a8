//! Rules and scores in words, the same in every report.

use crate::config::{Alert, GroupBy, Repeat, Unit};
use crate::replay::{Basis, Score};
use crate::report::doc::{Line, Tone};
use crate::text::count;
use crate::time::show_duration;

/// `duration above 3x median over 20 runs, for 2 runs`
pub fn rule(Alert { metric, condition, pacing, keys, .. }: &Alert) -> String {
    let looks_back = condition.needs_a_baseline() || metric.unit() == Unit::Rate;
    let over = if looks_back { format!(" over {}", condition.window) } else { String::new() };
    let jobs = keys.jobs.iter().flatten().map(|job| job.text.as_str()).collect::<Vec<_>>().join(", ");
    let parts = [
        Some(format!("{metric} {} {}{over}", condition.side, condition.threshold)),
        condition.floor.map(|floor| format!("at least {floor} from the median")),
        (pacing.open_after > 1).then(|| format!("for {} runs", pacing.open_after)),
        (pacing.recover > 1).then(|| format!("closing after {} clean runs", pacing.recover)),
        (pacing.group_by == GroupBy::Cause).then(|| "by cause".to_owned()),
        match pacing.repeat {
            Repeat::Never => None,
            Repeat::Always => Some("repeating at every breach".to_owned()),
            after => Some(format!("repeating after {after}")),
        },
        (!jobs.is_empty()).then(|| format!("on {jobs}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn basis(basis: &Basis) -> Line {
    let text = match basis {
        Basis::Labels(labels) => format!(
            "Scored against your {}. An alert outside them counts as false, also in a job that has none.",
            count(labels.len(), "label")
        ),
        Basis::Derived { tolerance } => format!(
            "Scored against the audit's own incidents that lasted over {}. That favours rules on its verdicts, so \
             rules on other metrics get volume only; `--labels` scores any rule against incidents of your own.",
            show_duration(*tolerance)
        ),
    };
    Line::default().prose(&text)
}

/// `2/3 67%`, or a dash for nothing out of nothing.
fn share(part: usize, whole: usize) -> Line {
    match whole {
        0 => absent(),
        _ => {
            // Only all of them is 100%.
            let percent = (100.0 * part as f64 / whole as f64).round().min(if part < whole { 99.0 } else { 100.0 });
            format!("{part}/{whole} {percent:>3}%").into()
        }
    }
}

fn absent() -> Line {
    Line::new(Tone::Faint, "-")
}

pub const SCORE_HEADERS: [&str; 5] = [">precision", ">recall", ">masked", ">detection", ">reset"];

pub fn score_cells(score: Option<Score>) -> [Line; 5] {
    let Some(score) = score else { return std::array::from_fn(|_| absent()) };
    let time = |seconds: Option<f64>| seconds.map_or_else(absent, |seconds| show_duration(seconds).into());
    [
        share(score.true_alerts, score.alerts),
        share(score.caught, score.incidents),
        Line::new(if score.masked > 0 { Tone::Bad } else { Tone::Plain }, score.masked),
        time(score.detection_time),
        time(score.reset_time),
    ]
}
