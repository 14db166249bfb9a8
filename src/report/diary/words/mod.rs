//! Every sentence of the diary. Each language fills in one `Phrasebook`, so a missing translation does not compile.

mod book;
mod chinese;
mod english;

pub use self::book::{Phrasebook, Tally};
use crate::say::Voice;

pub fn phrasebook(voice: Voice) -> &'static Phrasebook {
    voice.pick(&english::PHRASEBOOK, &chinese::PHRASEBOOK)
}
