//! The first point at which a replay departs from what was recorded, and its place in the process's file.

use serde::Serialize;

use super::compare::{Difference, agree};
use crate::json::Json;
use crate::program::Program;
use crate::source::Span;
use crate::yaml::{Node, NodeId};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Divergence {
    pub journal_seq: u64,
    pub kind: DivergenceKind,
    pub element: Option<String>,
    pub recorded: Json,
    pub replayed: Json,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DivergenceKind {
    /// The values that a record names are not in the export.
    Settings,
    /// The engine refuses the input.
    Input,
    Decision,
    Intent,
    /// Like the next two, found in the final state when every record agrees.
    Data,
    Timer,
    State,
}

impl Divergence {
    /// `origin` is the node at fault, where the engine knows it.
    pub(super) fn new(program: &Program, journal_seq: u64, difference: Difference, origin: Option<NodeId>) -> Self {
        let Difference { kind, recorded, replayed } = difference;
        let element = recorded["element"].as_str().or(replayed["element"].as_str());
        let element = element.filter(|_| matches!(kind, DivergenceKind::Decision | DivergenceKind::Intent));
        let element = element.map(str::to_owned);
        let node =
            origin.map(|node| program.document.node(node)).or_else(|| place(program, kind, &recorded, &replayed));
        let span = node.and_then(Node::present).unwrap_or(program.document.root().get("key")).focus();
        Self { journal_seq, kind, element, recorded, replayed, span }
    }

    /// The innermost members in which the two sides first differ, and the dotted path to them.
    pub fn first_difference(&self) -> (String, &Json, &Json) {
        let (mut path, mut sides) = (Vec::new(), (&self.recorded, &self.replayed));
        while sides.0["kind"] == sides.1["kind"]
            && let Some((key, recorded, replayed)) = differing_member(sides.0, sides.1)
        {
            path.push(key);
            sides = (recorded, replayed);
        }
        (path.join("."), sides.0, sides.1)
    }

    /// One sentence without its full stop.
    pub fn summary(&self) -> String {
        let noun = match self.kind {
            DivergenceKind::Settings => return "the export lacks the settings that the record names".to_owned(),
            DivergenceKind::Input => return format!("the input is refused: {}", self.replayed.as_str().unwrap_or("")),
            DivergenceKind::Data => return "the final data differ".to_owned(),
            DivergenceKind::Timer => return "the final timers differ".to_owned(),
            DivergenceKind::State => return "the final state differs".to_owned(),
            DivergenceKind::Decision => "decision",
            DivergenceKind::Intent => "intent",
        };
        let name = |item: &Json| {
            let kind = item["type"].as_str().or(item["kind"].as_str())?;
            Some(item["element"].as_str().map_or(format!("`{kind}`"), |element| format!("`{kind}` of `{element}`")))
        };
        match (name(&self.recorded), name(&self.replayed)) {
            (Some(recorded), Some(replayed)) if recorded == replayed => format!("the {noun} {recorded} differs"),
            (Some(recorded), Some(replayed)) => format!("the {noun} {recorded} becomes {replayed}"),
            (Some(recorded), None) => format!("the {noun} {recorded} is no longer made"),
            (None, replayed) => format!("the {noun} {} is new", replayed.unwrap_or_default()),
        }
    }
}

fn differing_member<'a>(a: &'a Json, b: &'a Json) -> Option<(String, &'a Json, &'a Json)> {
    let members: Vec<_> = match (a, b) {
        (Json::Object(left), Json::Object(right)) => {
            left.keys().chain(right.keys()).map(|key| (key.clone(), &a[key], &b[key])).collect()
        }
        (Json::Array(a), Json::Array(b)) if a.len() == b.len() && a.iter().all(Json::is_object) => {
            a.iter().zip(b).enumerate().map(|(index, (a, b))| (index.to_string(), a, b)).collect()
        }
        _ => Vec::new(),
    };
    members.into_iter().find(|(_, a, b)| !agree(a, b))
}

fn place<'a>(program: &'a Program, kind: DivergenceKind, recorded: &Json, replayed: &Json) -> Option<Node<'a>> {
    let spec = program.document.node(program.spec.node);
    let named = |name: &str| match (program.outline.element(name), name.split_once(':')) {
        (Some(element), _) => Some(program.document.node(element.id.node)),
        (None, Some((list, index))) => spec.get(list).at(&format!("/{index}")).present(),
        (None, None) => spec.get(if name == "process" { "due" } else { name }).present(),
    };
    let of_item = |item: &Json| {
        let names = [&item["element"], &item["payload"]["element"], &item["payload"]["stage"]];
        names.into_iter().find_map(|name| named(name.as_str()?))
    };
    match kind {
        // A stage that now ends early is the effect; the cause is at the element that used to come next.
        DivergenceKind::Decision if replayed["kind"] == "stage_exited" => {
            of_item(recorded).or_else(|| of_item(replayed))
        }
        DivergenceKind::Decision | DivergenceKind::Intent => of_item(replayed).or_else(|| of_item(recorded)),
        DivergenceKind::Timer => {
            let (_, recorded, replayed) = differing_member(recorded, replayed)?;
            of_item(replayed).or_else(|| of_item(recorded))
        }
        DivergenceKind::Data => {
            let (field, ..) = differing_member(recorded, replayed)?;
            let writes = program.writes().filter(|(path, _)| path.split('.').next() == Some(&field));
            writes.last().map(|(_, cel)| program.document.node(cel.node))
        }
        DivergenceKind::Settings | DivergenceKind::Input | DivergenceKind::State => None,
    }
}
