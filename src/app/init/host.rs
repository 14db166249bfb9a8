//! The homes whose schedulers could run our commands, or send their messages.

use crate::audit::View;
use crate::history::{Job, JobState};
use crate::source::{HostHome, Hosting, Source};

/// A home on this machine, with the way to talk to its scheduler.
pub struct LocalHome<'a> {
    pub label: &'a str,
    pub hosting: &'static dyn Hosting,
    pub home: HostHome<'a>,
}

impl<'a> LocalHome<'a> {
    pub fn all(sources: &'a [Source], view: &View<'a>) -> Vec<LocalHome<'a>> {
        let history = &view.audit.history;
        // An offset such as +08:00 is no name.
        let zone = Some(view.zone.to_string()).filter(|zone| zone.contains('/') || zone == "UTC");
        let mut hosts = Vec::new();
        for source in sources {
            let Source::Home(home) = source else { continue };
            let Some(hosting) = home.hosting() else { continue };
            // A home's first profile is the folder itself.
            let profile = history.profiles.iter().position(|profile| profile.home == home.label);
            let jobs = history.jobs.iter().filter(|job| Some(job.profile) == profile && is_defined(job)).collect();
            let host_home = HostHome { path: &home.path, jobs, zone: zone.clone() };
            hosts.push(LocalHome { label: &home.label, hosting, home: host_home });
        }
        hosts
    }
}

fn is_defined(job: &Job) -> bool {
    matches!(job.state, JobState::Active | JobState::Paused | JobState::Suspended)
}
