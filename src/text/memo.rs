//! Remembers what was worked out for a text. Most answers in real homes repeat an earlier one word for word.

use std::sync::{PoisonError, RwLock};

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

/// The most text that a memo holds on to.
const MOST_BYTES: usize = 16 << 20;

/// Shared by all threads. It may forget, so a value must follow from its text alone.
pub struct TextMemo<V>(RwLock<Known<V>>);

struct Known<V> {
    values: FxHashMap<ArcStr, V>,
    bytes: usize,
}

impl<V> Default for TextMemo<V> {
    fn default() -> Self {
        TextMemo(RwLock::new(Known { values: FxHashMap::default(), bytes: 0 }))
    }
}

impl<V: Clone> TextMemo<V> {
    pub fn get(&self, text: &str) -> Option<V> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).values.get(text).cloned()
    }

    pub fn insert(&self, text: &ArcStr, value: V) {
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.bytes > MOST_BYTES {
            known.values.clear();
            known.bytes = 0;
        }
        if known.values.insert(text.clone(), value).is_none() {
            known.bytes += text.len();
        }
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
        memo.insert(&"x".repeat(MOST_BYTES).into(), 0);
        memo.insert(&"rough".into(), 0);
        assert_eq!(memo.get("calm"), None);
    }
}
