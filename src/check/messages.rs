//! The locales of a package, its dictionaries, and the keys that settings and screens take from them.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::finding::{Code, Finding, Safety};
use crate::model::Kind;
use crate::model::screen::MESSAGE_KEY;
use crate::package::{Package, Source};
use crate::shape::{Form, MANY, Pattern, Shape, formed, set, text, validate};
use crate::source::Edit;
use crate::suggest::{closest, listing};
use crate::yaml::{Node, Typed};

static LOCALE_NAME: Pattern =
    Pattern::new("^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$", None, "a locale such as `en` or `pt-BR`");
const LOCALE: Shape = formed(Form::Pattern(&LOCALE_NAME));
const LOCALES: Shape = set(&LOCALE, 1, MANY);
const MESSAGE: Shape = text(0, 2000);

pub struct Messages<'a> {
    /// Those of the declared locales that can be read.
    dictionaries: Vec<Dictionary<'a>>,
    /// The package has no locales, and no finding says so yet.
    pub lacks_locales: bool,
    used: HashSet<String>,
    /// The keys that are used together with all that continue them after a dot.
    used_families: HashSet<String>,
    /// Nothing that may use a key was too broken to be read.
    saw_all_uses: bool,
}

struct Dictionary<'a> {
    source: &'a Source,
    keys: IndexMap<&'a str, Node<'a>>,
}

impl<'a> Messages<'a> {
    pub fn read(package: &'a Package, findings: &mut Vec<Finding>) -> Self {
        let before = findings.len();
        let locales = locales(package, findings);
        let mut messages = Self {
            dictionaries: Vec::new(),
            lacks_locales: locales.is_none() && findings.len() == before && package.sound_spec().is_some(),
            used: HashSet::new(),
            used_families: HashSet::new(),
            saw_all_uses: package.sound_spec().is_some()
                && package.knows_all(Kind::View)
                && package.knows_all(Kind::Component),
        };
        let mut files: IndexMap<&str, &Source> = IndexMap::new();
        let mut misplaced = Vec::new();
        for source in &package.dictionaries {
            let stem = source.path.trim_start_matches("i18n/").rsplit_once('.').map_or("", |(stem, _)| stem);
            let refuse = |code, message| whole_file(source, code, message);
            let declared = locales.map(|list| list.items().any(|locale| locale.text() == stem));
            if !LOCALE_NAME.matches(stem) {
                misplaced.push(stem);
                let finding =
                    refuse(Code::InvalidDictionary, "the name of this file is not that of a locale".to_owned());
                findings.push(
                    finding.hint("a dictionary is `i18n/<locale>.yaml`, such as `i18n/en.yaml` or `i18n/pt-BR.yaml`"),
                );
                continue;
            }
            if let Some(first) = files.get(stem) {
                findings.push(refuse(
                    Code::InvalidDictionary,
                    format!("`{}` is already the dictionary of `{stem}`", first.path),
                ));
                continue;
            }
            files.insert(stem, source);
            if let (Some(list), Some(false)) = (locales, declared) {
                let finding = refuse(Code::UndeclaredLocale, format!("`{stem}` is not among the package's `locales`"));
                findings.push(finding.related(list.focus(), "add it here, or delete the file"));
            }
            messages.dictionaries.extend(Dictionary::read(source, findings).filter(|_| declared == Some(true)));
        }
        for locale in locales.into_iter().flat_map(Node::items) {
            let name = locale.text();
            if !files.contains_key(name) && closest(name, misplaced.iter().copied()).is_none() {
                findings.push(locale.finding(Code::MissingDictionary, format!("there is no `i18n/{name}.yaml`")));
            }
        }
        messages
    }

