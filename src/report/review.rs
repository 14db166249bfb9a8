//! `review`: the runs that a person should look at, each with its answer and the reason.

use serde::Serialize;
use serde_json::Value;

use super::doc::{Doc, Line, Tone};
use super::{Report, command};
use crate::audit::{Offer, View};
use crate::rows::{ReviewRow, RowList, WindowRow, value};
use crate::say::{Count, tell};
use crate::text::excerpt;

/// The JSON lists them all, with their whole answers.
const OFFERS_LISTED: usize = 20;
const LINE_CHARS: usize = 300;
const ANSWER_LINES: usize = 14;

pub struct Review<'a> {
    pub view: &'a View<'a>,
    pub offers: Vec<Offer<'a>>,
}

impl<'a> Review<'a> {
    pub fn new(view: &'a View<'a>) -> Review<'a> {
        Review { view, offers: view.offers() }
    }

    /// One offer, with its answer shortened unless `in_full`.
    pub fn card(&self, place: usize, in_full: bool) -> Doc {
        let (view, voice, offer, mut doc) = (self.view, self.view.voice(), &self.offers[place], Doc::default());
        let (run, verdict) = (offer.latest.run, offer.latest.verdict);
        let (name, at) = (view.name(offer.latest.key.job), view.clock(run.at));
        doc.heading(format!("{}/{}  {name}, {at}", place + 1, self.offers.len()));
        let doubt = if verdict.is_healthy() {
            voice.pick(", but doubtful. ", "，但有疑点。")
        } else {
            voice.pick(". ", "。")
        };
        doc.paragraph(Line::new(verdict, verdict).text(doubt).text(view.say(offer.reason.excerpt(300))));
        if let [first, _, ..] = offer.runs[..] {
            let stretch = tell!(
                voice,
                en: "The latest of {runs} in a row like this, since {since}.",
                zh: "自 {since} 起连续 {runs}都是如此，这是最近的一次。",
                runs = Count::runs(offer.runs.len()),
                since = view.clock(first.run.at),
            );
            doc.paragraph(Line::new(Tone::Faint, stretch));
        }
        let task = excerpt(&offer.latest.job.prompt, 200);
        if !task.is_empty() {
            doc.paragraph(Line::new(Tone::Faint, tell!(voice, en: "Its task: {task}", zh: "它的任务：{task}")));
        }
        if let Some(answer) = run.text() {
            doc.code("text", if in_full { answer.to_owned() } else { shortened(answer) });
        }
        doc
    }
}

/// Keeps both ends, where an answer says how things went.
fn shortened(answer: &str) -> String {
    let mut lines: Vec<&str> = answer.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.len() > ANSWER_LINES {
        lines.splice(ANSWER_LINES / 2..lines.len() - ANSWER_LINES / 2, ["…"]);
    }
    lines.iter().map(|line| excerpt(line, LINE_CHARS) + "\n").collect()
}

impl Report for Review<'_> {
    fn doc(&self) -> Doc {
        let (mut doc, voice, period) = (Doc::default(), self.view.voice(), self.view.period());
        if self.offers.is_empty() {
            doc.paragraph(tell!(voice, en: "Nothing to review, {period}.", zh: "{period}，没有需要复核的运行。"));
            return doc;
        }
        let runs = Count::runs(self.offers.len());
        doc.title(tell!(voice, en: "{runs} to review, {period}", zh: "{period}，有 {runs}需要复核", runs));
        for (place, offer) in self.offers.iter().enumerate().take(OFFERS_LISTED) {
            doc.blocks.extend(self.card(place, false).blocks);
            let id = command::shell_word(offer.latest.run.short_id());
            doc.paragraph(Line::new(Tone::Literal, format!("cronaudit mark {id} VERDICT")));
        }
        doc.heading(voice.pick("Next", "下一步"));
        doc.paragraph(Line::default().prose(voice.pick(
            "VERDICT is `ok`, `quiet`, `degraded` or `silent_success`. `cronaudit why RUN --full` prints a whole answer.",
            "VERDICT 可以是 `ok`、`quiet`、`degraded` 或 `silent_success`。`cronaudit why RUN --full` 输出完整的回答。",
        )));
        if let Some(more @ 1..) = self.offers.len().checked_sub(OFFERS_LISTED) {
            doc.paragraph(self.view.and_more(more));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("runs", self.offers.iter().map(|offer| ReviewRow::new(self.view, offer)))
    }

    fn fields(&self) -> Value {
        value(ReviewJson { window: WindowRow::new(self.view), verdicts: &crate::audit::Mark::VERDICTS })
    }
}

#[derive(Serialize)]
struct ReviewJson {
    #[serde(flatten)]
    window: WindowRow,
    verdicts: &'static [crate::checks::Verdict],
}
