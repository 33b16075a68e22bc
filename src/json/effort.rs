//! A dry run of a validation. Through `$ref`, a few lines of schema can ask for endless work, and the validator cannot
//! be stopped once it has begun.

use std::collections::HashMap;
use std::fmt;

use percent_encoding::percent_decode_str;

use super::Json;

const MAX_STEPS: usize = 300_000;
const MAX_DEPTH: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runaway {
    TooDeep,
    TooLong,
}

/// Follows every subschema that might apply, so it does no less than the validator would.
pub struct DryRun<'a> {
    /// The root, and each subschema that has an `$id`.
    resources: Vec<&'a Json>,
    anchors: HashMap<&'a str, Vec<&'a Json>>,
    targets: HashMap<&'a str, Vec<&'a Json>>,
    steps: usize,
}

impl<'a> DryRun<'a> {
    /// `None` for a schema without references, whose work is bounded by its size and the value's.
    pub fn of(root: &'a Json) -> Option<Self> {
        let mut run = Self { resources: vec![root], anchors: HashMap::new(), targets: HashMap::new(), steps: 0 };
        let (mut pending, mut refers) = (vec![root], false);
        while let Some(schema) = pending.pop() {
            pending.extend(schema.as_array().into_iter().flatten());
            for (keyword, member) in schema.as_object().into_iter().flatten() {
                match (keyword.as_str(), member.as_str()) {
                    ("$ref" | "$dynamicRef", Some(_)) => refers = true,
                    ("$id", Some(_)) if !std::ptr::eq(schema, root) => run.resources.push(schema),
                    ("$anchor" | "$dynamicAnchor", Some(name)) => run.anchors.entry(name).or_default().push(schema),
                    _ => pending.push(member),
                }
            }
        }
        refers.then_some(run)
    }

    /// Holds `value` against a part of the schema. The steps of all calls add up.
    pub fn apply(&mut self, schema: &'a Json, value: &Json) -> Result<(), Runaway> {
        self.visit(schema, value, 0)
    }

    fn visit(&mut self, schema: &'a Json, value: &Json, depth: usize) -> Result<(), Runaway> {
        self.steps += 1;
        if depth > MAX_DEPTH {
            return Err(Runaway::TooDeep);
        } else if self.steps > MAX_STEPS {
            return Err(Runaway::TooLong);
        }
        let items = || value.as_array().into_iter().flatten();
        let members = || value.as_object().into_iter().flatten();
        for (keyword, argument) in schema.as_object().into_iter().flatten() {
            let listed = || argument.as_array().into_iter().flatten();
            let named = || argument.as_object().into_iter().flat_map(|schemas| schemas.values());
            let pairs: Box<dyn Iterator<Item = (&Json, &Json)>> = match keyword.as_str() {
                "$ref" | "$dynamicRef" => Box::new(self.resolve(argument).into_iter().map(|target| (target, value))),
                "allOf" | "anyOf" | "oneOf" => Box::new(listed().map(|schema| (schema, value))),
                "not" | "if" | "then" | "else" => Box::new([(argument, value)].into_iter()),
                "dependentSchemas" | "dependencies" => Box::new(named().map(|schema| (schema, value))),
                "prefixItems" => Box::new(listed().zip(items())),
                "items" | "contains" | "unevaluatedItems" => Box::new(items().map(|item| (argument, item))),
                "properties" => Box::new(members().filter_map(|(name, member)| Some((argument.get(name)?, member)))),
                "patternProperties" => {
                    Box::new(members().flat_map(move |(_, member)| named().map(move |schema| (schema, member))))
                }
                "additionalProperties" | "unevaluatedProperties" => {
                    let others = members().filter(|(name, _)| schema["properties"].get(name).is_none());
                    Box::new(others.map(|(_, member)| (argument, member)))
                }
                "propertyNames" => Box::new(members().map(|_| (argument, &Json::Null))),
                _ => continue,
            };
            for (schema, value) in pairs {
                self.visit(schema, value, depth + 1)?;
            }
        }
        Ok(())
    }

    /// All that a reference may mean, without working out which `$id` it stands under.
    fn resolve(&mut self, reference: &'a Json) -> Vec<&'a Json> {
        let Some(reference) = reference.as_str() else { return Vec::new() };
        let find = || {
            let (base, fragment) = reference.split_once('#').unwrap_or((reference, ""));
            let (name, fragment) = (base.rsplit('/').next(), percent_decode_str(fragment).decode_utf8_lossy());
            let is_meant = |schema: &&&Json| {
                base.is_empty() || schema["$id"].as_str().is_some_and(|id| id.rsplit('/').next() == name)
            };
            let pointed = self.resources.iter().filter(is_meant).filter_map(|schema| schema.pointer(&fragment));
            pointed.chain(self.anchors.get(&*fragment).into_iter().flatten().copied()).collect()
        };
        self.targets.entry(reference).or_insert_with(find).clone()
    }
}

/// Completes a sentence whose subject is the schema.
impl fmt::Display for Runaway {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::TooDeep => write!(f, "goes round in a circle of `$ref`, or more than {MAX_DEPTH} schemas deep"),
            Self::TooLong => write!(f, "comes through `$ref` to more than {MAX_STEPS} schemas"),
        }
    }
}
