//! A message on its way through code that passes errors on.

use std::error::Error;
use std::{fmt, io};

use super::{Message, Say, Voice, Words};

/// As in `bail!(Problem(say!(…)))`. It displays in English, and gives its message back when the error becomes one.
#[derive(Clone, Debug)]
pub struct Problem(pub Message);

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.say(Voice::PLAIN))
    }
}

impl Error for Problem {}

/// The words of the system or of a library stay as they are.
impl From<&io::Error> for Message {
    fn from(error: &io::Error) -> Message {
        match error.get_ref().and_then(|inner| inner.downcast_ref::<Problem>()) {
            Some(problem) => problem.0.clone(),
            None => Message::verbatim(error.to_string()),
        }
    }
}

/// The outermost problem, and the error under it.
impl From<&anyhow::Error> for Message {
    fn from(error: &anyhow::Error) -> Message {
        let foreign = |link: &(dyn Error + 'static)| {
            link.downcast_ref::<io::Error>().map_or_else(|| Message::verbatim(link.to_string()), Message::from)
        };
        match error.downcast_ref::<Problem>() {
            Some(problem) => {
                let parts = [Some(problem.0.clone()), error.chain().nth(1).map(foreign)];
                Message::join(parts.into_iter().flatten().collect(), Words::COLON)
            }
            None => foreign(error.as_ref()),
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Context;

    use super::*;
    use crate::say::{Lang, say};

    #[test]
    fn a_problem_keeps_its_languages_inside_other_errors() {
        let locked = io::Error::other(Problem(say!(en: "locked", zh: "被锁定")));
        let error = Err::<(), _>(locked).context(Problem(say!(en: "no jobs", zh: "没有任务"))).unwrap_err();
        assert_eq!(format!("{error:#}"), "no jobs: locked");
        assert_eq!(Message::from(&error).say(Voice { lang: Lang::Zh, ..Voice::PLAIN }), "没有任务：被锁定");
    }
}
