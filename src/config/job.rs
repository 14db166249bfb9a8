//! `[[job]]` entries, and what they add up to for one job.

use std::str::FromStr;

use serde::Deserialize;

use super::{Duration, JobPattern, KeywordsSection, Parsed, Pattern, Veto};
use crate::history::{Job, Schedule};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobSection {
    #[serde(rename = "match")]
    pub pattern: JobPattern,
    #[serde(default)]
    expected: Vec<Pattern>,
    #[serde(default)]
    expected_tool_errors: Vec<Pattern>,
    role: Option<JobRole>,
    veto: Option<Veto>,
    max_silence: Option<Duration>,
    #[serde(default)]
    pub(super) ignore: Vec<toml::Spanned<String>>,
    #[serde(default)]
    expect: Expect,
    diary: Option<bool>,
    diary_line: Option<Pattern>,
    schedule: Option<Parsed<ReadableSchedule>>,
}

/// What a job is for, which decides whose failures its answers speak of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum JobRole {
    /// It watches something else, whose faults are its news.
    Monitor,
    /// Its answer is its product.
    Report,
    /// It exists to push, send or change something.
    Action,
    /// It says much the same each time, and may ask things of its reader.
    Reminder,
}

/// What a job's answer must hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub contains: Vec<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub json_keys: Vec<String>,
    pub tools: Vec<String>,
    pub max_tokens: Option<u64>,
    pub artifact: Option<String>,
}

/// The settings in force for one job.
#[derive(Debug)]
pub struct JobRules {
    pub keywords: Option<Pattern>,
    pub expected: Vec<Pattern>,
    pub expected_tool_errors: Vec<Pattern>,
    /// `None` where the job's name and prompt are to tell.
    pub role: Option<JobRole>,
    pub veto: Veto,
    /// The job's own limit, in seconds.
    pub max_silence: Option<f64>,
    /// Codes of checks.
    ignore: Vec<String>,
    pub expect: Expect,
    /// Whether the diary tells of its reports and changes. It tells of its trouble either way.
    pub in_diary: bool,
    /// Picks the line of a report that the diary quotes.
    pub diary_line: Option<Pattern>,
    /// For a job whose source records none.
    pub schedule: Option<Schedule>,
}

impl JobRules {
    pub fn ignores(&self, code: &str) -> bool {
        self.ignore.iter().any(|ignored| ignored == code)
    }

    /// Later entries win per key; lists append.
    pub(super) fn new(keywords: &KeywordsSection, entries: &[JobSection], job: &Job) -> JobRules {
        let mut rules = JobRules {
            keywords: keywords.words.clone(),
            expected: keywords.expected.clone(),
            expected_tool_errors: Vec::new(),
            role: None,
            veto: keywords.veto,
            max_silence: None,
            ignore: Vec::new(),
            expect: Expect::default(),
            in_diary: true,
            diary_line: None,
            schedule: None,
        };
        for entry in entries.iter().filter(|entry| entry.pattern.matches(job)) {
            rules.expected.extend_from_slice(&entry.expected);
            rules.expected_tool_errors.extend_from_slice(&entry.expected_tool_errors);
            rules.role = entry.role.or(rules.role);
            rules.veto = entry.veto.unwrap_or(rules.veto);
            rules.max_silence = entry.max_silence.map(|limit| limit.0).or(rules.max_silence);
            rules.ignore.extend(entry.ignore.iter().map(|code| code.get_ref().clone()));
            rules.expect.add(&entry.expect);
            rules.in_diary = entry.diary.unwrap_or(rules.in_diary);
            rules.diary_line = entry.diary_line.clone().or(rules.diary_line);
            rules.schedule = entry.schedule.as_ref().map(|schedule| schedule.0.0.clone()).or(rules.schedule);
        }
        rules
    }
}

impl Expect {
    fn add(&mut self, later: &Expect) {
        self.contains.extend_from_slice(&later.contains);
        self.json_keys.extend_from_slice(&later.json_keys);
        self.tools.extend_from_slice(&later.tools);
        self.min_length = later.min_length.or(self.min_length);
        self.max_length = later.max_length.or(self.max_length);
        self.max_tokens = later.max_tokens.or(self.max_tokens);
        self.artifact = later.artifact.clone().or(self.artifact.take());
    }
}

#[derive(Debug)]
struct ReadableSchedule(Schedule);

impl FromStr for ReadableSchedule {
    type Err = String;

    fn from_str(text: &str) -> Result<ReadableSchedule, String> {
        match Schedule::parse(text) {
            Schedule::Unreadable(_) => Err(format!("`{text}` is not a schedule such as `0 9 * * *` or `every 30m`")),
            schedule => Ok(ReadableSchedule(schedule)),
        }
    }
}
