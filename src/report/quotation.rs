//! Tells a record's words from ours in a finding's message, so that a chat can set them apart.

use super::doc::Line;
use crate::audit::View;
use crate::checks::{Effect, Finding, RECURRING};
use crate::say::Words;

impl View<'_> {
    /// A finding's message, cut to so many characters.
    pub fn message_of(&self, finding: &Finding, chars: usize) -> Line {
        self.with_quotation(finding, &self.say(finding.message.excerpt(chars)))
    }

    /// `text` is the finding's message, as far as it is shown.
    pub fn with_quotation(&self, finding: &Finding, text: &str) -> Line {
        let line = Line::default();
        if finding.run.is_none() && *finding.check != RECURRING {
            return if text.contains('“') { line.quoting(text) } else { line.prose(text) };
        }
        let has_an_error = finding.run.is_some_and(|run| self.audit.run(run).run.error().is_some());
        if finding.effect == Effect::Recorded && has_an_error {
            return line.quote(text);
        }
        // Any other message is a few words of ours, a colon, and the quotation.
        let colon = Words::COLON.of(self.voice());
        match text.split_once(colon) {
            Some((ours, quotation)) => line.prose(ours).text(colon).quote(quotation),
            None => line.prose(text),
        }
    }
}
