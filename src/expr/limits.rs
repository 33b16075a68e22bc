//! How deep a tree may be. The platform measures it after macros are expanded.

use super::fault::Fault;
use super::syntax::Parsed;
use super::tree::{Kind, Macro, Tree};

const MAX_DEPTH: usize = 32;
const MAX_LOOPS: usize = 3;

pub const SPLIT_IT: &str = "compute a part of it in an earlier `set` step";

#[derive(Clone, Copy, Default)]
struct Size {
    depth: usize,
    loops: usize,
}

pub fn check(tree: &Tree, parsed: &Parsed) -> Result<(), Fault> {
    if tree.nodes.len() <= MAX_LOOPS {
        return Ok(());
    }
    let mut sizes: Vec<Size> = Vec::with_capacity(tree.nodes.len());
    for node in &tree.nodes {
        let below = node.kind.children().into_iter().map(|child| sizes[child.0]);
        let mut size =
            below.fold(Size::default(), |a, b| Size { depth: a.depth.max(b.depth), loops: a.loops.max(b.loops) });
        size.depth += 1;
        if let Kind::Macro { kind, subject, filter, body, .. } = node.kind {
            let filter = filter.map(|filter| sizes[filter.0].depth);
            size.depth =
                size.depth.max(expanded_depth(kind, tree[subject].kind.is_name(), filter, sizes[body.0].depth));
            size.loops += usize::from(kind.iterates() && !tree[subject].kind.is_empty_list());
        }
        let message = if size.depth > MAX_DEPTH {
            format!("the expression is more than {MAX_DEPTH} operations deep")
        } else if size.loops > MAX_LOOPS {
            format!("more than {MAX_LOOPS} macros are nested or chained here")
        } else {
            sizes.push(size);
            continue;
        };
        return Err(Fault::too_complex(parsed.span(node.origin).name, message).hint(SPLIT_IT));
    }
    Ok(())
}

/// The depth of a macro's expansion, its subject aside.
fn expanded_depth(kind: Macro, named_subject: bool, filter: Option<usize>, body: usize) -> usize {
    // An optional that is not a plain name is bound to one first.
    let unwrapping = |wrapped: usize| 2 + wrapped + body.max(2) + usize::from(!named_subject);
    match kind {
        Macro::All => 2 + body,
        Macro::Exists | Macro::ExistsOne => 2 + body.max(2),
        Macro::Filter => 2 + body.max(3),
        Macro::Map => 2 + filter.map_or(1 + body, |filter| filter.max(2 + body)),
        Macro::Bind => 1 + body,
        Macro::OptMap => unwrapping(1),
        Macro::OptFlatMap => unwrapping(0),
    }
}
