//! Ids that look random and never change.

use sha2::{Digest, Sha256};

/// The first `digits` (at most 64) hex digits of the SHA-256 of `seed`.
pub fn hex(seed: &str, digits: usize) -> String {
    Sha256::digest(seed)
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 0xf])
        .take(digits)
        .filter_map(|nibble| char::from_digit(nibble.into(), 16))
        .collect()
}

/// What Hermes tells one failure of a job from another by.
pub fn error_signature(job_id: &str, error: &str) -> String {
    let collapsed = error.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    hex(&format!("{job_id}{}", clip(&collapsed, 200)), 12)
}

pub fn clip(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}
