//! `contextSchema`: what the executor is shown from the knowledge base.

use super::Checker;
use super::expressions::{Abbreviated, Root};
use crate::check::guards::{self, SMALL};
use crate::finding::Code;
use crate::model::common::TERM;
use crate::model::task_type::TaskText;
use crate::shape::*;
use crate::yaml::Node;

const CODE: Code = Code::InvalidContextSchema;
const NAME: Shape = TERM.sized(0, 63);

const CONTEXT: Shape = object! {
    /// The nodes to start from.
    required "anchors": list(&object! {
        /// `title`, `description`, or a `$.` path.
        required "from": TEXT,
        optional "kind": NAME,
        optional "kinds": list(&NAME, 0, 20),
        optional "via": NAME,
    }, 1, 20),
    optional "traverse": list(&object! {
        /// The relation to follow.
        required "relation": NAME,
        optional "direction": Shape::Words(&["out", "in", "both"]),
        optional "depth": integer(1, 5),
        optional "limit": integer(1, 200),
        optional "from": Shape::Words(&["anchors", "previous"]),
    }, 0, 10),
    optional "asOf": Shape::Any,
    optional "budgetTokens": Shape::Any,
};

impl Checker<'_> {
    pub(super) fn context_schema(&mut self, context: Node) {
        if context.entries().len() == 0 {
            return;
        }
        self.guard(context.id, |node| guards::size(node, SMALL));
        self.shape(context.id, &CONTEXT, CODE);
        for anchor in context.get("anchors").items() {
            if anchor.has("kind") {
                self.forbid(anchor.get("kinds").id, CODE, "cannot stand beside `kind`");
            }
            let Some(from) = self.settled(anchor.get("from").id) else { continue };
            let text = TaskText::decode(from);
            match text.whole() {
                Some(path) if !path.required && path.truncate.is_none() => {
                    self.expression(&text, path, Root::TASKS, Abbreviated::Yes, CODE)
                }
                Some(_) => self.refuse(from.id, CODE, "an anchor's path takes neither `!` nor `|truncate`"),
                None if matches!(from.text(), "title" | "description") => {}
                None => {
                    let message =
                        "`from` must be `title`, `description`, or one path such as `$.customFields.supplier`";
                    self.findings.push(from.unknown(CODE, message.to_owned(), ["title", "description"]));
                }
            }
        }
    }
}
