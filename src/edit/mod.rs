//! Changes to packages, worked out as text edits and applied to a snapshot before any file is touched.

mod aftermath;
mod draft;
mod fix;
mod history;
mod path;
mod process;
mod refusal;
mod rename;
mod renaming;
mod validity;

pub use draft::Draft;
pub use fix::{Change, fix_all};
pub use history::History;
pub use path::set;
pub use process::{Position, ProcessFile};
pub use refusal::{Reason, Refusal};
pub use rename::{prepare_rename, rename};
pub use renaming::{Renamed, rename_element, rename_object};
pub use validity::check_key;
