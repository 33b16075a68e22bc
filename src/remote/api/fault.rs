//! Why a server gave no answer that can be used.

use std::fmt;

use serde::Deserialize;
use ureq::http::StatusCode;

use super::{Problem, TOKEN_VARIABLE, findings};
use crate::check::Checked;
use crate::finding::{Code, Finding};
use crate::json::Json;

#[derive(Clone, Debug)]
pub enum Fault {
    /// No whole answer came.
    Unreachable(String),
    Refused {
        status: StatusCode,
        message: String,
        /// The findings that caused it.
        problems: Vec<Problem>,
    },
    /// The request could not be made, or its answer is not what the API promises.
    Unusable(String),
}

impl Fault {
    /// `body` is null unless it was JSON: the error page of a proxy tells no more than its status.
    pub(super) fn refusal(request: &str, status: StatusCode, body: &Json, has_token: bool) -> Self {
        let shapes = [&body["error"], &body["detail"]["error"], &body["detail"], body];
        let error = shapes.into_iter().find(|shape| shape.is_string() || shape["code"].is_string()).unwrap_or(body);
        let details = &error["details"];
        let breaches = details["errors"].as_array().into_iter().flatten();
        let breaches = breaches.filter_map(|it| Some(format!("{}: {}", it["loc"].as_str()?, it["message"].as_str()?)));
        let said = [error, &error["code"], &error["message"], &details["implementedBy"]].into_iter();
        let said: Vec<_> = said.filter_map(Json::as_str).map(str::to_owned).chain(breaches).collect();
        let mut message = format!("the server answers `{request}` with {status}");
        if !said.is_empty() {
            message += &format!(" ({})", said.join("; "));
        }
        match (status, has_token) {
            (StatusCode::UNAUTHORIZED, true) => message += &format!("; put a fresh token in `{TOKEN_VARIABLE}`"),
            (StatusCode::UNAUTHORIZED, false) => message += &format!("; `{TOKEN_VARIABLE}` is not set"),
            _ => {}
        }
        Self::Refused { status, message, problems: Vec::deserialize(&details["problems"]).unwrap_or_default() }
    }

    pub(super) fn malformed(what: &str, why: impl fmt::Display) -> Self {
        Self::Unusable(format!("the server's answer for {what} cannot be read: {why}"))
    }

    /// Whether asking again later may help.
    pub(super) fn is_temporary(&self) -> bool {
        match self {
            Self::Unreachable(_) => true,
            Self::Refused { status, .. } => matches!(status.as_u16(), 429 | 500 | 502..=504),
            Self::Unusable(_) => false,
        }
    }

    /// For a route that takes a package: whether the server is too old to have it.
    pub(super) fn is_unsupported(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::NOT_FOUND | StatusCode::NOT_IMPLEMENTED, .. })
    }

    pub(super) fn problems(&self) -> &[Problem] {
        if let Self::Refused { problems, .. } = self { problems } else { &[] }
    }

    pub fn finding(&self) -> Finding {
        Finding::new(Code::ServerUnavailable, None, self.to_string())
    }

    /// For a request about a package: this fault, and those in the package that caused it.
    pub fn findings(&self, checked: &Checked) -> Vec<Finding> {
        [self.finding()].into_iter().chain(findings(self.problems(), checked)).collect()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Unreachable(message) | Self::Refused { message, .. } | Self::Unusable(message)) = self;
        f.write_str(message)
    }
}