    /// Records a use of `key`, which `node` either is or implies. A finding if a dictionary lacks it.
    pub fn need(&mut self, key: &str, node: Node, code: Code) -> Option<Finding> {
        self.allow(key);
        let lacking: Vec<_> =
            self.dictionaries.iter().filter(|dictionary| !dictionary.keys.contains_key(key)).collect();
        let first = lacking.first()?;
        let files = listing(lacking.iter().map(|dictionary| dictionary.source.path.as_str()));
        let finding = node.finding(code, format!("the text `{key}` is missing from {files}"));
        // Keys share long prefixes, so only a slip in one segment counts as a likeness.
        let candidates = first.keys.keys().copied().filter(|other| !self.used.contains(*other) && is_slip(key, other));
        let Some(similar) = closest(key, candidates) else {
            return Some(finding.hint(format!("add `{key}: <text>` there")));
        };
        let finding = if node.text() == key && lacking.len() == self.dictionaries.len() {
            finding.suggest(key, [similar], |meant| node.replace(0..key.len(), meant))
        } else {
            let written = first.keys[similar];
            let edit = written.replace(0..similar.len(), key);
            finding.related(written.span(), "is this the one?").fix(
                Safety::Unsafe,
                format!("rename it to `{key}`"),
                edit,
            )
        };
        self.allow(similar);
        Some(finding)
    }

    /// Records a use of a key that need not exist.
    pub fn allow(&mut self, key: &str) {
        self.used.insert(key.to_owned());
    }

    /// The same for a key and all that continue it, such as the labels of a field's values.
    pub fn allow_family(&mut self, key: String) {
        self.used_families.insert(key);
    }

    /// Something that uses keys is too broken to be read, so no key can be called unused.
    pub fn allow_all(&mut self) {
        self.saw_all_uses = false;
    }

    pub fn unused(&self) -> impl Iterator<Item = Finding> {
        let keys = self.dictionaries.iter().filter(|_| self.saw_all_uses).flat_map(|dictionary| &dictionary.keys);
        keys.filter(|(key, _)| !self.is_used(key))
            .map(|(key, node)| node.finding(Code::UnusedMessage, format!("no screen and no setting uses `{key}`")))
    }

    fn is_used(&self, key: &str) -> bool {
        let mut prefixes = key.match_indices('.').map(|(at, _)| &key[..at]).chain([key]);
        self.used.contains(key) || prefixes.any(|prefix| self.used_families.contains(prefix))
    }
}

fn is_slip(key: &str, other: &str) -> bool {
    let mut differing = key.split('.').zip(other.split('.')).filter(|(a, b)| a != b);
    key.split('.').count() == other.split('.').count()
        && differing.next().is_some_and(|(a, b)| closest(a, [b]).is_some())
        && differing.next().is_none()
}

fn whole_file(source: &Source, code: Code, message: String) -> Finding {
    let file = source.document.file();
    Finding::new(code, file.span(file.line_at(0)), message)
}

/// Checks `locales` and `defaultLocale`, and gives the list if it is usable.
fn locales<'a>(package: &'a Package, findings: &mut Vec<Finding>) -> Option<Node<'a>> {
    let source = Some(&package.manifest_source).filter(|source| source.was_validated())?;
    let (list, default) = (source.spec().get("locales"), source.spec().get("defaultLocale"));
    if !list.exists() {
        let spec = package.sound_spec()?;
        let screen = package.own(Kind::View).chain(package.own(Kind::Component)).next();
        let hint = "add `locales: [en]` and `defaultLocale: en`, with the texts in `i18n/en.yaml`";
        if default.exists() {
            let finding = spec.finding_at(
                default.key().span(),
                Code::InvalidLocales,
                "`defaultLocale` needs `locales` beside it",
            );
            findings.push(finding.absent("locales").hint(hint));
        } else if let Some(user) = screen.map(|screen| &screen.source).or(package.dictionaries.first()) {
            let message = format!("the package has `{}`, so it must declare its locales", user.path);
            findings.push(spec.finding(Code::LocalesRequired, message).hint(hint));
        }
        return None;
    }
    let faults = validate(&LOCALES, list, Code::InvalidLocales);
    if !faults.is_empty() {
        findings.extend(faults.into_iter().map(|fault| fault.finding));
        return None;
    }
    let names = list.items().map(Node::text);
    if !default.exists() {
        findings.extend(package.sound_spec().map(|spec| {
            spec.finding_at(
                list.key().span(),
                Code::InvalidDefaultLocale,
                "`locales` needs a `defaultLocale` beside it",
            )
            .absent("defaultLocale")
            .hint(format!("name one of {}", listing(names)))
        }));
    } else if !names.clone().any(|name| default.as_str() == Some(name)) {
        findings.push(default.unknown(
            Code::InvalidDefaultLocale,
            "`defaultLocale` must be one of `locales`".to_owned(),
            names,
        ));
    }
    Some(list)
}

