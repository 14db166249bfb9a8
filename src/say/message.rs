//! Something to say, kept until its reader is known.

use std::fmt;
use std::sync::Arc;

use super::{Say, Voice, Words};

/// Cheap to clone. `say!` makes one.
#[derive(Clone)]
pub struct Message(Arc<dyn Fn(Voice) -> String + Send + Sync>);

impl Message {
    pub fn from_fn(say: impl Fn(Voice) -> String + Send + Sync + 'static) -> Message {
        Message(Arc::new(say))
    }

    /// Somebody else's words, such as an error's, which no language changes.
    pub fn verbatim(text: impl Into<String>) -> Message {
        let text = text.into();
        Message::from_fn(move |_| text.clone())
    }

    pub fn join(parts: Vec<Message>, separator: Words) -> Message {
        Message::from_fn(move |voice| voice.join(&parts, separator))
    }

    /// Those that there are, one after the other. `None` if there is none.
    pub fn sentences(parts: impl IntoIterator<Item = Option<Message>>) -> Option<Message> {
        let parts: Vec<Message> = parts.into_iter().flatten().collect();
        (!parts.is_empty()).then(|| Message::join(parts, Words::SPACE))
    }

    /// With the name of a file or the like in front.
    pub fn at(self, place: impl ToString) -> Message {
        Message::join(vec![Message::verbatim(place.to_string()), self], Words::COLON)
    }

    /// On one line of at most `chars` characters.
    pub fn excerpt(&self, chars: usize) -> Message {
        let whole = self.clone();
        Message::from_fn(move |voice| crate::text::excerpt(&whole.say(voice), chars))
    }
}

impl Say for Message {
    fn say(&self, voice: Voice) -> String {
        self.0(voice)
    }
}

impl From<Words> for Message {
    fn from(words: Words) -> Message {
        Message::from_fn(move |voice| words.say(voice))
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.say(Voice::PLAIN).fmt(f)
    }
}
