//! The sample home, as the README shows it.

use crate::harness::Bench;

#[test]
fn every_run_of_the_sample_is_read() {
    assert_eq!(Bench::sample().runs().len(), 295);
}
