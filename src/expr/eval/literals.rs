//! Literal arguments that pass the type check and fail every evaluation.

use chrono::DateTime;

use super::value::Value;
use super::{Refusal, convert, pattern, times};
use crate::expr::{Function as F, Node};

impl Node<'_> {
    /// If this call refuses its last argument, a literal string: that argument, and why.
    pub fn refused_literal(self) -> Option<(Self, String)> {
        let (function, literal, is_alone) = match (self.call(), self.call()) {
            (Some((function, [only])), _) => (function, only, true),
            (_, Some((function, [_, last]))) => (function, last, false),
            _ => return None,
        };
        let text = literal.as_str()?;
        let value = || Value::text(text.to_owned());
        let refusal = match function {
            F::Matches => return pattern::compile(text).err().map(|reason| (literal, reason)),
            F::ToTimestamp | F::ToDuration | F::ToInt | F::ToUint | F::ToDouble | F::Decimal | F::ToBool => {
                convert::apply(function, &value()).err()
            }
            _ if !is_alone && function.name().starts_with("get") => {
                times::part(function, &[Value::Timestamp(DateTime::UNIX_EPOCH), value()]).err()
            }
            _ => None,
        };
        if let Refusal::Because(reason) = refusal? { Some((literal, reason)) } else { None }
    }
}