impl<'a> Dictionary<'a> {
    /// `None` if it cannot tell which keys it has.
    fn read(source: &'a Source, findings: &mut Vec<Finding>) -> Option<Self> {
        let root = Some(source.root()).filter(|_| source.document.is_complete())?;
        if root.exists() && !root.is_map() && root.typed() != Some(Typed::Null) {
            let message = "a dictionary must be a mapping of keys to texts".to_owned();
            findings.push(whole_file(source, Code::InvalidDictionary, message));
            return None;
        }
        let (mut keys, mut readable) = (IndexMap::new(), true);
        for (key, value) in root.entries() {
            let faults = validate(&MESSAGE_KEY, key, Code::InvalidMessage);
            if faults.is_empty() {
                keys.insert(key.text(), key);
            }
            findings.extend(faults.into_iter().map(|fault| fault.finding));
            if value.is_map() {
                readable = false;
                findings.push(not_a_text(key, value));
            } else {
                findings.extend(validate(&MESSAGE, value, Code::InvalidMessage).into_iter().map(|fault| fault.finding));
                findings.extend(unbalanced(value));
            }
        }
        readable.then_some(Self { source, keys })
    }
}

/// A mapping where a text should be: either nested keys, or a text that is one `{placeholder}`.
fn not_a_text(key: Node, value: Node) -> Finding {
    let finding = value.finding(Code::InvalidMessage, format!("`{}` must be a string, but is a mapping", key.text()));
    let span = value.span();
    if span.text().starts_with('{') && !span.text().contains([':', '\n']) {
        let edit = Edit { text: crate::yaml::quoted(span.text()), span };
        finding.hint("a text that starts with `{` needs quotes").fix(Safety::Safe, "quote it", [edit])
    } else {
        let inner = value.entries().next().map_or("name", |(inner, _)| inner.text());
        finding.hint(format!("a dictionary is flat: write whole keys, such as `{}.{inner}`", key.text()))
    }
}

fn unbalanced(node: Node) -> Option<Finding> {
    let text = node.as_str()?;
    // `''` is a literal apostrophe, and toggles quoting twice.
    let (mut open, mut quote, mut stray) = (Vec::new(), None, None);
    for (at, character) in text.char_indices() {
        match character {
            '\'' => quote = quote.xor(Some(at)),
            '{' if quote.is_none() => open.push(at),
            '}' if quote.is_none() && open.pop().is_none() => stray = stray.or(Some(at)),
            _ => {}
        }
    }
    let at = stray.or(open.pop())?;
    let message = if stray.is_some() { "this `}` closes nothing" } else { "this `{` is never closed" };
    let finding = node.finding_at(node.span_within(at..at + 1), Code::InvalidMessage, message);
    Some(match quote.filter(|quote| *quote > at) {
        Some(quote) => finding
            .related(node.span_within(quote..quote + 1), "this apostrophe quotes all that follows")
            .fix(Safety::Unsafe, "double the apostrophe", node.replace(quote..quote + 1, "''"))
            .hint("write an apostrophe as `''`"),
        None => finding.hint("braces mark a placeholder; write a literal one as `'{'` or `'}'`"),
    })
}
