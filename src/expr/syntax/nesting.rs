//! The nesting limit of the platform's parser, which gives up before the depth of the tree is ever measured.
//!
//! It adds two numbers: the *level*, which is how many brackets, unary operators and `else` branches enclose a place,
//! and the *height*, which is the length of the chain of operators, selections and indexes that ends there.

use super::tokens::{Token, TokenKind};
use crate::expr::fault::Fault;

const LIMIT: usize = 32;

/// The state within one pair of brackets.
#[derive(Default)]
struct Frame {
    /// The level of an item that starts here.
    base: usize,
    /// The `else` branches entered, and those whose `:` is still to come, in the current item.
    branches: usize,
    questions: usize,
    /// Whether the current operand stands under `!` or `-`.
    negated: bool,
    operand: usize,
    /// The heights of the unfinished chains of comparisons, sums and products.
    chains: [usize; 3],
    /// The greatest height of anything finished.
    tallest: usize,
    /// How many grouping parentheses in a row this one ends. Together they make one level.
    run: usize,
}

impl Frame {
    fn level(&self) -> usize {
        self.base + self.branches + usize::from(self.negated)
    }

    /// Ends the current operand and the chains from `first` on, and gives their height.
    fn finish(&mut self, first: usize) -> usize {
        self.negated = false;
        self.chains[first..].iter_mut().map(std::mem::take).fold(std::mem::take(&mut self.operand), usize::max)
    }

    fn finish_all(&mut self) {
        self.tallest = self.finish(0).max(self.tallest);
    }
}

pub fn check(tokens: &[Token]) -> Result<(), Fault> {
    if tokens.len() < LIMIT {
        return Ok(());
    }
    let (mut frame, mut outer) = (Frame::default(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| &tokens[index]);
        let postfix = previous.is_some_and(Token::ends_operand);
        let next = tokens.get(index + 1);
        let reached = match token.kind {
            _ if token.opens() => {
                let grouping = token.kind == TokenKind::TokLeftParen && !postfix;
                let run =
                    if previous.is_some_and(|token| token.kind == TokenKind::TokLeftParen) { frame.run } else { 0 };
                frame.operand += usize::from(postfix && token.kind == TokenKind::TokLeftBracket);
                let chain = frame.level() + frame.operand;
                let base = frame.level() + usize::from(!grouping || run == 0);
                let run = if grouping { run + 1 } else { 0 };
                outer.push(std::mem::replace(&mut frame, Frame { base, run, ..Frame::default() }));
                chain.max(if grouping { base - 1 + run } else { base + usize::from(!next.is_some_and(Token::closes)) })
            }
            _ if token.closes() => {
                frame.finish_all();
                if let Some(enclosing) = outer.pop() {
                    let inner = std::mem::replace(&mut frame, enclosing);
                    frame.operand = frame.operand.max(inner.tallest);
                }
                0
            }
            TokenKind::TokDot if postfix => {
                frame.operand += 1;
                frame.level() + frame.operand
            }
            TokenKind::TokExclamation | TokenKind::TokMinus if !postfix => {
                let number = next.is_some_and(|next| matches!(next.kind, TokenKind::TokInt | TokenKind::TokFloat));
                frame.negated |= token.kind == TokenKind::TokExclamation || !number;
                frame.level()
            }
            TokenKind::TokQuestion if postfix => {
                frame.finish_all();
                frame.questions += 1;
                0
            }
            TokenKind::TokColon if frame.questions > 0 => {
                frame.finish_all();
                frame.questions -= 1;
                frame.branches += 1;
                frame.level() + 1
            }
            TokenKind::TokColon | TokenKind::TokComma => {
                frame.finish_all();
                frame.branches = 0;
                0
            }
            TokenKind::TokLogicalAnd | TokenKind::TokLogicalOr => {
                frame.finish_all();
                0
            }
            _ if token.precedence() > 0 => {
                let chain = token.precedence() - 3;
                frame.chains[chain] = frame.finish(chain) + 1;
                frame.level() + frame.chains[chain]
            }
            _ => 0,
        };
        if reached > LIMIT {
            let message = format!("the expression nests or chains more than {LIMIT} operations");
            return Err(Fault::typing(token.range.clone(), message).hint(crate::expr::limits::SPLIT_IT));
        }
    }
    Ok(())
}
