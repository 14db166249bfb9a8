//! Masks keys, tokens and passwords.
//!
//! A *shape* is a way in which a secret is written, and its *test* tells a secret from other values in that place.
//! `DB_PASSWORD=hunter2` and `DB_PASSWORD=required` have the same shape, and only the first passes its test.

mod shapes;
mod values;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use self::shapes::SHAPES;
use self::values::ValueTest;
use crate::text::{built_in, head};

pub const MASK: &str = "[redacted]";

/// Whether `masked` could change the text. Nearly every text leaves here, after one scan.
pub fn may_hold_a_secret(text: &str) -> bool {
    static ANY_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        let patterns: Vec<String> = SHAPES.iter().map(|(_, shape)| shapes::pattern(shape)).collect();
        built_in(&patterns.join("|"))
    });
    ANY_SHAPE.is_match(text)
}

/// The text with `MASK` in place of each secret. Masking it again changes nothing.
pub fn masked(text: &str) -> Cow<'_, str> {
    static EACH_SHAPE: LazyLock<Vec<(ValueTest, Regex)>> =
        LazyLock::new(|| SHAPES.iter().map(|(test, shape)| (*test, built_in(&shapes::pattern(shape)))).collect());
    if !may_hold_a_secret(text) {
        return Cow::Borrowed(text);
    }
    let mut safe = text.to_owned();
    for (test, shape) in EACH_SHAPE.iter() {
        if shape.is_match(&safe) {
            safe = shape.replace_all(&safe, |found: &Captures| masked_match(*test, found)).into_owned();
        }
    }
    if safe == text { Cow::Borrowed(text) } else { Cow::Owned(safe) }
}

/// What stands around the value stays.
fn masked_match(test: ValueTest, found: &Captures) -> String {
    let whole = found.get_match();
    let Some(value) = found.iter().skip(1).flatten().next() else { return whole.as_str().to_owned() };
    let name = head(whole.as_str(), value.start() - whole.start());
    let after = whole.as_str().get(value.end() - whole.start()..).unwrap_or_default();
    let shown = match test {
        ValueTest::Pairs => value.as_str().split(';').map(masked_pair).collect::<Vec<_>>().join(";"),
        _ => masked_value(test, name, value.as_str()),
    };
    format!("{name}{shown}{after}")
}

fn masked_pair(pair: &str) -> String {
    let Some((name, rest)) = pair.split_once('=') else { return pair.to_owned() };
    let (value, after) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    format!("{name}={}{after}", masked_value(ValueTest::Password, "", value))
}

