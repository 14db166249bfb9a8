//! Jobs that look after the shop's servers and code. All their work is sound, however alarming their words.

use chrono::{Datelike, Timelike};

use crate::NOW;
use crate::builder::{Call, Home, Job, Run, seconds, tools};
use crate::dice::{Dice, Habit, LARGE, SMALL, lines};

/// Speaks once, on 15 October, and is rightly silent ever after.
pub fn certificate_watch(home: &mut Home) {
    let habit = Habit { model: SMALL, seconds: 14, input_tokens: 3_900, output_tokens: 45 };
    let prompt = "Check our certificates. Speak only if one was replaced or has under 14 days left.";
    let job = Job::agent("Certificate watch").cron("15 */4 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("telegram:ops"));
    let mut dice = Dice::new(9);
    home.run_until(&job, NOW, |slot| {
        let renewal = (15, 12);
        let (day, time) = (slot.day(), (slot.day(), slot.hour()));
        let shop_days_left = if time < renewal { 45 - day } else { 105 - day };
        let output = format!("shop.example.com {shop_days_left}d\napi.example.com {}d", 83 - day);
        let run = if time == renewal {
            Run::answered("🔐 The certificate for **shop.example.com** was renewed and is now valid for 90 days.")
        } else {
            Run::silent()
        };
        dice.as_usual(&habit, run.call(tools::terminal("cert-days shop api", &output)))
    });
}

const PACKAGES: [&str; 8] =
    ["cart-core", "image-resize", "date-tools", "mail-templates", "tax-tables", "search-client", "csv-io", "slugs"];

/// On 22 October an update breaks a test. The agent repairs it in a long run, and notes that as `❌→✅`.
pub fn dependency_updates(home: &mut Home) {
    let habit = Habit { model: LARGE, seconds: 210, input_tokens: 31_000, output_tokens: 900 };
    let prompt = "Apply minor dependency updates to the storefront, run the tests, mend what breaks and push a branch.";
    let job = Job::agent("Dependency updates").cron("30 2 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.local());
    let mut dice = Dice::new(10);
    home.run_until(&job, NOW, |slot| {
        let count = dice.roll(1..4);
        let packages = if slot.day() == 22 { vec!["date-tools"] } else { dice.several(count, &PACKAGES) };
        let updates = lines(packages, |package| {
            let (major, minor) = (package.len() % 5 + 1, slot.day() - 10);
            format!("- `{package}` → {major}.{minor}.{}", dice.roll(0..4))
        });
        let (branch, tests) = (format!("deps/{}", slot.format("%F")), 400 + slot.day());
        let update = tools::terminal("make update-minor", &updates).took(seconds(25));
        let passing = tools::terminal("make test", &format!("{tests} passed")).took(seconds(95));
        let push = tools::terminal(&format!("git push origin HEAD:{branch}"), &format!("* [new branch] {branch}"));
        let report = |note: &str| {
            format!(
                "### Dependency updates\n\n{updates}\n\n{note}All {tests} tests pass. `{branch}` is ready to merge."
            )
        };
        if slot.day() != 22 {
            return dice.as_usual(&habit, Run::answered(report("")).calls([update, passing, push]));
        }
        let note = "❌→✅ `test_delivery_estimate`: the update renamed `add_workdays`, so I changed our one call.\n\n";
        let run = Run::answered(report(note)).call(update).calls(repair(tests)).calls([passing, push]);
        dice.as_usual(&Habit { seconds: 390, input_tokens: 74_000, output_tokens: 2_100, ..habit }, run)
    });
}

fn repair(tests: u32) -> [Call; 5] {
    let failure = format!("test_delivery_estimate: AttributeError: add_workdays\n1 failed, {} passed", tests - 1);
    let source = |function: &str| format!("def estimate(day):\n    return dates.{function}(day, 3)\n");
    [
        tools::terminal_exit("make test", 2, &failure).took(seconds(95)),
        tools::terminal("grep -rl add_workdays shop/", "shop/delivery.py"),
        tools::read_file("shop/delivery.py", &source("add_workdays")),
        tools::read_file("vendor/date-tools/CHANGES.md", "Renamed add_workdays to add_business_days."),
        tools::write_file("shop/delivery.py", &source("add_business_days")),
    ]
}

const LOGGED: [(&str, &str, &str); 6] = [
    ("checkout", "CardDeclinedException", "customers' banks, the usual share"),
    ("search", "QuerySyntaxError", "a bot sending stray quotes"),
    ("thumbnails", "UnsupportedFormatError", "review photos in a rare format"),
    ("accounts", "ExpiredLinkException", "old password-reset mails"),
    ("cart", "StaleCartError", "tabs left open overnight"),
    ("webhooks", "DuplicateEventException", "the carrier sends some events twice"),
];

/// Healthy, and full of the words that a keyword scan looks for. Its message of 18 October never arrives.
pub fn log_digest(home: &mut Home) {
    let habit = Habit { model: SMALL, seconds: 41, input_tokens: 18_500, output_tokens: 420 };
    let prompt = "Group today's storefront errors by exception and say whether any is new.";
    let job = Job::agent("Storefront log digest").cron("0 22 * * *").prompt(prompt).model(habit.model.name);
    let job = home.add(job.deliver_to("telegram:ops"));
    let mut dice = Dice::new(11);
    home.run_until(&job, NOW, |slot| {
        let mut groups: Vec<_> = dice.several(3, &LOGGED).into_iter().map(|group| (dice.roll(2..40), group)).collect();
        groups.sort_by(|one, other| other.cmp(one));
        let total: u32 = groups.iter().map(|(count, _)| count).sum();
        let output = lines(&groups, |(count, (service, exception, _))| format!("{count} {service} {exception}"));
        let rows = lines(&groups, |(count, (service, exception, cause))| {
            format!("| {service} | `{exception}` | {count} | {cause} |")
        });
        let answer = format!(
            "## Log digest, {}\n\nThe storefront served {}k requests and logged {total} errors.\n\n\
             | Service | Exception | Count | Cause |\n|---|---|--:|---|\n{rows}\n\n\
             No traceback is new, and the error rate is in its normal range.",
            slot.format("%-d %B"),
            dice.about(180),
        );
        let run = Run::answered(answer).call(tools::terminal("log-groups /var/log/storefront --today", &output));
        let run =
            if slot.day() == 18 { run.delivery_failed("Telegram send failed: HTTP 502 Bad Gateway") } else { run };
        dice.as_usual(&habit, run)
    });
}
