//! Our own sentences, as values that are put into a language only when they are shown.
//!
//! A sentence stands beside the code that says it, in every language at once, so a missing translation does not
//! compile. Nothing may be decided by, or hashed from, a sentence that has been put into words.

mod amounts;
mod dates;
mod message;
mod problem;
mod voice;

pub use amounts::{Count, Seconds, show_dollars, show_tokens};
pub use dates::DateForm;
pub use message::Message;
pub use problem::Problem;
pub use voice::{Lang, Say, Voice, Words};

/// A sentence in the reader's language, now: `tell!(voice, en: "took {took}", zh: "耗时 {took}", took = Seconds(9.0))`.
///
/// What is listed after the texts must be `Say`. Numbers and names are captured, as by `format!`.
macro_rules! tell {
    ($voice:expr, en: $en:literal, zh: $zh:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let voice: $crate::say::Voice = $voice;
        $(
            $(let $name = &$value;)?
            let $name = $crate::say::Say::say(&$name, voice);
        )*
        match voice.lang {
            $crate::say::Lang::En => format!($en),
            $crate::say::Lang::Zh => format!($zh),
        }
    }};
}
pub(crate) use tell;

/// A sentence as a `Message`, for later: `tell!` without the voice. It owns what it lists and what it captures.
macro_rules! say {
    (en: $en:literal, zh: $zh:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        $($(let $name = $value;)?)*
        $crate::say::Message::from_fn(move |voice| $crate::say::tell!(voice, en: $en, zh: $zh $(, $name)*))
    }};
}
pub(crate) use say;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{Time, Zone};

    #[test]
    fn a_message_takes_its_language_and_zone_when_it_is_said() {
        let (name, at) = ("{tides}".to_owned(), Time::from_epoch(1_792_800_000.0));
        let late = say!(en: "{runs} late", zh: "{runs}延迟", runs = Count::runs(2));
        let message = say!(en: "{name}: {late} since {at}", zh: "{name}：自 {at} 起 {late}", late, at);
        assert_eq!(message.say(Voice::PLAIN), "{tides}: 2 runs late since 2026-10-24 00:00 +00:00");
        let chinese = Voice { lang: Lang::Zh, zone: Zone::fixed(8 * 3600) };
        assert_eq!(message.say(chinese), "{tides}：自 2026-10-24 08:00 +08:00 起 2 次运行延迟");
        assert_eq!(chinese.join(["a", "b"], Words::LIST), "a、b");
    }
}
