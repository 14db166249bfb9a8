//! The audit as gauges, for node_exporter's textfile collector. `docs/output.md` lists them.

use std::fmt;

use anyhow::Result;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use strum::VariantArray;

use super::jobs::worth_listing;
use crate::audit::{View, totals};
use crate::checks::{Class, Severity};
use crate::history::{Condition, JobId};
use crate::report::render::plain;
use crate::text::excerpt;
use crate::time::Time;

const LABEL_CHARS: usize = 200;

type Labels = Vec<(&'static str, String)>;

/// The registry's own families keep no order, and a file that is compared from run to run should.
#[derive(Debug)]
struct Gauge {
    name: &'static str,
    help: &'static str,
    samples: Vec<(Labels, i64)>,
}

impl Collector for Gauge {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut family = encoder.encode_descriptor(self.name, self.help, None, MetricType::Gauge)?;
        for (labels, value) in &self.samples {
            if labels.is_empty() {
                family.encode_gauge(value)?;
            } else {
                family.encode_family(labels)?.encode_gauge(value)?;
            }
        }
        Ok(())
    }
}

/// `needy` are the jobs that need attention.
pub fn write(view: &View, needy: &[JobId]) -> Result<String> {
    let mut registry = Registry::with_prefix("cronaudit");
    for gauge in of_the_whole(view).into_iter().chain(of_jobs(view, needy)) {
        registry.register_collector(Box::new(gauge));
    }
    let mut metrics = String::new();
    text::encode(&mut metrics, &registry)?;
    Ok(metrics)
}

fn of_the_whole(view: &View) -> [Gauge; 4] {
    let open = view.open_problems();
    let mut by_class = Vec::new();
    for class in Class::VARIANTS {
        let incidents = open.iter().filter(|open| open.kind().is_an_incident() && open.problem.cause.class == *class);
        by_class.push((vec![("class", class.to_string())], incidents.count() as i64));
    }
    let damaged = view.stores().filter(|(_, store)| store.condition == Condition::Damaged);
    [
        Gauge {
            name: "audit_timestamp_seconds",
            help: "The present of the audit that wrote these metrics.",
            samples: single(seconds(view.audit.now)),
        },
        Gauge {
            name: "needs_attention",
            help: "1 if anything is open and not acknowledged, the scheduler itself included.",
            samples: single(view.needs_attention(Severity::Warning).into()),
        },
        Gauge {
            name: "open_incidents",
            help: "Incidents that are open and not acknowledged, by the class of their cause.",
            samples: by_class,
        },
        Gauge {
            name: "damaged_stores",
            help: "Stores that could not be read in full, and may hide a failure.",
            samples: single(damaged.count() as i64),
        },
    ]
}

fn of_jobs(view: &View, needy: &[JobId]) -> [Gauge; 3] {
    let mut attention = Vec::new();
    let mut last_good = Vec::new();
    let mut by_verdict = Vec::new();
    for job in worth_listing(view, needy) {
        attention.push((labels(view, job), needy.contains(&job).into()));
        if let Some(good) = view.audit.last_good_run(job, Time::MAX) {
            last_good.push((labels(view, job), seconds(view.audit.run(good).run.last_seen())));
        }
        for (verdict, runs) in totals(view.runs_of(job)) {
            let mut labels = labels(view, job);
            labels.push(("verdict", verdict.to_string()));
            by_verdict.push((labels, runs as i64));
        }
    }
    [
        Gauge {
            name: "job_needs_attention",
            help: "1 if the job has an open incident or warning that is not acknowledged.",
            samples: attention,
        },
        Gauge {
            name: "job_last_good_run_timestamp_seconds",
            help: "When the job last did its work. Absent if no such run is known.",
            samples: last_good,
        },
        Gauge { name: "job_runs", help: "Runs in the window of the audit, by verdict.", samples: by_verdict },
    ]
}

/// Prometheus keeps the label `job` for itself. Only the name is cut, as the others tell two jobs apart.
fn labels(view: &View, job: JobId) -> Labels {
    let job = view.job(job);
    let profile = view.audit.history.profile_of(job);
    vec![
        ("home", identifying(&profile.home)),
        ("profile", identifying(&profile.name)),
        ("job_id", identifying(&job.id)),
        ("job_name", plain(&excerpt(&job.name, LABEL_CHARS)).into_owned()),
    ]
}

/// Control characters are escaped and not replaced, so that two such texts stay apart.
fn identifying(text: &str) -> String {
    if plain(text) == text { text.to_owned() } else { text.escape_debug().to_string() }
}

fn single(value: i64) -> Vec<(Labels, i64)> {
    vec![(Labels::new(), value)]
}

fn seconds(at: Time) -> i64 {
    at.utc().timestamp()
}
