//! Advice names the thing to change, from the job's own records. Where they show nothing, there is none.

use serde_json::{Value, json};

use crate::builder::openclaw::{Generation, StateFolder, Turn, at, cron, job};
use crate::builder::{Era, Home, Job, Run, days, hours, seconds};
use crate::harness::{Bench, list};

const IDLE: &str = "TimeoutError: Cron job 'Parcels' idle for 640s (limit 600s) — last activity: ";
const TIMED_OUT: &str = "cron: job execution timed out";

/// A Hermes job that took `usual` seconds, and then had this run.
fn hermes(job: Job, usual: i64, last: Run) -> Home {
    let mut home = Home::new(Era::V0_21);
    let job = home.add(job.id("a1b2c3d4e5f6"));
    for day in 0..3 {
        home.run(&job, Run::answered(format!("{day} parcels left.")).took(seconds(usual)));
    }
    home.run(&job, last);
    home
}

/// The same for an OpenClaw job, with changes to its definition.
fn openclaw(changes: Value, usual: u32, last: Turn) -> Bench {
    let mut folder = StateFolder::default();
    folder.jobs.push(job("tides", cron("0 9 * * *", "UTC"), changes));
    let good = (0..3).map(|day| lasting(Turn::answered(&format!("High water is 4.{day} m.")), usual));
    folder.runs("tides", at("2026-10-01T09:00:00Z"), days(1), good.chain([last]));
    let mut bench = Bench::at("", "2026-10-04T12:00:00Z");
    bench.source = bench.user.path().join(".openclaw");
    folder.write_to(&bench.source, Generation::ALL[0]).unwrap();
    bench
}

fn lasting(turn: Turn, seconds: u32) -> Turn {
    turn.with(json!({"durationMs": seconds * 1_000}))
}

/// The class and the advice of the first incident.
fn advice(bench: &Bench) -> (String, Option<String>) {
    let incident = &list(&bench.audit()["incidents"])[0];
    (incident["class"].as_str().unwrap().to_owned(), incident["next_step"].as_str().map(str::to_owned))
}

#[track_caller]
fn assert_advises(bench: &Bench, class: &str, parts: &[&str]) {
    let (found, said) = advice(bench);
    let said = said.unwrap_or_default();
    assert!(found == class && parts.iter().all(|part| said.contains(part)), "{found}: {said}");
}

#[test]
fn an_agents_errors_get_their_class_and_advice() {
    for (error, class, part) in [
        ("RuntimeError: HTTP 429: the weekly usage limit was reached", "business", "quota is used up"),
        ("RuntimeError: HTTP 429: Too Many Requests", "network", "rate limit"),
        ("RuntimeError: HTTP 503: try later", "network", "`hermes fallback add`"),
        ("RuntimeError: HTTP 401: bad key", "auth", "`hermes auth add PROVIDER`"),
        ("RuntimeError: content_policy_blocked: withheld", "model", "content filter"),
        ("RuntimeError: Skipped to prevent unintended spend: the model differs", "config", "pin a provider"),
        (&format!("{IDLE}executing tool: terminal"), "script", "`HERMES_CRON_TIMEOUT` (600 s). Runs that finish take"),
        (&format!("{IDLE}receiving stream response"), "network", "stopped answering"),
        (&format!("{}executing tool: terminal", IDLE.replace("640", "1500")), "script", "only 15m after its limit"),
    ] {
        assert_advises(&Bench::of(&hermes(Job::agent("Parcels"), 20, Run::failed(error))), class, &[part]);
    }
}

#[test]
fn a_scripts_errors_name_what_failed_and_never_a_model() {
    let exit = |code: i32, stderr: &str| format!("Script exited with code {code}\nstderr:\n{stderr}");
    let crash = "Traceback (most recent call last):\n  File \"/srv/parcels.py\", line 12, in main\n";
    for (error, class, part) in [
        ("Script not found: /srv/scripts/parcels.py --all".to_owned(), "config", "no arguments"),
        (exit(-15, "ERROR: still waiting"), "scheduler", "no bug in the script"),
        (exit(127, "run.sh: line 3: jq: command not found"), "config", "Install `jq`"),
        (exit(1, &format!("{crash}ModuleNotFoundError: No module named 'yaml'")), "config", "module `yaml`"),
        (exit(1, &format!("{crash}KeyError: 'depot'")), "script", "line 12 of `parcels.py`"),
        (exit(7, "curl: (7) Failed to connect to 127.0.0.1 port 7890"), "network", "port 7890"),
        (exit(1, "HTTP Error 401: Unauthorized"), "auth", "job's key or login"),
    ] {
        let bench = Bench::of(&hermes(Job::script("Parcels"), 20, Run::failed(error)));
        assert_advises(&bench, class, &[part]);
        assert!(!advice(&bench).1.unwrap().contains("model"));
    }
}

