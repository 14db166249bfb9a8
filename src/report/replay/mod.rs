//! `replay` and `tune`: what alert rules would have sent, and which settings are best.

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

pub use self::against::Against;
pub use self::tune::Tune;
use crate::audit::View;
use crate::replay::{Basis, Replayed, Ruling};

pub struct Replay<'a> {
    pub view: &'a View<'a>,
    pub basis: &'a Basis,
    pub rules: &'a [Replayed<'a>],
    pub are_presets: bool,
    pub against: Option<Against<'a>>,
    pub rulings: &'a [Ruling],
    /// Whether the forms for people list every notice. The JSON always does.
    pub lists_notices: bool,
}
