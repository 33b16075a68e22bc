//! The typed tree of a compiled expression. Macros are nodes of their own, not expanded.

use super::function::Function;
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Literal(Literal),
    /// The variable in this slot of the environment.
    Variable(usize),
    /// The variable of an enclosing macro, counted from the outermost.
    Local(usize),
    TypeName(TypeName),
    Select {
        operand: NodeId,
        field: Box<str>,
        access: Access,
    },
    List(Vec<Item>),
    /// Keys and values.
    Map(Vec<(NodeId, Item)>),
    /// An operator or a function. A receiver is the first argument.
    Call {
        function: Function,
        args: Vec<NodeId>,
    },
    /// `subject` is the receiver, or the value of `cel.bind`. Only `map` with three arguments has a `filter`: the test
    /// of every other macro is its `body`. `variable` is visible in those two.
    Macro {
        kind: Macro,
        subject: NodeId,
        variable: Box<str>,
        filter: Option<NodeId>,
        body: NodeId,
    },
    /// A protobuf literal of a timestamp or a duration, as the node's type says.
    Time {
        seconds: Option<NodeId>,
        nanos: Option<NodeId>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    /// An ISO duration in `duration(…)` is here in seconds already.
    String(Box<str>),
    Bytes(Box<[u8]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `e.f`
    Plain,
    /// `e.?f`
    Optional,
    /// `has(e.f)`
    Has,
}

/// An element of a list literal or a value of a map literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub value: NodeId,
    /// Written with `?`: left out when empty.
    pub optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
    Bind,
    OptMap,
    OptFlatMap,
}

impl Macro {
    pub const ALL: [Self; 8] =
        [Self::All, Self::Exists, Self::ExistsOne, Self::Filter, Self::Map, Self::Bind, Self::OptMap, Self::OptFlatMap];

    pub fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Exists => "exists",
            Self::ExistsOne => "exists_one",
            Self::Filter => "filter",
            Self::Map => "map",
            Self::Bind => "cel.bind",
            Self::OptMap => "optMap",
            Self::OptFlatMap => "optFlatMap",
        }
    }

    pub fn iterates(self) -> bool {
        !matches!(self, Self::Bind | Self::OptMap | Self::OptFlatMap)
    }
}

/// A type as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeName {
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    List,
    Map,
    Type,
    Null,
    Dyn,
    Optional,
    Timestamp,
    Duration,
    /// What `type(x)` gives for a record. No name stands for it.
    Record,
}

impl TypeName {
    const NAMED: [(Self, &'static str); 14] = [
        (Self::Bool, "bool"),
        (Self::Int, "int"),
        (Self::Uint, "uint"),
        (Self::Double, "double"),
        (Self::String, "string"),
        (Self::Bytes, "bytes"),
        (Self::List, "list"),
        (Self::Map, "map"),
        (Self::Type, "type"),
        (Self::Null, "null_type"),
        (Self::Dyn, "dyn"),
        (Self::Optional, "optional_type"),
        (Self::Timestamp, "google.protobuf.Timestamp"),
        (Self::Duration, "google.protobuf.Duration"),
    ];

    pub(super) fn find(name: &str) -> Option<Self> {
        Self::NAMED.iter().find(|(_, known)| *known == name).map(|(found, _)| *found)
    }

    pub fn name(self) -> &'static str {
        Self::NAMED.iter().find(|(known, _)| *known == self).map_or("object", |(_, name)| name)
    }
}

impl Kind {
    /// The nodes directly below.
    pub fn children(&self) -> Vec<NodeId> {
        match self {
            Self::Literal(_) | Self::Variable(_) | Self::Local(_) | Self::TypeName(_) => Vec::new(),
            Self::Select { operand, .. } => vec![*operand],
            Self::List(items) => items.iter().map(|item| item.value).collect(),
            Self::Map(entries) => entries.iter().flat_map(|(key, item)| [*key, item.value]).collect(),
            Self::Call { args, .. } => args.clone(),
            Self::Macro { subject, filter, body, .. } => [*subject].into_iter().chain(*filter).chain([*body]).collect(),
            Self::Time { seconds, nanos } => seconds.iter().chain(nanos).copied().collect(),
        }
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::Local(_) | Self::TypeName(_))
    }

    pub(super) fn is_empty_list(&self) -> bool {
        matches!(self, Self::List(items) if items.is_empty())
    }
}

#[derive(Debug)]
pub(super) struct Stored {
    pub kind: Kind,
    pub ty: Type,
    /// The parser's id, which finds the span.
    pub origin: u64,
    /// Whether this is a variable or a type name followed by nothing but fields and literal indexes.
    pub is_path: bool,
}

/// One step of a path.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Field(&'a str),
    Index(i64),
}

pub(super) struct Link<'a> {
    pub operand: NodeId,
    pub step: Step<'a>,
    /// Written with `has`, `.?` or `[?`.
    pub guarded: bool,
}

/// Children come before their parents, so the root is last.
#[derive(Debug, Default)]
pub(super) struct Tree {
    pub nodes: Vec<Stored>,
}

impl Tree {
    pub fn push(&mut self, kind: Kind, ty: Type, origin: u64) -> NodeId {
        let is_path = matches!(kind, Kind::Variable(_) | Kind::TypeName(_));
        let id = NodeId(self.nodes.len());
        self.nodes.push(Stored { kind, ty, origin, is_path });
        self.nodes[id.0].is_path |= self.link(id).is_some_and(|link| self[link.operand].is_path);
        id
    }

    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() - 1)
    }

    /// A node as a selection or a literal index, if it is one.
    pub fn link(&self, id: NodeId) -> Option<Link<'_>> {
        match &self[id].kind {
            Kind::Select { operand, field, access } => {
                Some(Link { operand: *operand, step: Step::Field(field), guarded: *access != Access::Plain })
            }
            Kind::Call { function: function @ (Function::Index | Function::OptionalIndex), args } => {
                let step = match &self[args[1]].kind {
                    Kind::Literal(Literal::String(key)) => Step::Field(key),
                    Kind::Literal(Literal::Int(index)) => Step::Index(*index),
                    _ => return None,
                };
                Some(Link { operand: args[0], step, guarded: *function == Function::OptionalIndex })
            }
            _ => None,
        }
    }
}

impl std::ops::Index<NodeId> for Tree {
    type Output = Stored;

    fn index(&self, id: NodeId) -> &Stored {
        &self.nodes[id.0]
    }
}
