//! describe.
