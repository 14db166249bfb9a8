//! `replay` and `tune`: what alert rules would have sent, and which settings are best.

mod against;
mod data;
mod frontier;
mod page;
mod plot;
mod prose;
mod tune;
mod words;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::against::Against;
pub use self::tune::Tune;
use super::doc::Doc;
use super::json::merged;
use super::{Report, RowList};
use crate::audit::View;
use crate::replay::{Basis, Replayed, Ruling};

pub struct Replay<'a> {
    pub view: &'a View<'a>,
    pub basis: &'a Basis,
    pub rules: &'a [Replayed<'a>],
    pub are_presets: bool,
    pub against: Option<Against<'a>>,
    pub rulings: &'a [Ruling],
    /// Whether the forms for people list every notice. The JSON always does.
    pub lists_notices: bool,
}

impl Report for Replay<'_> {
    fn doc(&self) -> Doc {
        let mut doc = self.overview();
        self.rules.iter().for_each(|rule| doc.blocks.extend(self.details(rule).blocks));
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("rules", data::RULE_COLUMNS, self.rules.iter().map(|rule| data::rule(self.view, self.basis, rule)))
    }

    fn fields(&self) -> Value {
        let gate = |Ruling { rule, gate, passed, reason }: &Ruling| json!({"rule": rule, "gate": gate, "passed": passed, "reason": self.view.say(reason)});
        let own = json!({
            "presets": self.are_presets,
            "gates": self.rulings.iter().map(gate).collect::<Value>(),
            "against": self.against.as_ref().map(|against| against.json(self.view)),
        });
        merged(merged(self.view.window_json(), data::basis(self.basis)), own)
    }

    fn html(&self) -> Result<String> {
        page::replay(self)
    }
}
