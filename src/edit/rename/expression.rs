//! The renaming inside one expression, in whichever of `.name` and `['name']` the platform will accept afterwards.

use std::ops::Range;

use super::{Changes, Rename};
use crate::expr::is_field_name;
use crate::index::cel::{Place, Reading, Role};
use crate::index::{Definition, Index, schema};
use crate::shape::Sort;
use crate::yaml::Node;

impl Rename<'_> {
    pub(super) fn in_expression<'a>(&self, index: &Index<'a>, node: Node<'a>) -> Result<Changes, String> {
        let reading = index.reading(node, node.text());
        let holds = |place: Place<'a>| match place {
            Place::Schema(_, schema) => schema::holds(schema, &self.old),
            _ => reading.members(place).iter().any(|member| member.is(&self.old)),
        };
        if let Some((tokens, _)) = reading.escapes.iter().find(|(_, place)| holds(*place)) {
            let whole = &reading.text[reading.range(tokens)];
            return Err(self.refusal(node, &format!("`{whole}` is used whole, so what reads it cannot be followed")));
        }
        self.check_write(index, node)?;
        let mut changes = Changes::new();
        for (at, role) in reading.roles.iter().enumerate() {
            let Role::Member { holder, receiver } = role else { continue };
            let members = reading.members(*holder);
            let Some(member) = reading.member(at).filter(|_| members.iter().any(|it| it.is(&self.old))) else {
                continue;
            };
            let name_of =
                |member: &Definition| if member.is(&self.old) { self.new.to_owned() } else { member.name.to_string() };
            // Once all its names are field names the holder is a record, which takes no index.
            let is_record = member.sort != Sort::Milestone && members.iter().all(|it| is_field_name(&name_of(it)));
            changes.push(respelt(&reading, at, receiver, &name_of(&member), is_record));
        }
        changes.retain(|(range, text)| reading.text[range.clone()] != *text);
        changes.sort_by_key(|(range, _)| range.start);
        if changes.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
            return Err(self.refusal(node, "this expression is too intricate to rewrite"));
        }
        Ok(changes)
    }
}

/// The change that makes the token `at` select `name` from `receiver`.
fn respelt(
    reading: &Reading,
    at: usize,
    receiver: &Range<usize>,
    name: &str,
    is_record: bool,
) -> (Range<usize>, String) {
    let change = |tokens: Range<usize>, text: String| (reading.range(&tokens), text);
    let optional = if reading.word_before(at, 1) == "?" { "?" } else { "" };
    let is_tested = [2, 1].map(|distance| reading.word_before(receiver.start, distance)) == ["has", "("];
    let holder = &reading.text[reading.range(receiver)];
    match (reading.tokens[at].is_name(), is_field_name(name)) {
        (true, true) => change(at..at + 1, name.to_owned()),
        // `has` takes no index.
        (true, false) if is_tested && reading.word(at + 1) == ")" => {
            change(receiver.start - 2..at + 2, format!("('{name}' in {holder})"))
        }
        (true, false) => change(receiver.end..at + 1, format!("[{optional}'{name}']")),
        (false, _) if !is_record => (reading.name_range(at), name.to_owned()),
        (false, _) if at < receiver.start => change(at..receiver.end, format!("has({holder}.{name})")),
        (false, _) => change(receiver.end..reading.tokens.len().min(at + 2), format!(".{optional}{name}")),
    }
}
