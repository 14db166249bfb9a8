//! Finds each run's transcript in the folder `transcripts` beside its table.

use std::collections::HashMap;
use std::path::Path;

use arcstr::ArcStr;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::blocks::Thread;
use super::reduce::attach;
use super::step::{Step, StepEvent};
use crate::history::{Job, Kind, Run, Store, StoreKind};
use crate::limits;
use crate::say::{Message, say};
use crate::source::delimited::line_breaks;
use crate::source::files;
use crate::source::json::{nested, number};
use crate::source::reading::Reading;
use crate::time::MINUTE;

const FOLDER: &str = "transcripts";

/// An object that holds a whole thread.
#[derive(Default, Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    messages: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
struct Numbered<'a> {
    #[serde(borrow, alias = "MESSAGE_ID")]
    message_id: Option<&'a RawValue>,
}

/// Returns what was read, or `None` if there is no such folder. A job with a transcript is an agent's.
pub fn attach_files(jobs: &mut [Job], beside: &Path, reading: Reading) -> Option<Store> {
    let folder = beside.join(FOLDER);
    let mut store = Store::new(StoreKind::Transcripts, FOLDER);
    // An id is only ever compared with the names in this list, so it cannot lead out of the folder.
    let names = match files::names(&folder) {
        Ok(names) => by_run_id(names),
        Err(error) if files::is_missing(&error) => return None,
        Err(error) => {
            store.damage(&error);
            return Some(store);
        }
    };
    for job in jobs {
        for run in &mut job.runs {
            let Some(name) = names.get(&*run.id) else { continue };
            job.kind = Kind::Agent;
            let file: ArcStr = format!("{FOLDER}/{name}").into();
            match read_file(&folder.join(name)) {
                Ok(thread) => {
                    store.saw(run.at);
                    if let Some(prompt) = attach_thread(run, thread, &file, reading) {
                        job.prompt = prompt;
                    }
                }
                Err(cause) => store.skip(cause.at(file)),
            }
        }
    }
    Some(store)
}

/// Of two files for one run, the one that ends in `.json` is taken.
fn by_run_id(mut names: Vec<String>) -> HashMap<String, String> {
    names.sort_unstable();
    let mut by_id = HashMap::new();
    for name in names {
        if let Some((id, ending)) = name.rsplit_once('.')
            && matches!(ending.to_lowercase().as_str(), "json" | "jsonl")
        {
            by_id.entry(id.to_owned()).or_insert(name);
        }
    }
    by_id
}

/// Returns the run's prompt. The table's own figures outweigh the transcript's.
fn attach_thread(run: &mut Run, thread: Thread, file: &ArcStr, reading: Reading) -> Option<String> {
    let steps = own_turn(&thread.steps, run);
    attach(run, steps, file, reading);
    if !thread.shows_calls {
        run.transcript = None;
    }
    if run.usage.tokens().is_none() && run.usage.cost().is_none() {
        run.usage = thread.usage;
    }
    if run.wording.model.is_none() {
        run.wording_mut().model = thread.model.map(|model| reading.keep(&model, limits::NAME_BYTES).into());
    }
    let StepEvent::Prompt { text } = &steps.first()?.event else { return None };
    run.prompt_digest = Some(crate::text::digest(text.as_bytes()));
    Some(reading.keep_prompt(text))
}

/// A thread that is resumed holds other runs too. A run's turn is the one that began in its time, else the last.
fn own_turn<'a>(steps: &'a [Step], run: &Run) -> &'a [Step] {
    let turns = || steps.chunk_by(|before, after| !opens_a_turn(before, after));
    let began = run.at.minus(MINUTE);
    let ended = run.last_seen().plus(MINUTE);
    let is_its_own =
        |turn: &&[Step]| turn.first().and_then(|step| step.at).is_some_and(|at| began <= at && at <= ended);
    turns().rfind(is_its_own).or_else(|| turns().next_back()).unwrap_or_default()
}

fn opens_a_turn(before: &Step, after: &Step) -> bool {
    matches!((&before.event, &after.event), (StepEvent::Text { .. }, StepEvent::Prompt { .. }))
}

fn read_file(path: &Path) -> Result<Thread, Message> {
    if path.is_symlink() {
        return Err(say!(en: "it is a link, and is not followed", zh: "这是一个链接，不会跟随"));
    }
    let bytes = files::read(path, limits::FILE_BYTES).map_err(|error| Message::from(&error))?;
    parse(&crate::text::decode(&bytes))
}

