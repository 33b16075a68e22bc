//! The form to which the platform brings a process before it looks at it.

use std::collections::HashMap;
use std::ops::Range;

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::finding::{Code, Finding, Safety};
use crate::json;
use crate::shape::Fault;
use crate::yaml::{Document, Node, NodeId, Typed};

const MAX_DEPTH: usize = 64;
const MAX_CHARACTERS: usize = 20_000;
/// Our own limit. Each part of a key such as `a.b.c` becomes a level of the data that the process writes.
const MAX_PATH: usize = 200;

/// Makes every string of `spec` NFC and every whole number an integer, and returns what the platform refuses.
pub fn normalise(document: &mut Document) -> Vec<Fault> {
    let mut pass = Pass::default();
    pass.visit(document.root().get("spec"), 1);
    for (id, replacements) in pass.texts {
        document.rewrite(id, replacements);
    }
    for (id, value) in pass.integers {
        document.retype(id, Typed::Int(value));
    }
    pass.faults
}

#[derive(Default)]
struct Pass {
    texts: Vec<(NodeId, Vec<Replacement>)>,
    integers: Vec<(NodeId, i64)>,
    faults: Vec<Fault>,
}

type Replacement = (Range<usize>, String);

impl Pass {
    fn refuse(&mut self, node: Node, finding: Finding) {
        self.faults.push(Fault { node: node.id, finding });
    }

    fn visit(&mut self, node: Node, depth: usize) {
        if depth > MAX_DEPTH {
            let message = format!("the platform refuses a process that nests more than {MAX_DEPTH} levels deep");
            return self.refuse(node, node.finding(Code::InvalidDocument, message));
        }
        match node.typed() {
            Some(Typed::Float(value)) => {
                self.integers.extend(json::number(value).as_i64().map(|value| (node.id, value)))
            }
            Some(Typed::Text) if node.text().len() > MAX_CHARACTERS && node.text().chars().count() > MAX_CHARACTERS => {
                let message = format!("the platform refuses a string of more than {MAX_CHARACTERS} characters");
                self.refuse(node, node.finding(Code::InvalidDocument, message));
            }
            Some(Typed::Text) => _ = self.compose(node),
            _ => {}
        }
        let mut composed = false;
        for (key, _) in node.entries() {
            composed |= self.compose(key);
            if key.text().len() >= MAX_PATH && key.text().split('.').count() > MAX_PATH {
                let message = format!("this path has more than {MAX_PATH} parts");
                self.refuse(node, key.finding(Code::LimitExceeded, message));
            }
            if key.as_str().is_none() {
                let message = format!("YAML does not read the key `{}` as a string, which a process needs", key.text());
                let finding = node.finding_at(key.span(), Code::InvalidDocument, message).hint("put it in quotes");
                self.refuse(node, finding.fix(Safety::Safe, "quote it", key.quote()));
            }
        }
        if composed {
            self.collisions(node);
        }
        node.children().for_each(|child| self.visit(child, depth + 1));
    }

    /// Notes the changes that bring a scalar to NFC, and says whether there are any.
    fn compose(&mut self, node: Node) -> bool {
        let text = node.text();
        if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            return false;
        }
        // Nothing composes across such a character, so each run between two can be mapped back on its own.
        let stable = |c: char| canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes;
        let starts = text.char_indices().filter(|&(at, c)| at == 0 || stable(c)).map(|(at, _)| at);
        let bounds: Vec<_> = starts.chain([text.len()]).collect();
        let runs = bounds.windows(2).map(|run| (run[0]..run[1], text[run[0]..run[1]].nfc().collect::<String>()));
        let replacements: Vec<_> = runs.filter(|(range, composed)| text[range.clone()] != *composed).collect();
        let changed = !replacements.is_empty();
        self.texts.extend(changed.then_some((node.id, replacements)));
        changed
    }

    fn collisions(&mut self, map: Node) {
        let mut seen = HashMap::new();
        for (key, _) in map.entries() {
            if let Some(first) = seen.insert(key.text().nfc().collect::<String>(), key) {
                let message = format!("the key `{}` appears twice, in two Unicode spellings", key.text());
                let finding = map.finding_at(key.span(), Code::InvalidDocument, message);
                self.refuse(map, finding.related(first.span(), "the other spelling"));
            }
        }
    }
}
