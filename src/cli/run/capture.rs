//! What is kept of an output stream, in the same memory however long it is.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::history::Kind;
use crate::limits::RESPONSE_BYTES;
use crate::source::run_log::AgentOutput;
use crate::text::{built_in, keep_ends, lossy, masked};

/// Of each end. It is twice what the record keeps, so that a secret is masked before a cut can split it.
const END_BYTES: usize = RESPONSE_BYTES;

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    /// What came after the head. Its start is dropped from time to time.
    tail: Vec<u8>,
    length: u64,
    pub agent: Option<AgentOutput>,
    /// Why the stream could not be passed on.
    pub write_error: Option<std::io::Error>,
}

impl Capture {
    pub fn for_output(kind: Kind) -> Capture {
        Capture { agent: (kind == Kind::Agent).then(AgentOutput::default), ..Capture::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.length += bytes.len() as u64;
        let (for_the_head, rest) = bytes.split_at(bytes.len().min(END_BYTES - self.head.len()));
        self.head.extend_from_slice(for_the_head);
        self.tail.extend_from_slice(rest);
        if self.tail.len() > 4 * END_BYTES {
            self.tail.drain(..self.tail.len() - END_BYTES);
        }
        if let Some(agent) = &mut self.agent {
            agent.push(bytes);
        }
    }

    /// Its two ends without secrets, in at most `bytes` bytes.
    pub fn text(&self, bytes: usize) -> String {
        if self.length == 0 {
            return String::new();
        }
        let is_whole = self.length == (self.head.len() + self.tail.len()) as u64;
        let ends = if is_whole {
            [self.head.as_slice(), &self.tail].concat()
        } else {
            // The words at the cut may be halves of a secret, which masking would not know.
            let head = self.head.rsplitn(2, u8::is_ascii_whitespace).last().unwrap_or_default();
            let tail = self.tail.splitn(2, u8::is_ascii_whitespace).last().unwrap_or_default();
            [head, "\n…\n".as_bytes(), tail].concat()
        };
        // A NUL here and there is a list of file names, or a slip.
        if ends.iter().filter(|byte| **byte == 0).count() > ends.len() / 1_000 + 8 {
            return format!("({} bytes of binary output)", self.length);
        }
        keep_ends(masked(&without_colours(&lossy(&ends))).trim(), bytes)
    }
}

/// Some programs colour their output even in a pipe. The codes would hide its words from the checks and from masking.
fn without_colours(text: &str) -> Cow<'_, str> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| built_in(r"\x1b\[[0-9;:?]*[A-Za-z]"));
    if text.contains('\u{1b}') { CODE.replace_all(text, "") } else { Cow::Borrowed(text) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn colours_are_dropped_before_secrets_are_looked_for() {
        let mut capture = Capture::default();
        capture.push(b"\x1b[1;31mError\x1b[0m: \x1b[36mDB_PASSWORD\x1b[0m=k7Rw2Xp9\x1b[K\n");
        assert_eq!(capture.text(RESPONSE_BYTES), "Error: DB_PASSWORD=[redacted]");
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(12))]

        #[test]
        fn any_length_keeps_both_ends_and_no_part_of_a_key(lines in 0..12_000usize, chunk in 1_000..70_000usize) {
            let line = format!("潮 sk-{}\n", "k7Rw2Xp9".repeat(4));
            let output = format!("first\n{}last", line.repeat(lines));
            let mut capture = Capture::default();
            output.as_bytes().chunks(chunk).for_each(|bytes| capture.push(bytes));
            let text = capture.text(RESPONSE_BYTES);
            prop_assert!(text.starts_with("first") && text.ends_with("last") && text.len() <= RESPONSE_BYTES);
            prop_assert!(!text.contains("k7Rw") && !text.contains("2Xp9"));
            prop_assert!(capture.tail.len() <= 4 * END_BYTES);
        }
    }
}
