//! A node of the crate's tree as the author wrote it: operators told from calls, and macros folded back.

use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, IdedExpr, ListExpr, LiteralValue, operators,
};

use crate::expr::function::Function;
use crate::expr::tree::{Access, Macro};

pub enum Form<'a> {
    Literal(&'a LiteralValue),
    /// A name; a leading dot is part of it.
    Name(&'a str),
    Select {
        operand: &'a IdedExpr,
        field: &'a str,
        access: Access,
    },
    List(&'a ListExpr),
    /// Keys, values, and whether the entry is optional.
    Map(Vec<(&'a IdedExpr, &'a IdedExpr, bool)>),
    /// `google.protobuf.Duration{seconds: 1}`
    Message {
        name: &'a str,
        fields: Vec<(&'a str, &'a IdedExpr)>,
    },
    Operator(Function, &'a [IdedExpr]),
    /// Also `cel.bind`, `optMap` and `optFlatMap`, which this parser does not know.
    Call {
        target: Option<&'a IdedExpr>,
        name: &'a str,
        args: &'a [IdedExpr],
    },
    Loop {
        kind: Macro,
        range: &'a IdedExpr,
        variable: &'a str,
        filter: Option<&'a IdedExpr>,
        body: &'a IdedExpr,
    },
}

impl<'a> Form<'a> {
    pub fn of(node: &'a IdedExpr) -> Self {
        match &node.expr {
            Expr::Literal(literal) => Self::Literal(literal),
            // Only a failed parse leaves a node unspecified.
            Expr::Unspecified => Self::Literal(&LiteralValue::Null),
            Expr::Ident(name) => Self::Name(name),
            Expr::Select(select) => {
                let access = if select.test { Access::Has } else { Access::Plain };
                Self::Select { operand: &select.operand, field: &select.field, access }
            }
            Expr::List(list) => Self::List(list),
            Expr::Map(map) => Self::Map(map.entries.iter().filter_map(map_entry).collect()),
            Expr::Struct(message) => {
                Self::Message { name: &message.type_name, fields: message.entries.iter().filter_map(field).collect() }
            }
            Expr::Call(call) => Self::call(call),
            Expr::Comprehension(fold) => Self::fold(fold),
        }
    }

    fn call(call: &'a CallExpr) -> Self {
        if let (operators::OPT_SELECT, [operand, name]) = (call.func_name.as_str(), &call.args[..])
            && let Expr::Literal(LiteralValue::String(field)) = &name.expr
        {
            return Self::Select { operand, field: field.inner(), access: Access::Optional };
        }
        match operator(&call.func_name) {
            Some(function) => Self::Operator(function, &call.args),
            None => Self::Call { target: call.target.as_deref(), name: &call.func_name, args: &call.args },
        }
    }

    /// Tells the macros apart by their steps: `a && p`, `a || p`, `p ? a + 1 : a`, `a + [e]` and `p ? a + [e] : a`.
    fn fold(fold: &'a ComprehensionExpr) -> Self {
        let appended = |step: &'a IdedExpr| match Self::of(step) {
            Self::Operator(_, [_, IdedExpr { expr: Expr::List(list), .. }]) => list.elements.first(),
            _ => None,
        };
        let step = &fold.loop_step;
        let (kind, filter, body) = match Self::of(step) {
            Self::Operator(Function::And, [_, test]) => (Macro::All, None, test),
            Self::Operator(Function::Or, [_, test]) => (Macro::Exists, None, test),
            Self::Operator(_, [test, then, _]) => match appended(then) {
                None => (Macro::ExistsOne, None, test),
                // `filter` appends its own variable, which was parsed before the test.
                Some(element) if element.id < test.id => (Macro::Filter, None, test),
                Some(element) => (Macro::Map, Some(test), element),
            },
            _ => (Macro::Map, None, appended(step).unwrap_or(step)),
        };
        Self::Loop { kind, range: &fold.iter_range, variable: &fold.iter_var, filter, body }
    }
}

fn map_entry(entry: &IdedEntryExpr) -> Option<(&IdedExpr, &IdedExpr, bool)> {
    let EntryExpr::MapEntry(entry) = &entry.expr else { return None };
    Some((&entry.key, &entry.value, entry.optional))
}

fn field(entry: &IdedEntryExpr) -> Option<(&str, &IdedExpr)> {
    let EntryExpr::StructField(entry) = &entry.expr else { return None };
    Some((&entry.field, &entry.value))
}

fn operator(name: &str) -> Option<Function> {
    Some(match name {
        operators::CONDITIONAL => Function::Conditional,
        operators::LOGICAL_AND => Function::And,
        operators::LOGICAL_OR => Function::Or,
        operators::LOGICAL_NOT => Function::Not,
        operators::NEGATE => Function::Negate,
        operators::ADD => Function::Add,
        operators::SUBSTRACT => Function::Subtract,
        operators::MULTIPLY => Function::Multiply,
        operators::DIVIDE => Function::Divide,
        operators::MODULO => Function::Remainder,
        operators::EQUALS => Function::Equal,
        operators::NOT_EQUALS => Function::NotEqual,
        operators::LESS => Function::Less,
        operators::LESS_EQUALS => Function::LessOrEqual,
        operators::GREATER => Function::Greater,
        operators::GREATER_EQUALS => Function::GreaterOrEqual,
        operators::IN => Function::In,
        operators::INDEX => Function::Index,
        operators::OPT_INDEX => Function::OptionalIndex,
        _ => return None,
    })
}
