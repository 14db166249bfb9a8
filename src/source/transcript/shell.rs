//! Splits a shell command into statements, and those into the stages of their pipes.

use std::sync::LazyLock;

use regex::Regex;

use crate::limits;
use crate::text::built_in;

/// A comment, an operator, a word, or a quote that is never closed. Only a command's purpose is wanted, so a word keeps
/// its quotes, and `$(…)` is followed no deeper than one pair of brackets inside it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r#"(?xs)
            \#[^\n]*
          | &>>? | >[>&|]? | <&? | \|[|&]? | &&? | [;()\n]
          | (?: \$\((?:[^()]|\([^()]*\))*\) | \$\{[^}]*\} | `[^`]*` | '[^']*'
              | "(?:\$\([^()]*\)|[^"\\]|\\.)*" | \\. | [^\x20\t\r\n|&;<>()'"] )+
          | ['"]"#,
    )
});

/// They stand before the program that a stage runs.
const PREFIXES: &[&str] = &["sudo", "env", "time", "timeout", "nohup", "exec", "if", "then", "else", "do", "!", "{"];

pub struct ParsedCommand {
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

impl ParsedCommand {
    pub fn of(command: &str) -> ParsedCommand {
        // A document holds no commands.
        let before_a_document = command.split_once("<<").map(|(line, _)| line);
        let command = before_a_document.unwrap_or(command).replace("\\\n", " ");
        let mut script = ParsedCommand { statements: Vec::new(), has_document: before_a_document.is_some() };
        let mut tokens = tokens_of(&command).into_iter();
        let mut pipe: Vec<Stage> = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                "|" | "|&" => pipe.push(Stage::default()),
                "<" | "<&" | ">&" => drop(tokens.next()),
                ">" | ">>" | ">|" | "&>" | "&>>" => {
                    let is_kept = tokens.next().is_some_and(|target| target != "/dev/null");
                    last_of(&mut pipe).writes_a_file |= is_kept;
                }
                "&&" | "||" | "&" | ";" | "(" | ")" | "\n" => script.end(&mut pipe),
                "fi" | "done" | "}" if pipe.is_empty() => {}
                word => last_of(&mut pipe).add(word),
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

/// Empty if the command is no shell, or past a limit.
fn tokens_of(command: &str) -> Vec<&str> {
    // Each expansion that is never closed is searched to the end of the command.
    let expansions = command.split('$').skip(1).filter(|rest| rest.starts_with(['(', '{']));
    if command.len() > limits::COMMAND_BYTES || expansions.count() > limits::EXPANSIONS {
        return Vec::new();
    }
    let mut tokens = Vec::new();
    for token in TOKEN.find_iter(command).map(|found| found.as_str()) {
        if matches!(token, "'" | "\"") {
            return Vec::new();
        }
        if !token.starts_with('#') {
            tokens.push(token);
        }
    }
    tokens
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
    fn operators_count_only_outside_quotes_expansions_and_comments() {
        let script = ParsedCommand::of("echo \"$(date \"+%F; %T\")\" $((1|2)) 'a|b' c\\;d 2>&1 | wc # e; f\nls>g");
        let programs = |pipe: &Vec<Stage>| pipe.iter().map(|stage| stage.word(0)).collect::<Vec<_>>().join("|");
        assert_eq!(script.statements.iter().map(programs).collect::<Vec<_>>(), ["echo|wc", "ls"]);
        assert!(ParsedCommand::of(&"$(".repeat(10_000)).statements.is_empty());
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(2_000))]

        #[test]
        fn any_command_is_split_or_refused(command in r#"(cat|END|潮| |\n|\$|\$\(|\$\{|\$\[|<<|\\\n|\$\(\(|@\(|[-|;<>&(){}\]'"`\\#=]){0,14}"#) {
            prop_assert!(ParsedCommand::of(&command).statements.iter().all(|pipe| !pipe.is_empty()));
        }
    }
}
