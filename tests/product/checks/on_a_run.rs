use super::{Case, looked_up};
use crate::builder::{Era, Home, Job, Run, Store, hours, minutes, seconds, tools};

const REFUSED: &str = "curl: (7) Failed to connect to tides.example.com port 443: Connection refused";
const CRASH: &str = "Traceback (most recent call last):\n  File \"gauge.py\", line 4, in <module>\nKeyError: 'height'";
const CURL: &str = "curl -sS https://tides.example.com/today";

fn report() -> Run {
    Run::answered("High water is 4.2 m at the north pier.").call(looked_up())
}

fn home(era: Era, job: Job, runs: impl IntoIterator<Item = Run>) -> Home {
    let mut home = Home::new(era);
    let job = home.add(job);
    runs.into_iter().for_each(|run| drop(home.run(&job, run)));
    home
}

fn one(run: Run) -> Home {
    home(Era::V0_21, Job::agent("Tide table"), [run])
}

/// Six different, healthy reports, and then these runs.
fn after_a_habit(runs: impl IntoIterator<Item = Run>) -> Home {
    let usual =
        (1..=6).map(|day| Run::answered(format!("High water is 4.{day} m.")).call(looked_up()).took(seconds(30)));
    home(Era::V0_21, Job::agent("Tide table"), usual.chain(runs))
}

fn later(mut home: Home, by: chrono::TimeDelta) -> Home {
    home.set_now(home.now() + by);
    home
}

fn case(code: &'static str, verdict: &'static str, fires: Home, look_alike: Home) -> Case {
    Case { code, fires, look_alike, config: "", verdict: Some(verdict) }
}

pub fn cases() -> Vec<Case> {
    [of_the_record(), of_tools(), of_the_answer(), of_habits(), of_delivery()].into_iter().flatten().collect()
}

fn of_the_record() -> Vec<Case> {
    let old = |run| home(Era::V0_13, Job::agent("Tide table"), [run]).only(&[Store::Outputs]);
    let booked_wrongly = one(report().ledger_status("unknown"));
    vec![
        case("run-failed", "failed", one(Run::failed("RuntimeError: HTTP 500")), one(Run::cancelled())),
        case("run-interrupted", "interrupted", one(Run::owner_died()), one(Run::in_flight())),
        case("no-answer", "silent_success", old(Run::empty()), one(report().answer_not_saved())),
        case(
            "no-answer",
            "silent_success",
            one(Run::answered("Let me open the gauge page:")),
            one(Run::answered("Let me know: 4.2 m.")),
        ),
        case("stores-disagree", "ok", booked_wrongly, one(report().absent_from(Store::Sessions))),
        case("cut-off", "degraded", one(report().cut_off()), one(report())),
        case(
            "iteration-limit",
            "degraded",
            one(report().iteration_limit()),
            one(report().calls((0..40).map(|_| looked_up()))),
        ),
    ]
}

fn of_tools() -> Vec<Case> {
    let refused = || tools::terminal_exit(CURL, 7, REFUSED);
    let said = |text: &str| Run::answered(text);
    let saved = || tools::write_file("tides.md", "calm");
    let monitor = |run| home(Era::V0_21, Job::agent("Pier uptime"), [run]);
    let script = |name, text: String| home(Era::V0_21, Job::script(name), [Run::answered(text)]);
    let rejected = || {
        tools::error("terminal", serde_json::json!({"command": "./gauge"}), "timeout 900 exceeds the maximum of 600")
    };
    let too_slow = tools::terminal_exit("./gauge", 124, "timed out");
    let cut = || tools::truncated("./tide-gauge --all", "4.2 4.1", "3.9");
    let zeros = "Readings: 0\nPiers: 0\nHighest: 0.0 m";
    vec![
        case(
            "tools-failed",
            "silent_success",
            one(said("A calm day.").calls([refused(), refused(), saved()])),
            one(said("4.2 m.").calls([refused(), tools::terminal(CURL, "4.2")])),
        ),
        case(
            "tools-failed",
            "silent_success",
            monitor(Run::silent().call(refused())),
            monitor(said("The pier site is down: connection refused.").call(refused())),
        ),
        case(
            "tools-failed",
            "silent_success",
            one(said("Done.").call(tools::delegate("Read the gauge", [refused()], "Finished."))),
            one(Run::silent().call(tools::terminal_exit("grep surge gauge.log", 1, ""))),
        ),
        case(
            "tools-failed",
            "silent_success",
            one(said("Cleared.").call(tools::pending_approval("./purge --all"))),
            one(report().call(tools::blocked("rm -r /tmp/gauge"))),
        ),
        case(
            "tools-failed",
            "silent_success",
            one(said("Calm.").call(tools::terminal("python3 gauge.py", CRASH))),
            one(said("One crash.").call(tools::terminal("tail gauge.log", CRASH))),
        ),
        case(
            "tools-failed",
            "degraded",
            one(report().call(tools::terminal_exit("./publish", 1, "HTTP 502"))),
            one(said("4.2 m.").calls([
                tools::web_extract("https://example.com/a", "4.2"),
                tools::web_extract_error("https://example.com/b", "403"),
            ])),
        ),
        case(
            "script-error",
            "silent_success",
            one(Run::silent().script_error("Script exited with code 1")),
            one(said("No errors.").script_output("errors: 0")),
        ),
        case(
            "script-error",
            "degraded",
            one(report().script_error("Script exited with code 1")),
            script("Export", "3 files, 0 errors".into()),
        ),
        case(
            "script-error",
            "silent_success",
            script("Export", CRASH.into()),
            script("Error log digest", format!("1 crash today:\n{CRASH}")),
        ),
        case(
            "tool-missing",
            "silent_success",
            one(said("Calm.").call(tools::unknown_tool("tide_lookup"))),
            one(said("4.2 m.").calls([tools::unknown_tool("terminals"), looked_up()])),
        ),
        case(
            "tool-missing",
            "degraded",
            one(report().missing_skill("tides")),
            home(Era::V0_21, Job::agent("Tide table").skill("tides"), [report()]),
        ),
        case(
            "truncated-output",
            "degraded",
            one(said("Mostly 4 m.").call(cut())),
            one(said("Mostly 4 m.").calls([cut(), tools::terminal("./tide-gauge --max", "4.2")])),
        ),
        case("hollow-output", "silent_success", one(said(zeros).call(cut())), one(said(zeros).call(looked_up()))),
        case(
            "misdiagnosed",
            "silent_success",
            one(said("The gauge timed out.").call(rejected())),
            one(said("4.2 m; one try timed out.").calls([too_slow, looked_up()])),
        ),
        case(
            "retry-storm",
            "silent_success",
            one(said("Calm.").calls((0..5).map(|_| refused()))),
            one(report().calls((0..8).map(|_| tools::terminal("./status", "pending")))),
        ),
    ]
}

