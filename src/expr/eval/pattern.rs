//! The patterns of `matches`. The platform runs RE2; this rewrites its dialect into that of the `regex` crate.

use std::fmt::Write;
use std::str::Chars;

use regex::{Regex, RegexBuilder};

const MAX_REPEAT: u32 = 1000;

/// The most bytes that a compiled pattern may take and still be kept.
const SMALL: usize = 1 << 20;
/// The most that any may take. RE2 allows 8 MiB.
pub const LARGE: usize = 10 << 20;

pub enum Pattern {
    Small(Regex),
    /// A few characters, such as `\pL{200}`, can take megabytes and milliseconds. It is compiled for each use.
    Large(String),
}

pub fn compile(pattern: &str) -> Result<Pattern, String> {
    let invalid =
        || format!("`{pattern}` is not a valid RE2 pattern; RE2 has no look-ahead, look-behind or back-references");
    let text = Translator { rest: pattern.chars(), out: String::new() }.pattern().ok_or_else(invalid)?;
    match RegexBuilder::new(&text).size_limit(SMALL).build() {
        Ok(regex) => Ok(Pattern::Small(regex)),
        Err(regex::Error::CompiledTooBig(_)) => Ok(Pattern::Large(text)),
        Err(_) => Err(invalid()),
    }
}

impl Pattern {
    pub fn is_match(&self, text: &str) -> Result<bool, String> {
        match self {
            Self::Small(regex) => Ok(regex.is_match(text)),
            Self::Large(pattern) => (RegexBuilder::new(pattern).size_limit(LARGE).build())
                .map(|regex| regex.is_match(text))
                .map_err(|_| "the pattern is too large for RE2".to_owned()),
        }
    }
}

struct Translator<'a> {
    rest: Chars<'a>,
    out: String,
}

