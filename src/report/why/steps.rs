//! The four questions about a run, each with the record that answers it.

use crate::audit::{Judged, View};
use crate::checks::{Confidence, Effect, Verdict};
use crate::history::{Delivery, Evidence, Kind, Outcome, Silence, Trigger};
use crate::report::doc::Tone;
use crate::report::terms::terms;
use crate::say::{Count, Say, Seconds, Voice, Words, tell};
use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum StepResult {
    Yes,
    No,
    Partly,
    /// No message was due.
    NotOwed,
    Unknown,
}

impl From<StepResult> for Tone {
    fn from(answer: StepResult) -> Tone {
        match answer {
            StepResult::Yes => Tone::Good,
            StepResult::No => Tone::Bad,
            StepResult::Partly | StepResult::Unknown => Tone::Warning,
            StepResult::NotOwed => Tone::Plain,
        }
    }
}

terms!(StepResult {
    Yes: "yes" "是",
    No: "no" "否",
    Partly: "partly" "部分",
    NotOwed: "not owed" "无需发送",
    Unknown: "unknown" "未知",
});

pub struct AnsweredQuestion {
    /// Its English is also its name in the JSON.
    pub question: Words,
    pub answer: StepResult,
    pub detail: String,
    pub proof: Option<Evidence>,
}

pub const FIRED: Words = Words { en: "fired", zh: "是否触发" };

pub fn steps(view: &View, judged: Judged) -> [AnsweredQuestion; 4] {
    let step = |question, (answer, detail, proof)| AnsweredQuestion { question, answer, detail, proof };
    [
        step(FIRED, fired(view, judged)),
        step(Words { en: "finished", zh: "是否结束" }, finished(view, judged)),
        step(Words { en: "worked", zh: "是否完成工作" }, worked(judged, view.voice())),
        step(Words { en: "delivered", zh: "是否送达" }, delivered(judged, view.voice())),
    ]
}

type StepFacts = (StepResult, String, Option<Evidence>);

fn fired(view: &View, Judged { run, lateness, .. }: Judged) -> StepFacts {
    let voice = view.voice();
    let how = match (run.trigger, lateness.map(Seconds)) {
        (Trigger::Manual, _) => tell!(voice, en: ", by hand", zh: "，手动触发"),
        (Trigger::Retry, _) => tell!(voice, en: ", as a retry", zh: "，属于重试"),
        (_, Some(late)) => tell!(voice, en: ", {late} after its slot", zh: "，比计划晚 {late}", late),
        _ => String::new(),
    };
    let detail = match run.began_at().map(|at| view.clock(at)) {
        Some(at) => tell!(voice, en: "at {at}{how}", zh: "{at}{how}"),
        None => tell!(
            voice,
            en: "by {at}; its start is not recorded",
            zh: "不晚于 {at}；没有记录开始时间",
            at = view.clock(run.at)
        ),
    };
    (StepResult::Yes, detail, Some(run.status_quote()))
}

fn finished(view: &View, Judged { run, judgement, verdict, .. }: Judged) -> StepFacts {
    let voice = view.voice();
    let status = run.wording.status.as_ref().map(|_| run.status_quote().text.say(voice));
    let (answer, parts) = match verdict {
        Verdict::Running => {
            let age = Seconds(view.audit.now.since(run.at));
            (StepResult::Unknown, [Some(tell!(voice, en: "in flight for {age}", zh: "已运行 {age}", age)), None])
        }
        Verdict::Failed | Verdict::Interrupted => {
            let reason = judgement.decisive().map(|finding| finding.message.say(voice));
            (StepResult::No, [reason.or(Some(tell!(voice, en: "no reason was recorded", zh: "没有记录原因"))), None])
        }
        Verdict::Skipped => (StepResult::No, [Some(tell!(voice, en: "skipped on purpose", zh: "有意跳过")), status]),
        Verdict::Unrecognised => (
            StepResult::Unknown,
            [Some(tell!(voice, en: "the record is not one that we know", zh: "无法识别这条记录")), status],
        ),
        _ => {
            let took =
                run.duration().map(|took| tell!(voice, en: " after {took}", zh: "，耗时 {took}", took = Seconds(took)));
            let at = view.clock(run.last_seen());
            (StepResult::Yes, [Some(tell!(voice, en: "at {at}{took}", zh: "{at}{took}", took)), status])
        }
    };
    (answer, voice.join(parts.into_iter().flatten(), Words::COMMA), Some(run.error_or_status()))
}

