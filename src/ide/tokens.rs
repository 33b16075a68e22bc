//! The colours of expressions inside strings.

use super::{Buffer, Token, TokenKind};
use crate::expr::{self, Macro};
use crate::index::Site;
use crate::index::cel::Role;

/// In the order of the file, without overlaps.
pub fn semantic_tokens(buffer: Buffer) -> Vec<Token> {
    let mut tokens = Vec::new();
    buffer.ask(|index| {
        Site::walk(&index.source.path, index.source.root(), &mut |node, site| {
            if !site.is_expression() || node.as_str().is_none() {
                return;
            }
            let reading = index.bare_reading(node);
            for (token, role) in reading.tokens.iter().zip(&reading.roles) {
                let Some(kind) = kind(token, role) else { continue };
                let span = node.span_within(token.range.clone());
                let mut start = span.range.start;
                for line in span.text().split_inclusive('\n') {
                    let from = start + line.len() - line.trim_start().len();
                    let piece = (!line.trim().is_empty()).then(|| span.file.span(from..from + line.trim().len()));
                    tokens.extend(piece.map(|span| Token { span, kind }));
                    start += line.len();
                }
            }
        });
        Some(())
    });
    // Aliases repeat tokens, and all that a variable expands to has the variable's span.
    tokens.retain(|token| token.span.file.path() == buffer.file.path());
    tokens.sort_by_key(|token| token.span.range.start);
    tokens.dedup_by(|later, earlier| later.span.range.start < earlier.span.range.end);
    tokens
}

fn kind(token: &expr::Token, role: &Role) -> Option<TokenKind> {
    use expr::TokenKind::*;
    Some(match (token.kind, role) {
        (TokString | TokBytes, _) => TokenKind::String,
        (TokInt | TokUint | TokFloat, _) => TokenKind::Number,
        (TokNull | TokTrue | TokFalse | TokIn, _) => TokenKind::Keyword,
        (_, Role::Variable) => TokenKind::Variable,
        (_, Role::Local(_)) => TokenKind::Parameter,
        (_, Role::Member { .. }) => TokenKind::Property,
        (_, Role::Namespace) => TokenKind::Namespace,
        (_, Role::Call { name, .. }) if name == "has" || Macro::ALL.iter().any(|it| it.name() == name) => {
            TokenKind::Macro
        }
        (_, Role::Call { .. }) => TokenKind::Function,
        (TokExclamation | TokQuestion | TokColon, _) => TokenKind::Operator,
        _ if token.precedence() > 0 => TokenKind::Operator,
        _ => return None,
    })
}
