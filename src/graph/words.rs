//! The parts of an object, in a few words each.

use super::diagram::{Card, Line};
use super::topic::Topic;
use crate::model::common::{Cel, Period};
use crate::model::process::{
    After, Amount, Assignee, Due, Escalation, Length, Moment, Quorum, Retry, Signal, TableRow, Threshold, Trigger,
};
use crate::shape::{At, Name};
use crate::suggest::count;
use crate::yaml::{Document, Node, NodeId};

/// Reads texts as they are written, so that a picture shows `${NAME}` and never one installation's value.
#[derive(Clone, Copy)]
pub struct Words<'a>(pub &'a Document);

impl<'a> Words<'a> {
    pub fn text(self, node: NodeId) -> &'a str {
        self.0.node(node).written_text()
    }

    /// The node under `key` of the mapping `node`.
    pub fn member(self, node: NodeId, key: &str) -> Node<'a> {
        self.0.node(node).get(key)
    }

    /// The card of the mapping that `id` names.
    pub fn card(self, topic: Topic, tag: &'static str, id: &At<Name>) -> Card {
        let name = self.0.node(id.node).parent().get("displayName");
        Card::named(topic, tag, self.text(id.node), name.written_text())
    }

    /// A line for the scalar or the list under `key`, if there is one.
    pub fn setting(self, label: &str, node: NodeId, key: &str) -> Option<Line> {
        let text = listed(self.member(node, key));
        (!text.is_empty()).then(|| Line::prose(label, text))
    }

    pub fn cel(self, label: &str, cel: &Cel) -> Line {
        Line::code(label, self.text(cel.node))
    }

    pub fn signal(self, trigger: &Trigger) -> &'a str {
        let (Signal::Observation(name) | Signal::Event(name)) = &trigger.signal;
        self.text(name.node)
    }

    /// What narrows a trigger.
    pub fn filters(self, trigger: &Trigger) -> impl Iterator<Item = Line> {
        let condition = trigger.where_.as_ref().map(|cel| self.cel("where", cel));
        self.setting("from", trigger.node, "source").into_iter().chain(condition)
    }

    pub fn people(self, people: &[Assignee], separator: &str) -> String {
        let person = |person: &Assignee| match person {
            Assignee::Role(name) | Assignee::Principal(name) | Assignee::Agent(name) => {
                format!("{}:{}", person.key(), self.text(name.node))
            }
            Assignee::Expr(cel) => self.text(cel.node).to_owned(),
        };
        people.iter().map(person).collect::<Vec<_>>().join(separator)
    }

    pub fn period(self, period: &Period) -> String {
        spell_duration(self.text(period.node))
    }

    pub fn moment(self, label: &str, moment: &Moment) -> Line {
        match moment {
            Moment::After(period) => Line::prose(label, format!("after {}", self.period(period))),
            Moment::At(cel) => self.cel(&format!("{label} at"), cel),
        }
    }

    /// The deadline, and its warning if it has one.
    pub fn due(self, due: &Due) -> Vec<Line> {
        match due {
            Due::Moment(Moment::After(period)) => vec![Line::prose("due in", self.period(period))],
            Due::Moment(moment) => vec![self.moment("due", moment)],
            Due::Term(term) => {
                let warning = term.warn_before.iter().map(|it| Line::prose("warns", self.length(&it.0) + " before"));
                [Line::prose("due in", self.length(&term.length))].into_iter().chain(warning).collect()
            }
        }
    }

    fn length(self, length: &Length) -> String {
        let (amount, unit) = match length {
            Length::Duration(period) => return self.period(period),
            Length::Workdays(amount) => (amount, "workday"),
            Length::Workhours(amount) => (amount, "workhour"),
        };
        match &amount.value {
            Amount::Fixed(1.0) => count(1, unit),
            Amount::Fixed(_) => format!("{} {unit}s", self.text(amount.node)),
            Amount::Computed(cel) => format!("({}) {unit}s", self.text(cel.node)),
        }
    }

    pub fn escalation(self, level: &Escalation) -> Line {
        let when = match &level.after.value {
            After::Due => "when due".to_owned(),
            After::Moment(Moment::After(period)) => format!("{} late", self.period(period)),
            After::Moment(Moment::At(cel)) => format!("at {}", self.text(cel.node)),
        };
        let error = level.error.as_ref().map_or("", |error| self.text(error.type_.node));
        let what = format!("{} {} {error}", level.action.name(), self.people(&level.to, ", "));
        Line::prose(&when, what).covering(level.node)
    }

    pub fn quorum(self, quorum: &At<Quorum>) -> String {
        let amount = |key| self.member(quorum.node, key).written_text();
        match quorum.value {
            Quorum::All | Quorum::Any => self.text(quorum.node).to_owned(),
            Quorum::Counted(Threshold::AtLeast(_)) => format!("at least {}", amount("atLeast")),
            Quorum::Counted(Threshold::Percent(_)) => format!("{}%", amount("percent")),
        }
    }

    pub fn retry(self, retry: &Retry) -> Line {
        let setting = |key| Some(listed(self.member(retry.node, key))).filter(|text| !text.is_empty());
        let parts = [
            Some(count(retry.limit as usize, "time")),
            retry.delay.as_ref().map(|delay| format!("after {}", self.period(delay))),
            setting("backoff"),
            retry.max_delay.as_ref().map(|longest| format!("up to {}", self.period(longest))),
            setting("on").map(|errors| format!("on {errors}")),
        ];
        Line::prose("retry", parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).covering(retry.node)
    }

    pub fn row(self, row: &TableRow) -> String {
        let cells = |map: NodeId, is_shown: fn(Node) -> bool| {
            let shown = self.0.node(map).entries().filter(|(_, cell)| is_shown(*cell));
            shown.map(|(column, cell)| format!("{}: {}", column.text(), value(cell))).collect::<Vec<_>>().join(", ")
        };
        let tests = cells(row.when.node, |cell| cell.text().trim() != "-");
        format!("{} → {}", if tests.is_empty() { "anything" } else { &tests }, cells(row.then.node, |_| true))
    }
}