fn worked(Judged { run, judgement, .. }: Judged, voice: Voice) -> StepFacts {
    if run.outcome != Outcome::Success {
        let answer = if matches!(run.outcome, Outcome::Failure | Outcome::Skipped) {
            StepResult::No
        } else {
            StepResult::Unknown
        };
        return (answer, tell!(voice, en: "it did not finish", zh: "运行没有正常结束"), None);
    }
    if let Some(finding) =
        judgement.findings.iter().find(|finding| matches!(finding.effect, Effect::WorkLost | Effect::Degraded))
    {
        let answer = if finding.effect == Effect::WorkLost { StepResult::No } else { StepResult::Partly };
        return (answer, finding.message.say(voice), finding.evidence.first().cloned());
    }
    let response = run.response.as_ref().map(|response| response.origin.quote(excerpt(&response.text, 200)).into());
    match &run.transcript {
        _ if run.was_gated() => (
            StepResult::Yes,
            tell!(voice, en: "its gate found nothing to do", zh: "前置检查发现无事可做"),
            Some(run.status_quote()),
        ),
        Some(transcript) => {
            let failed = transcript.calls.iter().filter(|call| call.failed()).count();
            let mut detail = Count::of(transcript.calls.len(), "tool call", "次工具调用").say(voice);
            if failed > 0 {
                detail += &tell!(voice, en: ", {failed} failed and did not matter", zh: "，其中 {failed} 次失败但无碍");
            }
            let proof = transcript.calls.iter().rfind(|call| call.worked()).map(|call| transcript.quote(call).into());
            (StepResult::Yes, detail, proof.or(response))
        }
        None if judgement.confidence == Confidence::Unverified || (run.response.is_none() && run.silence.is_none()) => {
            (StepResult::Unknown, tell!(voice, en: "only its status survives", zh: "只留下了状态"), None)
        }
        None if run.kind == Kind::Agent => {
            let detail = tell!(
                voice,
                en: "by its answer alone; no tool result survives",
                zh: "仅凭回答判断；没有留下工具结果"
            );
            (StepResult::Yes, detail, response)
        }
        None => (
            StepResult::Yes,
            tell!(voice, en: "the script ended well", zh: "脚本正常结束"),
            response.or(Some(run.status_quote())),
        ),
    }
}

fn delivered(Judged { run, judgement, .. }: Judged, voice: Voice) -> StepFacts {
    if let Some(finding) = judgement.findings.iter().find(|finding| finding.effect == Effect::MessageLost) {
        return (StepResult::No, finding.message.say(voice), finding.evidence.first().cloned());
    }
    let (answer, en, zh) = match (run.delivery, run.silence) {
        (Delivery::Delivered, _) if run.outcome == Outcome::Failure => {
            (StepResult::Yes, "the failure notice was sent", "失败通知已发出")
        }
        (Delivery::Delivered, _) => (StepResult::Yes, "the answer was sent", "回答已发出"),
        (Delivery::Failed, _) => (StepResult::No, "the send failed", "发送失败"),
        (Delivery::Queued, _) => (StepResult::Unknown, "it is in the queue", "仍在队列中"),
        (_, Some(Silence::Marker | Silence::QuotedMarker)) => (StepResult::NotOwed, "it chose silence", "它选择了静默"),
        (_, Some(Silence::NoOutput)) => (StepResult::NotOwed, "its script printed nothing", "脚本没有输出"),
        (_, Some(Silence::Gate)) => (StepResult::NotOwed, "its gate stayed closed", "前置检查未放行"),
        (Delivery::NotOwed, None) => (StepResult::NotOwed, "it has nowhere to send to", "没有发送目标"),
        (Delivery::Suppressed, None) => {
            (StepResult::No, "the scheduler held the message back", "调度器没有发出这条消息")
        }
        (Delivery::Unknown, None) => (StepResult::Unknown, "no store records a send", "没有任何发送记录"),
    };
    let detail = Words { en, zh };
    let origin = run.response.as_ref().map_or(&run.origin, |response| &response.origin);
    let of_silence = run.silence.map(|_| origin.note(detail.into()));
    (answer, detail.say(voice), run.delivery_proof().cloned().map(Into::into).or(of_silence))
}

/// Which of the five answers to "I got no message" a run gives.
pub fn summary(judged: Judged) -> Words {
    let (en, zh) = match judged.verdict {
        Verdict::Failed => ("It failed.", "运行失败。"),
        Verdict::Interrupted => ("It died before it finished.", "尚未结束就中断了。"),
        // Its status is that of the failed send.
        Verdict::SilentSuccess if judged.run.delivery == Delivery::Failed => {
            ("It did no work, and its message was lost too.", "没有完成工作，消息也没有送达。")
        }
        Verdict::SilentSuccess => ("It was recorded as a success, but did no work.", "记录为成功，实际没有完成工作。"),
        Verdict::Undelivered => ("It did its work, but the message was lost.", "工作已完成，但消息没有送达。"),
        Verdict::Degraded => ("It did only part of its work, or that is in doubt.", "只完成了部分工作，或结果存疑。"),
        Verdict::Quiet => ("It ran, and chose silence.", "已运行，并选择了静默。"),
        Verdict::Ok if judged.judgement.confidence == Confidence::Unverified => {
            ("It was recorded as a success; nothing more survives.", "记录为成功，此外没有留下任何信息。")
        }
        Verdict::Ok => ("It did its work.", "工作已完成。"),
        Verdict::Running => ("It is still running.", "仍在运行。"),
        Verdict::Skipped => ("It was skipped on purpose.", "被有意跳过。"),
        Verdict::Unrecognised => ("Its status is not one that we know.", "它的状态无法识别。"),
    };
    Words { en, zh }
}
