//! Tests of the binary as a user runs it. They form one test program, so that it is linked once.

#[path = "../builder/mod.rs"]
mod builder;
mod harness;

mod html;
mod sample;
mod stats;
