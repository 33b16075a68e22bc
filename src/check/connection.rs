//! A connection type holds no secret, and sends its client's credentials only to a host that is plainly named.

use std::ops::Range;

use super::guards;
use super::pattern::invalid_pattern;
use crate::finding::{Code, Finding};
use crate::package::Source;
use crate::package::variables::references;

const ACCOUNT: &str = "{account}";
const SCHEME: &str = "https://";

pub fn check(source: &Source) -> Vec<Finding> {
    let spec = source.spec();
    let mut findings: Vec<_> = spec.descendants().filter_map(guards::secret_text).collect();
    let settings = spec.get("settingsSchema");
    if source.is_sound_below(settings.id) {
        findings.extend(guards::schema(settings, guards::LARGE));
    }
    findings.extend(guards::secret_names(settings));
    let settled = |pointer| source.sound(spec.at(pointer).id).filter(|node| references(node.text()).next().is_none());
    findings
        .extend(settled("/accountField/pattern").and_then(|node| invalid_pattern(node, Code::InvalidConnectionType)));
    findings.extend(settled("/oauth2/tokenUrlTemplate").and_then(|url| {
        let (range, message) = url_fault(url.text())?;
        Some(url.finding_at(url.span_within(range), Code::InvalidConnectionType, message))
    }));
    findings
}

fn url_fault(url: &str) -> Option<(Range<usize>, &'static str)> {
    let masked = url.replace(ACCOUNT, &"_".repeat(ACCOUNT.len()));
    if let Some(start) = masked.find(['{', '}']) {
        let end = masked[start..].find('}').map_or(start, |length| start + length);
        return Some((start..end + 1, "the only braces that this URL may have are those of `{account}`"));
    }
    let host = url.strip_prefix(SCHEME)?.split(['/', '?', '#']).next()?;
    let (start, end) = (SCHEME.len(), SCHEME.len() + host.len());
    if let Some(at) = host.rfind('@') {
        return Some((start..start + at + 1, "this URL cannot name a user"));
    }
    if let Some(at) = host.find(':') {
        return Some((start + at..end, "this URL cannot name a port"));
    }
    let mut at = start;
    for label in host.split('.') {
        let range = at..at + label.len();
        at = range.end + 1;
        if label != ACCOUNT && label.contains(ACCOUNT) {
            return Some((range, "`{account}` must be a whole label of the host, as in `{account}.example.com`"));
        }
        if label != ACCOUNT && !is_dns_label(label) {
            return Some((range, "a label of a host is 1 to 63 lower-case letters, digits and inner hyphens"));
        }
    }
    let is_number = |label: &str| match label.strip_prefix("0x") {
        Some(digits) => digits.bytes().all(|digit| digit.is_ascii_hexdigit()),
        None => label.bytes().all(|digit| digit.is_ascii_digit()),
    };
    match host.rsplit_once('.') {
        _ if host.contains(ACCOUNT) => None,
        None => Some((start..end, "the host must be a full domain name, such as `auth.example.com`")),
        Some((_, last)) => is_number(last).then_some((start..end, "the host must be a name, not an address")),
    }
}

fn is_dns_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && !label.starts_with('-')
        && !label.ends_with('-')
}

#[cfg(test)]
mod tests {
    use super::url_fault;

    #[test]
    fn the_part_of_a_token_url_at_fault() {
        let cases = [
            ("https://{account}.example.com/{account}/token", None),
            ("https://{account}/token", None),
            ("https://a-1.example.com?x=A:b@c", None),
            ("https://{tenant}.example.com", Some("{tenant}")),
            ("https://example.com/{account", Some("{")),
            ("https://example.com/account}", Some("}")),
            ("https://me:pw@example.com/", Some("me:pw@")),
            ("https://example.com:8443/token", Some(":8443")),
            ("https://eu-{account}.example.com", Some("eu-{account}")),
            ("https://auth.Example.com", Some("Example")),
            ("https://auth-.example.com", Some("auth-")),
            ("https://пример.com", Some("пример")),
            ("https://example..com", Some("")),
            ("https://intranet/token", Some("intranet")),
            ("https://192.0.2.1/token", Some("192.0.2.1")),
            ("https://example.0x1f/token", Some("example.0x1f")),
        ];
        for (url, part) in cases {
            assert_eq!(url_fault(url).map(|(range, _)| &url[range]), part, "{url}");
        }
    }
}
