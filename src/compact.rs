//! Keeps what a check retains small, so that a hundred packages fit in little memory.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The same items with no spare room. `shrink_to_fit` will not do: the allocator keeps a block that is half full.
pub fn exact<T>(mut items: Vec<T>) -> Vec<T> {
    let mut moved = Vec::with_capacity(items.len());
    moved.append(&mut items);
    moved
}

/// The text, shared with a recent copy if there is one. Most scalars are keys and ids that many files repeat.
pub fn shared(text: &str) -> Arc<str> {
    const RECENT: usize = 2048;
    const LONGEST: usize = 40;
    thread_local!(static TEXTS: RefCell<Vec<Option<Arc<str>>>> = RefCell::new(vec![None; RECENT]));
    if text.len() > LONGEST {
        return text.into();
    }
    let place = foldhash::fast::FixedState::default().hash_one(text) as usize % RECENT;
    TEXTS.with_borrow_mut(|texts| match &mut texts[place] {
        Some(recent) if **recent == *text => recent.clone(),
        other => other.insert(text.into()).clone(),
    })
}

/// A value that is made when needed, and let go once its thread has made many others.
#[derive(Debug)]
pub struct Recent<T>(Mutex<Weak<T>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: 'static> Recent<T> {
    pub fn get_or_make(&self, make: impl FnOnce() -> T) -> Arc<T> {
        thread_local!(static KEPT: RefCell<VecDeque<Arc<dyn Any>>> = RefCell::default());
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.upgrade().unwrap_or_else(|| {
            let made = Arc::new(make());
            KEPT.with_borrow_mut(|kept| {
                kept.truncate(MOST_KEPT - 1);
                kept.push_front(made.clone());
            });
            *known = Arc::downgrade(&made);
            made
        })
    }
}

const MOST_KEPT: usize = 128;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_made_again_only_after_many_others() {
        let value = Recent::default();
        let others = |count| (0..count).for_each(|n| assert_eq!(*Recent::default().get_or_make(|| n), n));
        value.get_or_make(|| "first");
        others(MOST_KEPT - 1);
        assert_eq!(*value.get_or_make(|| "second"), "first");
        others(1);
        assert_eq!(*value.get_or_make(|| "third"), "third");
    }
}
