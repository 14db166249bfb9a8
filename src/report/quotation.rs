//! Tells a record's words from ours in a finding's message, so that a chat can set them apart.

use super::doc::Line;
use crate::audit::View;
use crate::checks::{Effect, Finding};
use crate::say::Words;

impl View<'_> {
    /// A finding's message, cut to so many characters.
    pub fn message_of(&self, finding: &Finding, chars: usize) -> Line {
        self.with_quotation(finding, &self.say(finding.message.excerpt(chars)))
    }

    /// `text` is the finding's message, as far as it is shown.
    pub fn with_quotation(&self, finding: &Finding, text: &str) -> Line {
        let line = Line::default();
        let Some(run) = finding.run else {
            return if text.contains('“') { line.quoting(text) } else { line.prose(text) };
        };
        if finding.effect == Effect::Recorded && self.audit.run(run).run.error().is_some() {
            return line.quote(text);
        }
        // Any other message on a run is a few words of ours, a colon, and the quotation.
        let colon = Words::COLON.of(self.voice());
        match text.split_once(colon) {
            Some((ours, quotation)) => line.prose(ours).text(colon).quote(quotation),
            None => line.prose(text),
        }
    }
}
