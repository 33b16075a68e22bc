//! From what an author declares to a recipe, and from a recipe to a moment.

use std::collections::BTreeSet;

use chrono::TimeDelta;

use super::*;
use crate::calendar::{self, Calendar, CalendarError};
use crate::expr;
use crate::model::common::Period;
use crate::model::process::{Amount, Length, Term};
use crate::time::parse_duration;
use crate::yaml::NodeId;

const MAX_WORKDAYS: i64 = 1000;
const MAX_WORKHOURS: i64 = 10_000;

impl From<CalendarError> for Halt {
    fn from(error: CalendarError) -> Self {
        Self::Raised(error.into())
    }
}

impl<'a> Run<'a> {
    pub(super) fn rule_of_moment(&self, moment: &Moment) -> Computed<Rule> {
        match moment {
            Moment::After(period) => self.rule_of_period(period),
            Moment::At(cel) => Ok(Rule::At(cel.node)),
        }
    }

    fn rule_of_period(&self, period: &Period) -> Computed<Rule> {
        fixed_length(&period.text).map_err(|error| error.at(period.node))?;
        Ok(Rule::Duration(period.text.clone()))
    }

    /// `length` is that of `term` or of its warning. A computed amount is evaluated now, once and for all.
    pub(super) fn rule_of_length(&self, length: &Length, term: &Term, thread: Option<ThreadId>) -> Computed<Rule> {
        let named = term.calendar.as_ref().or(self.program.spec.calendar.as_ref());
        let calendar = named.map(|key| key.value.clone()).unwrap_or_default();
        Ok(match length {
            Length::Duration(period) => self.rule_of_period(period)?,
            Length::Workdays(amount) => {
                let (days, from) = self.amount(amount, MAX_WORKDAYS, thread)?;
                Rule::Workdays { days: days as i64, calendar, from }
            }
            Length::Workhours(amount) => {
                let (hours, from) = self.amount(amount, MAX_WORKHOURS, thread)?;
                Rule::Workhours { hours, calendar, from }
            }
        })
    }

    fn amount(&self, amount: &Amount, most: i64, thread: Option<ThreadId>) -> Computed<(f64, Option<NodeId>)> {
        let cel = match amount {
            Amount::Fixed(amount) => return Ok((*amount, None)),
            Amount::Computed(cel) => cel,
        };
        let value = self.value(cel, thread)?;
        let whole = value.as_i64().filter(|whole| (0..=most).contains(whole)).ok_or_else(|| {
            let why = format_args!("`{value}` is not a whole number from 0 to {most}");
            ProcessError::unusable("expression_error", self.program, cel.node, why)
        })?;
        Ok((whole as f64, Some(cel.node)))
    }

    pub(super) fn computed_amounts(&self, recipe: &Recipe) -> Vec<(Name, Number)> {
        let amounts = recipe.rules().filter_map(|rule| match *rule {
            Rule::Workdays { days, from, .. } => Some((from?, days as f64)),
            Rule::Workhours { hours, from, .. } => Some((from?, hours)),
            _ => None,
        });
        amounts.map(|(node, amount)| (self.program.pointer(node).into(), Number(amount))).collect()
    }

