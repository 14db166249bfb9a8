//! What `alert` has to tell: the notices that no earlier call has told, and what to remember for the next.

mod damage;
mod incidents;
mod notice;
mod rules;
mod spell;
mod told;

pub use notice::{About, News};
pub use told::{JobKey, Told, Trouble, Watch};

use crate::audit::View;
use crate::config::Config;
use crate::time::Time;

/// The news of one home, whose jobs are those in view. `told` is brought up to date.
pub fn gather(view: &View, home: &str, config: &Config, told: &mut Told) -> Vec<News> {
    let mut news = damage::news(view, home, told);
    if config.alert.is_empty() {
        let tolerance = config.tolerance.map_or(crate::replay::TOLERANCE, |tolerance| tolerance.0);
        news.extend(incidents::news(view, tolerance, told));
    }
    for rule in &config.alert {
        news.extend(rules::news(view, rule, told));
    }
    news
}

/// From when on history must be read for `gather` to miss nothing.
pub fn read_from(view: &View, home: &str, config: &Config, told: &Told) -> Time {
    let of_rules = config.alert.iter().map(|rule| rules::read_from(view, rule, told));
    let of_incidents = config.alert.is_empty().then(|| told.oldest_call(view, self::told::DEFAULT_RULE, &view.jobs));
    let of_damage = damage::read_from(view, home, told);
    of_rules.chain(of_incidents).fold(of_damage, Ord::min)
}
