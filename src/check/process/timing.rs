//! Moments, deadlines and escalations, and the calendars that they need.

use super::scope::Scope;
use super::{Checker, Want};
use crate::finding::Code;
use crate::model::Kind;
use crate::model::process::{After, Amount, Due, Escalation, EscalationAction, Length, Moment, Term};
use crate::shape::{At, Name};

impl<'a> Checker<'a> {
    pub(super) fn moment(&mut self, moment: Option<&Moment>, scope: &Scope<'a>) {
        if let Some(Moment::At(cel)) = moment {
            self.expect(cel, scope, Want::Time);
        }
    }

    pub(super) fn calendar(&mut self, key: &At<Name>) {
        match self.context.catalog.get(Kind::Calendar, key) {
            // On the platform an invalid calendar does not exist.
            Some(object)
                if object.source.document.is_complete() && !self.context.calendars.contains_key(key.as_str()) =>
            {
                self.flag(key.node, |node| {
                    let finding = node.finding(
                        Code::UnknownCalendar,
                        format!("the calendar `{key}` has errors, so it cannot be used"),
                    );
                    finding.related(object.source.root().get("key").span(), "defined here")
                })
            }
            _ => self.reference(Kind::Calendar, key, Code::UnknownCalendar),
        }
    }

    pub(super) fn due(&mut self, due: Option<&Due>, scope: &Scope<'a>) {
        match due {
            Some(Due::Term(term)) => self.term(term, scope),
            Some(Due::Moment(moment)) => self.moment(Some(moment), scope),
            None => {}
        }
    }

    fn term(&mut self, term: &Term, scope: &Scope<'a>) {
        let lengths = std::iter::once(&term.length).chain(term.warn_before.as_ref().map(|warning| &warning.0));
        let (mut first_unit, mut first_hours) = (None, None);
        for length in lengths {
            let (Length::Workdays(amount) | Length::Workhours(amount)) = length else { continue };
            first_unit = first_unit.or(Some(amount.node));
            first_hours = first_hours.or(matches!(length, Length::Workhours(_)).then_some(amount.node));
            if let Amount::Computed(cel) = &amount.value {
                self.expect(cel, scope, Want::Integer);
            }
        }
        // Without working units the platform does not look at the calendar, even at an unknown one.
        let Some(first_unit) = first_unit else { return };
        term.calendar.iter().for_each(|key| self.calendar(key));
        match (term.calendar.as_ref().or(self.spec.calendar.as_ref()), first_hours) {
            (None, _) if [self.spec.node, term.node].iter().all(|&node| self.source.sound(node).is_some()) => self
                .flag(first_unit, |node| {
                    node.key()
                        .finding(
                            Code::SlaCalendarMissing,
                            format!("`{}` are counted on a calendar, but none is named", node.key().text()),
                        )
                        .hint("add `calendar: <key>` to the process, or to this `due`")
                }),
            (Some(key), Some(hours))
                if self.context.calendars.get(key.as_str()).is_some_and(|calendar| calendar.hours.is_none()) =>
            {
                let defined = self.context.catalog.get(Kind::Calendar, key).map(|object| object.source.spec().focus());
                self.flag(hours, |node| {
                    let finding = node
                        .key()
                        .finding(Code::SlaCalendarWithoutHours, format!("the calendar `{key}` has no working hours"));
                    let finding = finding.hint("count in `workdays`, or give the calendar `workingHours`");
                    defined.into_iter().fold(finding, |finding, span| finding.related(span, "no `workingHours` here"))
                });
            }
            _ => {}
        }
    }

    pub(super) fn escalation(&mut self, level: &Escalation, scope: &Scope<'a>) {
        if let After::Moment(moment) = &level.after.value {
            self.moment(Some(moment), scope);
        }
        self.chain(&level.to, scope);
        level.error.iter().for_each(|error| self.expect_some(&error.detail, scope, Want::Text));
        let (needed, why) = match level.action {
            EscalationAction::Reassign => ("to", "who takes the task over"),
            EscalationAction::Raise => ("error", "what a `catch` sees, such as `{type: overdue}`"),
            EscalationAction::Remind | EscalationAction::Notify => return,
        };
        self.flag(level.node, |node| {
            let message = format!("`action: {}` needs `{needed}`: {why}", level.action.name());
            (!node.has(needed)).then(|| node.finding_at(node.get("action").span(), Code::InvalidEscalation, message))
        });
    }
}
