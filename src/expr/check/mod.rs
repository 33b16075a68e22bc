//! The type checker. One pass over the parser's tree resolves its names and builds the typed one.

mod infer;
mod mismatch;
mod unknown;

use cel::common::ast::{IdedExpr, ListExpr, LiteralValue};

use super::env::Env;
use super::fault::Fault;
use super::function::{Function, Style};
use super::limits;
use super::syntax::{Form, Parsed, Span};
use super::tree::{Access, Item, Kind, Literal, Macro, NodeId, Tree, TypeName};
use super::types::Type;
use infer::Inference;

/// Maps of maps double a type at each step; no real one comes near this many parts.
const MAX_TYPE_PARTS: usize = 500;

pub fn check(parsed: &Parsed, env: &Env) -> Result<Tree, Fault> {
    let mut checker = Checker { parsed, env, tree: Tree::default(), locals: Vec::new(), types: Inference::default() };
    let root = checker.node(&parsed.root)?;
    for node in &mut checker.tree.nodes {
        node.ty = checker.types.finish(&node.ty);
    }
    limits::check(&checker.tree, parsed)?;
    checker.result(root)?;
    Ok(checker.tree)
}

struct Checker<'a> {
    parsed: &'a Parsed<'a>,
    env: &'a Env,
    tree: Tree,
    locals: Vec<(&'a str, Type)>,
    types: Inference,
}

type Checked = Result<(Kind, Type), Fault>;

impl<'a> Checker<'a> {
    fn ty(&self, id: NodeId) -> Type {
        self.types.head(&self.tree[id].ty)
    }

    fn span(&self, id: NodeId) -> Span {
        self.parsed.span(self.tree[id].origin)
    }

