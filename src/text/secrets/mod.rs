//! Masks keys, tokens and passwords.

mod added;
mod frozen;
mod values;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::built_in;

/// Whether `masked` could change the text. Nearly every text leaves here, after one scan.
pub fn may_hold_a_secret(text: &str) -> bool {
    static ANY_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        let shapes = [frozen::SHAPES].into_iter().chain(added::SHAPES.map(|(_, shape)| shape));
        let shapes: Vec<String> = shapes.map(|shape| format!("(?x:{shape}\n)")).collect();
        built_in(&added::expanded(&shapes.join("|")))
    });
    ANY_SHAPE.is_match(text)
}

pub fn masked(text: &str) -> Cow<'_, str> {
    if !may_hold_a_secret(text) {
        return Cow::Borrowed(text);
    }
    let safe = added::mask(frozen::mask(text, values::is_harmless).into_owned());
    if safe == text { Cow::Borrowed(text) } else { Cow::Owned(safe) }
}

/// The text from which an id is made, the same whether or not it was masked before.
/// What only an added shape finds becomes a digit, which ids pass over as they did the value itself.
pub fn masked_for_ids(text: &str) -> Cow<'_, str> {
    if !may_hold_a_secret(text) && !text.contains(added::MASK) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(frozen::mask(&masked(text).replace(added::MASK, "0"), |_, _| false).into_owned())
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
    const ADDED: [&str; 28] = [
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
    ];

    #[test]
    fn masks_the_added_shapes_and_moves_no_id() {
        let key = "k7Rw2Xp9".repeat(4);
        for shape in ADDED {
            let text = shape.replace("{}", &key);
            let safe = masked(&text);
            assert!(!safe.contains("k7Rw"), "{safe}");
            assert_eq!(masked(&safe), safe, "masking twice changes nothing");
            assert_eq!(masked_for_ids(&safe), masked_for_ids(&text));
        }
        assert_eq!(masked("DB_PASSWORD_PROD=swordfish PWD=/srv"), "DB_PASSWORD_PROD=[masked] PWD=/srv");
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
        ] {
            assert_eq!(masked(text), text);
        }
        assert_eq!(masked("DB_PASS=154800 smtp_pass: 154800"), "DB_PASS=[redacted] smtp_pass: [redacted]");
        assert_eq!(masked_for_ids("hf_daily_papers_digest failed"), "[redacted] failed");
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_text_is_masked_and_keeps_no_key(
            before in r#"(password|token|Cookie|密码|是|--|mysql |-p|://|\[masked\]|a1B2c3D4|\PC|[ :=;|@"'\n]){0,10}"#,
        ) {
            let text = format!("{before}\n\nRefused, sk-{}", "k7Rw2Xp9".repeat(4));
            proptest::prop_assert!(!masked(&text).contains("k7Rw") && !masked_for_ids(&text).contains("k7Rw"));
        }
    }
}
