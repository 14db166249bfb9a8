//! What a person wants from an error's text. Causes are told apart by `signature::gist`, which may never change.

use std::sync::LazyLock;

use regex::Regex;

use super::signature::gist;
use crate::text::{built_in, is_wrapping};

/// The line that says what went wrong, if one does.
pub fn telling_line(error: &str) -> Option<&str> {
    let usual = Some(gist(error)).filter(|line| has_words(line) && !is_wrapping(line));
    if error.contains("Traceback (most recent call last)") {
        return usual;
    }
    // A single line under the usual code for a failure was written as its reason.
    if exit_code(error).is_none_or(|code| code == 1 && lines(error).count() == 1) {
        return usual.or_else(|| lines(error).find(|line| has_words(line)));
    }
    let stderr = || lines(stderr(error)).filter(|line| !line.to_lowercase().starts_with("warn"));
    stderr()
        .rfind(|line| tells(line))
        .or(usual.filter(|line| tells(line)))
        .or_else(|| lines(error).rfind(|line| tells(line)))
}

/// Where a program had got to: its last line on standard error, else its last of all.
pub fn last_line(error: &str) -> Option<&str> {
    lines(stderr(error)).rfind(|line| has_words(line)).or_else(|| lines(error).rfind(|line| has_words(line)))
}

/// The best single line to show.
pub fn main_line(error: &str) -> &str {
    telling_line(error).or_else(|| last_line(error)).unwrap_or_else(|| gist(error))
}

/// A line without what the layers above its error wrapped it in, for a page that has room for little.
pub fn unwrapped(line: &str) -> String {
    static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?x) ( ^ | :\x20 | ： ) (?: (?:Runtime|Failover|FallbackSummary|Axios)?Error:\x20
                | TimeoutError:\x20Cron\x20job\x20'.*?'\x20 | live\x20adapter\x20send\x20failed:\x20 )+",
        )
    });
    static BODY: LazyLock<Regex> =
        LazyLock::new(|| built_in(r#"(?: -|:) \{[^\n]*?['"]message['"]: ?(?:'([^'\n]{8,})'|"([^"\n]{8,})")[^\n]*"#));
    BODY.replace(&WRAPPER.replace_all(line, "$1"), ": $1$2").into_owned()
}

/// From an error's first line. A negative one is the signal that killed the program.
pub fn exit_code(error: &str) -> Option<i32> {
    static CODE: LazyLock<Regex> =
        LazyLock::new(|| built_in(r"\A.{0,20}(?i-u:exit(?:ed with)?(?: code| status)?) (-?[0-9]+)"));
    CODE.captures(error)?.get(1)?.as_str().parse().ok()
}

/// The file and line at which a program crashed: the innermost frame that is its own and no library's.
pub fn crash_site(error: &str) -> Option<String> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?mx) ^\x20+File\x20"([^"\n]+)",\x20line\x20([0-9]+)
              | ^\x20+at\x20(?:.*\()?([^()\n]+):([0-9]+):[0-9]+\)?\r?$
              | ^([^:\n]+):\x20line\x20([0-9]+):"#,
        )
    });
    let mut frames: Vec<[&str; 2]> = FRAME.captures_iter(error).map(|frame| frame.extract().1).collect();
    // Python and shells print the innermost last, and Node first.
    if !error.contains("\n    at ") {
        frames.reverse();
    }
    let is_a_library = |file: &str| {
        ["site-packages", "dist-packages", "/lib/python", "\\Lib\\", "node_modules", "node:", "<frozen"]
            .iter()
            .any(|sign| file.contains(sign))
    };
    let [file, line] = frames.iter().find(|[file, _]| !is_a_library(file)).or(frames.first())?;
    Some(format!("{file}:{line}"))
}

fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !is_wrapping(line))
}

fn stderr(error: &str) -> &str {
    let rest = error.split_once("\nstderr:\n").map_or("", |(_, rest)| rest);
    rest.split_once("\nstdout:\n").map_or(rest, |(stderr, _)| stderr)
}

/// A rule or a row of signs has none, also behind the name of an exception.
fn has_words(line: &str) -> bool {
    line.split_once("Error:").map_or(line, |(_, message)| message).contains(char::is_alphanumeric)
}

/// A word of failure counts, but not as a part of a file's name.
fn tells(line: &str) -> bool {
    static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r"(?i-u:error|exception|fatal|fail|denied|refused|not found|no such|timed out|cannot|can't|unable)|失败|错误|异常|[❌✗✘]",
        )
    });
    static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| built_in(r"[!-~]*/[!-~]*|[A-Za-z0-9_-]+\.[a-z]{1,4}(?-u:\b)"));
    TROUBLE.is_match(&FILE_NAME.replace_all(line, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_that_tells_is_chosen() {
        for (error, line) in [
            ("exit 128\nstderr:\nfatal: no remote\nstdout:\nsaved error-log.txt", Some("fatal: no remote")),
            ("exit 1\nstderr:\nwarning: errors are ignored\nstdout:\nERROR: no tide", Some("ERROR: no tide")),
            ("exit 1\nstdout:\nTwo piers\nnorth: ❌ closed\nsouth: open", Some("north: ❌ closed")),
            ("exit 1\nstdout:\nStarting\nsaved logs/failures", None),
            ("RuntimeError: ===\n\nThe turns ran out.", Some("The turns ran out.")),
            ("exit -9", None),
        ] {
            assert_eq!(telling_line(error), line, "{error}");
        }
        assert_eq!(main_line("exit 1\nstdout:\nStarting\nreading piers"), "reading piers");
        assert_eq!([exit_code("exit -9"), exit_code("no tide\nexit 2")], [Some(-9), None]);
    }

    #[test]
    fn wrappers_give_way_to_the_error_itself() {
        for (line, short) in [
            (
                "RuntimeError: Error code: 401 - {'error': {'message': 'Token expired', 'n': 1}}",
                "Error code: 401: Token expired",
            ),
            ("TimeoutError: Cron job 'Tides' idle for 700s", "idle for 700s"),
            ("Error: FailoverError: no model", "no model"),
            ("The send failed: AxiosError: status 400", "The send failed: status 400"),
            ("TypeError: no tide", "TypeError: no tide"),
            ("SQL Error: 1045", "SQL Error: 1045"),
            ("HTTP 403: {\"detail\": \"shut\"}", "HTTP 403: {\"detail\": \"shut\"}"),
        ] {
            assert_eq!(unwrapped(line), short);
        }
    }

    #[test]
    fn a_crash_is_placed_in_the_programs_own_code() {
        let python = "Traceback\n  File \"a.py\", line 3, in f\n  File \"b.py\", line 9, in g\n  File \"/usr/lib/python3/x.py\", line 1\nOSError";
        assert_eq!(crash_site(python).as_deref(), Some("b.py:9"));
        let node = "Error: no\n    at open (node:fs:1:2)\n    at f (/srv/a.js:4:7)\n    at /srv/b.js:8:1";
        assert_eq!(crash_site(node).as_deref(), Some("/srv/a.js:4"));
        assert_eq!(crash_site("run.sh: line 12: jq: command not found").as_deref(), Some("run.sh:12"));
        assert_eq!(crash_site("no tide at 12:30:00"), None);
    }
}
