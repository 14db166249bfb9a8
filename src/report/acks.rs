//! `ack`: the jobs that are acknowledged, or those that just were or no longer are.

use serde::Serialize;
use serde_json::Value;

use super::Report;
use super::doc::Doc;
use crate::audit::{Author, JobAck, View};
use crate::rows::{AckRow, RowList, value};
use crate::say::tell;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AckAction {
    Listed,
    Acknowledged,
    Cleared,
}

pub struct AckReport<'a> {
    pub view: &'a View<'a>,
    pub action: AckAction,
    pub acks: Vec<JobAck>,
}

#[derive(Serialize)]
struct AckFields {
    action: AckAction,
}

impl<'a> AckReport<'a> {
    pub fn listed(view: &'a View<'a>) -> AckReport<'a> {
        let acks = view.audit.job_acks().iter().filter(|ack| view.shows_any(&[ack.job])).copied().collect();
        AckReport { view, action: AckAction::Listed, acks }
    }

    fn sentence(&self, ack: &JobAck) -> String {
        let voice = self.view.voice();
        let job = self.view.name(ack.job);
        if self.action == AckAction::Cleared {
            return tell!(voice, en: "{job} is no longer acknowledged.", zh: "已取消对 {job} 的确认。");
        }
        let until = self.view.clock(ack.until);
        let by = if ack.author == Author::User { "" } else { voice.pick(" by an agent", "（由智能体确认）") };
        let sooner =
            if ack.covers_relapses { "" } else { voice.pick(", or until it recovers", "，或直到它恢复") };
        tell!(voice, en: "{job} is acknowledged{by} until {until}{sooner}.", zh: "{job} 已确认{by}，静默至 {until}{sooner}。")
    }
}

impl Report for AckReport<'_> {
    fn doc(&self) -> Doc {
        let voice = self.view.voice();
        let mut doc = Doc::default();
        for ack in &self.acks {
            doc.paragraph(self.sentence(ack));
        }
        if self.acks.is_empty() {
            doc.paragraph(match self.action {
                AckAction::Listed => voice.pick("No job is acknowledged.", "没有已确认的任务。"),
                AckAction::Cleared => voice.pick("It was not acknowledged.", "它未被确认过。"),
                AckAction::Acknowledged => voice.pick(
                    "It has no trouble of its own now, so nothing was acknowledged.",
                    "它目前没有自身的故障，因此未作确认。",
                ),
            });
        }
        doc
    }

    fn records(&self) -> RowList<'_> {
        RowList::new("acks", self.acks.iter().map(|ack| AckRow::new(self.view, ack)))
    }

    fn fields(&self) -> Value {
        value(AckFields { action: self.action })
    }
}
