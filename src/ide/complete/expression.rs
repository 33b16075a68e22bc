//! Completion and signatures inside an expression. Only the text before the cursor counts.

use std::ops::Range;

use super::{Cursor, Offer, is_name_part};
use crate::expr::{Type, is_field_name};
use crate::ide::functions::{Callable, manual};
use crate::ide::{Completion, CompletionKind, SignatureHelp};
use crate::index::cel::{Place, Reading, Role};
use crate::index::schema;
use crate::shape::Sort;
use crate::source::Edit;
use crate::yaml::{Node, Style};

pub fn complete<'a>(cursor: &Cursor<'a, '_>) -> Option<Offer<'a>> {
    // One more letter makes the last token a name, or a string once its quote is closed.
    let texts = ["x", "x'", "x\""].map(|ending| format!("{}{ending}", cursor.typed));
    texts.iter().find_map(|text| {
        let reading = cursor.index.reading(cursor.node, text);
        let last = reading.tokens.len().checked_sub(1).filter(|&last| reading.tokens[last].range.end == text.len())?;
        let word = cursor.typed.get(reading.name_range(last).start..)?;
        let items = match &reading.roles[last] {
            Role::Member { holder, receiver } if reading.tokens[last].is_name() => {
                members(cursor, &reading, *holder, receiver, word)
            }
            Role::Member { holder, .. } => reading.members(*holder).iter().map(Completion::of).collect(),
            Role::Variable | Role::Local(_) => globals(cursor, &reading, last)?,
            Role::Call { name, .. } => {
                let namespace = name.strip_suffix(reading.word(last))?;
                let inside = Callable::all(false).filter_map(|it| Some((it.name.strip_prefix(namespace)?, it)));
                inside.filter_map(|(name, callable)| call(cursor, name, &callable, None)).collect()
            }
            Role::Other if reading.name(last) != reading.word(last) => compared_values(&reading, last)?,
            Role::Other | Role::Namespace => return None,
        };
        Some((word, items))
    })
}

fn globals(cursor: &Cursor, reading: &Reading, at: usize) -> Option<Vec<Completion>> {
    let env = reading.env(at)?;
    let variables = env.variables().map(|(name, ty)| Completion {
        detail: ty.to_string(),
        documentation: manual(name).to_owned(),
        ..Completion::new(name, CompletionKind::Variable)
    });
    let functions = Callable::all(false).filter_map(|callable| call(cursor, callable.name, &callable, None));
    let literals = ["true", "false", "null"].map(|word| Completion::new(word, CompletionKind::Value));
    Some(variables.chain(functions).chain(literals).collect())
}

fn members<'a>(
    cursor: &Cursor,
    reading: &Reading<'a, '_>,
    holder: Place<'a>,
    receiver: &Range<usize>,
    word: &str,
) -> Vec<Completion> {
    let (ty, declared) = (reading.type_of(receiver), reading.members(holder));
    let record = ty.as_ref().and_then(|ty| if let Type::Optional(inner) = ty { inner } else { ty }.as_record());
    let mut items: Vec<_> = match record {
        Some(record) => Vec::from_iter(record.fields().iter().map(|field| {
            let item = declared.iter().find(|it| it.name == field.name).map(Completion::of);
            let item = item.unwrap_or_else(|| Completion::new(&field.name, CompletionKind::Name(Sort::Field)));
            Completion { detail: field.ty.to_string(), ..item }
        })),
        None => declared.iter().filter_map(|it| selectable(cursor, Completion::of(it), word)).collect(),
    };
    // One id with a hyphen leaves every stage untyped, yet each still has these.
    let names_stage = |at| reading.member(at).is_some_and(|member| member.sort == Sort::Stage);
    let last = receiver.end - 1 - usize::from(reading.word(receiver.end - 1) == "]");
    if items.is_empty() && names_stage(last) {
        return ["completed", "active"].map(|name| Completion::new(name, CompletionKind::Name(Sort::Field))).into();
    }
    if ty.is_some() && reading.word_before(reading.tokens.len(), 2) != "?" && (record.is_some() || items.is_empty()) {
        items.extend(Callable::all(true).filter_map(|callable| call(cursor, callable.name, &callable, ty.as_ref())));
    }
    items
}

