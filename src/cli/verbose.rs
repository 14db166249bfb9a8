//! `--verbose`: sends what the readers log to standard error.

use std::io::Write;

use log::LevelFilter;

use crate::report::plain;
use crate::text::masked;

/// The lines name files, jobs and runs as their records do, so each is masked and made inert here, in one place.
pub fn start() {
    let mut logger = env_logger::Builder::new();
    logger.filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Debug);
    logger.format(|out, record| writeln!(out, "cronaudit: debug: {}", plain(&masked(&record.args().to_string()))));
    // This fails only if there is a logger already.
    let _ = logger.try_init();
}
