use super::{Case, looked_up};
use crate::builder::{Era, Home, Job, JobHandle, Level, LogLine, Run, Store, days, hours, minutes, seconds};

fn good() -> Run {
    Run::answered("High water is 4.2 m.").call(looked_up())
}

fn case(code: &'static str, fires: Home, look_alike: Home) -> Case {
    Case { code, fires, look_alike, config: "", verdict: None }
}

/// A daily job with three good runs, and whatever `then` adds.
fn daily(then: impl FnOnce(&mut Home, &JobHandle)) -> Home {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("Tide table"));
    home.runs(&job, 3, good());
    then(&mut home, &job);
    home
}

/// Three good runs, then these.
fn then(runs: Vec<Run>) -> Home {
    daily(|home, job| runs.into_iter().for_each(|run| drop(home.run(job, run))))
}

pub fn cases() -> Vec<Case> {
    [of_slots(), of_records(), of_trends(), of_alerts(), of_definitions(), of_rules()].into_iter().flatten().collect()
}

fn of_definitions() -> Vec<Case> {
    let beside = |job: Job| daily(|home, _| drop(home.add(job.created("2026-10-03 08:00"))));
    let yearly = || Job::script("Count").cron("0 7 1 1 *");
    vec![
        case("bad-job", beside(yearly().script_file("count.py --all")), beside(yearly().script_file("daily count.py"))),
        case("bad-job", beside(yearly().deliver_to("telegarm:12")), beside(yearly().deliver_to("ntfy:news"))),
        case(
            "bad-job",
            beside(Job::agent("Tide table").id("copy")),
            beside(Job::agent("Tide table").id("own").local()),
        ),
        case("bad-job", beside(yearly().cron("0 7 31 2 *")), beside(yearly().cron("0 7 29 2 *"))),
    ]
}

fn of_slots() -> Vec<Case> {
    let paused = daily(|home, job| {
        home.pause(job, "2026-10-03 12:00");
        home.set_now("2026-10-09 12:00");
    });
    let made_hourly = daily(|home, job| {
        home.edit(job, "2026-10-03 12:30", |job| job.cron("0 * * * *"));
        home.runs(job, 4, good());
    });
    let mut weekends_added = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
    let job = weekends_added.add(Job::script("Export").cron("0 9 * * 1-5"));
    weekends_added.run_until(&job, "2026-10-14 00:00", |_| Run::answered("ok"));
    weekends_added.edit(&job, "2026-10-14 00:00", |job| job.cron("0 9 * * *"));
    weekends_added.runs(&job, 6, Run::answered("ok"));
    let mut drifting = Home::new(Era::V0_19);
    let job = drifting.add(Job::script("Export").every(minutes(30)));
    drifting.runs(&job, 30, Run::answered("ok").took(minutes(9)));
    let down = |from, to| {
        daily(|home, job| {
            home.outage(from, to);
            home.runs(job, 2, good());
        })
    };
    let half_hourly = |took| {
        let mut home = Home::new(Era::V0_19);
        let job = home.add(Job::script("Export").cron("*/30 * * * *"));
        home.runs(&job, 3, Run::answered("ok"));
        home.run(&job, Run::answered("ok").took(took));
        home.run(&job, Run::answered("ok"));
        home
    };
    let in_flight = |waited| {
        let mut home = then(vec![Run::in_flight()]);
        home.set_now(home.now() + waited);
        home
    };
    let again_at = |when| then(vec![good().took(seconds(10)), good().at(when), good()]);
    let skipping = || then(vec![good().at("2026-10-06 09:00")]);
    vec![
        case("missed-run", skipping(), paused),
        case("missed-run", skipping(), made_hourly),
        case("missed-run", skipping(), weekends_added),
        case("late-run", then(vec![good().late(minutes(20))]), drifting),
        case(
            "late-run",
            then(vec![good().late(minutes(20))]),
            then(vec![good().manual().at("2026-10-03 15:17"), good()]),
        ),
        case(
            "scheduler-outage",
            down("2026-10-04 06:00", "2026-10-04 14:00"),
            down("2026-10-03 12:00", "2026-10-03 20:00"),
        ),
        case("overlap", half_hourly(minutes(40)), half_hourly(minutes(25))),
        case("overlap", again_at("2026-10-04 09:01"), again_at("2026-10-04 09:40")),
        case("stuck-run", in_flight(hours(5)), in_flight(minutes(30))),
    ]
}