/// Turns `.name` into `['name']` where only that will do. `None` if that cannot be written here.
fn selectable(cursor: &Cursor, item: Completion, word: &str) -> Option<Completion> {
    if is_field_name(&item.label) {
        return Some(item);
    }
    let (file, start) = (&cursor.at.file, cursor.at.range.start.checked_sub(word.len())?);
    let before = file.text().get(..start)?;
    let optional = if before.ends_with('?') { "?" } else { "" };
    let dot = before.strip_suffix(optional)?.strip_suffix('.')?.len();
    let remove = Edit { span: file.span(dot..start), text: String::new() };
    let text = format!("[{optional}'{}']", item.label.replace('\\', "\\\\").replace('\'', "\\'"));
    match cursor.node.scalar()?.style {
        Style::Plain => Some(Completion { text, edits: vec![remove], ..item }),
        Style::FlowPlain => {
            let start = cursor.node.span().range.start;
            let quote = Edit { span: file.span(start..start), text: "\"".to_owned() };
            let is_last = cursor.line().1.trim_start().chars().next().is_none_or(|next| ",]}".contains(next));
            let text = Style::DoubleQuoted.spell(&text) + "\"";
            (is_last && !cursor.typed.contains(['"', '\\'])).then(|| Completion {
                text,
                edits: vec![quote, remove],
                ..item
            })
        }
        style => Some(Completion { text: style.spell(&text), edits: vec![remove], ..item }),
    }
}

/// `None` if it does not take this receiver.
fn call(cursor: &Cursor, name: &str, callable: &Callable, receiver: Option<&Type>) -> Option<Completion> {
    let signature = callable.signatures(receiver).into_iter().next()?;
    let has_brackets = cursor.line().1.trim_start_matches(is_name_part).starts_with('(');
    let arguments = match signature.parameters.len() {
        0 => "",
        2.. if callable.is_macro => "${1:item}, $2",
        _ => "$1",
    };
    Some(Completion {
        snippet: (!has_brackets).then(|| format!("{name}({arguments})")),
        detail: signature.label,
        documentation: signature.documentation,
        ..Completion::new(name, CompletionKind::Function)
    })
}

/// In `data.state == '…'`, the values that the field's schema lists.
fn compared_values(reading: &Reading, at: usize) -> Option<Vec<Completion>> {
    let compared = reading.escapes.iter().find(|(tokens, _)| tokens.end + 1 == at);
    let (_, Place::Schema([], field)) = compared.filter(|_| matches!(reading.word_before(at, 1), "==" | "!="))? else {
        return None;
    };
    let values = schema::resolved(*field).get("enum").items().filter_map(Node::as_str);
    let simple = values.filter(|value| !value.contains(['\'', '"', '\\', '\n']));
    Some(simple.map(|value| Completion::new(value, CompletionKind::Value)).collect())
}

pub fn signatures(cursor: &Cursor) -> Option<SignatureHelp> {
    let reading = cursor.index.reading(cursor.node, cursor.typed);
    let (at, argument) = reading.open_call?;
    let Role::Call { name, receiver } = &reading.roles[at] else { return None };
    let ty = receiver.as_ref().map(|tokens| reading.type_of(tokens).unwrap_or(Type::Dyn));
    let signatures = Callable::find(name, receiver.is_some())?.signatures(ty.as_ref());
    let active = signatures.iter().position(|signature| signature.parameters.len() > argument).unwrap_or(0);
    (!signatures.is_empty()).then_some(SignatureHelp { signatures, active, argument })
}
