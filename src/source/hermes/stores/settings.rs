//! The few values that we take from `config.yaml`. The rest may hold keys, and is passed over.

use yaml_rust2::parser::{Event, Parser};

use crate::history::{Store, StoreKind};
use crate::say::say;
use crate::source::files;
use crate::source::store_path::StorePath;
use crate::source::store_path::note_failure;
use crate::time::Zone;

#[derive(Debug, Default, PartialEq)]
pub struct Settings {
    pub zone: Option<Zone>,
    pub output_retention: Option<i64>,
    pub prunes_sessions: Option<bool>,
    pub session_days: Option<f64>,
}

pub fn read(store_path: &StorePath) -> (Store, Settings) {
    let mut store = store_path.store(StoreKind::Settings);
    let mut settings = Settings::default();
    match files::read(&store_path.path, crate::limits::SETTINGS_BYTES) {
        Err(error) => note_failure(&mut store, &error),
        Ok(bytes) => {
            if let Err(error) = parse(&crate::text::decode(&bytes), &mut settings) {
                let line = error.marker().line();
                store.skip(say!(
                    en: "line {line} is not YAML; the settings after it are unknown",
                    zh: "第 {line} 行不是 YAML，其后的设置无法得知"
                ));
            }
        }
    }
    (store, settings)
}

/// Walks the events without building the document, so that no alias is ever expanded.
fn parse(text: &str, settings: &mut Settings) -> Result<(), yaml_rust2::ScanError> {
    enum Level {
        /// With the key whose value comes next.
        Map(Option<String>),
        List,
    }
    let mut parser = Parser::new_from_str(text);
    let mut levels: Vec<Level> = Vec::new();
    loop {
        let value = match parser.next_token()?.0 {
            Event::StreamEnd | Event::DocumentEnd => return Ok(()),
            Event::MappingStart(..) => {
                levels.push(Level::Map(None));
                continue;
            }
            Event::SequenceStart(..) => {
                levels.push(Level::List);
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => levels.pop().and(None),
            Event::Scalar(value, ..) => Some(value),
            Event::Alias(_) => None,
            _ => continue,
        };
        match (&levels[..], &value) {
            ([Level::Map(Some(key))], Some(value)) if key == "timezone" => settings.zone = value.parse().ok(),
            ([Level::Map(Some(section)), Level::Map(Some(key))], Some(value)) => match (&**section, &**key) {
                ("cron", "output_retention") => settings.output_retention = value.parse().ok(),
                ("sessions", "auto_prune") => settings.prunes_sessions = value.to_lowercase().parse().ok(),
                ("sessions", "retention_days") => settings.session_days = value.parse().ok(),
                _ => {}
            },
            _ => {}
        }
        if let Some(Level::Map(key)) = levels.last_mut() {
            *key = if key.is_some() { None } else { Some(value.unwrap_or_default()) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_top_level_zone_only() {
        let text =
            "a:\n  timezone: UTC\n  b: [1, {c: 2}]\ntimezone: 'Asia/Tokyo' # here\ncron: {output_retention: 9}\n";
        let mut settings = Settings::default();
        parse(text, &mut settings).unwrap();
        assert_eq!((settings.zone, settings.output_retention), ("Asia/Tokyo".parse().ok(), Some(9)));
    }
}
