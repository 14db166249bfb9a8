//! What a run's own words amount to, as the checks report it.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{Doubt, Effect, Hit, RunView, too_quick};
use crate::history::Response;
use crate::prose::{Admission, Conclusion, Feature};
use crate::say::{Message, say};
use crate::text::{excerpt, head, masked};

/// Columns.
const SHORTEST_STATEMENT: usize = 18;
/// Columns. A page has room for so many, and must not cut the sign off.
const LONGEST_LINE: usize = 125;

/// The sign that flagged a run.
pub struct Admitted {
    pub hit: Hit,
    pub feature: Feature,
    /// Its sentence with what follows, which tends to give the reason.
    pub context: String,
}

impl RunView<'_> {
    /// The sign that decided, if that is enough to flag the run and is of the wanted kind.
    pub fn admission(&self, is_wanted: impl Fn(Feature, Conclusion) -> bool) -> Option<Admitted> {
        let admission = self.prose().flag().filter(|admission| is_wanted(admission.feature, admission.conclusion))?;
        let effect = if admission.conclusion == Conclusion::Lost { Effect::WorkLost } else { Effect::Degraded };
        let (response, feature) = (self.run.response.as_ref()?, admission.feature);
        let (sentence, context) = quotations(response, admission);
        let hit = Hit::likely(effect, message(feature, sentence), response.origin.quote(&*context));
        Some(Admitted { hit, feature, context })
    }

    /// Why a run that no check flags may still have gone wrong.
    pub fn doubt(&self) -> Option<Doubt> {
        self.doubt_in_its_words().or_else(|| too_quick::doubt(self))
    }

    fn doubt_in_its_words(&self) -> Option<Doubt> {
        let admission =
            self.prose().admission.as_ref().filter(|admission| admission.conclusion == Conclusion::Doubtful)?;
        let response = self.run.response.as_ref()?;
        let (sentence, context) = quotations(response, admission);
        Some(Doubt { reason: message(admission.feature, sentence), evidence: response.origin.quote(context).into() })
    }
}

/// The sign's sentence, and the same with what follows. The answer was read as written, and is quoted masked.
fn quotations(response: &Response, admission: &Admission) -> (String, String) {
    let shown = &response.text;
    let place = |written: usize| match response.unmasked {
        Some(_) => shown.floor_char_boundary(masked(head(response.as_written(), written)).len()),
        None => written,
    };
    let sign = place(admission.at.start)..place(admission.at.end);
    let quote = |part: Option<&str>, chars| excerpt(&head(part.unwrap_or(shown), 4 * chars).replace("**", ""), chars);
    let context = quote(shown.get(sign.start..), 400);
    let statement = quote(short_line_around(shown, &sign).or(shown.get(sign.clone())), 240);
    // A caption such as "Cause of failure" says nothing without what stands under it.
    if statement.width() < SHORTEST_STATEMENT {
        return (excerpt(&context, 160), context);
    }
    (statement, context)
}

/// The sentence beside a sign often holds its reason.
fn short_line_around<'a>(text: &'a str, sign: &Range<usize>) -> Option<&'a str> {
    let start = text.get(..sign.start)?.rfind('\n').map_or(0, |at| at + 1);
    let end = text.get(sign.end..)?.find('\n').map_or(text.len(), |at| sign.end + at);
    let line = text.get(start..end)?.trim_start_matches(['-', '#', '>', ' ']);
    (line.width() <= LONGEST_LINE).then_some(line)
}

fn message(feature: Feature, text: String) -> Message {
    match feature {
        Feature::ProviderNotice => {
            say!(en: "The answer is a provider's notice: {text}", zh: "回答是模型服务的提示：{text}")
        }
        Feature::CallAsText => {
            say!(en: "The answer is a tool call that was never made: {text}", zh: "回答是一次并未执行的工具调用：{text}")
        }
        Feature::CommandsAsText => {
            say!(en: "The answer holds commands in place of their results: {text}", zh: "回答只有命令，没有执行结果：{text}")
        }
        Feature::BreaksOff | Feature::StopsAtPlan => {
            say!(en: "The answer ends on a step that was never taken: {text}", zh: "回答只宣布了下一步，却没有去做：{text}")
        }
        Feature::HandsBack => say!(en: "The answer hands the work back: {text}", zh: "回答把工作推回给了用户：{text}"),
        Feature::BareDone | Feature::Scrap => {
            say!(en: "A job that usually reports says only: {text}", zh: "平时都有报告，这次只说：{text}")
        }
        Feature::FarShorter => say!(en: "The answer is far shorter than usual: {text}", zh: "回答比平时短得多：{text}"),
        Feature::PointsElsewhere => {
            say!(en: "The answer points to a report that it does not hold: {text}", zh: "回答提到的报告并不在其中：{text}")
        }
        Feature::EveryItemFailed => say!(en: "Every item failed: {text}", zh: "所有条目都失败了：{text}"),
        Feature::RelayedError => say!(en: "It shows an error: {text}", zh: "输出中有报错：{text}"),
        Feature::HighScore => {
            say!(en: "It reads like a run that went wrong: {text}", zh: "读起来像是出了问题的运行：{text}")
        }
        _ => say!(en: "It says: {text}", zh: "它自述：{text}"),
    }
}
