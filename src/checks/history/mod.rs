//! Checks on history.
