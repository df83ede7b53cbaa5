//! Tests of typed shapes and the install memo.