fn of_the_answer() -> Vec<Case> {
    let said = |text: &str| one(Run::answered(text).call(looked_up()));
    let figures = "- North pier: 4.2 m\n- South pier: 3.9 m\n- Harbour: 4.0 m";
    let with = |config, case: Case| Case { config, ..case };
    let expect = "[[job]]\nmatch = 'tide*'\nexpect = { json_keys = ['pier.height'], contains = ['north'], tools = ['terminal'], max_length = 60 }";
    vec![
        case(
            "error-as-answer",
            "silent_success",
            said("API call failed after 3 retries: HTTP 500"),
            said("Use this form:\n```\n<tool_call>{}</tool_call>\n```"),
        ),
        case(
            "admitted-failure",
            "silent_success",
            said("## Tides\n\nUnable to load the gauge page.\n\n[SILENT]"),
            said("The first request failed; the second attempt worked. 4.2 m."),
        ),
        case(
            "admitted-failure",
            "silent_success",
            said("潮汐数据获取失败，今天没有预报。"),
            said("全部站点抓取成功，无失败。"),
        ),
        case(
            "partial-work",
            "degraded",
            said(&format!("{figures}\n\nI couldn't fetch the wind, so that part is left out.")),
            said(&format!("{figures}\n\nIf the ferry cannot dock, use the bridge.")),
        ),
        case(
            "hollow-output",
            "degraded",
            said("North: N/A\nSouth: null\nHarbour: {{height}}"),
            said("Errors: none\nWarnings: none\nActions: none"),
        ),
        with(
            "[keywords]\nveto = 'never'\nexpected = ['0 errors']",
            case("keyword-hit", "degraded", said("4.2 m, with one exception."), said("4.2 m, 0 errors.")),
        ),
        with(
            expect,
            case(
                "expectation-failed",
                "silent_success",
                said(r#"{"pier": {"level": 4.2}, "at": "north"}"#),
                said(r#"Here: {"pier": {"height": 4.2}, "at": "north"}"#),
            ),
        ),
        with(
            "[[job]]\nmatch = '*'\nexpect.min_length = 10",
            case("expectation-failed", "degraded", said("4.2"), one(Run::silent().call(looked_up()))),
        ),
    ]
}

fn of_habits() -> Vec<Case> {
    let constant = || Run::answered("Time to read the gauge.");
    let again = || Run::answered("High water is 4.6 m.").call(looked_up());
    let always = |run: Run| home(Era::V0_21, Job::agent("Reminder"), vec![run; 8]);
    vec![
        case("stale-output", "degraded", after_a_habit([again(), again()]), always(constant())),
        case("stale-output", "degraded", after_a_habit(vec![again(); 9]), after_a_habit([again()])),
        case(
            "no-work",
            "degraded",
            after_a_habit([Run::answered("High water is 5 m.")]),
            after_a_habit([Run::answered("5 m.").script_output("5")]),
        ),
        case("slow-run", "ok", after_a_habit([report().took(minutes(4))]), always(report().took(minutes(4)))),
    ]
}

fn of_delivery() -> Vec<Case> {
    let long = "- North pier: 4.2 m and rising fast\n".repeat(7);
    let exact = |text: &str| home(Era::V0_19, Job::agent("Tide table"), [Run::answered(text).call(looked_up())]);
    let queued = || one(report().delivery_queued());
    vec![
        case(
            "delivery-failed",
            "undelivered",
            one(report().delivery_failed("bot was removed")),
            home(Era::V0_21, Job::agent("Tide table").local(), [report()]),
        ),
        case("delivery-stuck", "undelivered", later(queued(), hours(2)), queued()),
        case(
            "swallowed-report",
            "undelivered",
            exact(&format!("{long}\n[SILENT]")),
            exact(&format!("{long}\nNo change since yesterday.\n[SILENT]")),
        ),
        case("leaked-marker", "ok", exact("**[SILENT]**"), exact("The bot answered [SILENT] twice today.")),
    ]
}
