//! Requests: the token, retries, redirects and paging.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::{Request, Response, StatusCode, Uri, header};
use ureq::tls::{RootCerts, TlsConfig};

use super::Fault;
use crate::json::Json;

pub const TOKEN_VARIABLE: &str = "CP_TOKEN";

const ATTEMPTS: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(150);
/// A server that asks for more patience than this is given up on.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const REDIRECTS: usize = 5;
const LARGEST_ANSWER: u64 = 1 << 29;
/// A shorter token is a word, which data may hold by chance. It is still kept out of every fault.
const SHORTEST_SECRET: usize = 12;

/// `@` and `:` are literal in the API's paths.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');

/// It has no `Debug`, so that the token cannot be printed by accident.
pub struct Client {
    agent: Agent,
    /// The scheme, host and port. The token goes nowhere else.
    origin: String,
    /// The path of the API there.
    root: String,
    token: Option<String>,
    has_answered: AtomicBool,
}

/// What one request gave.
struct Reply {
    status: StatusCode,
    location: Option<String>,
    retry_after: Option<Duration>,
    body: serde_json::Result<Json>,
}

/// Text as one segment of a path, or as a value in a query.
pub(super) fn escaped(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, ESCAPED)
}

impl Client {
    /// Takes the token from the environment. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Fault> {
        // Neither fault quotes its cause, which may hold a secret.
        let uri = url.parse::<Uri>().ok().filter(|uri| uri.query().is_none());
        let Some((origin, uri)) = uri.and_then(|uri| Some((origin(&uri)?, uri))) else {
            let why = "`--server` takes a URL that begins with `https://` or `http://`, with no user name and no query";
            return Err(Fault::Unusable(why.to_owned()));
        };
        let token = std::env::var_os(TOKEN_VARIABLE).unwrap_or_default().to_string_lossy().trim().to_owned();
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            let why = format!("`{TOKEN_VARIABLE}` must hold the token alone: printable ASCII, with no space");
            return Err(Fault::Unusable(why));
        }
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but the other provider needs CMake")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("package-sdk/", env!("CARGO_PKG_VERSION")))
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(&uri)))
            .http_status_as_error(false)
            // The library would hand the token to another port of the same host.
            .max_redirects(0)
            .max_idle_connections_per_host(super::pull::WORKERS)
            .timeout_connect(Some(Duration::from_secs(15)))
            // A server is silent for as long as it runs a package's scenarios.
            .timeout_global(Some(Duration::from_secs(600)));
        Ok(Self {
            agent: config.build().into(),
            origin,
            root: format!("{}/api/v1", uri.path().trim_end_matches('/')),
            token: Some(token).filter(|token| !token.is_empty()),
            has_answered: AtomicBool::new(false),
        })
    }

    pub(super) fn get(&self, route: &str) -> Result<Json, Fault> {
        self.call(route, None)
    }

    pub(super) fn post(&self, route: &str, body: &Json) -> Result<Json, Fault> {
        self.call(route, Some(&body.to_string()))
    }

    /// Gives each item of a list to `take`, page after page. `route` has its query, with the `limit`.
    pub(super) fn list<T: DeserializeOwned>(&self, route: &str, mut take: impl FnMut(T)) -> Result<(), Fault> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page<T> {
            items: Vec<T>,
            next_cursor: Option<String>,
        }
        let what = format!("`{}`", without_query(route));
        let (mut next, mut cursors) = (route.to_owned(), HashSet::new());
        loop {
            let page: Page<T> = serde_json::from_value(self.get(&next)?).map_err(|why| Fault::malformed(&what, why))?;
            page.items.into_iter().for_each(&mut take);
            let Some(cursor) = page.next_cursor else { return Ok(()) };
            next = format!("{route}&cursor={}", escaped(&cursor));
            if !cursors.insert(cursor) {
                return Err(Fault::malformed(&what, "its pages go round in a circle"));
            }
        }
    }

    /// Every route only reads, so any request may be repeated.
    fn call(&self, route: &str, body: Option<&str>) -> Result<Json, Fault> {
        let request = format!("{} {}", method(body), without_query(route));
        let (mut path, mut attempts, mut redirects) = (format!("{}{route}", self.root), 1, 0);
        loop {
            let (fault, is_repeated, asked) = match self.send(&path, body) {
                Ok(Reply { status, location: Some(location), .. }) if status.is_redirection() => {
                    redirects += 1;
                    if redirects > REDIRECTS {
                        return Err(Fault::Unusable(format!("the server redirects `{request}` without end")));
                    }
                    path = self.redirected(&location)?;
                    continue;
                }
                Ok(Reply { status, body, .. }) if status.is_success() => match body {
                    Ok(answer) => return Ok(self.clean(answer)),
                    Err(error) if error.is_eof() => (self.unreachable("its answer is cut short"), true, None),
                    Err(_) => return Err(Fault::malformed(&format!("`{request}`"), "it is not JSON")),
                },
                Ok(Reply { status, body, retry_after, .. }) => {
                    let mut body = body.unwrap_or_default();
                    self.redact_all(&mut body);
                    let fault = Fault::refusal(&request, status, &body, self.token.is_some());
                    let is_repeated = fault.is_temporary();
                    (fault, is_repeated, retry_after)
                }
                // An address that never answered is more likely wrong than restarting.
                Err(error) => {
                    (self.unreachable(&error), is_cut(&error) || self.has_answered.load(Ordering::Relaxed), None)
                }
            };
            // The scatter keeps parallel requests from coming back at once.
            let pause = (FIRST_PAUSE * (1 << (attempts - 1))).mul_f32(1.0 + fastrand::f32() / 4.0);
            let pause = pause.max(asked.unwrap_or_default());
            if !is_repeated || attempts == ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(fault);
            }
            std::thread::sleep(pause);
            attempts += 1;
        }
    }

    fn send(&self, path: &str, body: Option<&str>) -> Result<Reply, ureq::Error> {
        let mut request = Request::builder()
            .method(method(body))
            .uri(format!("{}{path}", self.origin))
            .header(header::ACCEPT, "application/json");
        if let Some(token) = &self.token {
            request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
        }
        let mut response = match body {
            Some(body) => self.agent.run(request.header(header::CONTENT_TYPE, "application/json").body(body)?)?,
            None => self.agent.run(request.body(())?)?,
        };
        self.has_answered.store(true, Ordering::Relaxed);
        let bytes = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec()?;
        Ok(Reply {
            status: response.status(),
            location: field(&response, header::LOCATION).map(str::to_owned),
            retry_after: field(&response, header::RETRY_AFTER).and_then(retry_after),
            body: serde_json::from_slice(&bytes),
        })
    }

    /// The path that a redirect leads to, if it stays on this server.
    fn redirected(&self, location: &str) -> Result<String, Fault> {
        let uri = location.parse::<Uri>().ok();
        let target = uri.as_ref().and_then(origin);
        let is_path = location.starts_with('/') && !location.starts_with("//");
        match uri.as_ref().and_then(Uri::path_and_query) {
            Some(path) if is_path || target.as_ref() == Some(&self.origin) => Ok(path.to_string()),
            _ => Err(Fault::Unusable(format!(
                "the server redirects to {}, and the token is sent nowhere but to `{}`; if the server has moved, give \
                 its new address as `--server`",
                target.map_or("another address".to_owned(), |target| format!("`{}`", self.redact(&target))),
                self.origin
            ))),
        }
    }

    fn unreachable(&self, why: impl ToString) -> Fault {
        let why = self.redact(&why.to_string());
        Fault::Unreachable(format!(
            "the server at `{}` cannot be reached: {}",
            self.origin,
            why.trim_start_matches("io: ")
        ))
    }

    /// An answer is printed or saved, and a server may have echoed the token in it.
    fn clean(&self, mut answer: Json) -> Json {
        if self.token.as_ref().is_some_and(|token| token.len() >= SHORTEST_SECRET) {
            self.redact_all(&mut answer);
        }
        answer
    }

    fn redact_all(&self, value: &mut Json) {
        let has_token = |text: &String| self.token.as_ref().is_some_and(|token| text.contains(token));
        match value {
            Json::String(text) if has_token(text) => *text = self.redact(text),
            Json::Array(items) => items.iter_mut().for_each(|item| self.redact_all(item)),
            Json::Object(members) => {
                members.retain(|name, _| !has_token(name));
                members.values_mut().for_each(|member| self.redact_all(member));
            }
            _ => {}
        }
    }

    fn redact(&self, text: &str) -> String {
        self.token.as_ref().map_or_else(|| text.to_owned(), |token| text.replace(token, "[token]"))
    }
}

