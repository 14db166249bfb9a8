//! Commands that a report suggests. Ids come from the sources, and people paste these into a shell.

use crate::history::Script;

/// Far above any real id, and it keeps a page bounded.
const LONGEST_WORD: usize = 280;

pub fn why(id: &str) -> String {
    format!("cronaudit why {}", shell_word(id))
}

pub fn mark_ok(run: &str) -> String {
    format!("cronaudit mark {} ok", shell_word(run))
}

/// `None` for a name that is no plain file's: it could not have run, and must not be offered for pasting.
pub fn by_hand(Script { folder, interpreter, name }: &Script, source: &str) -> Option<String> {
    let is_plain = !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let folder =
        if source.ends_with(".zip") { folder.clone() } else { format!("{}/{folder}", source.trim_end_matches('/')) };
    is_plain.then(|| format!("cd {} && {interpreter} {}", shell_word(&folder), shell_word(name)))
}

pub fn shell_word(word: &str) -> String {
    crate::text::shell_word(crate::text::head(word, LONGEST_WORD))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_id_stays_one_word() {
        assert_eq!(super::why("inc-3fa91c"), "cronaudit why inc-3fa91c");
        assert_eq!(super::why("a'; echo $x"), r"cronaudit why 'a'\''; echo $x'");
    }
}
