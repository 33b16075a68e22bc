//! Keeps secrets out of a description. They do not belong in a package, but one may have been left there.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::json::Json;
use crate::secret::{credential_in, is_secret_name};

pub const HIDDEN: &str = "(hidden)";

/// The text without what looks like a key, a token, or the password in a URL.
pub fn credentials(text: &str) -> String {
    static IN_URL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(://)[^/?#\s]+(@)|((?i)[?&][\w-]*(?:token|secret|passw(?:or)?d|key|sig(?:nature)?)=)[^&#\s]+")
            .expect("the pattern is valid")
    });
    let mut text = match text.contains("://") {
        true => IN_URL.replace_all(text, format!("${{1}}${{3}}{HIDDEN}${{2}}")).into_owned(),
        false => text.to_owned(),
    };
    while let Some(found) = credential_in(&text) {
        // Only the first line of a private key is found.
        let end = if text[found.clone()].starts_with("-----") { text.len() } else { found.end };
        text.replace_range(found.start..end, HIDDEN);
    }
    text
}

/// The text of something that is called `name`.
pub fn value_of(name: &str, text: String) -> String {
    if is_secret_name(name) && !text.is_empty() { HIDDEN.to_owned() } else { text }
}

/// The same for every string in a value.
pub fn within(name: &str, value: Json) -> Json {
    match value {
        Json::String(text) => value_of(name, credentials(&text)).into(),
        Json::Array(items) => items.into_iter().map(|item| within(name, item)).collect(),
        Json::Object(members) => {
            members.into_iter().map(|(key, it)| (key.clone(), within(&format!("{name}.{key}"), it))).collect()
        }
        other => other,
    }
}
