//! Reads what an agent says about its own work. Plain cues raise a doubt; position, subject and job kind settle it.

mod admission;
mod grammar;
mod phrases;
mod sentences;
mod sieve;

pub use admission::{Extent, Reading};
pub(super) use phrases::fold;
pub use phrases::{PhraseKind, Phrases};
