//! What a key, a name or a part of an expression is.

use std::ops::Range;

use super::describe::{card, code, documentation, paragraphs};
use super::functions::{Callable, manual};
use super::{Buffer, Hover};
use crate::expr::{self, Type};
use crate::index::cel::{Reading, Role};
use crate::index::{Index, Site};
use crate::yaml::Node;

pub fn hover(buffer: Buffer, offset: usize) -> Option<Hover> {
    buffer.ask(|index| {
        let (node, site) = index.scalar_at(offset)?;
        let part = site.is_expression().then(|| in_expression(index, node, node.offset_within(offset))).flatten();
        if let Some((range, markdown)) = part {
            return Some(Hover { span: node.span_within(range), markdown });
        }
        match index.mention_at(offset) {
            Some(mention) => Some(Hover { markdown: card(&mention.definition), span: mention.span }),
            None => Some(Hover { markdown: of_key(index, node)?, span: node.span() }),
        }
    })
}

/// The manual's words about the key of `node`, and the type of its expression if it holds one.
fn of_key<'a>(index: &Index<'a>, node: Node<'a>) -> Option<String> {
    let key = node.key().present()?;
    let (holder, value) = (index.site(key.parent())?, key.parent().get(key.text()));
    let field = holder.fields().find(|field| field.key == key.text() && !field.doc.is_empty());
    let site: Site = holder.value(key.text(), value);
    let ty = site.is_expression().then(|| expr::compile(value.text(), &index.scope(value)?.env).ok()).flatten();
    let ty = ty.map(|expr| code(&format!("{}: {}", key.text(), expr.result_type())));
    let manual = field.map(|field| {
        let presence = if field.required { " (required)" } else { "" };
        // A later shape narrows an earlier one.
        let narrowed = site.shapes().last().filter(|_| holder.records().count() > 1);
        let shape = narrowed.or(field.shape.in_dialect(holder.dialect)).unwrap_or(&field.shape);
        paragraphs([format!("`{}`{presence}: {}", field.key, shape.describe()), field.doc.trim().to_owned()])
    });
    Some(paragraphs(manual.into_iter().chain(ty))).filter(|markdown| !markdown.is_empty())
}

fn in_expression<'a>(index: &Index<'a>, node: Node<'a>, offset: usize) -> Option<(Range<usize>, String)> {
    let reading = index.reading(node, node.text());
    let touches = |at: &usize| (reading.tokens[*at].range.start..=reading.tokens[*at].range.end).contains(&offset);
    let mut touched = (0..reading.tokens.len()).filter(touches);
    let named = touched.clone().find_map(|at| Some((reading.name_range(at), of_name(&reading, at)?)));
    named.or_else(|| {
        let (token, expr) = (&reading.tokens[touched.next_back()?], expr::compile(node.text(), &reading.env(0)?).ok()?);
        let own = expr.nodes().find(|part| part.name_range() == token.range)?;
        Some((own.range(), code(&own.ty().to_string())))
    })
}

fn of_name(reading: &Reading, at: usize) -> Option<String> {
    let typed = |tokens: Range<usize>| {
        let text = &reading.text[reading.range(&tokens)];
        reading.type_of(&tokens).map(|ty| (code(&format!("{text}: {ty}")), ty))
    };
    match &reading.roles[at] {
        Role::Variable => Some(paragraphs([typed(at..at + 1)?.0, manual(reading.word(at)).to_owned()])),
        Role::Local(_) => Some(typed(at..at + 1)?.0),
        Role::Member { receiver, .. } => {
            let end = at + 1 + usize::from(!reading.tokens[at].is_name());
            match (typed(receiver.start..end), reading.member(at)) {
                (Some((_, Type::Dyn)) | None, Some(member)) => Some(card(&member)),
                (typed, member) => Some(paragraphs([typed?.0].into_iter().chain(member.as_ref().map(documentation)))),
            }
        }
        Role::Call { name, receiver } => {
            let callable = Callable::find(name, receiver.is_some())?;
            let receiver = receiver.as_ref().map(|tokens| reading.type_of(tokens).unwrap_or(Type::Dyn));
            let labels: Vec<_> = callable.signatures(receiver.as_ref()).into_iter().map(|it| it.label).collect();
            let labels = (!labels.is_empty()).then(|| code(&labels.join("\n")));
            Some(paragraphs(labels.into_iter().chain([callable.documentation().to_owned()])))
        }
        Role::Namespace | Role::Other => None,
    }
}
