//! Evaluation over borrowed JSON.

mod convert;
mod cost;
mod format;
mod input;
mod lists;
mod literals;
mod machine;
mod operators;
mod outcome;
mod pattern;
mod strings;
mod supply;
mod times;
mod value;

use std::sync::OnceLock;

pub use outcome::{EvalError, Evaluated};
pub use strings::quote;
pub use supply::{Knowledge, Supply, Survey};
pub use times::duration_text;

use super::function::Function;
use super::reads::{Read, Segment};
use super::tree::{Kind, Literal, NodeId, Tree};
use super::{Compiled, Env, Expr};
use crate::calendar::Calendars;
use crate::json::{Json, VALUE_WEIGHT};
use supply::Variables;
use value::Value;

/// The platform sets no bound on the size of a value, and its cost estimate can be outwitted. We stop at this
/// [`Value::weight`] rather than run out of memory.
const MAX_WEIGHT: usize = 1 << 22;

/// Why a function gives no value.
#[derive(Debug)]
enum Refusal {
    /// It takes no arguments of these types.
    Types,
    Because(String),
}

type Answer<'a> = Result<Value<'a>, Refusal>;

fn because(reason: impl Into<String>) -> Refusal {
    Refusal::Because(reason.into())
}

fn within_weight(weight: usize) -> Result<(), Refusal> {
    if weight > MAX_WEIGHT { Err(because("the value is too large")) } else { Ok(()) }
}

/// What is worked out once for all evaluations of an expression.
pub(super) struct Plan {
    /// Indexes of the reads that must be set: unguarded ones that lead through records to a time.
    times: Vec<usize>,
    /// The literal patterns of `matches`, each compiled when first used.
    patterns: Vec<(NodeId, OnceLock<Result<pattern::Pattern, String>>)>,
}

impl Plan {
    pub fn new(tree: &Tree, reads: &[Read], env: &Env) -> Self {
        let ends_at_time = |read: &Read| {
            let end = read.segments.iter().try_fold(env.variable(read.slot?).1, |ty, segment| match segment {
                Segment::Field(name) => Some(&ty.as_record()?.field(name)?.ty),
                Segment::Index(_) => None,
            });
            Some(end?.is_time())
        };
        let times =
            (0..reads.len()).filter(|&index| !reads[index].guarded && ends_at_time(&reads[index]) == Some(true));
        let patterns = tree.nodes.iter().filter_map(|node| match &node.kind {
            Kind::Call { function: Function::Matches, args } => {
                matches!(tree[args[1]].kind, Kind::Literal(Literal::String(_))).then(|| (args[1], OnceLock::new()))
            }
            _ => None,
        });
        Self { times: times.collect(), patterns: patterns.collect() }
    }
}

impl Expr {
    /// `variables[i]` is the value of slot `i` of the expression's environment; null or nothing stands for an empty one.
    pub fn eval(&self, variables: &[&Json], calendars: &Calendars) -> Result<Evaluated, EvalError> {
        self.eval_with(&variables, calendars)
    }

    /// The same for a host that evaluates many expressions over the same variables.
    pub fn eval_with(&self, supply: &dyn Supply, calendars: &Calendars) -> Result<Evaluated, EvalError> {
        let variables = self.supplied(supply);
        let cost = cost::estimate(&self.0.tree, variables);
        supply.spend(2 * VALUE_WEIGHT + cost.min(MAX_WEIGHT as u64) as usize);
        if cost > cost::LIMIT {
            return Err(EvalError::too_costly(self, cost, cost::LIMIT));
        }
        self.require_times(variables)?;
        self.require_fit(variables)?;
        let (value, provisional) = machine::run(self, variables, calendars)?;
        Evaluated::new(&value, provisional, supply).map_err(|message| EvalError::new(self.root(), message))
    }

    /// The platform's estimate of the cost of an evaluation with these variables.
    pub fn cost(&self, variables: &[&Json]) -> u64 {
        cost::estimate(&self.0.tree, self.supplied(&variables))
    }

    fn supplied<'a>(&self, supply: &'a dyn Supply) -> Variables<'a> {
        Variables { supply, count: self.env().variables().len() }
    }

    /// The platform refuses an unset time before it evaluates anything, even in a branch that would not run.
    fn require_times(&self, variables: Variables) -> Result<(), EvalError> {
        let Compiled { reads, plan, .. } = &*self.0;
        let is_unset = |read: &&Read| {
            let start = read.slot.map_or(&Json::Null, |slot| variables.get(slot));
            let end = read.segments.iter().fold(start, |json, segment| match segment {
                Segment::Field(name) => &json[name],
                Segment::Index(_) => &Json::Null,
            });
            end.is_null()
        };
        match plan.times.iter().map(|&index| &reads[index]).find(is_unset) {
            Some(read) => {
                let node = self.node(read.node);
                let message = format!("`{0}` is not set; guard it with `has({0})`", read.path);
                Err(EvalError::new(node, message).caused_by_unset(node))
            }
            None => Ok(()),
        }
    }

    /// The platform converts every variable first, so one bad value fails even an expression that does not read it.
    fn require_fit(&self, variables: Variables) -> Result<(), EvalError> {
        for (slot, (name, ty)) in self.env().variables().enumerate() {
            if let Some(input::Misfit { path, json, ty }) = variables.misfit(slot, ty) {
                let message =
                    format!("`{name}{path}` is {}, which does not fit its type `{}`", brief(json), ty.non_null());
                return Err(EvalError::new(self.root(), message));
            }
        }
        Ok(())
    }
}

fn brief(json: &Json) -> String {
    match json {
        Json::Array(_) => "a list".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        _ => format!("`{json}`"),
    }
}
