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
    [
        of_the_record(),
        of_tools(),
        of_asides(),
        of_needed_calls(),
        of_stack_traces(),
        of_the_answer(),
        of_wording(),
        of_habits(),
        of_delivery(),
        of_sub_agents(),
    ]
    .into_iter()
    .flatten()
    .collect()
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

/// Calls that work after the real work has failed.
fn of_asides() -> Vec<Case> {
    use serde_json::json;
    let refused = || tools::terminal_exit(CURL, 7, REFUSED);
    let crashed = || tools::terminal_exit("./gauge", 1, CRASH);
    let disk = || tools::terminal("df -h", "/srv 61%");
    let sent = || tools::returning("send_message", json!({"message": "Calm."}), json!({"success": true}));
    let browsed = |error| {
        let navigated = tools::error("browser_navigate", json!({"url": "https://tides.example.com"}), error);
        one(Run::answered("Calm.").calls([navigated, tools::returning("browser_snapshot", json!({}), json!({}))]))
    };
    let listed = |error| one(Run::silent().call(tools::terminal_exit("ls /mnt/pier", 2, error)));
    let asked = |prompt| {
        let run = Run::answered("The pier site is down.").call(refused());
        home(Era::V0_21, Job::agent("Pier").prompt(prompt), [run])
    };
    let lost = |fires, look_alike| case("tools-failed", "silent_success", fires, look_alike);
    vec![
        lost(
            one(Run::silent().calls([crashed(), tools::terminal("pip install tides", ""), disk()])),
            one(Run::answered("The disk is 61% full, with 80 GB free.").calls([crashed(), disk()])),
        ),
        lost(
            one(Run::answered("Sent.").calls([refused(), sent()])),
            one(Run::answered("Sent.").calls([tools::terminal_exit("./notify calm", 1, "HTTP 502"), sent()])),
        ),
        lost(browsed("net::ERR_NAME_NOT_RESOLVED"), browsed("Timeout 30000ms exceeded")),
        lost(listed("ls: /mnt/pier: Stale file handle"), listed("ls: /mnt/pier: No such file or directory")),
        lost(asked("Copy today's tides from the pier site."), asked("Tell me when the pier site is down.")),
    ]
}

/// Calls that went wrong, where the job needed them and where it did not.
fn of_needed_calls() -> Vec<Case> {
    use serde_json::json;
    let pushed = || tools::terminal("git push", "main -> main");
    let broken = |command| tools::terminal_exit(command, 127, "command not found");
    let saved = |calls: Vec<_>| home(Era::V0_21, Job::agent("Chart backup"), [Run::answered("All safe.").calls(calls)]);
    let asked = |prompt, runs: Vec<Run>| home(Era::V0_21, Job::agent("Pier").prompt(prompt), runs);
    let looked = || vec![report().call(broken("gh repo view"))];
    let unwritten = |path| one(report().call(tools::error("write_file", json!({"path": path}), "Permission denied")));
    let long = |command| saved(vec![tools::truncated(command, "chart 1", "chart 900")]);
    let unwell = || tools::terminal(CURL, "<html><head><title>503 Service Unavailable</title></head></html>");
    let helped = |goal| {
        let result = json!({"results": [{"status": "completed", "summary": "Calm.", "tool_trace": []}]});
        one(Run::answered("A calm day.").call(tools::returning("delegate_task", json!({"goal": goal}), result)))
    };
    let without_search = |run: Run| one(run.call(tools::unknown_tool("web_search")));
    let replaced = Run::answered("4.2 m.").calls([tools::unknown_tool("web_search"), tools::terminal(CURL, "4.2")]);
    let silences = || (0..3).map(|_| Run::silent()).collect();
    let partly = |fires, look_alike| case("tools-failed", "degraded", fires, look_alike);
    let lost = |fires, look_alike| case("tools-failed", "silent_success", fires, look_alike);
    vec![
        partly(saved(vec![pushed(), broken("./upload")]), saved(vec![pushed(), broken("./tidy")])),
        partly(asked("Read the gauge, then run gh repo view.", looked()), asked("Read the gauge.", looked())),
        partly(unwritten("reports/today.md"), unwritten("memory/today.md")),
        lost(
            one(Run::answered("A calm day.").call(unwell())),
            asked("Tell me when the pier site is down.", vec![Run::answered("It answers 503.").call(unwell())]),
        ),
        lost(helped("Search for today's tides"), helped("Put this into French: calm")),
        case("tool-missing", "degraded", without_search(report()), one(replaced)),
        case("truncated-output", "degraded", long("git log --stat"), long("git add -A && git commit -m charts")),
        case(
            "no-work",
            "degraded",
            asked("Search for harbour notices.", silences()),
            asked("On my birthday, greet me.", silences()),
        ),
    ]
}

