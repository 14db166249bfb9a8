//! Writes `docs/fields.md` from the rows' schemas. `cli/reference.rs` holds the page to it.

use schemars::SchemaGenerator;
use serde_json::{Map, Value};

use super::{ack, comparison, coverage, diary, finding, job, marks, news, plain, rule, run, tuning};

const OPENING: &str = "# JSON fields

<!-- Generated from the doc comments in src/rows/. -->

The objects that commands print. [JSON](json.md) says which command prints which. A `?` after a type means that the \
value can be null. Durations are in seconds.
";

type Fields = Map<String, Value>;

/// The schemas by name. A row stands after those that it flattens, and brings along those that it holds.
fn schemas() -> Map<String, Value> {
    let mut generator = SchemaGenerator::default();
    macro_rules! add {
        ($($row:ty),*) => { $(generator.subschema_for::<$row>();)* };
    }
    add!(coverage::WindowRow, job::JobRef, job::JobRefs, run::RunRow, job::JobRow, job::AuditedJobRow);
    add!(finding::FindingRow, finding::IncidentRow, coverage::StoreRow, coverage::NotCheckedRow, plain::StepRow);
    add!(diary::DiaryJobRow, news::NewsRow, ack::AckRow, marks::MarkRow, marks::ReviewRow, marks::QuestionRow);
    add!(plain::DisagreementRow, comparison::MeasureRow, comparison::SideRow);
    add!(rule::RuleKeys, rule::ScoreRow, rule::RuleSummary, rule::RuleRow, rule::OpenedRow);
    add!(tuning::TrialRow, tuning::SettingRow, plain::ArchiveRow, plain::CheckRow, plain::NamedQueryRow);
    generator.take_definitions(false)
}

pub fn page() -> String {
    let schemas = schemas();
    let mut page = OPENING.to_owned();
    let mut earlier: Vec<(&str, &Fields)> = Vec::new();
    for (name, schema) in &schemas {
        let Some(fields) = schema["properties"].as_object() else { continue };
        page += &format!("\n## {}\n\n{}", title(name), meaning(name, schema));
        let mut own = fields.clone();
        for (part, shared) in earlier.iter().rev() {
            if shared.iter().all(|(key, field)| own.get(key) == Some(field)) {
                own.retain(|key, _| !shared.contains_key(key));
                page += &format!(" It has the fields of {}.", link(part));
            }
        }
        page += "\n\n| Field | Type | Meaning |\n|---|---|---|\n";
        for (key, field) in &own {
            page += &format!("| `{key}` | {} | {} |\n", type_of(field, &schemas), meaning(key, field));
        }
        earlier.push((name, fields));
    }
    page
}

fn title(name: &str) -> &str {
    name.trim_end_matches("Row")
}

fn link(name: &str) -> String {
    format!("[{}](#{})", title(name), title(name).to_lowercase())
}

fn meaning(name: &str, schema: &Value) -> String {
    let comment = schema["description"].as_str().unwrap_or_else(|| panic!("`{name}` needs a doc comment"));
    comment.replace('\n', " ")
}

fn type_of(field: &Value, schemas: &Map<String, Value>) -> String {
    if let Some(name) = field["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        let values = values_of(&schemas[name]);
        return if values.is_empty() { link(name) } else { values.join(", ") };
    }
    // An optional field lists its type, then `null`.
    if let Some(choices) = field["anyOf"].as_array() {
        return type_of(&choices[0], schemas) + " ?";
    }
    let name = match (field["type"].as_str().or(field["type"][0].as_str()), field["format"].as_str()) {
        (Some("array"), _) => format!("list of {}", type_of(&field["items"], schemas)),
        (_, Some("date-time")) => "time".to_owned(),
        (name, _) => name.unwrap().to_owned(),
    };
    if field["type"].is_array() { name + " ?" } else { name }
}

/// An enum's values. A variant with a doc comment is a schema of its own, under `oneOf`.
fn values_of(schema: &Value) -> Vec<String> {
    let plain = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let mut values: Vec<String> = plain.filter_map(Value::as_str).map(|value| format!("`{value}`")).collect();
    values.extend(schema["oneOf"].as_array().into_iter().flatten().flat_map(values_of));
    values
}
