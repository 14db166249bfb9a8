//! The reader, and what can be said to them.

use serde::{Deserialize, Serialize};

use crate::time::Zone;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Lang {
    #[default]
    #[serde(alias = "EN", alias = "en-US", alias = "en_US")]
    #[value(alias = "EN", alias = "en-US", alias = "en_US")]
    En,
    #[serde(alias = "ZH", alias = "zh-CN", alias = "zh_CN", alias = "zh-cn", alias = "zh-Hans")]
    #[value(alias = "ZH", alias = "zh-cn", alias = "zh-CN", alias = "zh_CN", alias = "zh-Hans")]
    Zh,
}

/// How the reader wants to be spoken to.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    pub lang: Lang,
    /// For times and day boundaries.
    pub zone: Zone,
}

impl Voice {
    /// For where no reader is known.
    pub const PLAIN: Voice = Voice { lang: Lang::En, zone: Zone::UTC };

    /// This language's one of two: a word, a row of headers, a date format.
    pub fn pick<T>(self, en: T, zh: T) -> T {
        match self.lang {
            Lang::En => en,
            Lang::Zh => zh,
        }
    }

    pub fn join<T: Say>(self, parts: impl IntoIterator<Item = T>, separator: Words) -> String {
        let parts: Vec<String> = parts.into_iter().map(|part| part.say(self)).collect();
        parts.join(separator.of(self))
    }
}

pub trait Say {
    fn say(&self, voice: Voice) -> String;
}

/// A fixed text, which can stand in a `static`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Words {
    pub en: &'static str,
    pub zh: &'static str,
}

impl Words {
    /// Between names.
    pub const LIST: Words = Words { en: ", ", zh: "、" };
    /// Between the parts of a sentence.
    pub const COMMA: Words = Words { en: ", ", zh: "，" };
    pub const SEMICOLON: Words = Words { en: "; ", zh: "；" };
    pub const COLON: Words = Words { en: ": ", zh: "：" };
    /// Between sentences, each with its own full stop.
    pub const SPACE: Words = Words { en: " ", zh: "" };

    pub fn of(self, voice: Voice) -> &'static str {
        voice.pick(self.en, self.zh)
    }
}

impl Say for Words {
    fn say(&self, voice: Voice) -> String {
        self.of(voice).to_owned()
    }
}

/// Names and quotations are the same in every language.
impl Say for str {
    fn say(&self, _: Voice) -> String {
        self.to_owned()
    }
}

impl Say for String {
    fn say(&self, _: Voice) -> String {
        self.clone()
    }
}

impl<T: Say + ?Sized> Say for &T {
    fn say(&self, voice: Voice) -> String {
        (**self).say(voice)
    }
}

/// A part that may be left out.
impl<T: Say> Say for Option<T> {
    fn say(&self, voice: Voice) -> String {
        self.as_ref().map(|part| part.say(voice)).unwrap_or_default()
    }
}
