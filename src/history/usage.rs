//! What a run cost.

use std::num::{NonZeroU32, NonZeroU64};

/// Every run has one, so it is packed: a figure is held as the complement of its bits, which leaves zero for unknown.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    input_tokens: Option<NonZeroU32>,
    output_tokens: Option<NonZeroU32>,
    cost: Option<NonZeroU64>,
}

impl Usage {
    pub fn new(input_tokens: Option<u32>, output_tokens: Option<u32>, cost: Option<f64>) -> Usage {
        let packed = |tokens: u32| NonZeroU32::new(!tokens).unwrap_or(NonZeroU32::MIN);
        Usage {
            input_tokens: input_tokens.map(packed),
            output_tokens: output_tokens.map(packed),
            cost: cost.and_then(|cost| NonZeroU64::new(!cost.to_bits())),
        }
    }

    /// Prompt tokens, those served from a cache included.
    pub fn input_tokens(&self) -> Option<u32> {
        self.input_tokens.map(|packed| !packed.get())
    }

    pub fn output_tokens(&self) -> Option<u32> {
        self.output_tokens.map(|packed| !packed.get())
    }

    /// US dollars.
    pub fn cost(&self) -> Option<f64> {
        self.cost.map(|packed| f64::from_bits(!packed.get()))
    }

    pub fn tokens(self) -> Option<u64> {
        self.input_tokens().into_iter().chain(self.output_tokens()).map(u64::from).reduce(|a, b| a + b)
    }

    /// A figure is unknown only if it is in both.
    pub fn plus(self, more: Usage) -> Usage {
        let sum = |a: Option<u32>, b: Option<u32>| a.into_iter().chain(b).reduce(u32::saturating_add);
        Usage::new(
            sum(self.input_tokens(), more.input_tokens()),
            sum(self.output_tokens(), more.output_tokens()),
            self.cost().into_iter().chain(more.cost()).reduce(|a, b| a + b),
        )
    }
}

impl std::fmt::Debug for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.input_tokens(), self.output_tokens(), self.cost()).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_is_not_unknown_and_sums_do_not_overflow() {
        let free = Usage::new(Some(0), None, Some(0.0));
        assert_eq!((free.input_tokens(), free.output_tokens(), free.cost()), (Some(0), None, Some(0.0)));
        assert_eq!((free.tokens(), Usage::default().tokens()), (Some(0), None));
        let dear = Usage::new(Some(u32::MAX), Some(7), Some(0.027));
        assert_eq!(free.plus(dear).plus(dear), Usage::new(Some(u32::MAX), Some(14), Some(0.054)));
    }
}
