//! Parsing: the `cel` crate's Pratt parser, brought in line with the platform's.

mod errors;
mod form;
mod nesting;
mod rewrite;
mod spans;
mod tokens;

use std::cell::OnceCell;

use cel::common::ast::IdedExpr;
use cel::parser::PrattParser;

pub use form::Form;
pub use spans::{Span, Spans};
pub use tokens::{Token, TokenKind, tokens};

use super::fault::Fault;
use rewrite::Rewrite;

const MAX_LENGTH: usize = 4000;

pub struct Parsed<'a> {
    pub text: &'a str,
    pub root: IdedExpr,
    /// Where the double literals that overflow end. The parser saw them as zeros.
    infinities: Vec<usize>,
    spans: OnceCell<Spans>,
}

pub fn parse(text: &str) -> Result<Parsed<'_>, Fault> {
    if text.trim().is_empty() {
        let hint = "an empty string is written `''`";
        return Err(Fault::syntax(0..text.len(), "the expression is empty").hint(hint));
    }
    if text.len() > MAX_LENGTH
        && let Some((excess, _)) = text.char_indices().nth(MAX_LENGTH)
    {
        return Err(Fault::too_complex(excess..text.len(), format!("the expression is over {MAX_LENGTH} characters")));
    }
    let tokens = tokens(text);
    let rewrite = Rewrite::new(text, &tokens)?;
    // This also keeps deep input away from the parser, which recurses without a limit on chains.
    nesting::check(&tokens)?;
    let parser =
        PrattParser::new().enable_optional_syntax(true).enable_ident_escape_syntax(true).error_recovery_limit(4);
    let root =
        parser.parse(&rewrite.text).map_err(|failure| errors::fault(text, &tokens, &rewrite, &failure.errors))?;
    // The crate takes `has(has(a.b))` for `has(a.b)`.
    let opens_has = |pair: &[Token]| pair[0].text(text) == "has" && pair[1].kind == TokenKind::TokLeftParen;
    if let Some(nested) = tokens.windows(4).find(|four| four.chunks(2).all(opens_has)) {
        return Err(Fault::not_a_selection(nested[2].range.clone()));
    }
    Ok(Parsed { text, root, infinities: rewrite.infinities, spans: OnceCell::new() })
}

impl Parsed<'_> {
    pub fn span(&self, id: u64) -> Span {
        self.spans.get_or_init(|| Spans::new(self.text, &self.root)).get(id)
    }

    /// Whether this double literal is too large to be finite.
    pub fn overflows(&self, id: u64) -> bool {
        !self.infinities.is_empty() && self.infinities.contains(&self.span(id).range.end)
    }
}
