//! All integration tests, in one binary because linking is slow.

mod codes;
mod declarations;
mod generated;
mod support;