/// A list of messages, an object that holds one, or a message to a line. A part of a transcript would be judged
/// wrongly, so one fault refuses it all.
fn parse(text: &str) -> Result<Thread, Message> {
    let too_long = || say!(en: "it has too many messages", zh: "消息过多");
    let mut objects: Vec<&RawValue> = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value.map_err(|error| {
            say!(en: "it is not whole JSON ({fault})", zh: "不是完整的 JSON（{fault}）", fault = error.to_string())
        })?;
        if value.get().starts_with('[') {
            objects.extend(nested::<Vec<&RawValue>>(Some(value)));
        } else {
            objects.extend(nested::<Envelope>(Some(value)).messages.unwrap_or(vec![value]));
        }
        if objects.len() > limits::JSON_VALUES {
            return Err(too_long());
        }
    }
    let mut thread = Thread::default();
    for (line, object) in in_order(text, objects) {
        thread.add(object, line);
        if thread.steps.len() > limits::JSON_VALUES {
            return Err(too_long());
        }
    }
    if thread.steps.is_empty() {
        return Err(
            say!(en: "it holds no message with `role` and `content`", zh: "其中没有带 `role` 和 `content` 的消息"),
        );
    }
    Ok(thread)
}

/// Each object with its line. Snowflake's API lists a thread's newest message first, and numbers them.
fn in_order<'a>(text: &str, objects: Vec<&'a RawValue>) -> Vec<(u64, &'a RawValue)> {
    let mut placed = Vec::with_capacity(objects.len());
    let mut counted = 0;
    let mut line = 1;
    for object in objects {
        let offset = object.get().as_ptr().addr().saturating_sub(text.as_ptr().addr());
        line += line_breaks(text.as_bytes().get(counted..offset).unwrap_or_default());
        counted = offset;
        placed.push((line, object));
    }
    let id_of = |object: &RawValue| number(nested::<Numbered>(Some(object)).message_id).map(|id| id as i64);
    if placed.iter().all(|(_, object)| id_of(object).is_some()) {
        placed.sort_by_cached_key(|(_, object)| id_of(object));
    }
    placed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::history::{Origin, Outcome};
    use crate::time::Time;

    fn events(text: &str) -> Option<Vec<StepEvent>> {
        Some(parse(text).ok()?.steps.into_iter().map(|step| step.event).collect())
    }

    proptest! {
        #![proptest_config(crate::text::seeded_cases(100))]

        #[test]
        fn every_layout_gives_the_same_steps_and_a_cut_list_none(
            said in proptest::collection::vec(("user|assistant", "[a-z潮\n\"]{0,9}"), 1..6),
            cut in 1..20usize,
        ) {
            let message = |(id, (role, text)): (usize, &(String, String))| json!({"message_id": id, "role": role, "content": text});
            let messages: Vec<Value> = said.iter().enumerate().map(message).collect();
            let list = serde_json::to_string_pretty(&messages).unwrap();
            let lines: String = messages.iter().map(|message| format!("{message}\r\n\r\n")).collect();
            let newest_first = json!({"messages": messages.iter().rev().collect::<Vec<_>>()}).to_string();
            prop_assert_eq!(events(&list).map(|events| events.len()), Some(said.len()));
            prop_assert_eq!(events(&lines), events(&list));
            prop_assert_eq!(events(&newest_first), events(&list));
            prop_assert_eq!(events(crate::text::head(&list, list.len() - cut)), None);
        }

        #[test]
        fn any_thread_cites_lines_of_its_file(
            text in r#"(\{"role":"(user|assistant)","content":("a"|\[\{"type":"tool_(use|result)"(,"id":"[12]")?(,"is_error":true)?\}\])\}\n){1,8}"#,
        ) {
            let file = ArcStr::from("a.jsonl");
            let mut run = Run::new("a".into(), Origin::file(&file), Kind::Script, Time::MIN, Outcome::Success);
            attach_thread(&mut run, parse(&text).unwrap(), &file, Reading::for_tests());
            let lines = 1..=text.lines().count() as i64;
            prop_assert!(run.calls().iter().all(|call| lines.contains(&call.row)));
            prop_assert!(lines.contains(&run.transcript.unwrap().last_row));
        }
    }
}
