//! From a name to its definition, and from there to all its uses.

use super::{Buffer, Link, Reference};
use crate::index::cel::Role;
use crate::index::{Index, suspects};
use crate::source::Span;

pub fn definition(buffer: Buffer, offset: usize) -> Option<Link> {
    buffer.ask(|index| match index.mention_at(offset) {
        Some(mention) => Some(Link { target: mention.definition.span?, origin: mention.span }),
        None => {
            let uses = macro_variable(index, offset)?;
            let origin = uses.iter().find(|span| (span.range.start..=span.range.end).contains(&offset))?;
            Some(Link { origin: origin.clone(), target: uses.first()?.clone() })
        }
    })
}

/// The definition and every use in the analysis, by file and position.
pub fn references(buffer: Buffer, offset: usize) -> Vec<Reference> {
    let found = buffer.ask(|index| {
        let Some(definition) = index.mention_at(offset).map(|mention| mention.definition) else {
            let uses = macro_variable(index, offset)?;
            return Some((uses.first().cloned(), uses));
        };
        let mut spans = index.uses(&definition);
        for (checked, source) in index.audience(&definition) {
            if suspects(source, &definition).next().is_some() {
                let uses = Index::with(buffer, checked, source, |other| other.uses(&definition));
                spans.extend(uses.into_iter().filter(|span| span.file.path() != buffer.file.path()));
            }
        }
        spans.extend(definition.span.clone());
        Some((definition.span, spans))
    });
    let (definition, mut spans) = found.unwrap_or_default();
    spans.sort_by(|a, b| a.position().cmp(&b.position()));
    spans.dedup_by(|a, b| a.position() == b.position());
    let defines = |span: &Span| definition.as_ref().is_some_and(|it| it.position() == span.position());
    spans.into_iter().map(|span| Reference { is_definition: defines(&span), span }).collect()
}

/// The declaration and then the uses of the macro's variable at this offset.
fn macro_variable(index: &Index, offset: usize) -> Option<Vec<Span>> {
    let (node, _) = index.scalar_at(offset).filter(|(_, site)| site.is_expression())?;
    let (reading, offset) = (index.bare_reading(node), node.offset_within(offset));
    let locals = reading.roles.iter().zip(&reading.tokens).filter_map(|(role, token)| match role {
        Role::Local(declaration) => Some((declaration, &token.range)),
        _ => None,
    });
    let (wanted, _) = locals.clone().find(|(_, range)| (range.start..=range.end).contains(&offset))?;
    Some(locals.filter(|(other, _)| *other == wanted).map(|(_, range)| node.span_within(range.clone())).collect())
}
