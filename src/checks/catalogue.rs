//! Every check, with the rule that finds it.

use std::str::FromStr;
use std::sync::LazyLock;

use super::check::{Check, Scope};
use super::finding::{Finding, Hit};
use super::views::{Habit, HistoryView, RunView};

/// Adds a check to the catalogue, as the constant `CHECK`. Its rule is kept beside it, since a rule makes findings and
/// a finding names its check.
macro_rules! declare {
    ($check:ident {
        code: $code:expr, title: $title:expr, help: $help:expr, gives: $gives:expr, $(next_step: $next_step:expr,)?
        needs: $needs:expr, rule: $rule:expr $(,)?
    }) => {
        pub static CHECK: $check = $check {
            code: $code,
            title: $title,
            help: $help,
            gives: $gives,
            next_step: <[$crate::say::Words]>::first(&[$($next_step)?]).copied(),
            needs: $needs,
            scope: $rule.scope(),
        };
        inventory::submit!($crate::checks::Declared { check: &CHECK, rule: $rule });
    };
}
pub(crate) use declare;

pub struct Declared {
    pub check: &'static Check,
    pub rule: Rule,
}
inventory::collect!(Declared);

/// The stages, in the order in which they run.
#[derive(Clone, Copy, Debug)]
pub enum Rule {
    /// Judges any run that is over, by itself.
    AnyRun(fn(&RunView) -> Option<Hit>),
    /// Judges a run that was recorded as a success, by itself.
    Success(fn(&RunView) -> Option<Hit>),
    /// Judges such a run against the job's earlier ones.
    Habit(fn(&RunView, &Habit) -> Option<Hit>),
    /// No code finds it: the user's mark does.
    Marked,
    History(fn(&HistoryView) -> Vec<Finding>),
    /// Judges what was sent. It needs the incidents, so it lives in `audit/alert_checks/`.
    Alerts,
}

impl Rule {
    pub const fn scope(self) -> Scope {
        match self {
            Rule::History(_) => Scope::History,
            Rule::Alerts => Scope::Alerts,
            _ => Scope::Run,
        }
    }
}

impl Declared {
    /// Those on a run, on history, then on alerts, each group by code.
    pub fn all() -> &'static [&'static Declared] {
        static ALL: LazyLock<Vec<&Declared>> = LazyLock::new(|| {
            let mut all: Vec<&Declared> = inventory::iter::<Declared>().collect();
            all.sort_by_key(|declared| (declared.check.scope, declared.check.code));
            all
        });
        &ALL
    }
}

impl Check {
    pub fn all() -> &'static [&'static Check] {
        static ALL: LazyLock<Vec<&Check>> = LazyLock::new(|| Declared::all().iter().map(|one| one.check).collect());
        &ALL
    }
}

impl FromStr for &'static Check {
    type Err = String;

    fn from_str(code: &str) -> Result<Self, String> {
        Check::all().iter().find(|check| check.code == code).copied().ok_or_else(|| {
            let hint = crate::text::did_you_mean(code, Check::all().iter().map(|check| check.code));
            format!("`{code}` is not a check{hint}")
        })
    }
}