fn of_stack_traces() -> Vec<Case> {
    let printed = |text: &str| home(Era::V0_21, Job::script("Export"), [Run::answered(text)]);
    let fed = |name| home(Era::V0_21, Job::agent(name), [Run::answered("Noted.").script_output(CRASH)]);
    let lost = |fires, look_alike| case("script-error", "silent_success", fires, look_alike);
    vec![
        lost(fed("Tide table"), fed("Pump log digest")),
        lost(
            printed(&format!("Error reading pump.log:\n{CRASH}")),
            printed(&format!("New errors in pump.log:\n{CRASH}")),
        ),
        lost(
            printed("RangeError: bad tide\n    at read (/srv/gauge.js:8:3)"),
            printed("Seen: 2 RangeError\n  at noon"),
        ),
    ]
}

fn of_wording() -> Vec<Case> {
    let said = |text: &str| one(Run::answered(text).call(looked_up()));
    let hollow = |fires, look_alike| case("hollow-output", "degraded", said(fires), said(look_alike));
    let partial = |fires, look_alike| case("partial-work", "degraded", said(fires), said(look_alike));
    let swallowed = |fires: &str, look_alike: &str| {
        let silent = |text| said(&format!("{text}\n\n[SILENT]"));
        case("swallowed-report", "undelivered", silent(fires), silent(look_alike))
    };
    let fares = "- The morning ferry to the islands now costs 14 euros\n".repeat(4);
    let notice = "The harbour master has closed the north pier for repairs to the mooring posts. ".repeat(3);
    vec![
        hollow("High: None\nLow: None\nWind: None", "Meetings: None\nParcels: None\nBills: None"),
        hollow("气温：暂无\n湿度：暂无\n风力：暂无", "告警：暂无\n待办：暂无\n会议：暂无"),
        hollow("Title: tides\nNorth: n/a\nSouth: n/a\nEast: n/a", "Sea: rough\nNorth: n/a\nSouth: n/a\nEast: n/a"),
        hollow("Tides\n- High:\n- Low:\n- Wind:", "Fill in\n- Done:\n- Planned:\n- Stuck on:"),
        hollow("Fee: [AMOUNT]\nBoat: [boat name]\nPier: <pier>", "North: [open]\nSouth: [closed]\nEast: [closed]"),
        hollow("At {{pier}} it is {{height}} by {{hour}}.", "Write `{{pier}}`, `{{height}}` or `{{hour}}`."),
        hollow(
            "```json\n{\"day\": \"2026-03-01\", \"north\": null, \"south\": null, \"east\": null}\n```",
            "{\"day\": \"2026-03-01\", \"error\": null, \"warning\": null, \"next\": null}",
        ),
        partial("Copied 7 of 9 charts; two could not be downloaded.", "Copied 7 of 9 charts; two were current."),
        partial(
            "Wind is unavailable, but here's the rest.\n\n- Calm sea",
            "Ana is unavailable, but the rest can sail.",
        ),
        partial("4.2 m.\n\nThe gauge feed was down, so I used yesterday's reading.", "4.2 m. The tide was down a bit."),
        case(
            "admitted-failure",
            "silent_success",
            said("Chart check: the portal is not available."),
            said("Chart check: the new atlas is not available for purchase."),
        ),
        swallowed(
            &format!("No new routes, but some fares fell:\n{fares}"),
            &format!("No new routes, but I compared these:\n{fares}"),
        ),
        swallowed(&format!("{notice}Your boat must be moved."), &format!("{notice}That is not news, and must wait.")),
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

fn of_sub_agents() -> Vec<Case> {
    let goal = || serde_json::json!({"goal": "Read the gauges"});
    let sent_off =
        || tools::returning("delegate_task", goal(), serde_json::json!({"status": "dispatched", "mode": "background"}));
    let awaited = || tools::delegate("Read the gauges", [looked_up()], "4.2 m");
    let said = || Run::answered("The gauges are being read.");
    vec![
        case("no-answer", "silent_success", one(said().call(sent_off())), one(said().call(awaited()))),
        case("no-answer", "degraded", one(report().call(sent_off())), one(report().call(awaited()))),
    ]
}
