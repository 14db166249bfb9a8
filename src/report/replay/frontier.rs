//! Every setting of a sweep, by the notices that it sent and the incidents that it caught.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Tune;
use super::plot::{BOTTOM, LEFT, RIGHT, Scale, TOP};
use crate::config::Unit;
use crate::replay::tune::{Trial, Tuning};
use crate::say::{Count, tell};

/// Settings within this many units of each other share a dot.
const GRAIN: i64 = 4;

/// `None` where nothing was scored.
pub fn chart(report: &Tune) -> Option<Value> {
    let Tuning { trials, frontier, current, .. } = report.tuning;
    let incidents = current.earlier.score?.incidents;
    let loudest = trials.iter().chain([current]).map(|trial| trial.earlier.notices).max()?;
    let x = Scale { values: (0.0, loudest.max(1) as f64), units: (LEFT + 12.0, RIGHT - 24.0) };
    let y = Scale { values: (0.0, incidents.max(1) as f64), units: (BOTTOM, TOP) };
    let place = |trial: &Trial| (x.place(trial.earlier.notices as f64), y.place(trial.earlier.caught() as f64));
    let mark = |trial: &Trial| {
        let (notices, caught) = (Count::of(trial.earlier.notices, "notice", "条通知"), trial.earlier.caught());
        let text = tell!(
            report.view.voice(),
            en: "{setting}: {notices}, caught {caught} of {incidents}",
            zh: "{setting}：{notices}，{incidents} 起故障中捕获 {caught} 起",
            setting = report.varied(trial),
            notices,
        );
        json!({"x": place(trial).0, "y": place(trial).1, "text": text})
    };
    let mut taken = BTreeSet::new();
    let dots = trials.iter().map(place).filter(|(x, y)| taken.insert((x / GRAIN, y / GRAIN)));
    let mut steps: Vec<&Trial> = frontier.iter().map(|index| &trials[*index]).collect();
    steps.dedup_by_key(|trial| place(trial).1 / GRAIN);
    let step = |(index, (x, y))| if index == 0 { format!("M{x} {y}") } else { format!("H{x}V{y}") };
    Some(json!({
        "dots": dots.map(|(x, y)| format!("M{x} {y}h0")).collect::<String>(),
        "line": steps.iter().copied().map(place).enumerate().map(step).collect::<String>(),
        "steps": steps.iter().copied().map(mark).collect::<Value>(),
        "given": mark(current),
        "best": report.best().map(mark),
        "name_of_best": report.name_of_best(),
        "x_ticks": x.ticks(Unit::Count, |value| value.to_string()),
        "y_ticks": y.ticks(Unit::Count, |value| value.to_string()),
    }))
}
