//! The platform's limits on a document that it stores.

use std::fmt;

use super::Json;

/// The limit that a document breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excess {
    Bytes { size: usize, max: usize },
    Values,
    Depth,
}

impl Excess {
    pub const USUAL_BYTES: usize = 64 * 1024;
    /// The root is at level 1.
    pub const MAX_DEPTH: usize = 20;
    const MAX_VALUES: usize = 5000;

    pub fn of(document: &Json, max_bytes: usize) -> Option<Self> {
        // The platform measures JSON in which all but ASCII is escaped as `\uXXXX`.
        let size = document.to_string().chars().map(|c| if c.is_ascii() { 1 } else { 6 * c.len_utf16() }).sum();
        if size > max_bytes {
            return Some(Self::Bytes { size, max: max_bytes });
        }
        let (mut pending, mut values) = (vec![(document, 1)], 0);
        while let Some((value, level)) = pending.pop() {
            values += 1;
            match value {
                _ if values > Self::MAX_VALUES => return Some(Self::Values),
                _ if level > Self::MAX_DEPTH => return Some(Self::Depth),
                Json::Array(items) => pending.extend(items.iter().map(|item| (item, level + 1))),
                Json::Object(members) => pending.extend(members.values().map(|member| (member, level + 1))),
                _ => {}
            }
        }
        None
    }
}

/// Completes a sentence whose subject is the document.
impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bytes { size, max } => write!(f, "takes {size} bytes, and the platform stores at most {max}"),
            Self::Values => write!(f, "holds more than {} values", Self::MAX_VALUES),
            Self::Depth => write!(f, "nests more than {} levels deep", Self::MAX_DEPTH),
        }
    }
}
