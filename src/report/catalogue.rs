//! `checks`: the catalogue. Its Markdown, in full, is `docs/checks.md`.

use super::Report;
use super::doc::{Doc, Line, Table, Tone};
use crate::checks::Check;
use crate::rows::{CheckRow, RowList};
use crate::say::{Voice, Words, tell};

pub struct Catalogue {
    pub checks: Vec<&'static Check>,
    /// Explain each check, and do not merely list it.
    pub in_full: bool,
    pub voice: Voice,
}

impl Report for Catalogue {
    fn doc(&self) -> Doc {
        let (mut doc, voice) = (Doc::default(), self.voice);
        if self.checks.len() == Check::all().len() {
            doc.title(voice.pick("Checks", "检查项"));
            doc.paragraph(Line::default().prose(voice.pick(
                "A check on a run gives the verdict shown, unless a weightier one fits; a note changes no verdict. \
                 A check on history gives a severity. `cronaudit checks CODE` explains one, and \
                 `cronaudit checks --format markdown` writes them all out.",
                "针对单次运行的检查给出所列判定，除非有更严重的判定适用；提示（note）不改变判定。\
                 针对历史的检查给出严重程度。`cronaudit checks CODE` 解释其中一项，\
                 `cronaudit checks --format markdown` 输出全部说明。",
            )));
            let mut table =
                Table::new(voice.pick(&["code", "on", "gives", "finding"], &["代码", "对象", "结果", "含义"]));
            for check in &self.checks {
                table.row([
                    Line::new(Tone::Literal, check.code),
                    scope(check).of(voice).into(),
                    gives(check, voice).into(),
                    check.title.of(voice).into(),
                ]);
            }
            doc.table(table);
        }
        for check in self.checks.iter().filter(|_| self.in_full) {
            doc.heading(check.code);
            doc.paragraph(Line::default().prose(check.help.of(voice)));
            doc.item(tell!(voice, en: "Gives: {gives}", zh: "结果：{gives}", gives = gives(check, voice)));
            doc.item(tell!(voice, en: "Needs: {needs}", zh: "需要：{needs}", needs = check.needs));
            if let Some(next_step) = check.next_step {
                doc.item(Line::from(voice.pick("Next step: ", "下一步：")).prose(next_step.of(voice)));
            }
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.checks.iter().map(|check| CheckRow {
            code: check.code,
            on: scope(check).en,
            gives: check.gives,
            title: check.title.of(self.voice),
            needs: check.needs,
            help: check.help.of(self.voice),
            next_step: check.next_step.map(|step| step.of(self.voice)),
        });
        RowList::new("checks", rows)
    }
}

fn gives(check: &Check, voice: Voice) -> String {
    voice.join(check.gives.iter().map(ToString::to_string), Words { en: " or ", zh: " 或 " })
}

fn scope(check: &Check) -> Words {
    if check.is_on_a_run() { Words { en: "run", zh: "运行" } } else { Words { en: "history", zh: "历史" } }
}
