//! What a run cost.

/// A figure is `None` where no store records it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    input_tokens: Option<u32>,
    output_tokens: Option<u32>,
    cost: Option<f64>,
}

impl Usage {
    pub fn new(input_tokens: Option<u32>, output_tokens: Option<u32>, cost: Option<f64>) -> Usage {
        Usage { input_tokens, output_tokens, cost }
    }

    /// Prompt tokens, those served from a cache included.
    pub fn input_tokens(&self) -> Option<u32> {
        self.input_tokens
    }

    pub fn output_tokens(&self) -> Option<u32> {
        self.output_tokens
    }

    /// US dollars.
    pub fn cost(&self) -> Option<f64> {
        self.cost
    }

    pub fn tokens(self) -> Option<u64> {
        sum(self.input_tokens.map(u64::from), self.output_tokens.map(u64::from), u64::saturating_add)
    }

    pub fn plus(self, more: Usage) -> Usage {
        Usage {
            input_tokens: sum(self.input_tokens, more.input_tokens, u32::saturating_add),
            output_tokens: sum(self.output_tokens, more.output_tokens, u32::saturating_add),
            cost: sum(self.cost, more.cost, |a, b| a + b),
        }
    }
}

/// Unknown only if both are.
fn sum<T>(one: Option<T>, other: Option<T>, add: fn(T, T) -> T) -> Option<T> {
    one.into_iter().chain(other).reduce(add)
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
        assert_eq!(dear.input_tokens(), Some(u32::MAX));
        assert_eq!(free.plus(dear).plus(dear), Usage::new(Some(u32::MAX), Some(14), Some(0.054)));
    }
}
