//! The table with a row for each rule.

use super::words;
use crate::replay::Replayed;
use crate::report::doc::{Line, Table};
use crate::say::Voice;
use crate::text::excerpt;

pub fn table<'a>(rules: impl IntoIterator<Item = &'a Replayed<'a>>, voice: Voice) -> Table {
    let headers = voice
        .pick(["rule", ">notices", ">a day", ">days", ">in a row"], ["规则", ">通知", ">每天", ">天数", ">连续天数"]);
    let mut table = Table::new(&[headers, words::score_headers(voice)].concat());
    for Replayed { rule, volume, score, .. } in rules {
        let cells = [
            excerpt(&rule.name, 40),
            volume.notices.to_string(),
            format!("{:.1}", volume.per_day),
            volume.days_firing.to_string(),
            volume.days_in_a_row.to_string(),
        ];
        table.row(cells.into_iter().map(Line::from).chain(words::score_cells(*score, voice)));
    }
    table
}
