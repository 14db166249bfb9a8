//! When a job's trouble began with another model or prompt, its advice says so.

use super::model::Audit;
use super::problem::{FindingId, JobSpan, ProblemKind};
use crate::checks::Class;
use crate::history::{ChangedSetting, Run, SettingChange, setting_changes};
use crate::say::{Message, say};
use crate::text::excerpt;

const MODEL_CHARS: usize = 60;

/// Adds to the advice of each job that still fails.
pub fn add_to_advice(audit: &mut Audit) {
    let open = audit.incidents.iter().filter(|incident| incident.open && incident.kind == ProblemKind::BadRuns);
    let spans = open.flat_map(|incident| &incident.spans).filter(|span| span.is_open());
    let notes: Vec<(FindingId, Message)> =
        spans.filter_map(|span| Some((span.latest, note_on(audit, span)?))).collect();
    for (id, note) in notes {
        if let FindingId::OnRun(key, place) = id {
            let finding = &mut audit.judgements[key.job][key.run].findings[place];
            finding.advice_from_history = Message::sentences([Some(note), finding.advice()]);
        }
    }
}

fn note_on(audit: &Audit, span: &JobSpan) -> Option<Message> {
    let class = audit.finding(span.latest).cause.class;
    // Neither a model nor a prompt explains these.
    if matches!(class, Class::Delivery | Class::Scheduler | Class::Script) {
        return None;
    }
    // Runs that go wrong each in another way have no one cause.
    if 2 * span.runs.len() <= span.streak.len() {
        return None;
    }
    let last_good = span.last_good?.run;
    let runs: Vec<&Run> = audit.history.jobs[span.job].runs.iter().collect();
    let mut changes = setting_changes(&runs).into_iter();
    let change = changes.find(|change| last_good < change.first_new && change.first_new <= span.streak.start)?;
    // The last good run may have had a model that the job never settled on.
    let old = match (change.setting, runs.get(last_good)?.wording.model.as_deref()) {
        (ChangedSetting::Model, Some(model)) if model != change.new => model.to_owned(),
        _ => change.old,
    };
    Some(in_words(SettingChange { old, ..change }, class))
}

fn in_words(change: SettingChange, class: Class) -> Message {
    if change.setting == ChangedSetting::Prompt {
        return say!(
            en: "It began with the first run of an edited prompt: look at that edit first.",
            zh: "问题始于提示词修改后的第一次运行：请先检查这次修改。",
        );
    }
    let old = excerpt(&change.old, MODEL_CHARS);
    let new = excerpt(&change.new, MODEL_CHARS);
    // The new model may be fine, and only lack its key or be busy.
    if matches!(class, Class::Auth | Class::Network) {
        return say!(en: "It began when the model changed from `{old}` to `{new}`.", zh: "问题始于模型从 `{old}` 换成 `{new}`。");
    }
    say!(
        en: "It began when the model changed from `{old}` to `{new}`: try the old one again.",
        zh: "问题始于模型从 `{old}` 换成 `{new}`：可先换回原来的模型。",
    )
}
