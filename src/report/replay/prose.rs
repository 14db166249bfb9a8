//! `replay` for people: the rules side by side, then what each one got wrong.

use super::{Replay, words};
use crate::config::Unit;
use crate::replay::{FLAP_RUNS, Fate, NoticeKind, Replayed, Significant, Subject, Volume};
use crate::report::doc::{Doc, Line, Table, Tone};
use crate::text::{count, excerpt};
use crate::time::show_duration;

/// The JSON lists them all.
const LISTED_MISSES: usize = 50;
const LOUDEST_JOBS: usize = 3;

pub fn summary<'a>(rules: impl IntoIterator<Item = &'a Replayed<'a>>) -> Table {
    let mut table =
        Table::new(&[&["rule", ">notices", ">a day", ">days", ">in a row"][..], &words::SCORE_HEADERS].concat());
    for Replayed { rule, volume, score, .. } in rules {
        let cells = [
            excerpt(&rule.name, 40),
            volume.notices.to_string(),
            format!("{:.1}", volume.per_day),
            volume.days_firing.to_string(),
            volume.days_in_a_row.to_string(),
        ];
        table.row(cells.into_iter().map(Line::from).chain(words::score_cells(*score)));
    }
    table
}

impl Replay<'_> {
    pub(super) fn title(&self) -> String {
        format!(
            "Replay of {}, {}",
            count(self.rules.len(), if self.are_presets { "preset" } else { "rule" }),
            self.view.period()
        )
    }

    pub(super) fn overview(&self) -> Doc {
        let mut doc = Doc::default();
        doc.title(self.title());
        if self.are_presets {
            doc.paragraph(
                Line::default().prose("The config has no `[[alert]]`. Add one, or try a rule with `--metric`."),
            );
        }
        doc.table(summary(self.rules));
        doc.paragraph(words::basis(self.basis));
        if !self.rulings.is_empty() {
            doc.heading("Gates");
        }
        for ruling in self.rulings {
            let result = if ruling.passed { Line::new(Tone::Good, "PASS") } else { Line::new(Tone::Bad, "FAIL") };
            let gate = result.text(format!(" {} ", ruling.rule)).then(Tone::Literal, &ruling.gate);
            doc.item(gate.prose(&format!(": {}", ruling.reason)));
        }
        if let Some(against) = &self.against {
            against.describe(self.view, &mut doc);
        }
        doc
    }

    pub(super) fn details(&self, replayed: &Replayed) -> Doc {
        let mut doc = Doc::default();
        doc.heading(format!("{}: {}", replayed.rule.name, words::rule(&replayed.rule)));
        self.volume(replayed, &mut doc);
        let mut misses: Vec<_> =
            replayed.fates.iter().filter_map(|(incident, fate)| self.miss(incident, *fate)).collect();
        misses.sort_by_key(|(is_masked, _)| !is_masked);
        let unlisted = misses.len().saturating_sub(LISTED_MISSES);
        misses.into_iter().take(LISTED_MISSES).for_each(|(_, line)| doc.item(line));
        if unlisted > 0 {
            doc.item(Line::default().prose(&format!("And {unlisted} more, listed by `--format json`.")));
        }
        if self.lists_notices {
            doc.table(self.notices(replayed));
        }
        doc
    }

    fn volume(&self, replayed: &Replayed, doc: &mut Doc) {
        let Volume { notices, opens, repeats, recovers, flaps, ref by_job, .. } = replayed.volume;
        let Some((day, most)) = replayed.volume.busiest_day() else {
            let rule = &replayed.rule;
            let needs_history = rule.condition.needs_a_baseline() || rule.metric.unit() == Unit::Rate;
            let lack = if needs_history { ", or too few before it in the rule's window have" } else { "" };
            return doc.paragraph(match replayed.evaluated {
                0 => Line::new(Tone::Warning, format!("Never evaluated: no run in this period has the metric{lack}.")),
                times => format!("No notice in {}.", count(times, "evaluation")).into(),
            });
        };
        let mut text = format!("{}: {opens} open, {repeats} repeat, {recovers} recover. ", count(notices, "notice"));
        text += &format!("The busiest day was {}, with {most}.", day.format("%b %d"));
        if flaps > 0 {
            text += &format!(" Flapping: {} opened within {FLAP_RUNS} runs of a recovery.", count(flaps, "alert"));
        }
        if replayed.sent.len() > 1 {
            let loudest =
                by_job.iter().take(LOUDEST_JOBS).map(|(job, sent)| format!("{} ({sent})", self.view.name(*job)));
            text += &format!(" Most came from {}.", loudest.collect::<Vec<_>>().join(", "));
        }
        doc.paragraph(text);
    }

    /// Also says whether it was masked.
    fn miss(&self, incident: &Significant, fate: Fate) -> Option<(bool, Line)> {
        let view = self.view;
        let (tone, word, why) = match fate {
            Fate::Caught { .. } => return None,
            Fate::Masked { under } => (Tone::Bad, "Masked", format!(", under the alert of {}", view.clock(under))),
            Fate::StillOpen { since } => {
                (Tone::Warning, "Missed", format!(", with its alert of {} still open", view.clock(since)))
            }
            Fate::Missed => (Tone::Warning, "Missed", String::new()),
        };
        let lasted =
            incident.to.map_or("until now".to_owned(), |to| format!("for {}", show_duration(to.since(incident.from))));
        let line = Line::new(tone, word).text(format!(
            " {}, from {} {lasted}{why} ",
            view.names(&incident.jobs()),
            view.clock(incident.from)
        ));
        let line = match incident.subject {
            Subject::Label(label) => line.then(Tone::Faint, format!("(label on line {})", label.line)),
            Subject::Incident(found) => {
                let message =
                    found.finding(view.audit).map(|finding| excerpt(&finding.message, 70)).unwrap_or_default();
                line.then(Tone::Faint, format!("({}: {message})", found.id))
            }
        };
        Some((matches!(fate, Fate::Masked { .. }), line))
    }

    fn notices(&self, replayed: &Replayed) -> Table {
        let mut table = Table::new(&["when", "job", "notice", ">value", ">threshold", "run"]);
        for (job, notice) in replayed.notices() {
            let tone = if notice.kind == NoticeKind::Recover { Tone::Good } else { Tone::Bad };
            table.row([
                self.view.clock(notice.point.at).into(),
                self.view.name(job).into(),
                Line::new(tone, notice.kind),
                replayed.rule.metric.show(notice.point.value).into(),
                replayed.rule.metric.show(notice.threshold).into(),
                notice.point.run.map(|run| self.view.job(job).runs[run].short_id()).unwrap_or_default().into(),
            ]);
        }
        table
    }
}
