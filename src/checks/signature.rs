//! Compares errors by what stays the same from one run to the next.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Cause, Check, Class, Fault};
use crate::history::Job;
use crate::text::{built_in, excerpt, head, short_id};

static CONNECTION: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r"(?x)(?i-u: connection\x20?(?:refused|reset|error|aborted|timed\x20out|failed|closed|failure) | connect\x20?(?:error|timeout)
          | (?:failed\x20to|could\x20not|couldn't|cannot|can't|unable\x20to)\x20(?:connect|resolve\x20(?:host|proxy)|establish)
          | proxy\x20?error | proxy\x20(?:is\x20)?(?:down|unreachable|refused) | name\x20resolution | getaddrinfo | name\x20or\x20service\x20not
          | (?:network|host)\x20is\x20unreachable | no\x20route\x20to\x20host | max\x20retries\x20exceeded | network\x20?error
          | \be(?:conn[a-z]+|notfound|timedout|hostunreach|netunreach)\b | err_(?:proxy|connection|name_not|tunnel) | fetch\x20failed$)
          | 连接(?:失败|被拒|超时|被重置) | 无法连接 | 网络(?:不通|不可达|错误|异常)",
    )
});

/// The first that matches names the class.
static CLASSES: LazyLock<Vec<(Class, Regex)>> = LazyLock::new(|| {
    let classes = [
        (
            Class::Config,
            r"unintended spend|config|no model|not supported|model.{0,30}not found|script not found|does not exist\.$|exceeds the maximum of|approv|^blocked|module.?not.?found|no module named|command not found|未配置",
        ),
        (
            Class::Auth,
            r"\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|api.?key|credential|(token|login|session|cookie).{0,20}(expired|invalid|fail|revoked)|invalid.{0,12}(token|key)|access.?denied|signature.?does|鉴权|登录|认证|授权",
        ),
        (
            Class::Context,
            r"context.{0,9}(length|window|limit)|too many tokens|too (long|large)|remained truncated|iteration|上下文",
        ),
        (Class::Business, r"\b402\b|billing|insufficient.{0,9}(credit|balance|fund|quota)|余额"),
        (Class::Script, r"^script timed out|statement.{0,40}timeout"),
        (
            Class::Network,
            r"(http|status|code|error)\W{0,3}(429|5[0-9][0-9])\b|rate.?limit|too many requests|quota|overloaded|bad gateway|service unavailable|timed? ?out|超时|限流",
        ),
        (Class::Model, r"empty response|invalid api response"),
    ];
    let ascii = |pattern: &str| pattern.replace(r"\b", r"(?-u:\b)").replace(r"\W", "[^a-z0-9]");
    classes.into_iter().map(|(class, pattern)| (class, built_in(&ascii(pattern)))).collect()
});

pub fn is_connection_failure(error: &str) -> bool {
    CONNECTION.is_match(error)
}

/// The class that an error's own words show.
pub fn class_of(error: &str) -> Option<Class> {
    let lower = error.to_lowercase();
    let by_words = || CLASSES.iter().find(|(_, pattern)| pattern.is_match(&lower)).map(|(class, _)| *class);
    is_connection_failure(error).then_some(Class::Network).or_else(by_words)
}

/// The line of an error that says what went wrong.
pub fn gist(error: &str) -> &str {
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?i-u:error|exception|fatal|fail|denied|refused|not found|timed out)|失败|错误|异常")
    });
    let lines = || error.lines().filter(|line| !is_wrapping(line.trim()));
    let after_traceback = error.rsplit_once("Traceback (most recent call last)").and_then(|(_, frames)| {
        frames.lines().skip(1).find(|line| !line.starts_with([' ', '\t']) && !is_wrapping(line.trim()))
    });
    // A first line that is not mere wrapping was written to be the message.
    let headline = || error.lines().next().filter(|line| !is_wrapping(line.trim()) && TELLING.is_match(line));
    // A line that ends in a colon only introduces the next.
    let introduced = error
        .split_once(":\n")
        .filter(|(intro, _)| !intro.contains('\n') && TELLING.is_match(intro))
        .and_then(|(_, rest)| rest.lines().next());
    let headline = || introduced.or_else(headline);
    let line = after_traceback
        .or_else(headline)
        .or_else(|| lines().rfind(|line| TELLING.is_match(line)))
        .or_else(|| lines().next());
    line.or(error.lines().next()).unwrap_or_default().trim()
}

