//! Times, durations, counts, tokens and dollars in a sentence.

use super::{DateForm, Lang, Say, Voice, Words};
use crate::time::{Time, show_duration};

/// With its offset, since a message may be read far from the report that names the zone.
impl Say for Time {
    fn say(&self, voice: Voice) -> String {
        DateForm::FullWithOffset.show(*self, voice)
    }
}

/// A duration, in its two largest units: `3m 20s`, `3 分 20 秒`.
#[derive(Clone, Copy, Debug)]
pub struct Seconds(pub f64);

impl Seconds {
    /// In its largest unit only.
    pub fn roughly(self) -> Seconds {
        use crate::time::{DAY, HOUR, MINUTE};
        let whole = self.0.round();
        let unit = [DAY, HOUR, MINUTE].into_iter().find(|unit| whole.abs() >= *unit).unwrap_or(1.0);
        Seconds((whole / unit).trunc() * unit)
    }
}

impl Say for Seconds {
    fn say(&self, voice: Voice) -> String {
        let short = show_duration(self.0);
        match voice.lang {
            Lang::En => short,
            Lang::Zh => {
                let minutes = if short.ends_with('s') { " 分" } else { " 分钟" };
                short.replace('d', " 天").replace('h', " 小时").replace('m', minutes).replace('s', " 秒")
            }
        }
    }
}

/// A number with its noun: `2 runs`, `2 次运行`.
#[derive(Clone, Copy, Debug)]
pub struct Count(usize, Words);

impl Count {
    /// `en` is a singular that takes an s; `zh` begins with its measure word.
    pub fn of(number: usize, en: &'static str, zh: &'static str) -> Count {
        Count(number, Words { en, zh })
    }

    pub fn runs(number: usize) -> Count {
        Count::of(number, "run", "次运行")
    }

    pub fn jobs(number: usize) -> Count {
        Count::of(number, "job", "个任务")
    }

    pub fn slots(number: usize) -> Count {
        Count::of(number, "slot", "个计划时点")
    }

    pub fn days(number: usize) -> Count {
        Count::of(number, "day", "天")
    }

    pub fn incidents(number: usize) -> Count {
        Count::of(number, "incident", "起故障")
    }
}

impl Say for Count {
    fn say(&self, voice: Voice) -> String {
        let Count(number, noun) = *self;
        match voice.lang {
            Lang::En => crate::text::count(number, noun.en),
            Lang::Zh => format!("{number} {}", noun.zh),
        }
    }
}

/// `4200`, `12.5k`, `340k`, `1.2M`.
pub fn show_tokens(tokens: f64) -> String {
    match tokens {
        999_950_000.0.. => format!("{:.1}G", tokens / 1e9),
        999_500.0.. => format!("{:.1}M", tokens / 1e6),
        99_950.0.. => format!("{:.0}k", tokens / 1e3),
        10_000.0.. => format!("{:.1}k", tokens / 1e3),
        _ => format!("{tokens:.0}"),
    }
}

/// A cost of under a cent gets more places, so that it does not read as free.
pub fn show_dollars(dollars: f64) -> String {
    if dollars > 0.0 && dollars < 0.01 { format!("${dollars:.4}") } else { format!("${dollars:.2}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_round_into_the_next_unit() {
        assert_eq!([9_999.0, 99_960.0, 999_600.0, 2.5e9].map(show_tokens), ["9999", "100k", "1.0M", "2.5G"]);
        assert_eq!([0.0, 0.004, 12.5].map(show_dollars), ["$0.00", "$0.0040", "$12.50"]);
    }

    #[test]
    fn durations_in_chinese() {
        let chinese = Voice { lang: Lang::Zh, ..Voice::PLAIN };
        let said = [45.0, 200.0, 300.0, 7_500.0, 187_260.0].map(|seconds| Seconds(seconds).say(chinese));
        assert_eq!(said, ["45 秒", "3 分 20 秒", "5 分钟", "2 小时 5 分钟", "2 天 4 小时"]);
        assert_eq!(Seconds(187_260.0).roughly().say(chinese), "2 天");
    }
}
