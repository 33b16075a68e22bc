//! Instances that ran elsewhere: their export, their stored state, and their replay.

mod export;

pub use export::{Damage, Entry, Format, Line, RawLine, calendar_name, read};
