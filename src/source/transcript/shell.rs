//! Splits a shell command into statements, and those into the stages of their pipes.

use brush_parser::{Token, TokenizerOptions, uncached_tokenize_str};

use crate::limits;

/// They stand before the program that a stage runs.
const PREFIXES: &[&str] = &["sudo", "env", "time", "timeout", "nohup", "exec", "if", "then", "else", "do", "!", "{"];

pub struct Script {
    /// Each is a pipe of at least one stage. None if the command is no shell, or past a limit.
    pub statements: Vec<Vec<Stage>>,
    /// Its last statement reads a here-document. What follows that is not looked at.
    pub has_document: bool,
}

#[derive(Default)]
pub struct Stage {
    /// As they are written, from the program on, without redirections. Empty for `env` or an assignment by itself.
    pub words: Vec<String>,
    pub writes_a_file: bool,
}

impl Stage {
    /// A word without its folder: the program is the first.
    pub fn word(&self, place: usize) -> &str {
        self.words.get(place).and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    }

    fn add(&mut self, word: &str) {
        let is_prefix =
            PREFIXES.contains(&word) || word.starts_with(|c: char| c.is_ascii_digit()) || word.contains('=');
        match word.split_once("=$(").or_else(|| word.split_once("=\"$(")) {
            // `rate=$(curl …)` does what the command inside does.
            Some((_, inside)) if self.words.is_empty() => {
                self.words.extend(inside.trim_end_matches([')', '"']).split_whitespace().map(str::to_owned));
            }
            _ if is_prefix && self.words.is_empty() => {}
            _ => self.words.push(word.to_owned()),
        }
    }
}

impl Script {
    pub fn of(command: &str) -> Script {
        // A document holds no commands, and the tokenizer panics on some `<<`, so it never meets one.
        let before_a_document = command.split_once("<<").map(|(line, _)| line);
        let command = before_a_document.unwrap_or(command).replace("\\\n", " ");
        // The tokenizer calls itself for each nested expansion.
        let expansions = command.split('$').skip(1).filter(|rest| rest.starts_with(['(', '{', '[']));
        let is_tame = command.len() <= limits::COMMAND_BYTES && expansions.count() <= limits::EXPANSIONS;
        let tokens = is_tame.then(|| uncached_tokenize_str(&format!("{command}\n"), &TokenizerOptions::default()).ok());
        let mut tokens = tokens.flatten().unwrap_or_default().into_iter();
        let mut script = Script { statements: Vec::new(), has_document: before_a_document.is_some() };
        let mut pipe: Vec<Stage> = Vec::new();
        while let Some(token) = tokens.next() {
            match &token {
                Token::Word(word, _) if pipe.is_empty() && matches!(word.as_str(), "fi" | "done" | "}") => {}
                Token::Word(word, _) => last_of(&mut pipe).add(word),
                Token::Operator(sign, _) => match sign.as_str() {
                    "|" | "|&" => pipe.push(Stage::default()),
                    "<" | "<&" | ">&" => drop(tokens.next()),
                    ">" | ">>" | ">|" | "&>" | "&>>" => {
                        let is_kept = tokens.next().is_some_and(|target| target.to_str() != "/dev/null");
                        last_of(&mut pipe).writes_a_file |= is_kept;
                    }
                    _ => script.end(&mut pipe),
                },
            }
        }
        script.end(&mut pipe);
        script
    }

    fn end(&mut self, pipe: &mut Vec<Stage>) {
        if !pipe.is_empty() {
            self.statements.push(std::mem::take(pipe));
        }
    }
}

fn last_of(pipe: &mut Vec<Stage>) -> &mut Stage {
    if pipe.is_empty() {
        pipe.push(Stage::default());
    }
    let last = pipe.len() - 1;
    &mut pipe[last]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn nesting_up_to_the_limit_fits_on_a_threads_stack() {
        let nested = |depth| format!("echo {}date{}", "$(".repeat(depth), ")".repeat(depth));
        assert_eq!(Script::of(&nested(limits::EXPANSIONS)).statements.len(), 1);
        assert!(Script::of(&nested(10_000)).statements.is_empty());
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(2_000))]

        #[test]
        fn any_command_is_split_or_refused(command in r#"(cat|END|潮| |\n|\$|\$\(|\$\{|\$\[|<<|\\\n|\$\(\(|@\(|[-|;<>&(){}\]'"`\\#=]){0,14}"#) {
            prop_assert!(Script::of(&command).statements.iter().all(|pipe| !pipe.is_empty()));
        }
    }
}