/// A scalar, or the items of a list.
fn listed(node: Node) -> String {
    if node.is_list() { node.items().map(value).collect::<Vec<_>>().join(", ") } else { value(node) }
}

fn value(node: Node) -> String {
    if node.is_map() {
        let members: Vec<_> = node.entries().map(|(key, it)| format!("{}: {}", key.text(), value(it))).collect();
        format!("{{{}}}", members.join(", "))
    } else if node.is_list() {
        format!("[{}]", listed(node))
    } else {
        node.written_text().to_owned()
    }
}

/// "4 hours 30 minutes" for `PT4H30M`, in the units that the author chose. A variable stays as it is.
fn spell_duration(iso: &str) -> String {
    let (date, time) = iso.trim().split_once('T').unwrap_or((iso.trim(), ""));
    let parts = |text: &str, minor: &str| -> Option<Vec<String>> {
        let part = |part: &str| {
            let (amount, letter) = part.split_at_checked(part.len() - 1)?;
            let units = [("Y", "year"), ("M", minor), ("W", "week"), ("D", "day"), ("H", "hour"), ("S", "second")];
            Some(count(amount.parse().ok()?, units.iter().find(|(known, _)| *known == letter)?.1))
        };
        text.split_inclusive(char::is_alphabetic).map(part).collect()
    };
    let spelt = || Some([parts(date.strip_prefix('P')?, "month")?, parts(time, "minute")?].concat().join(" "));
    spelt().unwrap_or_else(|| iso.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_duration_keeps_the_authors_units() {
        let spelt = ["P1M2DT1M", "PT36H", "P1W", "${TERM}", "P${DAYS}D"].map(super::spell_duration);
        assert_eq!(spelt, ["1 month 2 days 1 minute", "36 hours", "1 week", "${TERM}", "P${DAYS}D"]);
    }
}
