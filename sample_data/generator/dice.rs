//! Seeded variety. Each job has its own dice, so that a change to one leaves the others as they were.

use std::ops::Range;

use chrono::TimeDelta;
use fastrand::Rng;

use crate::builder::Run;

/// Prices are dollars per million tokens.
#[derive(Clone, Copy)]
pub struct Model {
    pub name: &'static str,
    input_price: f64,
    output_price: f64,
}

pub const LARGE: Model = Model { name: "atlas-large", input_price: 2.5, output_price: 10.0 };
pub const SMALL: Model = Model { name: "atlas-mini", input_price: 0.4, output_price: 1.6 };
pub const REASONING: Model = Model { name: "borealis-think", input_price: 0.6, output_price: 2.4 };

/// What an ordinary run of a job takes.
pub struct Habit {
    pub model: Model,
    pub seconds: u32,
    pub input_tokens: u32,
    pub output_tokens: u32,
}

pub struct Dice(Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Dice(Rng::with_seed(seed))
    }

    pub fn roll(&mut self, range: Range<u32>) -> u32 {
        self.0.u32(range)
    }

    /// Within 15% of `usual`.
    pub fn about(&mut self, usual: u32) -> u32 {
        self.roll(usual * 85 / 100..usual * 115 / 100 + 1)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.roll(0..items.len() as u32) as usize]
    }

    /// `count` different items.
    pub fn several<T: Copy>(&mut self, count: u32, items: &[T]) -> Vec<T> {
        let mut left = items.to_vec();
        (0..count).map(|_| left.swap_remove(self.roll(0..left.len() as u32) as usize)).collect()
    }

    pub fn seconds(&mut self, usual: u32) -> TimeDelta {
        TimeDelta::milliseconds(self.about(usual * 1000).into())
    }

    /// The scheduler ticks once a minute, so no run starts on the dot.
    pub fn tick(&mut self) -> TimeDelta {
        TimeDelta::microseconds(self.roll(1_000_000..55_000_000).into())
    }

    pub fn as_usual(&mut self, habit: &Habit, run: Run) -> Run {
        let (input, output) = (self.about(habit.input_tokens), self.about(habit.output_tokens));
        let microdollars = f64::from(input) * habit.model.input_price + f64::from(output) * habit.model.output_price;
        run.late(self.tick()).took(self.seconds(habit.seconds)).tokens(input, output).cost(microdollars.round() / 1e6)
    }
}

pub fn lines<T>(items: impl IntoIterator<Item = T>, line: impl FnMut(T) -> String) -> String {
    items.into_iter().map(line).collect::<Vec<_>>().join("\n")
}
