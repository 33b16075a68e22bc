//! Changes to packages, worked out as text edits and applied to a snapshot before any file is touched.

mod fix;
mod rename;

pub use fix::{Change, fix_all};
pub use rename::{prepare_rename, rename};
