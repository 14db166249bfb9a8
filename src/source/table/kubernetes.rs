//! Flattens the Jobs and CronJobs of `kubectl get cronjobs,jobs -o json` into rows.

use std::collections::BTreeMap;

use csv::StringRecord;
use serde::Deserialize;

/// The names of the cells that `row` gives.
pub const COLUMNS: [&str; 10] = [
    "kubernetes_name",
    "namespace",
    "job",
    "status",
    "scheduled_at",
    "started_at",
    "finished_at",
    "trigger",
    "error",
    "schedule",
];

#[derive(Deserialize)]
struct Resource {
    /// The API leaves it out of the items of a list.
    #[serde(default)]
    kind: String,
    metadata: Metadata,
    spec: Spec,
    #[serde(default)]
    status: JobProgress,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    namespace: String,
    creation_timestamp: Option<String>,
    annotations: BTreeMap<String, String>,
    owner_references: Vec<OwnerReference>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OwnerReference {
    kind: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    suspend: bool,
    /// Only a CronJob has these two.
    schedule: Option<String>,
    time_zone: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JobProgress {
    start_time: Option<String>,
    completion_time: Option<String>,
    last_schedule_time: Option<String>,
    conditions: Vec<JobCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JobCondition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    reason: String,
    message: String,
    last_transition_time: Option<String>,
}

/// Whether an object with these keys is a resource of Kubernetes.
pub fn is_a_resource(keys: &[String]) -> bool {
    keys.iter().any(|key| key == "metadata") && keys.iter().any(|key| key == "spec")
}

/// `None` for a resource of another kind, such as a Pod.
pub fn row(json: &str) -> serde_json::Result<Option<StringRecord>> {
    let resource: Resource = serde_json::from_str(json)?;
    if !matches!(resource.kind.as_str(), "" | "Job" | "CronJob") {
        return Ok(None);
    }
    Ok(Some(match &resource.spec.schedule {
        Some(schedule) => of_a_cron_job(&resource, schedule),
        None => of_a_job(&resource),
    }))
}

/// A row that defines a job. Its time is that of the last slot that Kubernetes served.
fn of_a_cron_job(Resource { metadata, spec, status, .. }: &Resource, schedule: &str) -> StringRecord {
    let state = if spec.suspend { "paused" } else { "enabled" };
    let at = status.last_schedule_time.as_deref().or(metadata.creation_timestamp.as_deref()).unwrap_or_default();
    let schedule = format!("{schedule} {}", spec.time_zone.as_deref().unwrap_or_default());
    StringRecord::from(vec!["", &metadata.namespace, &metadata.name, state, "", at, "", "", "", &schedule])
}

/// A run of the CronJob that owns it, else of a job of its own name.
fn of_a_job(Resource { metadata, status, .. }: &Resource) -> StringRecord {
    let owner = metadata.owner_references.iter().find(|owner| owner.kind == "CronJob");
    let job = owner.map_or(&metadata.name, |owner| &owner.name);
    let is_by_hand = metadata.annotations.contains_key("cronjob.kubernetes.io/instantiate");
    let trigger = if is_by_hand || owner.is_none() { "manual" } else { "schedule" };
    let slot = metadata.annotations.get("batch.kubernetes.io/cronjob-scheduled-timestamp").map_or("", String::as_str);
    let started = status.start_time.as_deref().or(metadata.creation_timestamp.as_deref()).unwrap_or_default();

    let ending = status.conditions.iter().find(|condition| condition.is_an_ending());
    let word = ending.map_or("Running", |ending| &ending.kind);
    let mut finished = status.completion_time.as_deref().unwrap_or_default();
    let mut error = String::new();
    if let Some(failure) = ending.filter(|ending| ending.kind == "Failed") {
        finished = failure.last_transition_time.as_deref().unwrap_or_default();
        error = format!("{}: {}", failure.reason, failure.message).trim_matches([':', ' ']).to_owned();
    }
    let cells = vec![&metadata.name, &metadata.namespace, job, word, slot, started, finished, trigger, &error, ""];
    StringRecord::from(cells)
}

impl JobCondition {
    fn is_an_ending(&self) -> bool {
        self.status == "True" && matches!(self.kind.as_str(), "Complete" | "Failed" | "Suspended")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::text::seeded_cases(300))]

        #[test]
        fn any_resource_fills_every_column_or_is_refused(
            json in r#"\{("kind":"(Job|CronJob|Pod)",)?"metadata":(\{\}|null|\{"name":"潮","ownerReferences":\[\{"kind":"CronJob"\}\]\}),"spec":\{("schedule":("@daily"|null|1))?\}(,"status":\{"conditions":\[(\{"type":"(Failed|Complete|x)","status":"(True|False)"\})?\]\})?\}"#,
        ) {
            if let Ok(Some(cells)) = row(&json) {
                proptest::prop_assert_eq!(cells.len(), COLUMNS.len());
                let has_failed = json.contains(r#""Failed","status":"True""#) && !json.contains("@daily");
                proptest::prop_assert_eq!(&cells[3] == "Failed", has_failed);
            }
        }
    }
}
