//! `[keywords]`: the words, the whitelist and the veto.

use serde::Deserialize;

use super::values::{self, Pattern};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KeywordsSection {
    #[serde(deserialize_with = "values::any_of_words")]
    pub words: Option<Pattern>,
    pub veto: Veto,
    /// The whitelist.
    pub expected: Vec<Pattern>,
}

impl Default for KeywordsSection {
    fn default() -> KeywordsSection {
        let words = crate::text::built_in("(?i-u:error|exception|traceback)|失败|❌");
        KeywordsSection { words: Some(Pattern(words.into())), veto: Veto::Always, expected: Vec::new() }
    }
}

/// When a session that ended well overrules a keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Veto {
    Always,
    Long,
    Never,
}

impl Veto {
    pub const ALL: [Veto; 3] = [Veto::Always, Veto::Long, Veto::Never];
}