fn method(body: Option<&str>) -> &'static str {
    if body.is_some() { "POST" } else { "GET" }
}

fn without_query(route: &str) -> &str {
    route.split_once('?').map_or(route, |(path, _)| path)
}

/// The scheme, host and port of an HTTP address that names no user.
fn origin(uri: &Uri) -> Option<String> {
    let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let authority = uri.authority().filter(|authority| !authority.as_str().contains('@'))?;
    Some(format!("{scheme}://{}", authority.as_str().to_ascii_lowercase()))
}

/// A proxy would take such an address for its own.
fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn is_cut(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let ureq::Error::Io(error) = error else { return false };
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof)
}

fn field<B>(response: &Response<B>, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// Seconds, or a date.
fn retry_after(text: &str) -> Option<Duration> {
    let until =
        || SystemTime::from(chrono::DateTime::parse_from_rfc2822(text).ok()?).duration_since(SystemTime::now()).ok();
    text.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_asked_for_in_seconds_or_by_a_date() {
        assert_eq!(retry_after("7"), Some(Duration::from_secs(7)));
        assert!(retry_after("Fri, 31 Dec 2100 23:59:59 GMT") > Some(LONGEST_PAUSE));
        assert_eq!([retry_after("Sun, 06 Nov 1994 08:49:37 GMT"), retry_after("soon")], [None, None]);
    }
}
