//! `replay` and `tune`: what alert rules would have sent, and which settings are best.
//!
//! A *notice* is a message that a rule would have sent. A *trial* is one setting of a rule, replayed, and the
//! *frontier* the trials that no other beats. If `for = 2` catches what `for = 1` does with fewer notices, only it is
//! on the frontier.

mod advice;
mod against;
mod formats;
mod frontier;
mod page;
mod plot;
mod prose;
mod summary;
mod tune;
mod words;

pub use self::against::ConfigComparison;
pub use self::tune::Tune;
use crate::audit::View;
use crate::replay::{Basis, Replayed, Ruling};

pub struct Replay<'a> {
    pub view: &'a View<'a>,
    pub basis: &'a Basis,
    pub rules: &'a [Replayed<'a>],
    pub are_presets: bool,
    pub against: Option<ConfigComparison<'a>>,
    pub rulings: &'a [Ruling],
    /// Whether the forms for people list every notice. The JSON always does.
    pub lists_notices: bool,
}