/// What runtimes put around every error.
fn is_wrapping(line: &str) -> bool {
    let code = ["Script exited with code ", "exit code ", "exit "].iter().find_map(|start| line.strip_prefix(start));
    matches!(line, "" | "stderr:" | "stdout:" | "…" | "```") || code.is_some_and(|code| code.parse::<i64>().is_ok())
}

/// A line without its ids, paths, numbers and secrets. HTTP statuses stay.
pub fn masked_line(line: &str) -> String {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?x)((?:http|status|code|returned\x20error)[^a-z0-9]{1,3}[45][0-9][0-9](?-u:\b))
              | [a-z]+://[^\x20"')]+ | (?:[a-z]:)?[a-z0-9_.~-]*(?:[/\\][a-z0-9_.-]+)+ | [a-z_-]*[0-9][a-z0-9_.,:%-]*"#,
        )
    });
    let lower = crate::text::masked(head(line, 1_000)).to_lowercase();
    let bare = lower.trim_start_matches("runtimeerror: ");
    let masked =
        VARYING.replace_all(bare, |found: &Captures| found.get(1).map_or("#", |status| status.as_str()).to_owned());
    excerpt(&masked, 160)
}

impl Cause {
    pub fn of(fault: &Fault, check: &Check, job: &Job) -> Cause {
        let own = || format!("{} {}", check.code, job.id);
        let (text, class) = match fault {
            Fault::Error(error, _) if is_connection_failure(gist(error)) => ("connection".to_owned(), Class::Network),
            Fault::Error(error, usual) => {
                let line = gist(error);
                let class = class_of(line).filter(|_| *usual != Class::Delivery).unwrap_or(*usual);
                let anonymous =
                    line.replace(&format!("'{}'", job.name), "'#'").replace(&format!("'{}'", job.id), "'#'");
                // An exit code alone ties no two jobs together.
                (if is_wrapping(line) { own() } else { masked_line(&anonymous) }, class)
            }
            Fault::Empty => ("empty".to_owned(), Class::Model),
            Fault::Shared(class) => (check.code.to_owned(), *class),
            Fault::Own(class) => (own(), *class),
        };
        Cause { id: short_id(&text), class }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        masked_line(gist(a)) == masked_line(gist(b))
    }

    #[test]
    fn what_varies_is_masked() {
        assert!(same("lock /tmp/a1/x held by 4411 (req_9f3a)", "lock /var/b held by 7 (req_00bc)"));
        assert!(same("Script exited with code 1\nstdout:\nstep 1\nERROR: 512 rows bad", "ERROR: 404 rows bad"));
        assert!(!same("HTTP 401: refused", "HTTP 429: refused"));
        assert!(!same("disk is full", "disk is missing"));
    }

    #[test]
    fn a_traceback_is_known_by_its_exception() {
        let error = "Script exited with code 1\nstderr:\nTraceback (most recent call last):\n  File \"a\"\nKeyError: 'x'\nstdout:\nok";
        assert_eq!(gist(error), "KeyError: 'x'");
    }

    #[test]
    fn words_show_the_class() {
        for (error, class) in [
            ("ProxyError: cannot reach 127.0.0.1", Some(Class::Network)),
            ("RuntimeError: HTTP 503", Some(Class::Network)),
            ("The API token has expired", Some(Class::Auth)),
            ("maximum context length is 8192", Some(Class::Context)),
            ("Script not found: a.py", Some(Class::Config)),
            ("503 rows are stale", None),
        ] {
            assert_eq!(class_of(error), class, "{error}");
        }
    }
}
