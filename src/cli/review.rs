use std::io::{IsTerminal, Write};

use anyhow::Result;
use console::{Key, Term};

use super::console::warn_if_empty;
use super::options::Options;
use super::output::Output;
use super::status::Status;
use super::{ask, environment};
use crate::app::{Audited, LAST_WEEK};
use crate::audit::{Author, Correction, Offer};
use crate::checks::{RunKey, Verdict};
use crate::report::doc::{Doc, Line, Tone};
use crate::report::review::Review;
use crate::report::{self, Format};
use crate::say::{Count, Voice, tell};

/// The runs whose verdict rests on a reading of their words (last 7 days); on a terminal, mark each with a key, or let your model read them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cronaudit review\n  cronaudit review --since 30d --format json\n  \
    cronaudit review --ask 'llm -n' --dry-run")]
pub struct Args {
    #[command(flatten)]
    ask: ask::Args,
}

pub fn run(args: &Args, options: &Options) -> Result<Status> {
    if let Some(command) = &args.ask.command {
        return ask::run(command, &args.ask, options);
    }
    let output = Output::new(options, Format::TEXT)?;
    let audited = options.session()?.audit(LAST_WEEK)?;
    let view = &audited.view();
    warn_if_empty(view);
    let review = Review::new(view);
    let is_attended = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if is_attended && options.format.is_none() && options.output.is_none() && !review.offers.is_empty() {
        step_through(&audited, &review)?;
    } else {
        output.write(&review)?;
    }
    Ok(Status::of(audited, options))
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Choice {
    One(Verdict),
    /// Every run of the stretch.
    All(Verdict),
    Whole,
    Next,
    Back,
    Stop,
}

fn choice_of(key: Key) -> Option<Choice> {
    let letter = match key {
        Key::Enter | Key::ArrowRight | Key::Char(' ' | 'n') => return Some(Choice::Next),
        Key::Backspace | Key::ArrowLeft | Key::Char('b') => return Some(Choice::Back),
        // `q` is what people press to leave, so it must not mark a run as quiet.
        Key::Escape | Key::CtrlC | Key::Char('q' | 'Q' | '\u{4}') => return Some(Choice::Stop),
        Key::Char('w') => return Some(Choice::Whole),
        Key::Char(letter) => letter,
        _ => return None,
    };
    let verdict = match letter.to_ascii_lowercase() {
        'o' => Verdict::Ok,
        'u' => Verdict::Quiet,
        'd' => Verdict::Degraded,
        's' => Verdict::SilentSuccess,
        _ => return None,
    };
    Some(if letter.is_uppercase() { Choice::All(verdict) } else { Choice::One(verdict) })
}

/// Each mark is saved at once, so leaving at any point loses none.
fn step_through(audited: &Audited, review: &Review) -> Result<()> {
    let (voice, mut marked) = (review.view.voice(), std::collections::BTreeSet::new());
    let (mut place, mut in_full) = (0, false);
    while let Some(offer) = review.offers.get(place) {
        let mut card = review.card(place, std::mem::take(&mut in_full));
        keys(offer, voice).into_iter().for_each(|line| card.paragraph(line));
        show(&card)?;
        let choice = next_choice()?;
        let (verdict, runs): (Verdict, Vec<RunKey>) = match choice {
            Choice::One(verdict) => (verdict, vec![offer.latest.key]),
            Choice::All(verdict) => (verdict, offer.runs.iter().map(|judged| judged.key).collect()),
            Choice::Stop => break,
            Choice::Whole | Choice::Next | Choice::Back => {
                match choice {
                    Choice::Next => place += 1,
                    Choice::Back => place = place.saturating_sub(1),
                    _ => in_full = true,
                }
                print("")?;
                continue;
            }
        };
        audited.mark(&runs, &Correction::checked(verdict, None, Author::User, environment::machine().clock)?)?;
        print(
            &tell!(voice, en: "→ {runs} marked {verdict}\n", zh: "→ 已将 {runs}标记为 {verdict}\n", runs = Count::runs(runs.len())),
        )?;
        marked.extend(runs);
        place += 1;
    }
    print(&tell!(
        voice,
        en: "{runs} marked. `cronaudit mark` lists the marks.",
        zh: "已标记 {runs}。`cronaudit mark` 可列出所有标记。",
        runs = Count::runs(marked.len()),
    ))
}

fn keys(offer: &Offer, voice: Voice) -> Vec<Line> {
    let mut lines = vec![
        Line::default(),
        Line::default().prose(voice.pick(
            "`o` ok   `u` quiet   `d` degraded   `s` silent_success (the work was not done)",
            "`o` 正常   `u` 静默   `d` 部分完成   `s` 未完成工作",
        )),
        Line::default().prose(voice.pick(
            "`w` whole answer   `n` next   `b` back   `q` quit",
            "`w` 完整回答   `n` 下一条   `b` 上一条   `q` 退出",
        )),
    ];
    if let runs @ 2.. = offer.runs.len() {
        let all = tell!(voice, en: "A capital letter marks all {runs}.", zh: "按大写字母可标记全部 {runs} 次。");
        lines.push(Line::new(Tone::Faint, all));
    }
    lines
}

fn next_choice() -> Result<Choice> {
    loop {
        if let Some(choice) = choice_of(Term::stdout().read_key_raw()?) {
            return Ok(choice);
        }
    }
}

fn show(doc: &Doc) -> Result<()> {
    Ok(report::write_doc(doc, environment::terminal(), &mut std::io::stdout())?)
}

fn print(line: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_verdicts_own_key_marks() {
        let of = |letter| choice_of(Key::Char(letter));
        assert_eq!([of('o'), of('S')], [Some(Choice::One(Verdict::Ok)), Some(Choice::All(Verdict::SilentSuccess))]);
        assert_eq!([of('q'), of('x'), choice_of(Key::Enter)], [Some(Choice::Stop), None, Some(Choice::Next)]);
    }
}
