//! Tells whether two JSON texts hold the same value without building either. A server reorders the keys of all that
//! it stores, so equal records seldom have equal texts.

use std::fmt;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::json;

/// Whether the texts agree apart from spacing, escapes, the order of keys and the spelling of numbers.
pub fn same_value(a: &str, b: &str) -> bool {
    let of = |text| serde_json::from_str::<Fingerprint>(text).ok();
    a == b || of(a).is_some_and(|a| Some(a) == of(b))
}

/// A 64-bit hash of a value.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Fingerprint(u64);

fn hash(kind: u8, content: impl Hash) -> Fingerprint {
    Fingerprint(FixedState::default().hash_one((kind, content)))
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Hashing)
    }
}

struct Hashing;

impl<'de> Visitor<'de> for Hashing {
    type Value = Fingerprint;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Fingerprint, E> {
        Ok(hash(b'0', ()))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Fingerprint, E> {
        Ok(hash(b'b', value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Fingerprint, E> {
        Ok(hash(b'i', i128::from(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Fingerprint, E> {
        Ok(hash(b'i', i128::from(value)))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Fingerprint, E> {
        Ok(json::number(value).as_i64().map_or(hash(b'f', value.to_bits()), |whole| hash(b'i', i128::from(whole))))
    }

    fn visit_str<E>(self, value: &str) -> Result<Fingerprint, E> {
        Ok(hash(b's', value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Fingerprint, A::Error> {
        let mut so_far = hash(b'[', ());
        while let Some(item) = items.next_element::<Fingerprint>()? {
            so_far = hash(b',', (so_far, item));
        }
        Ok(so_far)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Fingerprint, A::Error> {
        let mut sum = 0u64;
        while let Some(member) = members.next_entry::<Fingerprint, Fingerprint>()? {
            sum = sum.wrapping_add(hash(b':', member).0);
        }
        Ok(hash(b'{', sum))
    }
}

#[cfg(test)]
mod tests {
    use super::same_value;

    #[test]
    fn only_the_spelling_may_differ() {
        let value = r#"[{"a":1,"b":["é",null]},{"a":2.5,"b":[]}]"#;
        assert!(same_value(value, r#"[ {"b": ["\u00e9", null], "a": 1.0}, {"b": [], "a": 25e-1} ]"#));
        for other in [
            r#"[{"a":2.5,"b":[]},{"a":1,"b":["é",null]}]"#,
            r#"[{"b":1,"a":["é",null]},{"a":2.5,"b":[]}]"#,
            r#"[{"a":true,"b":["é",null]},{"a":2.5,"b":[]}]"#,
            r#"[{"a":1,"b":["é"]},{"a":2.5,"b":[]}]"#,
            r#"[{"a":1,"b":["é",null]},{"a":2.5,"b":{}}]"#,
        ] {
            assert!(!same_value(value, other), "{other}");
        }
    }
}
