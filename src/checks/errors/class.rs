//! The kinds of cause.

use serde::Serialize;

/// What kind of remedy a cause calls for.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    schemars::JsonSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Class {
    Network,
    Model,
    Context,
    Business,
    Config,
    Auth,
    Script,
    Delivery,
    Scheduler,
}
