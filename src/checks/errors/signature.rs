//! Compares errors by what stays the same from one run to the next.
//!
//! Cause ids are made from `gist` and `masked_line`, and users keep those ids in acknowledgements and in the state of
//! their alerts. A change here moves them.

use std::sync::LazyLock;

use regex::{Captures, Match, Regex};

use crate::text::{built_in, excerpt, head, is_wrapping};

static CONNECTION: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r"(?x)(?i-u: connection\x20?(?:refused|reset|error|aborted|timed\x20out|failed|closed|failure) | connect\x20?(?:error|timeout)
          | (?:failed\x20to|could\x20not|couldn't|cannot|can't|unable\x20to)\x20(?:connect|resolve\x20(?:host|proxy)|establish)
          | proxy\x20?error | proxy\x20(?:is\x20)?(?:down|unreachable|refused) | name\x20resolution | getaddrinfo | name\x20or\x20service\x20not
          | (?:network|host)\x20is\x20unreachable | no\x20route\x20to\x20host | max\x20retries\x20exceeded | network\x20?error
          | \be(?:conn[a-z]+|notfound|timedout|hostunreach|netunreach)\b | err_(?:proxy|connection|name_not|tunnel) | fetch\x20failed$)
          | (?i-u: (?:dns(?:\x20lookup|\x20query|\x20resolution)?|(?:tls|ssl)[\x20_]handshake|connect\x20tunnel|tunnel\x20connection)
              [:\x20_]{0,2}(?:fail|error|timed?\x20?out) | no\x20such\x20host | dial\x20(?:tcp|udp) | ssl_connect
              | (?:server|peer)\x20disconnected | remote\x20end\x20closed | socket\x20hang\x20up)
          | (?:域名解析|(?i-u:dns)\x20?解析|握手)(?:失败|错误|超时|异常) | 无法解析(?:域名|主机)
          | 连接(?:失败|被拒|超时|被重置) | 无法连接 | 网络(?:不通|不可达|错误|异常)",
    )
});

/// In lower case, a number that its neighbours show to be an HTTP status. The one group that matches holds it.
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    built_in(
        r#"(?x) (?:http(?:/[0-9.]+|\x20?error)? | status | code | 状态码 | 错误码 | 响应码) [\x20:：=为是'"(\[]{1,4} ([45][0-9][0-9]) (?-u:\b)
          # These words also come before counts, which a noun then follows.
          | (?:(?-u:\b)(?:returned|returns|response|with|a) | error | 返回了? | 报错) [\x20:：(]{0,3} (4[0-2][0-9]|50[0-4]|52[0-9])
            (?:$ | [.,:](?:\x20|$) | [;)，。：；] | \x20[-(] | \x20(?:for|from|on|at|when|while|after)\x20)
          | (?-u:\b) ([45][0-9][0-9]) \x20? (?:(?:client|server|internal\x20server)\x20error | error(?-u:\b) | bad\x20(?:request|gateway)
            | unauthori[sz]ed | forbidden | payment\x20required | too\x20many\x20requests | service\x20unavailable | gateway\x20time | 错误)
          | (?-u:\b) (404) \x20not\x20found"#,
    )
});

pub fn is_connection_failure(error: &str) -> bool {
    CONNECTION.is_match(error)
}

/// The HTTP statuses in a text that is in lower case.
pub fn statuses(lower: &str) -> impl Iterator<Item = Match<'_>> {
    STATUS.captures_iter(lower).filter_map(|found| found.iter().skip(1).flatten().next())
}

/// The line of an error that says what went wrong.
pub fn gist(error: &str) -> &str {
    static TELLING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(r"(?i-u:error|exception|fatal|fail|denied|refused|not found|timed out)|失败|错误|异常")
    });
    let lines = || error.lines().filter(|line| !is_wrapping(line.trim()));
    let after_traceback = error.rsplit_once("Traceback (most recent call last)").and_then(|(_, frames)| {
        // A long traceback is kept by its ends, and the cut can fall within a frame.
        let after_the_cut = frames.split_once("\n…\n").and_then(|(_, rest)| rest.rsplit_once("\n  File \""));
        let frames = after_the_cut.map_or(frames, |(_, last_frame)| last_frame);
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

/// A line without its ids, paths, numbers and secrets. HTTP statuses stay.
pub fn masked_line(line: &str) -> String {
    static VARYING: LazyLock<Regex> = LazyLock::new(|| {
        built_in(
            r#"(?x)[a-z]+://[^\x20"')]+ | (?:[a-z]:)?[a-z0-9_.~-]*(?:[/\\][a-z0-9_.-]+)+ | [a-z_-]*[0-9][a-z0-9_.,:%-]*"#,
        )
    });
    let lower = crate::text::masked(head(line, 1_000)).to_lowercase();
    let bare = lower.trim_start_matches("runtimeerror: ");
    let kept: Vec<Match> = statuses(bare).collect();
    let masked = VARYING.replace_all(bare, |found: &Captures| {
        let status = found.get(0).and_then(|found| kept.iter().find(|status| status.start() == found.start()));
        status.map_or("#", |status| status.as_str())
    });
    excerpt(&masked, 160)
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
    fn masking_moves_no_cause() {
        for (error, signature) in [
            ("refused: API_TOKEN_PROD=k7Rw2Xp9k7Rw2Xp9, giving up", "refused: api_token_prod=[redacted], giving up"),
            ("refused: api_key=k7Rw2Xp9k7Rw2Xp9", "refused: api_key=[redacted]"),
            ("hf_daily_papers_digest has no input", "hf_daily_papers_digest has no input"),
        ] {
            assert_eq!([masked_line(error), masked_line(&crate::text::masked(error))], [signature; 2]);
        }
    }

    #[test]
    fn statuses_stay_apart_and_counts_do_not() {
        let differ = |text: &str| !same(&text.replace('N', "403"), &text.replace('N', "502"));
        for status in
            ["N Server Error: at /feed", "the gauge returned N", "HTTP/2 N", "接口状态码：N", "HTTP Error N: no"]
        {
            assert!(differ(status), "{status}");
        }
        for count in ["the query returned N rows", "error: N files differ", "返回 N 条记录", "N errors", "took N.5 s"]
        {
            assert!(!differ(count), "{count}");
        }
    }

    #[test]
    fn connections_fail_in_many_words() {
        for error in [
            "DNS resolution failed",
            "dial tcp: lookup tides",
            "TLS handshake timeout",
            "socket hang up",
            "无法解析主机",
        ] {
            assert!(is_connection_failure(error), "{error}");
        }
        for error in ["the DNS record is out of date", "域名解析记录已变更", "JSON 解析失败"] {
            assert!(!is_connection_failure(error), "{error}");
        }
    }

    #[test]
    fn a_traceback_is_known_by_its_exception() {
        let error = "Script exited with code 1\nstderr:\nTraceback (most recent call last):\n  File \"a\"\nKeyError: 'x'\nstdout:\nok";
        assert_eq!(gist(error), "KeyError: 'x'");
        let frames = "  File \"a\"\n    step()\n".repeat(50);
        let long = format!("Traceback (most recent call last):\n{frames}OSError: full");
        assert!((200..240).all(|bytes| gist(&crate::text::keep_ends(&long, bytes)) == "OSError: full"));
    }
}
