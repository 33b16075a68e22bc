//! The part that each token of an expression plays. It works on any text, so also on one that does not compile.

use std::ops::Range;

use super::{Definition, Index, schema};
use crate::check::Scope;
use crate::expr::{self, Env, Macro, Token, TokenKind, Type};
use crate::shape::Sort;
use crate::yaml::Node;

/// Far beyond what the platform accepts; they only bound the work on wild input.
const MAX_TOKENS: usize = 4000;
const MAX_DEPTH: usize = 64;

const NAMESPACES: [&str; 4] = ["cal", "cel", "optional", "strings"];

/// Where the members of a value are declared.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    Unknown,
    /// The stages or the milestones.
    Elements(Sort),
    /// These fields of the platform's lead to a value of the schema.
    Schema(&'static [&'static str], Node<'a>),
}

#[derive(Clone)]
pub enum Role<'a> {
    Other,
    Variable,
    /// The variable of a macro, with the token that declares it.
    Local(usize),
    /// A name or a string that selects from the value of the tokens `receiver`.
    Member {
        holder: Place<'a>,
        receiver: Range<usize>,
    },
    Namespace,
    /// A function or a macro, with its namespace. A method has the tokens of its receiver.
    Call {
        name: String,
        receiver: Option<Range<usize>>,
    },
}

struct Binding<'a> {
    token: usize,
    kind: Macro,
    subject: Range<usize>,
    visible: Range<usize>,
    place: Place<'a>,
}

pub struct Reading<'a, 'i> {
    index: &'i Index<'a>,
    node: Node<'a>,
    scope: Option<Scope<'a>>,
    pub text: &'i str,
    pub tokens: Vec<Token>,
    pub roles: Vec<Role<'a>>,
    /// The values that are used whole, so that what becomes of their members cannot be followed.
    pub escapes: Vec<(Range<usize>, Place<'a>)>,
    /// The name of the innermost call that the text ends in, and the number of the argument.
    pub open_call: Option<(usize, usize)>,
    bindings: Vec<Binding<'a>>,
    at: usize,
    depth: usize,
}

impl<'a> Index<'a> {
    /// Reads `text` in the scope of the expression at `node`.
    pub fn reading<'i>(&'i self, node: Node<'a>, text: &'i str) -> Reading<'a, 'i> {
        Reading::new(self, node, self.scope(node), text)
    }

    /// The roles alone, without the work of finding the scope.
    pub fn bare_reading<'i>(&'i self, node: Node<'a>) -> Reading<'a, 'i> {
        Reading::new(self, node, None, node.text())
    }
}

impl<'a> Place<'a> {
    fn member(self, name: &str) -> Self {
        match self {
            Self::Schema([], schema) => Self::Schema(&[], schema::member(schema, name)),
            Self::Schema([next, rest @ ..], schema) if *next == name => Self::Schema(rest, schema),
            _ => Self::Unknown,
        }
    }

    /// `None` unless this is a collection whose members are all alike.
    fn element(self) -> Option<Self> {
        let Self::Schema([], node) = self else { return None };
        (!schema::resolved(node).has("properties")).then(|| Self::Schema(&[], schema::element(node)))
    }
}

impl<'a, 'i> Reading<'a, 'i> {
    fn new(index: &'i Index<'a>, node: Node<'a>, scope: Option<Scope<'a>>, text: &'i str) -> Self {
        let mut tokens = expr::tokens(text);
        tokens.truncate(MAX_TOKENS);
        let (roles, escapes, bindings) = (vec![Role::Other; tokens.len()], Vec::new(), Vec::new());
        let mut reading =
            Self { index, node, scope, text, tokens, roles, escapes, open_call: None, bindings, at: 0, depth: 0 };
        while reading.at < reading.tokens.len() {
            reading.operands();
            reading.at += 1;
        }
        reading
    }

