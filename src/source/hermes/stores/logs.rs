//! `logs/`, with its rotations.

use rayon::prelude::*;

use crate::history::{Condition, Store, StoreKind};
use crate::limits::LINE_BYTES;
use crate::say::{Message, say};
use crate::source::archive::keep_one_of_each;
use crate::source::files;
use crate::source::hermes::log_line::LogParser;
use crate::source::hermes::records::LogLine;
use crate::source::reading::Reading;
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;

/// The store's times are on the wall clock until the log's zone is known.
pub fn read(folder: &StorePath, reading: Reading) -> (Store, Vec<LogLine>) {
    let mut store = folder.store(StoreKind::Logs);
    let mut names = files::names(&folder.path).inspect_err(|error| note_failure(&mut store, error)).unwrap_or_default();
    names.retain(|name| is_log(name));
    if names.is_empty() && store.condition == Condition::Read {
        store.condition = Condition::Absent;
    }
    let read_one = |name: &String| {
        let store_path = folder.join(name);
        let mut parser = LogParser::new(store_path.name, reading);
        let mut overlong = Vec::new();
        let result = files::each_line(&store_path.path, |number, line| {
            overlong.extend((line.len() >= LINE_BYTES).then_some(number));
            parser.feed(number, line);
        });
        (parser.finish(), overlong, result)
    };
    let mut lines = Vec::new();
    for (name, (log, overlong, result)) in names.iter().zip(names.par_iter().map(read_one).collect::<Vec<_>>()) {
        match result {
            Err(error) if !files::is_missing(&error) => store.damage(Message::from(&error).at(name)),
            _ if log.first.is_none() && log.strays > 0 => {
                store.skip(say!(en: "no line starts with a time", zh: "没有一行以时间开头").at(name))
            }
            _ => {}
        }
        for number in overlong {
            let limit = LINE_BYTES >> 20;
            let problem = say!(
                en: "the end of line {number}, beyond the limit of {limit} MiB",
                zh: "第 {number} 行超过 {limit} MiB 上限的部分"
            );
            store.skip(problem.at(name));
        }
        log.first.into_iter().chain(log.last).for_each(|wall| store.saw(wall.and_utc().into()));
        lines.extend(log.lines);
    }
    // errors.log and gateway.log repeat lines of agent.log.
    keep_one_of_each::<LogLine, _>(&mut lines);
    store.records = lines.len();
    (store, lines)
}

fn is_log(name: &str) -> bool {
    let rotation = ["agent.log", "errors.log", "gateway.log"].iter().find_map(|log| name.strip_prefix(log));
    rotation.is_some_and(|rest| rest.is_empty() || rest.strip_prefix('.').is_some_and(|n| n.parse::<u32>().is_ok()))
}
