//! Commands that a report suggests. Ids come from the sources, and people paste these into a shell.

/// Far above any real id, and it keeps a page bounded.
const LONGEST_WORD: usize = 280;

pub fn why(id: &str) -> String {
    format!("cronaudit why {}", shell_word(id))
}

pub fn shell_word(word: &str) -> String {
    let word = crate::text::head(word, LONGEST_WORD);
    match word.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_id_stays_one_word() {
        assert_eq!(super::why("inc-3fa91c"), "cronaudit why inc-3fa91c");
        assert_eq!(super::why("a'; echo $x"), r"cronaudit why 'a'\''; echo $x'");
    }
}