    /// The text of a token; empty outside the expression.
    pub fn word(&self, at: usize) -> &'i str {
        self.tokens.get(at).map_or("", |token| token.text(self.text))
    }

    pub fn word_before(&self, at: usize, distance: usize) -> &'i str {
        at.checked_sub(distance).map_or("", |at| self.word(at))
    }

    /// The bytes of a run of tokens.
    pub fn range(&self, tokens: &Range<usize>) -> Range<usize> {
        let covered = self.tokens.get(tokens.clone()).unwrap_or_default();
        covered.first().zip(covered.last()).map_or(0..0, |(first, last)| first.range.start..last.range.end)
    }

    /// A token without its quotes.
    pub fn name_range(&self, at: usize) -> Range<usize> {
        let (word, range) = (self.word(at), &self.tokens[at].range);
        let quoted = word.len() > 1 && word.starts_with(['\'', '"', '`']) && word.ends_with(['\'', '"', '`']);
        range.start + usize::from(quoted)..range.end - usize::from(quoted)
    }

    pub fn name(&self, at: usize) -> &'i str {
        &self.text[self.name_range(at)]
    }

    pub fn members(&self, place: Place<'a>) -> Vec<Definition<'a>> {
        match place {
            Place::Schema([], schema) => schema::fields(schema),
            Place::Elements(sort) => self.index.elements(self.node).into_iter().filter(|it| it.sort == sort).collect(),
            _ => Vec::new(),
        }
    }

    /// What the token selects.
    pub fn member(&self, at: usize) -> Option<Definition<'a>> {
        let Role::Member { holder, .. } = self.roles[at] else { return None };
        self.members(holder).into_iter().find(|member| member.name == self.name(at))
    }

    /// The variables at a token: those of the scope, then those of the macros around it.
    pub fn env(&self, at: usize) -> Option<Env> {
        let around = self.bindings.iter().filter(|binding| binding.token == at || binding.visible.contains(&at));
        Some(around.fold(self.scope.as_ref()?.env.clone(), |env, binding| {
            let subject = self.compile(&binding.subject, &env).unwrap_or(Type::Dyn);
            let ty = match subject {
                _ if binding.kind == Macro::Bind => subject,
                Type::List(inner) | Type::Map(inner, _) | Type::Optional(inner) => (*inner).clone(),
                _ => Type::Dyn,
            };
            env.with(self.word(binding.token), ty)
        }))
    }

    /// The type of a run of tokens, if it compiles on its own.
    pub fn type_of(&self, tokens: &Range<usize>) -> Option<Type> {
        self.compile(tokens, &self.env(tokens.start)?)
    }

    fn compile(&self, tokens: &Range<usize>, env: &Env) -> Option<Type> {
        Some(expr::compile(&self.text[self.range(tokens)], env).ok()?.result_type().clone())
    }

    fn is_name(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(Token::is_name)
    }

    fn is_string(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == TokenKind::TokString)
    }

    /// Reads up to a comma or a closing bracket.
    fn operands(&mut self) {
        self.depth += 1;
        while let Some(token) = self.tokens.get(self.at).filter(|it| !it.closes() && it.kind != TokenKind::TokComma) {
            if self.depth > MAX_DEPTH || !(token.is_name() || token.is_literal() || token.opens()) {
                self.at += 1;
                continue;
            }
            let (start, place) = (self.at, self.chain());
            let before = [self.word_before(start, 2), self.word_before(start, 1)];
            match (before, [self.word(self.at), self.word(self.at + 1)]) {
                (["has" | "size", "("], [")", _]) | (_, ["==" | "!=", "null"]) => {}
                ([_, "in"], _) if start > 1 && self.is_string(start - 2) && place.element().is_none() => {
                    self.roles[start - 2] = Role::Member { holder: place, receiver: start..self.at };
                }
                _ => self.escapes.push((start..self.at, place)),
            }
        }
        self.depth -= 1;
    }

    /// Reads on to the closing bracket, and gives the number of commas.
    fn rest_of_brackets(&mut self) -> usize {
        let mut commas = 0;
        loop {
            self.operands();
            match self.word(self.at) {
                "" => return commas,
                "," => (commas, self.at) = (commas + 1, self.at + 1),
                _ => {
                    self.at += 1;
                    return commas;
                }
            }
        }
    }

    /// Reads an operand with all the selections, indexes and method calls after it.
    fn chain(&mut self) -> Place<'a> {
        let start = self.at;
        let mut place = self.primary();
        loop {
            let (receiver, inner) = (start..self.at, self.at + 1 + usize::from(self.word(self.at + 1) == "?"));
            match self.word(self.at) {
                "." if self.is_name(inner) && self.word(inner + 1) == "(" => {
                    place = self.call(inner, self.word(inner).to_owned(), Some((receiver, place)));
                }
                "." if self.is_name(inner) => {
                    self.roles[inner] = Role::Member { holder: place, receiver };
                    (place, self.at) = (place.member(self.name(inner)), inner + 1);
                }
                "[" if self.is_string(inner) && matches!(self.word(inner + 1), "]" | "") => {
                    self.roles[inner] = Role::Member { holder: place, receiver };
                    (place, self.at) = (place.member(self.name(inner)), self.tokens.len().min(inner + 2));
                }
                "[" => {
                    self.at += 1;
                    self.rest_of_brackets();
                    place = place.element().unwrap_or_else(|| self.escape(receiver, place));
                }
                _ => return place,
            }
        }
    }

    fn escape(&mut self, tokens: Range<usize>, place: Place<'a>) -> Place<'a> {
        self.escapes.push((tokens, place));
        Place::Unknown
    }

    fn primary(&mut self) -> Place<'a> {
        let (at, word) = (self.at, self.word(self.at));
        self.at += 1;
        if self.tokens[at].opens() {
            self.rest_of_brackets();
        }
        if !self.is_name(at) {
            return Place::Unknown;
        }
        if self.word(at + 1) == "(" {
            return self.call(at, word.to_owned(), None);
        }
        if let Some(binding) = self.bindings.iter().rfind(|it| it.visible.contains(&at) && self.word(it.token) == word)
        {
            self.roles[at] = Role::Local(binding.token);
            return binding.place;
        }
        if NAMESPACES.contains(&word) && self.word(at + 1) == "." && self.is_name(at + 2) {
            self.roles[at] = Role::Namespace;
            return self.call(at + 2, format!("{word}.{}", self.word(at + 2)), None);
        }
        self.roles[at] = Role::Variable;
        self.variable(word).unwrap_or(Place::Unknown)
    }

    fn variable(&self, name: &str) -> Option<Place<'a>> {
        let scope = self.scope.as_ref()?;
        let slot = scope.env.slot(name)?;
        let origin = scope.origin(slot);
        Some(match (name, origin) {
            ("stage", _) => Place::Elements(Sort::Stage),
            ("milestone", _) => Place::Elements(Sort::Milestone),
            ("event", _) => Place::Schema(&["payload"], origin?),
            ("task", _) => Place::Schema(&["customFields"], origin?),
            ("step" | "compensated", Some(outputs)) if outputs.parent().get("hitPolicy").text() == "collect" => {
                Place::Schema(&["result", "items"], outputs)
            }
            ("step" | "compensated", Some(schema)) => Place::Schema(&["result"], schema),
            // The result of a child case has no type, but holds the child's data.
            ("step" | "compensated", None) => {
                let part = |it: &Node| {
                    matches!((name, it.key().text()), ("step", "output" | "export") | ("compensated", "onCompensate"))
                };
                let step = self.node.ancestors().skip(1).find(part)?.parent();
                Place::Schema(&["result", "data"], self.index.data_of(step.at("/call/process"))?)
            }
            _ => Place::Schema(&[], origin?),
        })
    }

    /// Reads the arguments of the function or macro whose name is the token `at`.
    fn call(&mut self, at: usize, name: String, receiver: Option<(Range<usize>, Place<'a>)>) -> Place<'a> {
        let kind = Macro::ALL.into_iter().find(|kind| kind.name() == name);
        self.roles[at] = Role::Call { name, receiver: receiver.as_ref().map(|(tokens, _)| tokens.clone()) };
        self.at = at + 1;
        if self.word(self.at) != "(" {
            return Place::Unknown;
        }
        self.at += 1;
        let (mut subject, mut place) = receiver.unwrap_or((0..0, Place::Unknown));
        let (mut commas, mut binding) = (0, None);
        if let Some(kind) = kind.filter(|_| self.is_name(self.at) && self.word(self.at + 1) == ",") {
            let token = self.at;
            (self.roles[token], self.at, commas) = (Role::Local(token), token + 2, 1);
            if kind == Macro::Bind {
                self.operands();
                subject = token + 2..self.at;
                place = self.escapes.pop_if(|(tokens, _)| *tokens == subject).map_or(Place::Unknown, |(_, it)| it);
            }
            let inner = match kind.iterates() {
                true => place.element().unwrap_or_else(|| self.escape(subject.clone(), place)),
                false => place,
            };
            binding = Some(self.bindings.len());
            let visible = self.at..usize::MAX;
            self.bindings.push(Binding { token, kind, subject: subject.clone(), visible, place: inner });
        }
        let first = self.at;
        commas += self.rest_of_brackets();
        if self.at == self.tokens.len() && !self.is_closed(at + 1) {
            self.open_call.get_or_insert((at, commas));
        } else if let Some(binding) = binding {
            self.bindings[binding].visible.end = self.at;
        }
        match self.word(at) {
            "filter" | "slice" | "sort" | "distinct" | "value" => place,
            "orValue" if self.at - first <= "[])".len() && self.tokens.get(first).is_none_or(|it| !it.is_name()) => {
                place
            }
            "first" | "last" => place.element().unwrap_or(Place::Unknown),
            "size" | "hasValue" => Place::Unknown,
            _ if kind.is_some() => Place::Unknown,
            _ => self.escape(subject, place),
        }
    }

    /// Whether the bracket at this token has a partner.
    fn is_closed(&self, opener: usize) -> bool {
        let mut depth = 0;
        self.tokens[opener..].iter().any(|token| {
            depth += i32::from(token.opens()) - i32::from(token.closes());
            depth == 0
        })
    }
}
