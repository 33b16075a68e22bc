//! The paths through which a rule reads its facts, such as `payload.data.items.0`.

use std::fmt;
use std::ops::Range;

use crate::finding::{Code, Finding, Safety};
use crate::json::Json;
use crate::package::variables::references;
use crate::shape::{Name, found, words};
use crate::suggest::listing;
use crate::yaml::{Node, NodeId};

const MAX_SEGMENTS: usize = 16;
const MAX_SEGMENT: usize = 64;

words! {
    /// What a path starts from.
    pub enum Root {
        Trigger = "trigger", Payload = "payload", Task = "task", Goal = "goal", Settings = "settings",
        Skill = "skill", Item = "item", Event = "event",
    }
}

impl Root {
    /// What every part of a work rule can read.
    pub const FACTS: &[Self] = &[Self::Trigger, Self::Payload, Self::Task, Self::Goal, Self::Settings];
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    pub root: Root,
    pub segments: Vec<Name>,
}

impl Path {
    /// The value in `facts`, an object with a member for each root. Whatever is missing is null.
    pub fn read<'a>(&self, facts: &'a Json) -> &'a Json {
        self.segments.iter().fold(&facts[self.root.name()], |value, segment| match segment.parse::<usize>() {
            Ok(index) if value.is_array() => &value[index],
            _ => &value[&**segment],
        })
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.root.name())?;
        self.segments.iter().try_for_each(|segment| write!(f, ".{segment}"))
    }
}

/// One path as written: the bytes `range` of the scalar `node`.
#[derive(Clone, Debug)]
pub struct Read {
    pub path: Path,
    pub usage: Usage,
    pub node: NodeId,
    pub range: Range<usize>,
}

/// What is done with a value, which decides the types that suit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Any,
    Ordered,
    Scalar,
    Compared,
    List,
}

/// Parses the parts of one rule. A faulty part becomes a placeholder and a finding.
#[derive(Debug)]
pub struct Reader {
    /// The roots that the next part may read.
    pub roots: Vec<Root>,
    pub findings: Vec<Finding>,
    pub reads: Vec<Read>,
}

impl Reader {
    pub fn new(roots: &[Root]) -> Self {
        Self { roots: roots.to_vec(), findings: Vec::new(), reads: Vec::new() }
    }

    /// A scalar that is one bare path.
    pub fn path(&mut self, node: Node, usage: Usage, code: Code) -> Path {
        let Some(text) = node.as_str() else {
            let message = format!("expected a path such as `payload.data.id`, found {}", found(node));
            self.findings.push(node.finding(code, message));
            return Path::default();
        };
        if let Some(inner) = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")) {
            let finding = node.finding(code, "a path is written here without braces");
            self.findings.push(finding.fix(Safety::Safe, "remove them", node.replace(0..text.len(), inner.trim())));
            return Path::default();
        }
        self.path_within(node, 0..text.len(), usage, code)
    }

    pub(super) fn path_within(&mut self, node: Node, range: Range<usize>, usage: Usage, code: Code) -> Path {
        let text = &node.text()[range.clone()];
        match self.parse(node, range.clone(), code) {
            Ok(path) => {
                self.reads.push(Read { path: path.clone(), usage, node: node.id, range });
                return path;
            }
            // It is judged once the variable has a value.
            Err(_) if references(text).next().is_some() => {}
            Err(finding) => self.findings.push(*finding),
        }
        Path::default()
    }

    fn parse(&self, node: Node, range: Range<usize>, code: Code) -> Result<Path, Box<Finding>> {
        let text = &node.text()[range.clone()];
        let at = |part: Range<usize>, message: String| node.finding_at(node.span_within(part), code, message);
        if let Some(rest) = text.strip_prefix("$.") {
            let finding = at(range.clone(), "a rule's paths do not start with `$.`; those of a task type do".into());
            return Err(Box::new(finding.fix(Safety::Unsafe, "remove it", node.replace(range, rest))));
        }
        let mut parts = text.split('.');
        let name = parts.next().unwrap_or_default();
        let mut part = range.start..range.start + name.len();
        let allowed = || self.roots.iter().map(|root| root.name());
        let root = match Root::named(name) {
            Some(root) if self.roots.contains(&root) => root,
            Some(root) => {
                let hint = match root {
                    Root::Skill if self.roots.contains(&Root::Trigger) => {
                        "only the action of a rule with an `interpretation` can read it".to_owned()
                    }
                    Root::Item if self.roots.contains(&Root::Trigger) => {
                        "it is the current element of `forEach`, for the rest of that action".to_owned()
                    }
                    _ => format!("a path here starts with one of {}", listing(allowed())),
                };
                return Err(Box::new(at(part, format!("`{name}` cannot be read here")).hint(hint)));
            }
            None if text.is_empty() => return Err(Box::new(node.finding(code, "this path is empty"))),
            None => {
                let finding = at(part.clone(), format!("a path cannot start with `{name}`"));
                return Err(Box::new(finding.suggest(name, allowed(), |meant| node.replace(part, meant))));
            }
        };
        let mut segments = Vec::new();
        for segment in parts {
            part = part.end + 1..part.end + 1 + segment.len();
            let stray = segment.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
            let finding = match stray.map(|start| (start, segment[start..].trim_start())) {
                None if segment.is_empty() => at(range, "this path has an empty segment".into()),
                None if segment.len() > MAX_SEGMENT => {
                    at(part, format!("a segment has at most {MAX_SEGMENT} characters"))
                }
                None if segments.len() == MAX_SEGMENTS => {
                    at(part, format!("a path has at most {MAX_SEGMENTS} segments"))
                }
                None => {
                    segments.push(segment.into());
                    continue;
                }
                Some((start, rest)) => {
                    let message = "a segment of a path holds only Latin letters, digits, `_` and `-`";
                    let finding = at(part.start + start..part.end, message.into());
                    match rest.chars().next() {
                        Some('[') => finding.hint("an item of a list is selected with a dot, as in `items.0`"),
                        Some('|') => finding.hint("there are no filters"),
                        _ => finding,
                    }
                }
            };
            return Err(Box::new(finding));
        }
        Ok(Path { root, segments })
    }
}