    fn text(&self, id: NodeId) -> &'a str {
        &self.parsed.text[self.span(id).range]
    }

    fn node(&mut self, node: &'a IdedExpr) -> Result<NodeId, Fault> {
        let at = node.id;
        let (kind, ty) = match Form::of(node) {
            Form::Literal(literal) => Ok(self.literal(literal, at)),
            Form::Name(name) => self.name(name, at),
            Form::Select { operand, field, access } => self.select(operand, field, access, at),
            Form::List(list) => self.list(list),
            Form::Map(entries) => self.map(&entries, at),
            Form::Message { name, fields } => self.message(name, &fields, at),
            Form::Operator(function, operands) => self.apply(function, None, operands, at),
            Form::Call { target, name, args } => self.call(target, name, args, at),
            Form::Loop { kind, range, variable, filter, body } => {
                self.macro_call(kind, range, variable, filter, body, at)
            }
        }?;
        Ok(self.tree.push(kind, ty, at))
    }

    fn literal(&self, literal: &LiteralValue, at: u64) -> (Kind, Type) {
        let (literal, ty) = match literal {
            LiteralValue::Null => (Literal::Null, Type::Null),
            LiteralValue::Boolean(value) => (Literal::Bool(*value.inner()), Type::Bool),
            LiteralValue::Int(value) => (Literal::Int(*value.inner()), Type::Int),
            LiteralValue::UInt(value) => (Literal::Uint(*value.inner()), Type::Uint),
            LiteralValue::Double(value) if self.parsed.overflows(at) => {
                (Literal::Double(f64::INFINITY.copysign(*value.inner())), Type::Double)
            }
            LiteralValue::Double(value) => (Literal::Double(*value.inner()), Type::Double),
            LiteralValue::String(value) => (Literal::String(value.inner().into()), Type::String),
            LiteralValue::Bytes(value) => (Literal::Bytes(value.inner().into()), Type::Bytes),
        };
        (Kind::Literal(literal), ty)
    }

    fn local(&self, name: &str) -> Option<usize> {
        self.locals.iter().rposition(|(known, _)| *known == name)
    }

    fn name(&self, written: &str, at: u64) -> Checked {
        let name = written.trim_start_matches('.');
        if let Some(depth) = self.local(written) {
            Ok((Kind::Local(depth), self.locals[depth].1.clone()))
        } else if let Some(slot) = self.env.slot(name) {
            Ok((Kind::Variable(slot), self.env.variable(slot).1.clone()))
        } else {
            let found = TypeName::find(name).ok_or_else(|| self.unknown_name(name, at))?;
            Ok((Kind::TypeName(found), Type::Type))
        }
    }

    /// `google.protobuf.Duration` parses as two selections.
    fn qualified_type(&self, operand: &IdedExpr, field: &str) -> Option<TypeName> {
        let Form::Select { operand, field: "protobuf", access: Access::Plain } = Form::of(operand) else { return None };
        let Form::Name(root @ ("google" | ".google")) = Form::of(operand) else { return None };
        TypeName::find(&format!("google.protobuf.{field}")).filter(|_| self.local(root).is_none())
    }

    fn select(&mut self, operand: &'a IdedExpr, field: &str, access: Access, at: u64) -> Checked {
        if let Some(name) = self.qualified_type(operand, field).filter(|_| access == Access::Plain) {
            return Ok((Kind::TypeName(name), Type::Type));
        }
        let operand = self.node(operand)?;
        let (holder, chained) = match self.ty(operand) {
            Type::Optional(content) => (self.types.head(&content), true),
            other => (other, false),
        };
        let found = match &holder {
            Type::Record(record) => record.field(field).map(|field| field.ty.clone()),
            Type::Map(_, value) => Some(Type::clone(value)),
            Type::Dyn | Type::Open(_) => Some(Type::Dyn),
            _ => None,
        };
        let found = found.ok_or_else(|| self.unknown_field(operand, &holder, field, at))?;
        let ty = match access {
            Access::Has => Type::Bool,
            Access::Plain if !chained => found,
            _ => Type::optional(found),
        };
        Ok((Kind::Select { operand, field: field.into(), access }, ty))
    }

    /// An item of a literal, and the type that it contributes.
    fn item(&mut self, node: &'a IdedExpr, optional: bool) -> Result<(Item, Type), Fault> {
        let value = self.node(node)?;
        let ty = match self.ty(value) {
            Type::Optional(content) if optional => Type::clone(&content),
            _ if optional => return Err(self.misfit(value, "an item marked with `?` must be an optional")),
            ty => ty,
        };
        Ok((Item { value, optional }, ty))
    }

    /// The running join of the types, `dyn` once two are incompatible, and open if there are none.
    fn common_type(&mut self, types: Vec<Type>) -> Type {
        let joined = types.into_iter().reduce(|so_far, ty| self.types.join(&so_far, &ty).unwrap_or(Type::Dyn));
        joined.unwrap_or_else(|| self.types.open())
    }

    fn list(&mut self, list: &'a ListExpr) -> Checked {
        let (mut items, mut types) = (Vec::new(), Vec::new());
        for (index, element) in list.elements.iter().enumerate() {
            let (item, ty) = self.item(element, list.optional_indices.contains(&index))?;
            items.push(item);
            types.push(ty);
        }
        Ok((Kind::List(items), Type::list(self.common_type(types))))
    }

    fn map(&mut self, written: &[(&'a IdedExpr, &'a IdedExpr, bool)], at: u64) -> Checked {
        let (mut entries, mut keys, mut values) = (Vec::new(), Vec::new(), None);
        for &(key, value, optional) in written {
            let key = self.node(key)?;
            let (item, ty) = self.item(value, optional)?;
            entries.push((key, item));
            keys.push(self.ty(key));
            // Unlike a list, a map on the platform keeps the type of its first value and never widens it.
            values = Some(match values {
                None => ty,
                Some(Type::Null) if matches!(ty, Type::Nullable(_)) => Type::Dyn,
                Some(first) if self.types.compatible(&first, &ty) => first,
                Some(_) => Type::Dyn,
            });
        }
        let ty = Type::map(self.common_type(keys), values.unwrap_or_else(|| self.types.open()));
        let mut parts = 0..MAX_TYPE_PARTS;
        if self.types.any_part(&ty, &mut |_| parts.next().is_none()) {
            return Err(Fault::too_complex(self.parsed.span(at).range, "the type of this map is too large"));
        }
        Ok((Kind::Map(entries), ty))
    }

    fn message(&mut self, name: &str, fields: &[(&str, &'a IdedExpr)], at: u64) -> Checked {
        let parsed = self.parsed;
        let fault = |message| Fault::typing(parsed.span(at).range, message);
        let ty = match TypeName::find(name.trim_start_matches('.')) {
            Some(TypeName::Timestamp) => Type::Timestamp,
            Some(TypeName::Duration) => Type::Duration,
            _ => return Err(fault(format!("there is no type `{name}` to build")).hint("a map is written `{'a': 1}`")),
        };
        let (mut seconds, mut nanos) = (None, None);
        for &(field, value) in fields {
            let part = match field {
                "seconds" => &mut seconds,
                "nanos" => &mut nanos,
                _ => return Err(fault(format!("`{name}` has no field `{field}`"))),
            };
            *part = Some(self.expect(value, &Type::Int, &format!("`{field}` must be an `int`"))?);
        }
        Ok((Kind::Time { seconds, nanos }, ty))
    }

    fn expect(&mut self, node: &'a IdedExpr, wanted: &Type, demand: &str) -> Result<NodeId, Fault> {
        let id = self.node(node)?;
        if self.types.compatible(&self.ty(id), wanted) { Ok(id) } else { Err(self.misfit(id, demand)) }
    }

    fn call(&mut self, target: Option<&'a IdedExpr>, name: &str, args: &'a [IdedExpr], at: u64) -> Checked {
        let Some(target) = target else {
            let name = name.trim_start_matches('.');
            let function = Function::find(name, Style::Global).ok_or_else(|| self.unknown_function(name, args, at))?;
            return self.apply(function, None, args, at);
        };
        let namespace = if let Form::Name(namespace) = Form::of(target) { Some(namespace) } else { None };
        let binding = match (namespace, name, args) {
            (Some("cel"), "bind", [variable, value, body]) => Some((Macro::Bind, value, variable, body)),
            (_, "optMap", [variable, body]) => Some((Macro::OptMap, target, variable, body)),
            (_, "optFlatMap", [variable, body]) => Some((Macro::OptFlatMap, target, variable, body)),
            _ => None,
        };
        if let Some((kind, subject, variable, body)) = binding {
            let Form::Name(name) = Form::of(variable) else {
                return Err(Fault::not_a_name(self.parsed.span(variable.id).range));
            };
            return self.macro_call(kind, subject, name, None, body, at);
        }
        if let Some(namespace) = namespace {
            let qualified = format!("{}.{name}", namespace.trim_start_matches('.'));
            if let Some(function) = Function::find(&qualified, Style::Global) {
                return self.apply(function, None, args, at);
            }
            if let Some(fault) = self.unknown_in_namespace(namespace, &qualified, target.id, at) {
                return Err(fault);
            }
        }
        let receiver = self.node(target)?;
        let function = Function::find(name, Style::Method).ok_or_else(|| self.unknown_method(receiver, name, at))?;
        self.apply(function, Some(receiver), args, at)
    }

    fn apply(&mut self, function: Function, receiver: Option<NodeId>, written: &'a [IdedExpr], at: u64) -> Checked {
        let mut args = Vec::from_iter(receiver);
        for arg in written {
            args.push(self.node(arg)?);
        }
        let types: Vec<_> = args.iter().map(|&arg| self.ty(arg)).collect();
        let ty = self.types.call(function.overloads(), &types).ok_or_else(|| self.mismatch(function, &args, at))?;
        if self.env.calendar().is_none() && function.calendar_key_position() == Some(args.len()) {
            return Err(self.without_calendar(function, at));
        }
        Ok((Kind::Call { function, args }, ty))
    }

    fn macro_call(
        &mut self,
        kind: Macro,
        subject: &'a IdedExpr,
        variable: &'a str,
        filter: Option<&'a IdedExpr>,
        body: &'a IdedExpr,
        at: u64,
    ) -> Checked {
        let subject = self.node(subject)?;
        // The crate also expands `existsOne`, which the platform does not know.
        if kind == Macro::ExistsOne
            && self.parsed.text.contains("existsOne")
            && &self.parsed.text[self.parsed.span(at).name] == "existsOne"
        {
            return Err(self.unknown_method(subject, "existsOne", at));
        }
        if variable.starts_with('.') || (variable == "__result__" && kind.iterates()) {
            return Err(Fault::not_a_name(self.parsed.span(at).name));
        }
        let bound = self.bound_type(kind, subject)?;
        self.locals.push((variable, bound.clone()));
        const TEST: &str = "the test of a macro must be a `bool`";
        let filter = filter.map(|test| self.expect(test, &Type::Bool, TEST)).transpose()?;
        let tests = kind.iterates() && kind != Macro::Map;
        let body = if tests { self.expect(body, &Type::Bool, TEST)? } else { self.node(body)? };
        self.locals.pop();
        let ty = match kind {
            Macro::All | Macro::Exists | Macro::ExistsOne => Type::Bool,
            Macro::Filter => Type::list(bound),
            Macro::Map => Type::list(self.ty(body)),
            Macro::Bind => self.ty(body),
            Macro::OptMap => Type::optional(self.ty(body)),
            Macro::OptFlatMap => {
                let none = Type::optional(self.types.open());
                let joined = self.types.join(&self.ty(body), &none);
                joined.ok_or_else(|| self.misfit(body, "the body of `optFlatMap` must be an optional"))?
            }
        };
        Ok((Kind::Macro { kind, subject, variable: variable.into(), filter, body }, ty))
    }

    /// The type of a macro's variable.
    fn bound_type(&mut self, kind: Macro, subject: NodeId) -> Result<Type, Fault> {
        let (found, wanted) = match (kind, self.ty(subject)) {
            (Macro::Bind, ty) => return Ok(ty),
            (Macro::OptMap | Macro::OptFlatMap, ty) => {
                (self.types.call(Function::Value.overloads(), &[ty]), "an optional")
            }
            (_, Type::List(element) | Type::Map(element, _)) => return Ok(Type::clone(&element)),
            (_, ty) => (matches!(ty, Type::Dyn | Type::Open(_)).then_some(Type::Dyn), "a list or a map"),
        };
        found.ok_or_else(|| self.misfit(subject, &format!("`{}` needs {wanted}", kind.name())))
    }

    /// What the platform demands of the type of a whole expression.
    fn result(&self, root: NodeId) -> Result<(), Fault> {
        let ty = self.ty(root);
        if matches!(ty, Type::Optional(_)) {
            return Err(self.misfit(root, "an expression cannot give an optional"));
        }
        let is_key =
            |key: &Type| matches!(key.non_null(), Type::Bool | Type::Int | Type::Uint | Type::String | Type::Dyn);
        // The platform's own check crashes on these.
        if self.types.any_part(&ty, &mut |part| matches!(part, Type::Map(key, _) if !is_key(key))) {
            return Err(self.misfit(root, "the keys of a map must be strings, integers or booleans"));
        }
        Ok(())
    }
}
