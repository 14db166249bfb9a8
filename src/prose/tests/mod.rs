//! Made-up jobs, to which the tests put answers.

mod any_answer;
mod each_feature;
mod learned_score;
mod roles;

use std::sync::LazyLock;

use super::Conclusion::{Doubtful, Lost, Partial};
use super::Feature::*;
use super::*;
use crate::config::{Config, JobRole};
use crate::history::{Job, Kind, Origin, Outcome, Response, Run};
use crate::time::Time;

static PHRASES: LazyLock<Phrases> = LazyLock::new(|| Phrases::new(&Config::default()));

const REPORT: &str = "Harbour notes\n\n- Berths in use: 31\n- Fuel sold: 940 l\n- Visiting boats: 12\n- Wind: 14 knots";
const REPORT_ZH: &str = "港口简报\n\n- 在用泊位：31\n- 售出燃油：940 升\n- 到访船只：12\n- 风速：14 节";

/// A job, to which answers are put.
struct Asked {
    job: Job,
    role: Option<JobRole>,
}

fn agent(name: &str) -> Asked {
    Asked { job: Job::new(0, name.into(), Kind::Agent), role: None }
}

fn script(name: &str) -> Asked {
    Asked { job: Job::new(0, name.into(), Kind::Script), role: None }
}

fn by_rules(answer: &Answer) -> Assessment {
    read_by_rules(answer, FirstImpression::of(answer.text, &PHRASES), &PHRASES)
}

fn with_the_score(answer: &Answer) -> Assessment {
    read(answer, FirstImpression::of(answer.text, &PHRASES), &PHRASES)
}

impl Asked {
    fn asked_to(mut self, prompt: &str) -> Asked {
        self.job.prompt = prompt.into();
        self
    }

    fn usually(mut self, text: &str) -> Asked {
        for _ in 0..5 {
            let origin = Origin::file(&"answer.md".into());
            let mut run =
                Run::new("run".into(), origin.clone(), self.job.kind, Time::from_epoch(1e9).unwrap(), Outcome::Success);
            run.response = Some(Response { text: text.into(), unmasked: None, origin, defect: None });
            self.job.runs.push(run);
        }
        self
    }

    fn answer<'a>(&'a self, text: &'a str) -> Answer<'a> {
        Answer {
            text,
            author: self.job.kind,
            is_silent: text.ends_with("[SILENT]"),
            tools_worked: false,
            excused: &Vec::new,
            job_name: &self.job.name,
            prompt: &self.job.prompt,
            role: self.role.unwrap_or(PHRASES.role_of(&self.job)),
            is_role_configured: self.role.is_some(),
            watches_systems: self.role == Some(JobRole::Monitor) || PHRASES.is_a_watcher(&self.job),
            usual_length: usual::length(&self.job.runs),
            is_usually_calm: if usual::is_calm(&self.job.runs, &PHRASES) { &|| true } else { &|| false },
        }
    }

    fn read(&self, text: &str) -> Option<(Feature, Conclusion)> {
        by_rules(&self.answer(text)).admission.map(|admission| (admission.feature, admission.conclusion))
    }

    /// By the rules and the score together.
    fn conclude(&self, text: &str) -> Conclusion {
        with_the_score(&self.answer(text)).conclusion()
    }

    #[track_caller]
    fn flags_none_of(&self, texts: &[&str]) {
        for text in texts {
            assert!(self.conclude(text) < Partial, "{text}: {:?}", self.read(text));
        }
    }

    /// The first of each pair shows the feature, and the second is not flagged.
    #[track_caller]
    fn tells(&self, feature: Feature, conclusion: Conclusion, pairs: &[(&str, &str)]) {
        for (faulty, healthy) in pairs {
            assert_eq!(self.read(faulty), Some((feature, conclusion)), "{faulty}");
            let seen = self.read(healthy);
            assert!(seen.is_none_or(|(_, seen)| seen < conclusion.min(Partial)), "{healthy}: {seen:?}");
        }
    }

    #[track_caller]
    fn sees_nothing_in(&self, texts: &[&str]) {
        for text in texts {
            assert_eq!(self.read(text), None, "{text}");
        }
    }
}
