//! Alert rules replayed over an audit's history, and the checks on the alerts that were really sent.

mod sent;

pub use sent::findings as alert_findings;