    pub(super) fn expressions(&self, recipe: &Recipe) -> impl Iterator<Item = &'a expr::Expr> {
        let expressions = &self.program.expressions;
        recipe.rules().filter_map(move |rule| if let Rule::At(node) = rule { expressions.get(*node) } else { None })
    }

    /// The paths under `data` that its expressions mention, each cut at its first index.
    pub(super) fn reads(&self, recipe: &Recipe) -> Paths {
        let paths = self.expressions(recipe).flat_map(|expr| expr.reads()).filter_map(|read| {
            read.path.strip_prefix("data.").filter(|_| read.slot == Some(expr::DATA))?.split('[').next()
        });
        paths.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }

    pub(super) fn calendar(&self, key: &str) -> Result<&'a Calendar, CalendarError> {
        calendar::find(self.context.calendars, key)
    }

    /// `pauses` push the moment on; for a warning, they push the deadline that it counts back from.
    pub(super) fn moment(
        &self,
        recipe: &Recipe,
        base: Instant,
        pauses: &[Shift],
        thread: Option<ThreadId>,
    ) -> Flow<Marked<Instant>> {
        // A moment that the process computes is where the process says, however long it was suspended.
        let follows_data = || matches!(recipe, Recipe::Plain(Rule::At(_))) || !self.reads(recipe).is_empty();
        let pauses = if pauses.is_empty() || follows_data() { &[] } else { pauses };
        let delayed = |moment| pauses.iter().try_fold(moment, |moment, pause| self.shifted(moment, pause));
        let onward = |from, rule| self.onward(from, rule, thread);
        let base = Marked { value: base, provisional: false };
        match recipe {
            Recipe::Plain(rule) => delayed(onward(base, rule)?),
            Recipe::Before { due, span } => self.back(delayed(onward(base, due)?)?, span),
            Recipe::After { .. } => delayed(recipe.rules().try_fold(base, onward)?),
        }
    }

    fn onward(&self, from: Marked<Instant>, rule: &Rule, thread: Option<ThreadId>) -> Flow<Marked<Instant>> {
        match rule {
            Rule::Duration(text) => self.shifted(from, &Shift::Wall(fixed_length(text)?)),
            Rule::At(node) => {
                let value = self.evaluate(*node, thread)?;
                let from = Marked { provisional: from.provisional || value.provisional, ..from };
                match (value.as_timestamp(), value.as_duration()) {
                    (Some(value), _) => Ok(Marked { value, ..from }),
                    (_, Some(span)) => self.shifted(from, &Shift::Wall(span)).map_err(|halt| match halt {
                        Halt::Refused(refusal) => refusal.at(*node).into(),
                        raised => raised,
                    }),
                    _ => {
                        let why = format_args!("`{}` is neither a timestamp nor a duration", value.into_json());
                        Err(ProcessError::unusable("invalid_due", self.program, *node, why).into())
                    }
                }
            }
            Rule::Workdays { days, calendar: key, .. } => {
                let calendar = self.calendar(key)?;
                let from = if calendar.hours.is_some() { after(from, calendar.snap(from.value)?) } else { from };
                self.shifted(from, &Shift::Workdays(*days, key.clone()))
            }
            Rule::Workhours { hours, calendar, .. } => {
                self.shifted(from, &Shift::WorkingTime(span_of(*hours), calendar.clone()))
            }
        }
    }

    /// Counts a warning's `span` back from its deadline.
    pub(super) fn back(&self, due: Marked<Instant>, span: &Rule) -> Flow<Marked<Instant>> {
        let shift = match span {
            Rule::Duration(text) => Shift::Wall(-fixed_length(text)?),
            Rule::Workdays { days, calendar, .. } => Shift::Workdays(-days, calendar.clone()),
            Rule::Workhours { hours, calendar, .. } => Shift::WorkingTime(-span_of(*hours), calendar.clone()),
            Rule::At(_) => return self.onward(due, span, None),
        };
        self.shifted(due, &shift)
    }

    pub(super) fn shifted(&self, from: Marked<Instant>, shift: &Shift) -> Flow<Marked<Instant>> {
        Ok(match shift {
            Shift::Wall(span) => {
                let refusal = || {
                    let seconds = span.num_seconds();
                    Refusal::uncaught(format_args!(
                        "a timer {seconds} s from {} is outside the years 1-9999",
                        from.value
                    ))
                };
                Marked { value: from.value.checked_add(*span).ok_or_else(refusal)?, ..from }
            }
            Shift::WorkingTime(span, key) => after(from, self.calendar(key)?.add_working_time(from.value, *span)?),
            Shift::Workdays(days, key) => after(from, self.calendar(key)?.add_workdays(from.value, *days)?),
        })
    }
}

/// `result`, which is also provisional if what it was computed from is.
fn after(from: Marked<Instant>, result: Marked<Instant>) -> Marked<Instant> {
    Marked { provisional: from.provisional || result.provisional, ..result }
}

fn fixed_length(text: &str) -> Computed<TimeDelta> {
    parse_duration(text.trim_end()).ok_or_else(|| {
        let detail = format!("`{text}` has no fixed length; write it in weeks, days, hours, minutes and seconds");
        ProcessError::worded("invalid_duration", error::UNPROCESSABLE, detail)
    })
}

fn span_of(hours: f64) -> TimeDelta {
    TimeDelta::microseconds((hours * 3.6e9).round_ties_even() as i64)
}