#[test]
fn openclaws_errors_come_with_its_commands() {
    for (error, class, part) in [
        ("⚠️ ✉️ Message failed", "delivery", "let the scheduler send"),
        ("Delivering to Telegram requires target <chatId>", "delivery", "tides --announce --channel telegram --to"),
        ("Channel is required (no configured channels detected).", "delivery", "`openclaw channels add`"),
        ("FailoverError: No API key found for provider \"acme\".", "auth", "paste-api-key --provider acme`"),
        ("No API key found for provider \"$(reboot)\".", "auth", "--provider PROVIDER`"),
        ("Error: Unknown model: acme/tern-2", "config", "`openclaw cron edit tides --model MODEL`"),
        ("main job requires payload.kind=\"systemEvent\"", "config", "--session isolated"),
    ] {
        assert_advises(&openclaw(json!({}), 20, Turn::failed(error)), class, &[part]);
    }
}

#[test]
fn a_tight_limit_is_told_from_a_hang() {
    let limited = |limit: u32, usual: u32, error: &str| {
        let payload = json!({"payload": {"kind": "agentTurn", "message": "Report.", "timeoutSeconds": limit}});
        openclaw(payload, usual, lasting(Turn::failed(error), 120))
    };
    let raise = "`openclaw cron edit tides --timeout-seconds 240`";
    assert_advises(&limited(120, 108, TIMED_OUT), "config", &["`timeoutSeconds` (120 s)", "1m 48s", raise]);
    assert_advises(&limited(120, 108, "LLM request timed out."), "config", &[raise]);
    assert_advises(&limited(600, 108, "LLM request timed out."), "network", &["did not answer in time"]);
    assert_advises(&limited(600, 108, TIMED_OUT), "config", &["is now 600", "`openclaw cron run tides`"]);
    let hung = limited(120, 9, TIMED_OUT);
    assert_advises(&hung, "config", &["`timeoutSeconds` (120 s)", "about 9s, so it hung"]);
    assert!(!advice(&hung).1.unwrap().contains("--timeout-seconds"));

    let script = Job::script("Parcels").profile("work");
    let home = hermes(script, 100, Run::failed("Script timed out after 120s: /srv/parcels.py"));
    assert_advises(&Bench::of(&home), "script", &["`hermes -p work config set cron.script_timeout_seconds 240`"]);
}

#[test]
fn a_quota_that_was_reset_is_no_longer_spent() {
    for (error, part) in [
        ("usage limit reached, resets at 2026-10-04T14:00:00Z", "used up until 2026-10-04 14:00"),
        ("usage limit reached, resets at 2026-10-04T11:00:00Z", "has been reset"),
        ("You have hit your usage limit. Try again in ~45 min.", "has been reset"),
        ("2-hour usage limit reached", "has been reset"),
        ("weekly usage limit reached", "quota is used up"),
    ] {
        assert_advises(&openclaw(json!({}), 20, Turn::failed(error)), "business", &[part]);
    }
    for (model, part) in [("tern-2", "has been reset"), ("gull-1", "quota is used up")] {
        let mut home = hermes(Job::agent("Parcels").model("tern-2"), 20, Run::failed("RuntimeError: quota exceeded"));
        let other = home.add(Job::agent("Letters").model(model).cron("0 23 * * *"));
        home.runs(&other, 4, Run::answered("No letters came."));
        assert_advises(&Bench::of(&home), "business", &[part]);
    }
}

#[test]
fn a_flaw_in_a_definition_comes_with_the_command_that_mends_it() {
    let changes = json!({"schedule": {"kind": "cron", "expr": "0 9:30 * * *"}});
    let bench = openclaw(changes, 20, Turn::answered("High water is 5 m."));
    let list_of_jobs = bench.source.join("cron/jobs.json");
    let without_a_next_run = std::fs::read_to_string(&list_of_jobs).unwrap().replace("nextRunAtMs", "unused");
    std::fs::write(list_of_jobs, without_a_next_run).unwrap();
    let findings = list(&bench.audit()["findings"]);
    let flaw = findings.iter().find(|finding| finding["code"] == "bad-job").unwrap();
    assert!(flaw["next_step"].to_string().contains("`openclaw cron edit tides --cron SCHEDULE`"), "{flaw}");
}

#[test]
fn an_agents_guess_is_no_cause() {
    let guess =
        Run::answered("I could not fetch the parcels, so there is no report. The API key has probably expired.");
    assert_eq!(advice(&Bench::of(&hermes(Job::agent("Parcels"), 20, guess))), ("business".to_owned(), None));
}

#[test]
fn an_unknown_error_gets_no_advice_and_leaves_no_gap() {
    let bench = Bench::of(&hermes(Job::agent("Parcels"), 20, Run::failed("RuntimeError: the depot said no")));
    assert_eq!(advice(&bench).1, None);
    for words in [&["audit"][..], &["why", "Parcels"], &["diary", "--date", "today"], &["alert", "--dry-run"]] {
        let page = bench.text(words);
        let is_a_gap = |line: &str| matches!(line.trim(), "-" | ".") || line.trim_end().contains(".  ");
        assert!(page.contains("the depot said no") && !page.lines().any(is_a_gap), "{page}");
    }
}

