//! `review --ask`: what the model said or, in a dry run, what it would be asked.

use serde::Serialize;
use serde_json::Value;

use super::doc::{Doc, Line, Tone};
use super::{Report, command};
use crate::ask::{AskedCase, Reply};
use crate::audit::View;
use crate::rows::{QuestionRow, RowList, WindowRow, value};
use crate::say::{Count, tell};

pub struct AskReport<'a> {
    pub view: &'a View<'a>,
    pub is_dry_run: bool,
    pub asked: Vec<AskedCase<'a>>,
    /// Questions that wait for another call.
    pub left: usize,
    /// Runs that were marked without a question, as they repeat an answer that the model has read.
    pub repeats_marked: usize,
}

impl AskReport<'_> {
    fn questions(&self, doc: &mut Doc) {
        doc.title(tell!(
            self.view.voice(),
            en: "{questions} would be asked. Nothing was run or saved.",
            zh: "将会询问 {questions}。没有运行命令，也没有保存任何内容。",
            questions = questions(self.asked.len()),
        ));
        for (place, asked) in self.asked.iter().enumerate() {
            doc.heading(format!("{}/{}  {}", place + 1, self.asked.len(), self.job_and_time(asked)));
            doc.code("text", asked.case.question(self.view).text);
        }
    }

    fn replies(&self, doc: &mut Doc) {
        let replies: Vec<_> = self.asked.iter().filter_map(|asked| Some((asked, asked.outcome.reply()?))).collect();
        let changes: Vec<_> = replies.iter().filter(|(asked, reply)| asked.case.differs_from(reply)).collect();
        let answered = replies.len();
        let changed = changes.len();
        doc.title(tell!(
            self.view.voice(),
            en: "Your model answered {answered} of {asked}, and differed from our verdict in {changed}.",
            zh: "共 {asked}，你的模型回答了 {answered} 个，其中 {changed} 个与我们的判定不同。",
            asked = questions(self.asked.len()),
        ));
        for (asked, reply) in changes {
            self.change(doc, asked, reply);
        }
    }

    fn change(&self, doc: &mut Doc, asked: &AskedCase, reply: &Reply) {
        let voice = self.view.voice();
        let ours = asked.case.latest.verdict;
        let theirs = reply.verdict;
        let mut line = Line::from(self.job_and_time(asked)).text(voice.pick(": ", "："));
        line = line.then(ours, ours).text(" → ").then(theirs, theirs);
        if let runs @ 2.. = asked.case.runs().count() {
            let alike = tell!(voice, en: " ({runs} runs gave this answer)", zh: "（{runs} 次运行给出了此回答）");
            line = line.then(Tone::Faint, alike);
        }
        doc.item(line);
        if let Some(quote) = &reply.quote {
            doc.detail(Line::new(Tone::Literal, quote));
        }
        doc.detail(Line::new(Tone::Literal, command::why(asked.case.latest.run.short_id())));
    }

    fn job_and_time(&self, asked: &AskedCase) -> String {
        let judged = asked.case.latest;
        format!("{}, {}", self.view.name(judged.key.job), self.view.clock(judged.run.at))
    }
}

fn questions(number: usize) -> Count {
    Count::of(number, "question", "个问题")
}

impl Report for AskReport<'_> {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        let voice = self.view.voice();
        if self.asked.is_empty() && self.left == 0 {
            let period = self.view.period();
            doc.paragraph(tell!(voice, en: "Nothing to ask, {period}.", zh: "{period}，没有需要询问的运行。"));
        } else if self.is_dry_run {
            self.questions(&mut doc);
        } else {
            self.replies(&mut doc);
        }
        if self.repeats_marked > 0 {
            doc.paragraph(tell!(
                voice,
                en: "{runs} repeated an answer that it had read, and got the same mark.",
                zh: "有 {runs}重复了它读过的回答，已沿用原标记。",
                runs = Count::runs(self.repeats_marked),
            ));
        }
        if self.left > 0 {
            doc.paragraph(Line::default().prose(&tell!(
                voice,
                en: "Not asked yet: {left}. Call again, or raise `--limit`.",
                zh: "还有 {left}尚未询问。请再次调用，或提高 `--limit`。",
                left = questions(self.left),
            )));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("runs", self.asked.iter().map(|asked| QuestionRow::new(self.view, asked)))
    }

    fn fields(&self) -> Value {
        value(AskJson {
            window: WindowRow::new(self.view),
            dry_run: self.is_dry_run,
            left: self.left,
            repeats_marked: self.repeats_marked,
        })
    }
}

#[derive(Serialize)]
struct AskJson {
    #[serde(flatten)]
    window: WindowRow,
    dry_run: bool,
    left: usize,
    repeats_marked: usize,
}