impl<'a> Translator<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.as_str().strip_prefix(prefix).map(|rest| self.rest = rest.chars()).is_some()
    }

    /// Takes everything up to `end`, and `end` itself.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.as_str().split_once(end)?;
        self.rest = rest.chars();
        Some(taken)
    }

    /// Writes a character so that it has no special meaning, in a class or outside.
    fn literal(&mut self, character: char) {
        let _ = write!(self.out, "\\x{{{:x}}}", u32::from(character));
    }

    fn pattern(mut self) -> Option<String> {
        let mut repeated = false;
        while let Some(character) = self.rest.next() {
            let repeats = matches!(character, '*' | '+' | '?') || (character == '{' && self.counts().is_some());
            // RE2 refuses `a**` and `a++`.
            if std::mem::replace(&mut repeated, repeats) && repeats {
                return None;
            }
            match character {
                _ if repeats => self.repetition(character)?,
                '{' | '}' => self.literal(character),
                '[' => self.class()?,
                '(' if self.eat("?") => self.group()?,
                '\\' if self.eat("Q") => {
                    let quoted =
                        self.until("\\E").unwrap_or_else(|| std::mem::replace(&mut self.rest, "".chars()).as_str());
                    quoted.chars().for_each(|character| self.literal(character));
                }
                '\\' => self.escape(false)?,
                _ => self.out.push(character),
            }
        }
        Some(self.out)
    }

    /// After a `{`: the largest count of `n}`, `n,}` or `n,m}`. Anything else is plain text to RE2.
    fn counts(&self) -> Option<u32> {
        let count = |digits: &str| {
            let plain =
                digits.bytes().all(|digit| digit.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
            digits.parse::<u32>().ok().filter(|_| plain)
        };
        let inside = self.rest.as_str().split_once('}')?.0;
        let (low, high) = inside.split_once(',').unwrap_or((inside, ""));
        Some(count(low)?.max(if high.is_empty() { 0 } else { count(high)? }))
    }

    fn repetition(&mut self, operator: char) -> Option<()> {
        self.out.push(operator);
        if operator == '{' {
            self.counts().filter(|count| *count <= MAX_REPEAT)?;
            let counts = self.until("}")?;
            let _ = write!(self.out, "{counts}}}");
        }
        if self.eat("?") {
            self.out.push('?');
        }
        Some(())
    }

    /// After `(?`: a name, or flags, of which RE2 knows fewer.
    fn group(&mut self) -> Option<()> {
        if self.eat("P<") || self.eat("<") {
            self.until(">")
                .filter(|name| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_'))?;
            self.out.push('(');
            return Some(());
        }
        self.out += "(?";
        loop {
            let flag = self.rest.next().filter(|flag| "imsU-:)".contains(*flag))?;
            self.out.push(flag);
            if matches!(flag, ':' | ')') {
                return Some(());
            }
        }
    }

    /// After `[`. RE2 has no nested classes and no set operations.
    fn class(&mut self) -> Option<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        let mut first = true;
        while std::mem::take(&mut first) || !self.eat("]") {
            let rest = self.rest.as_str();
            if rest.starts_with("[:") && rest[2..].contains(":]") {
                let named = self.until(":]")?;
                let _ = write!(self.out, "{named}:]");
                continue;
            }
            let is_set = rest.strip_prefix('\\').is_some_and(|escape| escape.starts_with(|it| "dDsSwWpP".contains(it)));
            self.class_member()?;
            if !is_set && !self.rest.as_str().starts_with("-]") && self.eat("-") {
                self.out.push('-');
                self.class_member()?;
            }
        }
        self.out.push(']');
        Some(())
    }

    fn class_member(&mut self) -> Option<()> {
        match self.rest.next()? {
            '\\' => self.escape(true)?,
            character => self.literal(character),
        }
        Some(())
    }

    /// After a backslash. Perl's classes and word boundaries are ASCII only.
    fn escape(&mut self, in_class: bool) -> Option<()> {
        let escaped = self.rest.next()?;
        let negation = if escaped.is_uppercase() { "^" } else { "" };
        let _ = match escaped {
            'd' | 'D' => write!(self.out, "[{negation}0-9]"),
            'w' | 'W' => write!(self.out, "[{negation}0-9A-Za-z_]"),
            's' | 'S' => write!(self.out, "[{negation}\\t\\n\\f\\r ]"),
            'b' | 'B' if !in_class => write!(self.out, "(?-u:\\{escaped})"),
            'A' | 'z' if !in_class => write!(self.out, "\\{escaped}"),
            'a' | 'f' | 'n' | 'r' | 't' | 'v' => write!(self.out, "\\{escaped}"),
            'p' | 'P' => {
                let name = if self.eat("{") { self.until("}")?.to_owned() } else { self.rest.next()?.to_string() };
                let letter = if name.starts_with('^') == (escaped == 'P') { 'p' } else { 'P' };
                write!(self.out, "\\{letter}{{{}}}", name.trim_start_matches('^'))
            }
            _ => {
                let character = self.escaped_character(escaped)?;
                self.literal(character);
                Ok(())
            }
        };
        Some(())
    }

    fn escaped_character(&mut self, escaped: char) -> Option<char> {
        let code = match escaped {
            'x' if self.eat("{") => u32::from_str_radix(self.until("}")?, 16).ok()?,
            'x' => self.rest.next()?.to_digit(16)? * 16 + self.rest.next()?.to_digit(16)?,
            '0'..='7' => {
                let more: Vec<_> = self.rest.clone().take(2).map_while(|digit| digit.to_digit(8)).collect();
                // A lone digit would be a back-reference.
                if more.is_empty() && escaped != '0' {
                    return None;
                }
                self.rest = self.rest.as_str()[more.len()..].chars();
                more.iter().fold(escaped.to_digit(8)?, |code, digit| code * 8 + digit)
            }
            _ => Some(escaped).filter(|it| it.is_ascii() && !it.is_ascii_alphanumeric())?.into(),
        };
        char::from_u32(code)
    }
}