#[test]
fn advice_knows_whose_list_of_models_it_is_and_what_did_arrive() {
    let failed = |error: &str, changes: Value| openclaw(json!({}), 20, Turn::failed(error).with(changes));
    let not_listed = "cron payload.model 'a/tern' rejected by agents.defaults.models allowlist";
    assert_advises(&failed(not_listed, json!({})), "config", &["Your own config does not allow", "--model MODEL"]);
    let own_send = "⚠️ ✉️ Message failed";
    let arrived = json!({"delivered": true, "deliveryStatus": "delivered"});
    assert_advises(&failed(own_send, arrived), "delivery", &["did deliver its answer"]);
    assert_advises(&failed(own_send, json!({})), "delivery", &["let the scheduler send that"]);
    let too_fast = Run::answered("4 parcels left.").delivery_failed("sendmessage rate limited");
    assert_advises(&Bench::of(&hermes(Job::agent("Parcels"), 20, too_fast)), "delivery", &["came too fast"]);
}

#[test]
fn earlier_timeouts_say_whether_a_higher_limit_will_help() {
    let after = |earlier: &[(bool, u32)]| {
        let mut folder = StateFolder::default();
        let limit = json!({"payload": {"kind": "agentTurn", "message": "Tides", "timeoutSeconds": 120}});
        folder.jobs.push(job("tides", cron("0 * * * *", "UTC"), limit));
        let turn = |worked| if worked { Turn::answered("High water is 4 m.") } else { Turn::failed(TIMED_OUT) };
        let turns = earlier.iter().chain(&[(false, 120)]).map(|(worked, took)| lasting(turn(*worked), *took));
        folder.runs("tides", at("2026-10-01T09:00:00Z"), hours(1), turns);
        let mut bench = Bench::at("", "latest");
        bench.source = bench.user.path().join(".openclaw");
        folder.write_to(&bench.source, Generation::ALL[0]).unwrap();
        bench.text(&["audit", "--format", "markdown"])
    };
    for (earlier, part) in [
        (&[(false, 900), (true, 100)][..], "An earlier run was stopped even after 15m"),
        (&[(true, 100), (false, 900)], "stopped even after 15m, so a higher limit is unlikely to help"),
        (&[(true, 60), (false, 120)], "the limit is tight"),
        (&[(true, 60), (false, 120), (false, 120), (false, 120), (false, 120), (false, 120)], "now none does"),
    ] {
        let page = after(earlier);
        assert!(page.contains(part), "{page}");
    }
}

#[test]
fn a_bare_400_from_a_chat_that_has_worked_is_about_the_message() {
    let bench_after = |first: Value| {
        let mut folder = StateFolder::default();
        folder.jobs.push(job("tides", cron("0 9 * * *", "UTC"), json!({})));
        let refused = json!({"delivered": false, "deliveryStatus": "not-delivered", "deliveryError": "Request failed with status code 400"});
        let turns = [first, refused].map(|sending| Turn::answered("High water is 4 m.").with(sending));
        folder.runs("tides", at("2026-10-01T09:00:00Z"), days(1), turns);
        let mut bench = Bench::at("", "2026-10-02T12:00:00Z");
        bench.source = bench.user.path().join(".openclaw");
        folder.write_to(&bench.source, Generation::ALL[0]).unwrap();
        bench
    };
    let arrived = json!({"delivered": true, "deliveryStatus": "delivered"});
    assert_advises(&bench_after(arrived), "delivery", &["this message itself was refused"]);
    let not_owed = json!({"delivered": false, "deliveryStatus": "not-requested"});
    assert_advises(&bench_after(not_owed), "delivery", &["check the job's chat id"]);
}

#[test]
fn a_job_that_also_hangs_on_time_is_not_put_down_to_sleep() {
    let advice_after = |earlier_idle: &str| {
        let idle = |seconds: &str| Run::failed(format!("{}executing tool: terminal", IDLE.replace("640", seconds)));
        let mut home = Home::new(Era::V0_21);
        let job = home.add(Job::agent("Parcels"));
        home.run(&job, idle(earlier_idle));
        home.run(&job, idle("1500"));
        advice(&Bench::of(&home)).1.unwrap_or_default()
    };
    assert!(advice_after("1100").contains("slept") && advice_after("603").contains("hung"));
}

#[test]
fn a_daily_run_that_an_outage_took_can_be_made_up_for() {
    let home = hermes(Job::agent("Parcels"), 20, Run::failed("RuntimeError: HTTP 503: try later"));
    assert_advises(&Bench::of(&home), "network", &["start it now (`hermes cron run a1b2c3d4e5f6`)"]);
    let hourly = hermes(Job::agent("Parcels").cron("0 * * * *"), 20, Run::failed("RuntimeError: HTTP 503: try later"));
    assert!(!advice(&Bench::of(&hourly)).1.unwrap_or_default().contains("start it now"));
}
