//! The findings that bear on the subject of `why`, and what to do about them.

use super::Why;
use super::text::QUOTES_SHOWN;
use crate::checks::{Effect, Finding};
use crate::history::Origin;
use crate::report::doc::{Doc, Line, Tone};
use crate::report::entry::masks;
use crate::say::{Words, tell};

const FINDINGS_SHOWN: usize = 8;

impl Why<'_> {
    pub(super) fn what_was_found(&self, doc: &mut Doc) {
        let (view, voice) = (self.view, self.view.voice());
        let (mut findings, steps, (said, errors)) = (self.findings(), self.steps(), self.accounts());
        findings.retain(|finding| !(finding.open && self.incident.is_some_and(|incident| masks(finding, incident))));
        // The four questions have told what the scheduler itself recorded.
        findings.retain(|finding| finding.effect != Effect::Recorded);
        let proofs = steps.iter().filter_map(|step| Some(&step.proof.as_ref()?.origin));
        let quotes = said.iter().chain(errors.iter().take(QUOTES_SHOWN));
        let cited_above: Vec<&Origin> = proofs.chain(quotes.map(|quote| &quote.origin)).collect();
        if !findings.is_empty() {
            doc.heading(voice.pick("Findings", "发现的问题"));
        }
        for finding in findings.iter().take(FINDINGS_SHOWN) {
            let line = Line::new(finding.severity, finding.check.title.of(voice));
            let line = line
                .text(voice.pick(" (", "（"))
                .text(self.standing(finding))
                .then(Tone::Literal, finding.check.code)
                .text(voice.pick(")", "）"));
            let is_told = steps.iter().any(|step| step.detail == view.say(&finding.message));
            doc.item(if is_told {
                line
            } else {
                line.text(Words::COLON.of(voice)).text(view.say(finding.message.excerpt(300)))
            });
            let fresh = finding.evidence.iter().filter(|evidence| !cited_above.contains(&&evidence.origin));
            fresh.take(QUOTES_SHOWN).for_each(|evidence| doc.detail(self.cited(evidence.clone(), 200)));
        }
        if let hidden @ 1.. = findings.len().saturating_sub(FINDINGS_SHOWN) {
            let more =
                tell!(voice, en: "and {hidden} more in `--format json`", zh: "另有 {hidden} 项，见 `--format json`");
            doc.item(Line::default().prose(&more));
        }
    }

    fn standing(&self, finding: &Finding) -> String {
        let (voice, severity, sure) = (self.view.voice(), finding.severity, finding.confidence);
        match finding.to.filter(|_| !finding.open && !finding.check.is_on_a_run()).map(|to| self.view.clock(to)) {
            Some(to) => {
                tell!(voice, en: "{severity}, over since {to}, ", zh: "{severity}，已于 {to} 结束，", severity)
            }
            None => tell!(voice, en: "{severity}, {sure}, ", zh: "{severity}，{sure}，", severity, sure),
        }
    }

    pub(super) fn what_next(&self, doc: &mut Doc) {
        let voice = self.view.voice();
        let is_over = self.incident.is_some_and(|incident| !self.view.problem(incident).is_open());
        let lead = self.absence.or(self.run.and_then(|judged| judged.judgement.decisive())).filter(|_| !is_over);
        let open = self.findings().into_iter().filter(|finding| finding.needs_attention() && !is_over);
        let findings: Vec<&Finding> = lead.into_iter().chain(open).collect();
        let Some(first) = findings.first() else { return };
        let by_hand = self.by_hand();
        if by_hand.is_none() && !first.needs_attention() && findings.iter().all(|finding| finding.advice().is_none()) {
            return;
        }
        doc.heading(voice.pick("Next", "下一步"));
        let mut steps: Vec<String> = Vec::new();
        for step in findings.iter().filter_map(|finding| self.view.advice(finding)) {
            if !steps.contains(&step) && steps.len() < QUOTES_SHOWN {
                doc.item(Line::default().prose(&step));
                steps.push(step);
            }
        }
        if let Some(command) = by_hand {
            doc.item(Line::from(voice.pick("Run its script by hand: ", "手动运行脚本：")).then(Tone::Literal, command));
        }
        if first.needs_attention() {
            doc.item(Line::default().prose(&tell!(
                voice,
                en: "To quiet it for a while, add an `[[ack]]` with `cause = \"{cause}\"` and an `until` date.",
                zh: "若要暂时不再提醒，可添加一条 `[[ack]]`，写上 `cause = \"{cause}\"` 和 `until` 日期。",
                cause = first.cause.id,
            )));
        }
    }
}
