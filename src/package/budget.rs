//! How much of one package is read before we give up on it.
//!
//! Each file is bounded, but a folder of small files that multiply themselves, through aliases, `$ref`, variables or
//! tables, is not. Threads spend in any order, so only the final verdict is reported, never the file that tipped it.

use std::sync::{Mutex, PoisonError};

use crate::yaml::Size;

pub(super) struct Budget {
    limit: Size,
    spent: Mutex<Size>,
}

impl Budget {
    /// For the files that the platform reads. A package a little past its limits still gets its other findings.
    pub fn published() -> Self {
        Self::new(Size::PACKAGE * 3)
    }

    /// For the files that only we read: extended scenarios, a copy for each row, and the schemas of observations.
    pub fn local() -> Self {
        Self::new(Size { nodes: 4_000_000, ..Size::PACKAGE * 10 })
    }

    fn new(limit: Size) -> Self {
        Self { limit, spent: Mutex::default() }
    }

    /// Says whether the budget still holds.
    pub fn spend(&self, size: Size) -> bool {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        *spent = *spent + size;
        spent.excess(self.limit).is_none()
    }

    pub fn holds(&self) -> bool {
        self.spend(Size::default())
    }

    /// The limit that was broken. Unlike the amounts, it must not depend on which files came first.
    pub fn describe(&self) -> String {
        format!("{} nodes or {} characters", self.limit.nodes, self.limit.characters)
    }
}