fn of_records() -> Vec<Case> {
    let ledger_of = |run: Run| daily(|home, job| drop(home.runs(job, 3, run))).only(&[Store::Jobs, Store::Ledger]);
    let mut pruned = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Outputs]);
    let job = pruned.add(Job::script("Export").cron("0 * * * *"));
    pruned.runs(&job, 70, Run::answered("ok"));
    let ledger_without = |lost: std::ops::Range<usize>| {
        let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
        let job = home.add(Job::agent("Tide table"));
        for day in 0..10 {
            home.run(&job, if lost.contains(&day) { good().absent_from(Store::Ledger) } else { good() });
        }
        home
    };
    let mut paused_before_a_reset = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
    let [paused, active] = ["Old gauge", "New gauge"].map(|name| paused_before_a_reset.add(Job::agent(name)));
    paused_before_a_reset.runs(&paused, 3, good().absent_from(Store::Ledger));
    paused_before_a_reset.pause(&paused, "2026-10-03 12:00");
    paused_before_a_reset.runs(&active, 4, good().absent_from(Store::Ledger));
    paused_before_a_reset.runs(&active, 3, good());
    let removed = |days_apart: i64| {
        let mut home = Home::new(Era::V0_19).only(&[Store::Jobs, Store::Ledger]);
        for number in 0..3 {
            let job = home.add(Job::agent(&format!("Gauge {number}")));
            let when = home.time("2026-10-05 12:00") + days(number * days_apart);
            home.run_until(&job, when, |_| good());
            home.remove(&job, when);
        }
        home
    };
    vec![
        case("records-missing", ledger_of(good().absent_from(Store::Ledger)), pruned),
        case("records-missing", ledger_without(3..7), ledger_without(0..4)),
        case("records-missing", ledger_without(2..5), paused_before_a_reset),
        case("jobs-vanished", removed(0), removed(3)),
    ]
}

/// Two lifetimes of a gateway that logs an error each hour of the evening.
fn evenings(worn: bool) -> Home {
    let mut home = Home::new(Era::V0_21).only(&[Store::Logs]);
    for day in 0..3 {
        let midnight = home.time("2026-10-01 00:10") + days(day);
        for hour in 15..23 {
            let error = LogLine::new(Level::Error, "gateway.run", "Agent error").traceback("RecursionError: too deep");
            home.log(midnight + hours(hour), error);
            if !worn {
                home.log(
                    midnight + hours(hour) + minutes(9),
                    LogLine::new(Level::Info, "agent", "Turn ended: reason=text_response(finish_reason=stop)"),
                );
            }
        }
        home.gateway_stops(midnight + hours(23));
        home.gateway_starts(midnight + hours(23) + minutes(1));
    }
    home
}

/// Lifetimes in which a daily job works for two days and fails for two.
fn tiring(job: Job, error: &str, lifetimes: i64) -> Home {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(job);
    for lifetime in 0..lifetimes {
        home.runs(&job, 2, Run::answered("ok"));
        home.runs(&job, 2, Run::failed(error));
        let noon = home.time("2026-10-04 12:00") + days(4 * lifetime);
        home.outage(noon, noon + minutes(1));
    }
    home.run(&job, Run::answered("ok"));
    home
}

/// A job whose input tokens are a function of the run's number.
fn reading(runs: u32, tokens: fn(u32) -> u32) -> Home {
    let mut home = Home::new(Era::V0_19);
    let job = home.add(Job::agent("Tide table").cron("0 * * * *"));
    (0..runs).for_each(|number| drop(home.run(&job, good().tokens(tokens(number), 100))));
    home
}

