//! What each tool takes. The doc comments are what the model reads.

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::app::Moment;
use crate::checks::Verdict;
use crate::config::Parsed;

/// Models write a count as `5.0`, and an argument that they do not need as `""`. The first is 5, and the second absent.
pub fn tidied(mut arguments: JsonObject) -> JsonObject {
    arguments.retain(|_, value| value.as_str().is_none_or(|text| !text.trim().is_empty()));
    for value in arguments.values_mut() {
        if let Some(number) = value.as_f64()
            && value.is_f64()
            && number.fract() == 0.0
        {
            *value = Value::from(number as i64);
        }
    }
    arguments
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AuditArguments {
    /// Start of the window: 24h, 7d, 2026-10-10, an RFC 3339 time, or all. Default 7d
    #[schemars(with = "Option<String>")]
    pub since: Option<Parsed<Moment>>,
    /// End of the window. Default now
    #[schemars(with = "Option<String>")]
    pub until: Option<Parsed<Moment>>,
    /// Only this job: an id, a name or a glob
    pub job: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunsArguments {
    /// Start of the window: 24h, 7d, 2026-10-10, an RFC 3339 time, or all. Default 7d
    #[schemars(with = "Option<String>")]
    pub since: Option<Parsed<Moment>>,
    /// End of the window. Default now
    #[schemars(with = "Option<String>")]
    pub until: Option<Parsed<Moment>>,
    /// Only this job: an id, a name or a glob
    pub job: Option<String>,
    /// Only this verdict: failed, interrupted, silent_success, undelivered, degraded, quiet, ok, running or skipped
    #[schemars(with = "Option<String>")]
    pub verdict: Option<Parsed<Verdict>>,
    /// At most this many runs, the newest. Default 25
    pub limit: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhyArguments {
    /// A job (id or name), a run's id, or an incident's id
    pub target: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DiaryArguments {
    /// A date such as 2026-10-25, today or yesterday. Default yesterday
    #[schemars(with = "Option<String>")]
    pub date: Option<Parsed<crate::app::Day>>,
    /// Cover this many days, of which `date` is the last. Default 1
    pub days: Option<u16>,
    /// Only this job: an id, a name or a glob
    pub job: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueryArguments {
    /// One SQLite SELECT, or the name of a query. Leave it out to list the tables, their columns and the named queries
    #[serde(alias = "query")]
    pub sql: Option<String>,
    /// Start of the window: 24h, 7d, 2026-10-10, an RFC 3339 time, or all. Default all
    #[schemars(with = "Option<String>")]
    pub since: Option<Parsed<Moment>>,
    /// Only this job: an id, a name or a glob
    pub job: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AckArguments {
    /// The job's id or name
    pub job: String,
    /// How long to be quiet, such as 12h or 3d. Default 7d
    #[serde(rename = "for")]
    #[schemars(with = "Option<String>")]
    pub duration: Option<crate::config::Duration>,
    /// Take the acknowledgement back
    pub clear: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkArguments {
    /// The run's id, as `review` or `runs` gives it
    pub run: String,
    /// ok, quiet (rightly silent), degraded (done in part) or silent_success (the work was not done)
    #[schemars(with = "String")]
    pub verdict: Parsed<Verdict>,
    /// The words of the answer that decide it
    pub note: Option<String>,
}
