//! What an expression can see: its variables and its default calendar.

use std::sync::{Arc, LazyLock};

use super::types::Type;
use super::variables;

/// Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Env {
    variables: Arc<[(Arc<str>, Type)]>,
    calendar: Option<Arc<str>>,
}

impl Env {
    pub fn empty() -> Self {
        Self::default()
    }

    /// The variables of a process in the slots of [`variables`], with everything that a schema could type left open.
    pub fn process() -> Self {
        static PROCESS: LazyLock<Env> = LazyLock::new(|| {
            let variables = variables::NAMES.into_iter().enumerate().map(|(slot, name)| {
                let ty = match slot {
                    variables::EVENT => variables::event(Type::object()),
                    variables::STEP => variables::step(Type::object()),
                    variables::TASK => variables::task(Type::object()),
                    variables::INSTANCE => variables::instance(),
                    _ => Type::object(),
                };
                (name.into(), ty)
            });
            Env { variables: variables.collect(), calendar: None }
        });
        PROCESS.clone()
    }

    /// Gives the variable `name` this type. A known name keeps its slot; a new one takes the next.
    #[must_use]
    pub fn with(&self, name: &str, ty: Type) -> Self {
        let mut variables = self.variables.to_vec();
        match self.slot(name) {
            Some(slot) => variables[slot].1 = ty,
            None => variables.push((name.into(), ty)),
        }
        Self { variables: variables.into(), calendar: self.calendar.clone() }
    }

    /// Sets the calendar of `cal.*` calls that name none: the process's `spec.calendar`.
    #[must_use]
    pub fn with_calendar(&self, key: Option<&str>) -> Self {
        Self { variables: self.variables.clone(), calendar: key.map(Arc::from) }
    }

    /// The names and types of the variables, by slot.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = (&str, &Type)> + Clone {
        self.variables.iter().map(|(name, ty)| (&**name, ty))
    }

    /// The name and type of the variable in a slot of this environment.
    pub fn variable(&self, slot: usize) -> (&str, &Type) {
        let (name, ty) = &self.variables[slot];
        (name, ty)
    }

    pub fn slot(&self, name: &str) -> Option<usize> {
        self.variables().position(|(known, _)| known == name)
    }

    pub fn calendar(&self) -> Option<&str> {
        self.calendar.as_deref()
    }
}
