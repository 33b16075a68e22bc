//! The export format, `package-sdk.instance/v1`: JSON Lines, with one instance on each.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::engine::{Id, Revision, Status};
use crate::json::Json;
use crate::shape::Name;
use crate::time::Instant;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Format {
    #[default]
    #[serde(rename = "package-sdk.instance/v1")]
    V1,
}

/// One instance. `P` holds the bulky parts: values for a writer, and slices of the text in a [`RawLine`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
pub struct Line<P = Json> {
    pub format: Format,
    pub id: Id,
    pub definition_key: Name,
    pub definition_version: i64,
    /// None means 1.
    pub engine_revision: Option<u32>,
    pub instance_key: Name,
    pub status: Status,
    pub outcome: Option<Name>,
    pub started_at: Instant,
    pub data: P,
    /// Of the version that the instance is on.
    pub spec: P,
    /// The specs of the calendars that the records name, by [`calendar_name`].
    #[serde(default = "BTreeMap::new")]
    pub calendars: BTreeMap<String, P>,
    /// The effective values that the records name, by [`Entry::settings_name`].
    #[serde(default = "BTreeMap::new")]
    pub settings: BTreeMap<String, P>,
    /// It may begin at a `migrate` record.
    pub journal: Vec<Entry<P>>,
}

/// A record of the journal, with the versions of what the engine was given along with its input.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a record")]
pub struct Entry<P = Json> {
    pub seq: u64,
    pub input: P,
    pub decisions: P,
    pub intents: P,
    #[serde(default)]
    pub calendars: BTreeMap<String, i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings_version: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings_schema_revision: Option<i64>,
}

/// A line as [`read`] gives it: its journal is in order, and not empty.
pub type RawLine<'a> = Line<&'a RawValue>;

/// The key of a calendar's version in [`Line::calendars`].
pub fn calendar_name(key: &str, version: i64) -> String {
    format!("{key}@{version}")
}

impl<P> Entry<P> {
    /// The key in [`Line::settings`] of the values that this record names, if it names any.
    pub fn settings_name(&self) -> Option<String> {
        Some(format!("{}@{}", self.settings_version?, self.settings_schema_revision.unwrap_or_default()))
    }
}

impl<P> Line<P> {
    pub fn revision(&self) -> Revision {
        if self.engine_revision.unwrap_or(1) < 2 { Revision::First } else { Revision::Second }
    }
}

impl<P: Serialize> Line<P> {
    /// Writes the line with its end.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, self)?;
        out.write_all(b"\n")
    }
}

impl<'a> RawLine<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut line: Self = serde_json::from_str(text).map_err(|error| match error.is_eof() {
            true => "it is cut short".to_owned(),
            false => format!("{} (column {})", without_position(&error), error.column()),
        })?;
        let is = |part: &RawValue, opening| part.get().starts_with(opening);
        if !is(line.spec, '{') {
            return Err("`spec` is not an object".to_owned());
        }
        if line.journal.is_empty() {
            return Err("`journal` is empty".to_owned());
        }
        let whole = |entry: &Entry<_>| is(entry.input, '{') && is(entry.decisions, '[') && is(entry.intents, '[');
        if let Some(entry) = line.journal.iter().find(|entry| !whole(entry)) {
            return Err(format!(
                "record {} needs an object as `input`, and lists of `decisions` and `intents`",
                entry.seq
            ));
        }
        line.journal.sort_by_key(|entry| entry.seq);
        Ok(line)
    }

    /// The values of the last record that names any settings.
    pub fn last_settings(&self) -> Option<Json> {
        self.settings.get(&self.journal.iter().rev().find_map(Entry::settings_name)?).map(|values| value(values))
    }
}

/// Null for a part that nests too deep, or holds a number too large, to be a value.
pub(super) fn value(part: &RawValue) -> Json {
    serde_json::from_str(part.get()).unwrap_or_default()
}

/// The parser counts from the start of the part that it was given, which is no place in the file.
pub(super) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(bare, _)| bare).to_owned()
}

/// Why an export cannot be used.
#[derive(Debug, PartialEq)]
pub struct Damage {
    /// From 1.
    pub line: usize,
    pub why: String,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.why)
    }
}

/// Like [`BufRead::lines`], but a line without an end does not take all memory.
fn lines(mut export: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    const MAX_MIB: u64 = 128;
    std::iter::from_fn(move || {
        let (mut line, mut rest) = (String::new(), (&mut export).take((MAX_MIB << 20) + 1));
        match rest.read_line(&mut line) {
            _ if rest.limit() == 0 => Some(Err(io::Error::other(format!("it is longer than {MAX_MIB} MiB")))),
            Ok(0) => None,
            read => Some(read.map(|_| line)),
        }
    })
}

/// Gives each line and its text to `visit`, on all threads, and returns the results in the order of the file.
/// Only the lines being visited are in memory.
pub fn read<T: Send>(
    export: impl BufRead + Send,
    visit: impl Fn(&RawLine, &str) -> T + Sync,
) -> Result<Vec<T>, Damage> {
    let damaged = AtomicBool::new(false);
    let take = |text: io::Result<String>| {
        let text = text.map_err(|error| error.to_string())?;
        let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
        let line = (!text.trim().is_empty()).then(|| RawLine::parse(text)).transpose()?;
        Ok(line.map(|line| (line.id.clone(), visit(&line, text))))
    };
    let lines = lines(export).zip(1..).take_while(|_| !damaged.load(Ordering::Relaxed)).par_bridge();
    let mut visited: Vec<_> = lines
        .filter_map(|(text, line)| {
            Some((line, take(text).inspect_err(|_| damaged.store(true, Ordering::Relaxed)).transpose()?))
        })
        .collect();
    visited.sort_unstable_by_key(|(line, _)| *line);
    let mut seen = HashMap::new();
    let unique = |(line, result): (usize, Result<(Id, T), String>)| {
        let (id, result) = result.map_err(|why| Damage { line, why })?;
        match seen.insert(id.clone(), line) {
            Some(first) => Err(Damage { line, why: format!("the instance `{id}` is on line {first} too") }),
            None => Ok(result),
        }
    };
    visited.into_iter().map(unique).collect()
}
