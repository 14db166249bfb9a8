//! Tells a table's format by its content, and says why a file is no table.

use std::cell::RefCell;

use super::columns::Columns;
use super::json::{self, Visit};
use crate::say::{Message, Words, say};
use crate::source::delimited::{self, Header};
use crate::text::head;

const EXPECTED: Words = Words {
    en: "a table of runs needs the columns `job`, `started_at`, and `status` or `exit_code`, or is an export of \
         Snowflake's TASK_HISTORY, or in JSON of GitHub Actions, n8n, Airflow or Kubernetes",
    zh: "运行表需要 `job`、`started_at`，以及 `status` 或 `exit_code` 列，或是 Snowflake TASK_HISTORY 的导出，\
         或是 GitHub Actions、n8n、Airflow、Kubernetes 导出的 JSON",
};

/// Visits every row in order. An error is the reason that the text is no table of runs.
pub fn each(text: &str, visit: &mut Visit) -> Result<(), Message> {
    if text.trim().is_empty() {
        return Err(say!(en: "it is empty", zh: "文件为空"));
    }
    // The shortest list of missing columns, among everything that might have been the header.
    let closest: RefCell<Option<Vec<Words>>> = RefCell::default();
    let complete = |columns: Columns| {
        let (missing, mut closest) = (columns.missing(), closest.borrow_mut());
        let is_complete = missing.is_empty();
        if closest.as_ref().is_none_or(|closest| missing.len() < closest.len()) {
            *closest = Some(missing);
        }
        is_complete.then_some(columns)
    };
    let json = if json::opens(text) { Some(text) } else { json::after_airflows_log(text) };
    if let Some(json) = json {
        json::each(text, json, &mut |row| {
            if let Ok(row) = &row {
                complete(row.columns);
            }
            visit(row);
        });
    } else if let Some(rows) = delimited::rows(text, |header: &Header| complete(Columns::of(header))) {
        rows.for_each(visit);
    }
    match closest.take().as_deref() {
        Some([]) => Ok(()),
        None if json::opens(text) => Ok(()),
        Some(&[missing]) => Err(say!(
            en: "it has no column {missing}; {expected}",
            zh: "缺少 {missing} 列；{expected}",
            missing,
            expected = EXPECTED
        )),
        _ if head(text, 4096).contains('\0') => Err(say!(
            en: "it is binary, and no scheduler's database or backup zip; save a table of runs as CSV or JSON, \
                 uncompressed, in UTF-8",
            zh: "这是二进制文件，但不是调度器的数据库或备份；请把运行表存为未压缩的 UTF-8 CSV 或 JSON"
        )),
        _ => Err(say!(
            en: "it is no scheduler's home, database or backup zip, and has no header that fits: {expected}",
            zh: "不是调度器的主目录、数据库或备份，也没有合适的表头：{expected}",
            expected = EXPECTED
        )),
    }
}
