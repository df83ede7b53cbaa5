//! Shapes, properties, strings and calls.
