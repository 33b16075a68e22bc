//! How a host gives an evaluation its variables.
//!
//! The platform converts and measures every variable for every evaluation, read or not, and that can fail it. A
//! [`Survey`] gives the same verdicts without walking the same JSON again.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::cost::{self, largest_at_any_depth};
use super::input::{self, Misfit};
use crate::expr::types::Type;
use crate::json::{Json, Object};

pub trait Supply {
    /// Null stands for an empty variable.
    fn value(&self, slot: usize) -> &Json;

    fn knowledge(&self, _slot: usize) -> Knowledge<'_> {
        Knowledge::None
    }

    /// Hears what an evaluation takes, whatever its outcome, in the units of [`crate::json::weight`].
    fn spend(&self, _work: usize) {}
}

/// What a host knows of a variable beforehand.
pub enum Knowledge<'a> {
    None,
    /// The host builds it to fit its type, so it need not be built unless it is read or measured.
    Fits,
    Surveyed(&'a Survey),
}

impl Supply for &[&Json] {
    fn value(&self, slot: usize) -> &Json {
        self.get(slot).unwrap_or(&&Json::Null)
    }
}

/// What evaluations have found out about one JSON value. It is a cache, so all surveys are equal.
#[derive(Debug, Default)]
pub struct Survey {
    /// The id of the record type that it was last seen to fit. Like the next, 0 if unknown.
    fitted: AtomicU64,
    /// The size of the largest value inside it.
    largest: AtomicU64,
}

impl Survey {
    /// For when the value is replaced.
    pub fn forget(&self) {
        self.fitted.store(0, Relaxed);
        self.largest.store(0, Relaxed);
    }

    /// For when members of `object`, a variable of type `ty`, have been written. `old` has what they were.
    pub fn revise(&mut self, object: &Object, ty: &Type, old: &[(String, Option<Json>)]) {
        let (fitted, largest) = (self.fitted.get_mut(), self.largest.get_mut());
        let new = old.iter().map(|(name, _)| (name, &object[name]));
        let record = ty.as_record().filter(|record| record.id() == *fitted);
        if !record
            .is_some_and(|record| new.clone().all(|(name, json)| input::member_misfit(record, name, json).is_none()))
        {
            *fitted = 0;
        }
        let was = old.iter().flat_map(|(_, json)| json).map(|json| largest_at_any_depth(json).0).max().unwrap_or(0);
        let now = new.map(|(_, json)| largest_at_any_depth(json).0).max().unwrap_or(0);
        *largest = match *largest {
            known if known > 0 && now >= known => now,
            known if was < known => known,
            _ => 0,
        };
    }
}

impl Clone for Survey {
    fn clone(&self) -> Self {
        Self { fitted: self.fitted.load(Relaxed).into(), largest: self.largest.load(Relaxed).into() }
    }
}

impl PartialEq for Survey {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The variables of one evaluation, by slot.
#[derive(Clone, Copy)]
pub(super) struct Variables<'a> {
    pub supply: &'a dyn Supply,
    pub count: usize,
}

impl<'a> Variables<'a> {
    pub fn get(self, slot: usize) -> &'a Json {
        Some(self.supply.value(slot)).filter(|json| !json.is_null()).unwrap_or_else(|| &input::EMPTY)
    }

    pub fn misfit(self, slot: usize, ty: &'a Type) -> Option<Misfit<'a>> {
        let find =
            || Some(self.supply.value(slot)).filter(|json| !json.is_null()).and_then(|json| input::misfit(json, ty));
        match (self.supply.knowledge(slot), ty.as_record()) {
            (Knowledge::Fits, _) => None,
            (Knowledge::Surveyed(survey), Some(record)) if survey.fitted.load(Relaxed) == record.id() => None,
            (Knowledge::Surveyed(survey), Some(record)) => find().or_else(|| {
                survey.fitted.store(record.id(), Relaxed);
                None
            }),
            _ => find(),
        }
    }

    /// The size of the largest value in any of them, at any depth.
    pub fn largest(self) -> u64 {
        let of = |slot| {
            let json = self.supply.value(slot);
            let Knowledge::Surveyed(survey) = self.supply.knowledge(slot) else { return largest_at_any_depth(json).0 };
            if survey.largest.load(Relaxed) == 0 {
                survey.largest.store(cost::largest_inside(json, largest_at_any_depth).0, Relaxed);
            }
            survey.largest.load(Relaxed).max(cost::size(json).0)
        };
        (0..self.count).map(of).fold(1, Ord::max)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    struct Surveyed<'a>(&'a Json, &'a Survey);

    impl Supply for Surveyed<'_> {
        fn value(&self, _: usize) -> &Json {
            self.0
        }

        fn knowledge(&self, _: usize) -> Knowledge<'_> {
            Knowledge::Surveyed(self.1)
        }
    }

    #[test]
    fn a_revised_survey_agrees_with_a_fresh_look() {
        let properties = json!({"a": {"type": "integer"}, "b": {"type": "string"}, "c": {"type": "array"}});
        let ty = crate::expr::variables::settings(&json!({"type": "object", "properties": properties})).unwrap();
        let values = [json!(null), json!(1), json!("7"), json!("a longer text"), json!([]), json!([[1, 2, 3], "four"])];
        let (rng, mut data, mut survey) = (&mut fastrand::Rng::with_seed(1), json!({}), Survey::default());
        let mut misfits = 0;
        for _ in 0..2000 {
            let (name, object) = (["a", "b", "c", "d"][rng.usize(..4)], data.as_object_mut().unwrap());
            let old = object.insert(name.to_owned(), values[rng.usize(..values.len())].clone());
            survey.revise(object, &ty, &[(name.to_owned(), old)]);
            let look = |supply: &dyn Supply| {
                let variables = Variables { supply, count: 1 };
                (variables.misfit(0, &ty).map(|found| found.path), variables.largest())
            };
            let fresh = look(&&[&data][..]);
            misfits += usize::from(fresh.0.is_some());
            assert_eq!(look(&Surveyed(&data, &survey)), fresh, "{data}");
        }
        assert!((100..1900).contains(&misfits), "{misfits}");
    }
}