fn masked_value(test: ValueTest, name: &str, written: &str) -> String {
    let value = if test.fits_prose() { written.trim_end_matches(['.', ':', '*']) } else { written };
    if value.starts_with(MASK) || !values::is_a_secret(test, name, value) {
        return written.to_owned();
    }
    written.replacen(value, MASK, 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_keeps_their_surroundings() {
        let key = "a1B2c3D4".repeat(5);
        for (text, safe) in [
            (format!("key sk-{key} refused"), "key [redacted] refused"),
            (format!("Authorization: Bearer {key}"), "Authorization: Bearer [redacted]"),
            (format!("/bot123456789:AA{key}/send"), "/bot123456789:[redacted]/send"),
            (format!(r#"{{"api_key": "{key}", "n": 1}}"#), r#"{"api_key": "[redacted]", "n": 1}"#),
            (format!("GET /v1?city=x&key={key}&n=1"), "GET /v1?city=x&key=[redacted]&n=1"),
            ("postgres://app:hunter2@db/x".into(), "postgres://app:[redacted]@db/x"),
            ("DB_PASSWORD=p@ss!word ./run".into(), "DB_PASSWORD=[redacted] ./run"),
            ("curl -u app:hunter2 host".into(), "curl -u app:[redacted] host"),
            ("**Password:** hunter2".into(), "**Password:** [redacted]"),
            (format!("**API key**: `{key}`"), "**API key**: `[redacted]`"),
            (format!("| token | {key} |"), "| token | [redacted] |"),
            (format!("\u{1b}[31msk-{key}"), "\u{1b}[31m[redacted]"),
            (format!(r"line\nsk-{key}"), r"line\n[redacted]"),
            (format!("Authorization: {key}"), "Authorization: [redacted]"),
            (format!("Authorization: ApiKey {key}"), "Authorization: ApiKey [redacted]"),
            (format!("Cookie: a=1; session={key}"), "Cookie: [redacted]"),
            (format!("client_secret=ab!{key}"), "client_secret=[redacted]"),
            (format!("https://{key}@example.com/x"), "https://[redacted]@example.com/x"),
            ("postgres://app:p@ss@db/x".into(), "postgres://app:[redacted]@db/x"),
            ("password:\thunter2".into(), "password:\t[redacted]"),
            (r#"password="correct horse" n=1"#.into(), r#"password="[redacted]" n=1"#),
            ("curl -uapp:hunter2 host".into(), "curl -uapp:[redacted] host"),
            ("密码：abc12345，请保存".into(), "密码：[redacted]，请保存"),
        ] {
            assert_eq!(masked(&text), safe);
            assert_eq!(masked(safe), safe, "masking twice changes nothing");
        }
    }

    #[test]
    fn leaves_prose_alone() {
        for text in [
            "The token has expired; tokens: 123456789",
            "Bearer authentication failed, token: unavailable",
            "task-scheduler-configuration at http://host:8080/a@b",
            r#"{"password": null}"#,
            "| password | username |\n| token | 123456789 |",
            "**Token:** unavailable. Authorization: required",
            "API key: exhausted. Token: Chainlink",
        ] {
            assert_eq!(masked(text), text);
        }
    }

    /// Each holds `{}` where the secret goes.
    const WRITTEN: &[&str] = &[
        "-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n{}\n-----END PGP PRIVATE KEY BLOCK-----",
        "---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n{}",
        "Private-Lines: 1\n{}",
        "https://files.example.com/a?X-Goog-Expires=60&X-Goog-Signature={}&b=1",
        "https://files.example.com/a?sv=1&amp;sig={}",
        "Command '['pg_dump', '--password', '{}']' returned non-zero exit status 2.",
        r#"["curl", "-u", "app:{}"]"#,
        "deploy --client-secret {} --yes",
        "mysqldump -h db -p{} shop",
        "sshpass -p {} ssh host",
        "API_TOKEN_PROD={}",
        r#"{"secretKeyBase": "{}"}"#,
        "db.password.main = {}",
        "'password' => '{}',",
        "<password>{}</password>",
        "Cookie: theme=dark%20blue; session={}",
        "token=12345:{}",
        "token=123456789:{}",
        "Server=db;Uid=app;Pwd={};",
        "AccountName=a;AccountKey={};",
        "app:{}@tcp(db:3306)/shop",
        "The password is {}.",
        "The API key for staging was changed to `{}`",
        "logged in with password {}",
        "密码是 {}",
        "数据库密码已重置为{}，请保存",
        "dop_v1_{}",
        "tskey-auth-{}",
        "webhook:https://flows.example.com/in/{}",
        "REPORT_WEBHOOK_URL='https://example.com/a?b={}'",
        "POST https://flows.example.com/webhook/{} failed",
        "https://hooks.example.com/catch/1234/{}/",
        "https://maker.example.com/trigger/tide/with/key/{}",
        "https://hc-ping.com/{}/fail",
        "https://api.example.com/weather?q=Oslo&appid={}",
        "docker login -u ada -p {} registry.example.com",
        "['az', 'login', '-p', '{}']",
        "mongodump --db shop -p {}",
        "unzip -P {} a.zip",
        "7z a -p{} a.7z",
        "ldapsearch -x -w {}",
        "openssl enc -pass pass:{}",
        "smbclient //nas/a -U ada%{}",
        "fetch --auth {}",
    ];

    #[test]
    fn no_way_of_writing_a_secret_lets_it_through() {
        let key = "k7Rw2Xp9".repeat(4);
        for shape in WRITTEN {
            let text = shape.replace("{}", &key);
            let safe = masked(&text);
            assert!(!safe.contains("k7Rw"), "{safe}");
            assert_eq!(masked(&safe), safe, "masking twice changes nothing");
        }
        assert_eq!(masked("DB_PASSWORD_PROD=swordfish PWD=/srv"), "DB_PASSWORD_PROD=[redacted] PWD=/srv");
    }

    #[test]
    fn spares_names_and_counts_that_look_like_secrets() {
        for text in [
            "hf_daily_papers_digest sk-learn-retrain-weekly-2026 pk_orders_by_customer_v2 npm_config_cache_folder",
            r#"{"tests_pass": 1548, "checks_pass": "12/12", "token": 123456789, "lint_pass": "passed"}"#,
            "token_count=123456789 TOKEN_FILE=/run/a1/token password_changed_at=2026-03-01T10:00:00Z",
            "token_address: 0x6b175474e89094c44da98b954eedeac495271d0f secret_name: billing-db-2026",
            "The password is incorrect. The token is 30 days old. The API key is OPENAI_API_KEY. 密码是否过期",
            "login --password-stdin --token-file /run/t1 --max-tokens 4096; mkdir -p out/2026a",
            "password authentication failed; token refresh_failed; the secret is out",
            "See https://docs.example.com/webhooks/getting-started and https://example.com/hooks/useEffect",
            "docker login -u ada -p $REGISTRY_PASSWORD; docker run -p 8080:80 shop; the login page; ssh -p 2222 host",
        ] {
            assert_eq!(masked(text), text);
        }
        assert_eq!(masked("DB_PASS=154800 smtp_pass: 154800"), "DB_PASS=[redacted] smtp_pass: [redacted]");
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_text_is_masked_and_keeps_no_key(
            before in r#"(password|token|Cookie|密码|是|--|mysql |-p|://|\[redacted\]|a1B2c3D4|\PC|[ :=;|@"'\n]){0,10}"#,
        ) {
            let text = format!("{before}\n\nRefused, sk-{}", "k7Rw2Xp9".repeat(4));
            proptest::prop_assert!(!masked(&text).contains("k7Rw"));
        }
    }
}
