//! The generations of Hermes's format, and the stores that each one has.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Era {
    /// No ledger, no heartbeat, no titles; every output file is kept.
    V0_13,
    /// Adds `executions.db`, heartbeats, in-place compaction and retention.
    V0_19,
    /// Adds `delivery_outcome`, `scheduled_instant`, `cron_incidents`, `deliveries.db` and `usage_audit.jsonl`.
    V0_21,
    /// Adds `session_admissions`, framed documents, and `missed` and `cancelled` rows.
    Unified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Store {
    Config,
    Jobs,
    Ledger,
    Sessions,
    Outputs,
    Deliveries,
    Usage,
    Heartbeat,
    Logs,
}

impl Store {
    pub const ALL: [Store; 9] = [
        Store::Config,
        Store::Jobs,
        Store::Ledger,
        Store::Sessions,
        Store::Outputs,
        Store::Deliveries,
        Store::Usage,
        Store::Heartbeat,
        Store::Logs,
    ];
}

impl Era {
    pub const ALL: [Era; 4] = [Era::V0_13, Era::V0_19, Era::V0_21, Era::Unified];

    pub fn has(self, store: Store) -> bool {
        match store {
            Store::Ledger | Store::Heartbeat => self >= Era::V0_19,
            Store::Deliveries | Store::Usage => self >= Era::V0_21,
            Store::Config | Store::Jobs | Store::Sessions | Store::Outputs | Store::Logs => true,
        }
    }

    pub(super) fn schema_version(self) -> u32 {
        match self {
            Era::V0_13 => 11,
            Era::V0_19 => 22,
            Era::V0_21 => 29,
            Era::Unified => 33,
        }
    }

    /// Whether this era's scheduler would hold `response` back.
    pub(super) fn silences(self, response: &str) -> bool {
        let response = response.trim().to_uppercase();
        if self == Era::V0_13 {
            return response.contains("[SILENT]");
        }
        let mut markers = vec!["[SILENT]", "SILENT", "NO_REPLY", "NO REPLY"];
        if self >= Era::V0_21 {
            markers.extend(["[静默]", "静默", "[沉默]", "沉默"]);
        }
        let is_marker = |line: &str| {
            let is_decoration = |c: char| self >= Era::V0_21 && "*_.!`。【】".contains(c);
            markers.contains(&line.trim().trim_matches(is_decoration))
        };
        markers.iter().any(|marker| marker.starts_with('[') && response.starts_with(marker))
            || response.lines().next().is_some_and(is_marker)
            || response.lines().next_back().is_some_and(is_marker)
    }
}
