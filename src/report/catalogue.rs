//! `checks`: the catalogue. Its Markdown, in full, is `docs/checks.md`.

use serde_json::json;

use super::doc::{Doc, Line, Table, Tone};
use super::{Report, RowList};
use crate::checks::Check;

pub struct Catalogue {
    pub checks: Vec<&'static Check>,
    /// Explain each check, and do not merely list it.
    pub in_full: bool,
}

impl Report for Catalogue {
    fn doc(&self) -> Doc {
        let mut doc = Doc::default();
        if self.checks.len() == Check::all().len() {
            doc.title("Checks");
            doc.paragraph(Line::default().prose(
                "A check on a run gives the verdict shown, unless a weightier one fits; a note changes no verdict. \
                 A check on history gives a severity. `cronaudit checks CODE` explains one, and \
                 `cronaudit checks --format markdown` writes them all out.",
            ));
            let mut table = Table::new(&["code", "on", "gives", "finding"]);
            for check in &self.checks {
                table.row([
                    Line::new(Tone::Literal, check.code),
                    scope(check).into(),
                    gives(check).into(),
                    check.title.en.into(),
                ]);
            }
            doc.table(table);
        }
        for check in self.checks.iter().filter(|_| self.in_full) {
            doc.heading(check.code);
            doc.paragraph(Line::default().prose(check.help));
            doc.item(format!("Gives: {}", gives(check)));
            doc.item(format!("Needs: {}", check.needs));
            doc.item(Line::from("Next step: ").prose(check.next_step.en));
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        let rows = self.checks.iter().map(|check| {
            json!({
                "code": check.code, "on": scope(check), "gives": check.gives, "title": check.title.en,
                "needs": check.needs, "help": check.help, "next_step": check.next_step.en,
            })
        });
        RowList::new("checks", "code on gives title needs help next_step", rows)
    }
}

fn gives(check: &Check) -> String {
    check.gives.iter().map(ToString::to_string).collect::<Vec<_>>().join(" or ")
}

fn scope(check: &Check) -> &'static str {
    if check.is_on_a_run() { "run" } else { "history" }
}
