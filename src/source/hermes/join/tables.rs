//! The tables that evidence names.

use crate::history::StoreTable;

pub const EXECUTIONS: StoreTable = StoreTable("executions");
pub const CRON_INCIDENTS: StoreTable = StoreTable("cron_incidents");
pub const SESSIONS: StoreTable = StoreTable("sessions");
pub const MESSAGES: StoreTable = StoreTable("messages");
pub const DELIVERIES: StoreTable = StoreTable("deliveries");
pub const JOBS: StoreTable = StoreTable("jobs");
