//! Remembers what was worked out for a text. Most answers in real homes repeat an earlier one word for word.

use std::sync::{PoisonError, RwLock};

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

/// With these two bounds, a memo holds on to at most 64 MB of text that nothing else needs.
const MOST_TEXTS: usize = 16_000;
const LONGEST_TEXT: usize = 4_000;

/// Shared by all threads. It may forget, so a value must follow from its text alone.
pub struct TextMemo<V>(RwLock<FxHashMap<ArcStr, V>>);

impl<V> Default for TextMemo<V> {
    fn default() -> Self {
        TextMemo(RwLock::default())
    }
}

impl<V: Clone> TextMemo<V> {
    pub fn get(&self, text: &str) -> Option<V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(text).cloned()
    }

    pub fn insert(&self, text: &ArcStr, value: V) {
        if text.len() > LONGEST_TEXT {
            return;
        }
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() == MOST_TEXTS {
            known.clear();
        }
        known.insert(text.clone(), value);
    }

    pub fn get_or_work_out(&self, text: &ArcStr, work_out: impl FnOnce() -> V) -> V {
        if let Some(value) = self.get(text) {
            return value;
        }
        let value = work_out();
        self.insert(text, value.clone());
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_text_is_worked_out_once_until_the_memo_is_full() {
        let memo = TextMemo::default();
        assert_eq!(memo.get_or_work_out(&"calm".into(), || 1), 1);
        assert_eq!(memo.get_or_work_out(&"calm".into(), || 2), 1);
        assert_eq!(memo.get_or_work_out(&"Calm".into(), || 3), 3);
        for number in 0..MOST_TEXTS {
            memo.insert(&number.to_string().into(), 0);
        }
        assert_eq!(memo.get("calm"), None);
    }
}
