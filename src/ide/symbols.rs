//! What a file declares, as a tree, and what the workspace declares, as a list.

use super::describe::detail;
use super::{Buffer, Symbol};
use crate::check::Analysis;
use crate::index::{Definition, Site};
use crate::package::Source;
use crate::shape::{Meaning, Sort};
use crate::source::Span;

pub fn document_symbols(buffer: Buffer) -> Vec<Symbol> {
    let mut flat = buffer.ask(|index| Some(declared(index.source, &|_| true))).unwrap_or_default();
    flat.retain(|symbol| symbol.span.file.path() == buffer.file.path());
    flat.sort_by_key(|symbol| (symbol.whole.range.start, std::cmp::Reverse(symbol.whole.range.end)));
    let mut roots = Vec::new();
    flat.into_iter().for_each(|symbol| nest(&mut roots, symbol));
    roots
}

/// The symbols whose names hold the letters of `query` in order, each with the key of its object. None has children.
pub fn workspace_symbols(analysis: &Analysis, query: &str) -> Vec<(Symbol, String)> {
    let query = query.to_lowercase();
    let wanted = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().all(|letter| letters.any(|other| other == letter))
    };
    let sources = analysis.packages.iter().flat_map(|checked| checked.package.sources());
    // Looking at the texts is far quicker than working out what each stands for.
    let may_hold = |source: &&Source| source.document.scalars().any(|id| wanted(source.document.node(id).text()));
    let symbols = sources.filter(|source| source.root().has("key")).filter(may_hold).flat_map(|source| {
        declared(source, &wanted).into_iter().map(|symbol| (symbol, source.root().get("key").text().to_owned()))
    });
    let mut found: Vec<_> = symbols.collect();
    // Processes may share a schema.
    found.sort_by(|a, b| a.0.span.position().cmp(&b.0.span.position()));
    found.dedup_by(|a, b| a.0.span.position() == b.0.span.position());
    found
}

fn nest(siblings: &mut Vec<Symbol>, symbol: Symbol) {
    match siblings.last_mut() {
        // An alias repeats a declaration.
        Some(last) if last.span == symbol.span => {}
        Some(last) if symbol.whole.range.end <= last.whole.range.end => nest(&mut last.children, symbol),
        _ => siblings.push(symbol),
    }
}

fn declared(source: &Source, wanted: &dyn Fn(&str) -> bool) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    Site::walk(&source.path, source.root(), &mut |node, site| {
        if let Meaning::Declares(sort) = site.meaning()
            && !node.text().trim().is_empty()
            && wanted(node.text())
        {
            symbols.extend(symbol(sort, &Definition::declared(sort, node)));
        }
    });
    symbols
}

fn symbol(sort: Sort, definition: &Definition) -> Option<Symbol> {
    let (span, body) = (definition.span.clone()?, definition.body?);
    let reach = if body.use_site().is_some() && body.span().file != span.file { span.clone() } else { body.span() };
    let range = span.range.start.min(reach.range.start)..span.range.end.max(reach.range.end);
    // The body of an alias stands earlier, around other symbols.
    let whole = if reach.range.end < span.range.start { span.clone() } else { Span { range, ..reach } };
    Some(Symbol { name: definition.name.to_string(), sort, detail: detail(definition), span, whole, children: vec![] })
}