fn of_trends() -> Vec<Case> {
    let tokens = |counts: [u32; 8]| then(counts.map(|count| good().tokens(count * 1000, 100)).to_vec());
    let silent = |runs| then(vec![Run::silent().call(looked_up()); runs]);
    let must_speak = "[[job]]\nmatch = '*'\nmax_silence = '0s'";
    vec![
        case("silent-gap", silent(9), silent(5)),
        Case { config: must_speak, ..case("silent-gap", silent(1), silent(0)) },
        case("context-growth", tokens([20, 23, 27, 30, 34, 37, 41, 44]), tokens([20, 21, 20, 21, 44, 45, 44, 46])),
        case("context-growth", reading(100, |n| 9000 + 120 * n), reading(100, |n| 9000 + n + n / 50 * 9000)),
        case(
            "context-growth",
            reading(24, |n| 8000 + 700 * n + n % 3 * 2500),
            reading(100, |n| 4000 + n * n * 7919 % 9001),
        ),
        case("recurring", marked("F+F+F+"), marked("FFFF++")),
        case("recurring", asleep(3), asleep(2)),
        case("wear-out", evenings(true), evenings(false)),
        case("wear-out", tiring(Job::agent("Tides"), "MemoryError", 3), tiring(Job::agent("Tides"), "MemoryError", 2)),
        case(
            "wear-out",
            tiring(Job::script("Export"), "Script execution failed: [Errno 12] Cannot allocate memory", 3),
            tiring(Job::script("Export"), "Script exited with code 1\nstderr:\nthe gauge is not ready", 3),
        ),
    ]
}

/// One run a mark: `+` is good and `F` failed.
fn marked(marks: &str) -> Home {
    then(marks.chars().map(|mark| if mark == '+' { good() } else { Run::failed("RuntimeError: no tide") }).collect())
}

/// The scheduler is down for some hours on each of the last nights, and up again at the end.
fn asleep(nights: u32) -> Home {
    let mut home = Home::new(Era::V0_21);
    for day in 6 - nights..6 {
        home.outage(&*format!("2026-10-0{day} 01:30"), &*format!("2026-10-0{day} 05:10"));
    }
    let job = home.add(Job::script("Gauge").cron("0 */2 * * *"));
    home.run_until(&job, "2026-10-05 12:30", |_| Run::silent());
    home
}

/// Twelve hourly failures, of which no store says whether they were told. Recent releases tell of two.
fn unlogged(era: Era) -> Home {
    let mut home = Home::new(era).only(&[Store::Jobs, Store::Outputs]);
    let job = home.add(Job::agent("Tide table").cron("0 * * * *"));
    home.runs(&job, 3, good());
    home.runs(&job, 12, Run::failed("RuntimeError: the gauge is dry"));
    home
}

fn of_alerts() -> Vec<Case> {
    let failing = |runs| vec![Run::failed("RuntimeError: the gauge reads 9 m, over its limit"); runs];
    let other = || vec![Run::failed("RuntimeError: HTTP 401: key revoked")];
    let saying = |text: &str| then(vec![Run::answered(text).call(looked_up()); 8]);
    vec![
        case("noisy-alert", then(failing(7)), then(failing(4))),
        case("noisy-alert", unlogged(Era::V0_19), unlogged(Era::V0_21)),
        case(
            "noisy-alert",
            saying("🚨 The north pier is over its limit."),
            saying("No alert today: the piers are calm."),
        ),
        case(
            "masked-incident",
            then([failing(8), other()].concat()),
            then([failing(8), vec![good()], other()].concat()),
        ),
    ]
}

fn of_rules() -> Vec<Case> {
    let slow = || good().took(seconds(50));
    let config = "[[alert]]\nname = 'dawdling'\nmetric = 'duration'\nabove = '40s'\nfor = 2";
    vec![Case { config, ..case("alert-open", then(vec![slow(), slow()]), then(vec![slow(), slow(), good(), slow()])) }]
}
