//! Compatibility, joins and the choice of overloads, with open types settled along the way.

use std::cmp::Ordering;

use crate::expr::function::{Overload, Pattern};
use crate::expr::types::Type;

/// What each [`Type::Open`] has become so far.
#[derive(Default)]
pub struct Inference {
    settled: Vec<Option<Type>>,
}

/// What `A` and `B` stand for in one overload.
type Parameters = [Option<Type>; 2];

impl Inference {
    pub fn open(&mut self) -> Type {
        self.settled.push(None);
        Type::Open(self.settled.len() - 1)
    }

    /// A type with its outermost open type replaced, if that is settled.
    pub fn head(&self, ty: &Type) -> Type {
        match ty {
            Type::Open(index) => self.settled[*index].as_ref().map_or_else(|| ty.clone(), |ty| self.head(ty)),
            _ => ty.clone(),
        }
    }

    /// A type without open parts: those that met nothing are `dyn`.
    pub fn finish(&self, ty: &Type) -> Type {
        match self.head(ty) {
            ty if self.settled.is_empty() => ty,
            Type::Open(_) => Type::Dyn,
            Type::List(element) => Type::list(self.finish(&element)),
            Type::Map(key, value) => Type::map(self.finish(&key), self.finish(&value)),
            Type::Optional(content) => Type::optional(self.finish(&content)),
            ty => ty,
        }
    }

    /// Whether `test` holds for the type or any of its parameters, at any depth.
    pub fn any_part(&self, ty: &Type, test: &mut impl FnMut(&Type) -> bool) -> bool {
        let ty = self.head(ty);
        test(&ty)
            || match &ty {
                Type::List(inner) | Type::Optional(inner) => self.any_part(inner, test),
                Type::Map(key, value) => self.any_part(key, test) || self.any_part(value, test),
                _ => false,
            }
    }

    /// Runs `attempt`, and takes back what it settled if it fails.
    fn attempt<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.settled.clone();
        let outcome = attempt(self);
        if outcome.is_none() {
            self.settled = before;
        }
        outcome
    }

    pub fn compatible(&mut self, a: &Type, b: &Type) -> bool {
        self.attempt(|this| this.unify(a, b).then_some(())).is_some()
    }

    /// The wider of two compatible types, and the first if neither is.
    pub fn join(&mut self, a: &Type, b: &Type) -> Option<Type> {
        self.compatible(a, b).then(|| if self.width(b, a) == Some(Ordering::Greater) { b.clone() } else { a.clone() })
    }

    fn unify(&mut self, a: &Type, b: &Type) -> bool {
        match (self.head(a), self.head(b)) {
            (Type::Open(a), Type::Open(b)) if a == b => true,
            (Type::Open(index), other) | (other, Type::Open(index)) => {
                let circular = self.any_part(&other, &mut |part| *part == Type::Open(index));
                if !circular {
                    self.settled[index] = Some(other);
                }
                !circular
            }
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Null, other) | (other, Type::Null) => {
                other.is_time() || matches!(other, Type::Null | Type::Nullable(_) | Type::Record(_) | Type::Optional(_))
            }
            (Type::List(a), Type::List(b)) | (Type::Optional(a), Type::Optional(b)) => self.unify(&a, &b),
            (Type::Map(a_key, a), Type::Map(b_key, b)) => self.unify(&a_key, &b_key) && self.unify(&a, &b),
            (a, b) => a.non_null() == b.non_null(),
        }
    }

    /// How wide `a` is against the compatible `b`. `None` if it is wider in one part and narrower in another.
    fn width(&self, a: &Type, b: &Type) -> Option<Ordering> {
        let rank = |ty: &Type| match ty {
            Type::Null => 0,
            Type::Nullable(_) => 2,
            Type::Dyn => 3,
            _ => 1,
        };
        match (self.head(a), self.head(b)) {
            (Type::List(a), Type::List(b)) | (Type::Optional(a), Type::Optional(b)) => self.width(&a, &b),
            (Type::Map(a_key, a), Type::Map(b_key, b)) => {
                let (keys, values) = (self.width(&a_key, &b_key)?, self.width(&a, &b)?);
                (keys.is_eq() || keys != values.reverse()).then(|| keys.then(values))
            }
            (a, b) => Some(rank(&a).cmp(&rank(&b))),
        }
    }

    /// The type of a call: that of the overloads that match if they agree, else `dyn`. `None` if none matches.
    pub fn call(&mut self, overloads: &[Overload], args: &[Type]) -> Option<Type> {
        let mut agreed: Option<Type> = None;
        for (params, result) in overloads.iter().filter(|(params, _)| params.len() == args.len()) {
            let found = self.attempt(|this| {
                let mut parameters = Parameters::default();
                let fits = params.iter().zip(args).all(|(param, arg)| this.fits(*param, arg, &mut parameters));
                fits.then(|| this.instantiate(*result, &mut parameters))
            });
            if let Some(found) = found.map(|ty| self.head(&ty)) {
                agreed = Some(if agreed.is_none_or(|earlier| earlier == found) { found } else { Type::Dyn });
            }
        }
        agreed
    }

    fn fits(&mut self, pattern: Pattern, arg: &Type, parameters: &mut Parameters) -> bool {
        if let Some(ty) = pattern.simple() {
            return self.unify(ty, arg);
        }
        match (pattern, self.head(arg)) {
            (Pattern::A | Pattern::B, arg) => {
                let parameter = &mut parameters[usize::from(pattern == Pattern::B)];
                *parameter = match parameter.take() {
                    Some(earlier) => self.join(&earlier, &arg),
                    None => Some(arg),
                };
                parameter.is_some()
            }
            (_, Type::Open(_)) => {
                let shape = self.instantiate(pattern, parameters);
                self.unify(arg, &shape)
            }
            (_, Type::Dyn) | (Pattern::Opt(_), Type::Null) => true,
            (Pattern::List(pattern), Type::List(inner)) | (Pattern::Opt(pattern), Type::Optional(inner)) => {
                self.fits(*pattern, &inner, parameters)
            }
            (Pattern::Map(keys, values), Type::Map(key, value)) => {
                self.fits(*keys, &key, parameters) && self.fits(*values, &value, parameters)
            }
            _ => false,
        }
    }

    fn instantiate(&mut self, pattern: Pattern, parameters: &mut Parameters) -> Type {
        match pattern {
            Pattern::List(element) => Type::list(self.instantiate(*element, parameters)),
            Pattern::Opt(content) => Type::optional(self.instantiate(*content, parameters)),
            Pattern::Map(key, value) => {
                Type::map(self.instantiate(*key, parameters), self.instantiate(*value, parameters))
            }
            _ => match pattern.simple() {
                Some(ty) => ty.clone(),
                None => parameters[usize::from(pattern == Pattern::B)].get_or_insert_with(|| self.open()).clone(),
            },
        }
    }
}
