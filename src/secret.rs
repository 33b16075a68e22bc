//! What the platform takes for a secret, and so refuses to store.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::json::Json;

/// Whether a field of this name is presumed to hold a secret.
pub fn is_secret_name(name: &str) -> bool {
    const PARTS: [&str; 8] =
        ["password", "passwd", "secret", "token", "apikey", "privatekey", "credential", "authorization"];
    let folded = name.to_lowercase().replace(['-', '_'], "");
    folded != "secretref" && PARTS.iter().any(|part| folded.contains(part))
}

/// The first such name of a member, at any depth.
pub fn secret_name_in(value: &Json) -> Option<&str> {
    match value {
        Json::Array(items) => items.iter().find_map(secret_name_in),
        Json::Object(members) => members
            .iter()
            .find_map(|(name, member)| if is_secret_name(name) { Some(&**name) } else { secret_name_in(member) }),
        _ => None,
    }
}

/// The first stretch of a text that looks like a key or a token.
pub fn credential_in(text: &str) -> Option<Range<usize>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"-----BEGIN [A-Z ]*PRIVATE KEY-----",
            r"\b[sr]k-[\w-]{16,}",
            r"\bgh[pousr]_[A-Za-z0-9]{20,}",
            r"\bxox[baprs]-[A-Za-z0-9-]{10,}",
            r"\bAKIA[0-9A-Z]{16}\b",
            r"\bAIza[\w-]{30,}",
            r"\bBearer\s+[\w.~+/=-]{20,}",
            r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}",
            r#"(?i:password|passwd|secret|token|(?:api|access|private)[ _-]?key)\s*[:=]\s*["']?[\w.~+/=-]{16,}"#,
        ];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    // Every form has a long unbroken run, or is a PEM header. Prose has neither, and skips the slow search.
    let suspect = text.as_bytes().split(|byte| !in_token(char::from(*byte))).any(|run| run.len() >= 15)
        || text.contains("-----BEGIN");
    suspect.then(|| PATTERN.find(text)).flatten().map(|found| found.range())
}

/// The text with asterisks for the user, the password and the query of each URL in it. It keeps its length in bytes.
pub fn mask_urls(text: &str) -> String {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [r#"://([^\s"]+)@"#, r#"://[^\s"'?]*\?([^\s"',}]+)"#, r#"\w:([^\s"/][^\s"]*)@[A-Za-z][\w.-]*[:/]"#];
        Regex::new(&forms.join("|")).expect("the pattern is valid")
    });
    let mut masked = text.to_owned();
    for secret in PATTERN.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next()) {
        masked.replace_range(secret.range(), &"*".repeat(secret.len()));
    }
    masked
}

fn in_token(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.~+/=-".contains(character)
}

/// The secret part of each key or token in a text: all but the first characters of its long run.
pub fn secrets_in(mut text: &str) -> impl Iterator<Item = &str> {
    let credentials = std::iter::from_fn(move || {
        let range = credential_in(text)?;
        let found = &text[range.clone()];
        text = &text[range.end..];
        found.rsplit(|character| !in_token(character)).next()
    });
    // `token: event.payload.token` has the form too, and its author has to be able to read it.
    let is_path = |run: &str| run.contains('.') && !run.contains(|digit: char| digit.is_ascii_digit());
    credentials.filter(move |run| run.len() >= 15 && !is_path(run)).map(|run| &run[4..])
}

/// Stars out the `secrets` in a text, which keeps its length.
pub fn hide<'a>(text: &mut String, secrets: impl Iterator<Item = &'a str>) {
    secrets.for_each(|secret| *text = text.replace(secret, &"*".repeat(secret.len())));
}

/// Reports end up in the logs of CI, which more people read than the files.
pub fn mask(text: &mut String) {
    if credential_in(text).is_some() {
        let quoted = text.clone();
        hide(text, secrets_in(&quoted));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_without_case_or_separators() {
        assert!(["api_key", "X-Auth-Token", "secretRefs"].into_iter().all(is_secret_name));
        assert!(!["secret_ref", "author", "key"].into_iter().any(is_secret_name));
    }

    #[test]
    fn a_url_loses_its_credentials_and_nothing_else() {
        for (written, masked) in [
            ("git: https://me:p@s/s@example.com/a.git", "git: https://********@example.com/a.git"),
            ("'https://ключ@example.com/a'", "'https://********@example.com/a'"),
            ("{git: https://example.com/a?token=abc, ref: v1}", "{git: https://example.com/a?*********, ref: v1}"),
            ("me:pass@example.com:a.git", "me:****@example.com:a.git"),
        ] {
            assert_eq!(mask_urls(written), masked);
        }
        let plain = r#"{"git":"https://example.com/a","b":"git@example.com:a.git"} [tenant:claims@1, default@1]"#;
        assert_eq!(mask_urls(plain), plain);
    }

    #[test]
    fn a_credential_needs_its_full_length() {
        let filler = |length| "a".repeat(length);
        assert_eq!(credential_in(&format!("use sk-{} here", filler(16))), Some(4..23));
        assert_eq!(credential_in(&format!("use sk-{} here", filler(15))), None);
        assert_eq!(credential_in(&format!("task-{}", filler(16))), None);
        assert!(credential_in(&format!("API key = {}", filler(16))).is_some());
        assert!(credential_in(&format!("xoxb-{}", filler(10))).is_some());
    }
}
