//! A context for unit tests.
