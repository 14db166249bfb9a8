use chrono::Weekday;

use super::book::{Phrasebook, Tally};
use crate::report::diary::attention::Standing;
use crate::say::{Say, Voice};
use crate::text::count;

pub static PHRASEBOOK: Phrasebook = Phrasebook {
    pick: |words| words.en,

    colon: ": ",
    comma: ", ",
    list_comma: ", ",
    full_stop: ".",
    space: " ",
    quoted: |text| format!("“{text}”"),
    aside: |text| format!(" ({text})"),
    and_more: |names, more| format!("{names} and {more} more"),
    scheduler: "The scheduler",

    title: |days| format!("Diary for {days}"),
    weekday: |day| match day {
        Weekday::Mon => "Mon",
        Weekday::Tue => "Tue",
        Weekday::Wed => "Wed",
        Weekday::Thu => "Thu",
        Weekday::Fri => "Fri",
        Weekday::Sat => "Sat",
        Weekday::Sun => "Sun",
    },
    range: |from, to| format!("{from} to {to}"),
    until: |time| format!("until {time}"),
    day_length: |hours| format!("{hours} hours, as the clocks changed"),

    jobs_need_you: |jobs| format!("{} {} you.", count(jobs, "job"), if jobs == 1 { "needs" } else { "need" }),
    scheduler_needs_you: "The scheduler needs you.",
    no_evidence: "No run is on record, so nothing is known to be healthy.",
    unverified: "Nothing is known to need you, but the records are too thin to be sure.",
    settled: "There was trouble, but nothing needs you now.",
    healthy: "All went well.",
    runs_on_record: |runs| format!("{} on record", count(runs, "run")),
    tally: |tally, runs| match tally {
        Tally::Reported => format!("{runs} reported"),
        Tally::Quiet => format!("{runs} quiet on purpose"),
        Tally::StatusOnly => format!("{runs} successful by status alone"),
        Tally::InDoubt => format!("{runs} in doubt"),
        Tally::WentWrong => format!("{runs} went wrong"),
        Tally::Running => format!("{runs} still running"),
        Tally::Skipped => format!("{runs} skipped"),
        Tally::Unrecognised => format!("{runs} not understood"),
    },

    needs_you: "Needs you",
    no_action: "No action needed",
    standing: |standing| match standing {
        Standing::New => "New",
        Standing::Ongoing => "Ongoing",
        Standing::Acknowledged => "Acknowledged",
        Standing::Recovered => "Recovered",
        Standing::Ended => "Ended without a good run",
    },
    since: |time| format!("since {time}"),
    runs_hit: |runs| count(runs, "run"),
    spells: |spells| format!("{spells} separate times"),
    back_to_normal: "Back to normal",
    more_open: |entries| format!("{entries} more, still open"),
    more_settled: |entries| format!("{entries} more, over or acknowledged"),

    produced: "Produced",
    latest_of: |reports| format!("latest of {reports}"),
    not_delivered: "not delivered",
    in_doubt: "in doubt",
    text_not_kept: "Finished, with no text on record",
    more_produced: |jobs, reports| format!("{} more, with {}", count(jobs, "job"), count(reports, "report")),

    quiet: "Quiet and alive",
    alive: |runs, last| format!("{} with nothing to say, last at {last}", count(runs, "run")),
    last_spoke: |time| format!("last spoke {time}"),
    more_quiet: |jobs, runs| format!("{} more, with {}", count(jobs, "job"), count(runs, "quiet run")),

    absent: "Due and absent",
    missed: |slots, when| format!("{} never came, due {when}", count(slots, "run")),
    more_absent: |jobs, slots| format!("{} more, with {}", count(jobs, "job"), count(slots, "absent run")),

    spending: "Tokens and cost",
    tokens: "Tokens",
    cost: "Cost",
    of_usual: |percent, usual| format!("{percent:.0}% of the usual {usual}"),
    no_usual: "too few earlier days to compare",
    top_spender: |job, percent| format!("most by {job} ({percent:.0}%)"),

    unseen: "Could not be seen",
    last_record: |time| format!("The last run before this is from {time}. For a copy, pass `--now latest`."),
    damaged: "Damaged, so runs may be missing",
    skipped: |records| format!("{} could not be read.", count(records, "record")),
    unrecognised: |runs| format!("{} had a status that is not recognised.", count(runs, "run")),
    unaccounted: "Due by the present schedule with no run on record, though no miss is proven",
    lacking: "Not checked, for lack of",
    need: |need, runs| format!("{} ({})", need.say(Voice::PLAIN), count(runs, "run")),
    unproven: "An absent run could go unnoticed in",
    ignored: "Found, and ignored by the config",
};
