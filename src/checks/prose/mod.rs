#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
pub enum PhraseKind {
    Inability,
}
#[derive(Debug)]
pub struct Phrases;
impl Phrases {
    pub fn is_an_alert(&self, _: &crate::history::Run) -> bool {
        false
    }
    pub fn new(_: &crate::config::Config) -> Phrases {
        Phrases
    }
}
pub struct Reading;
impl Reading {
    pub fn of(_: &super::RunView) -> Reading {
        Reading
    }
}
