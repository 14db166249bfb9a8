//! What keeps a page within its limit.

/// How many things a page may show. Each has a bounded size, so the smallest room always fits.
#[derive(Clone, Copy)]
pub struct PageBudget(usize);

impl PageBudget {
    pub const FULL: PageBudget = PageBudget(160);

    pub fn rows(self) -> usize {
        self.0
    }

    pub fn cells(self) -> usize {
        self.0 * 30
    }

    /// Of each list: cards, stores, notes.
    pub fn entries(self) -> usize {
        self.0.div_ceil(3)
    }

    pub fn halved(self) -> Option<PageBudget> {
        (self.0 > 1).then_some(PageBudget(self.0 / 2))
    }
}
