//! `kind: ConnectionType`: how the platform signs in to an outside system.

use super::common::*;
use crate::shape::*;

pub const CONNECTION_TYPE: Shape = object! {
    /// Its version.
    required "version": at_least(1),
    /// The name that people see.
    required "displayName": DISPLAY_NAME,
    /// What it connects to.
    optional "description": text(0, 2000),
    /// The ways to sign in. `oauth2` needs the section of that name; `token` needs `accountField`.
    required "auth": set(&Shape::Words(&["oauth2", "token"]), 1, MANY),
    /// The OAuth 2 endpoints.
    optional "oauth2": object! {
        /// Where a person grants access.
        required "authorizeUrl": pattern!(
            r"^https://([\w.~!$&'()*+,;=:%-]*@)?([\w.~!$&'()*+,;=%-]*|\[[0-9A-Fa-f:.]+\])(:[0-9]*)?([/?#][\w.~!$&'()*+,;=:@/?#%-]*)?$"
                unless r"\n",
            "an `https://` URL in which spaces and letters outside ASCII are percent-encoded"
        ),
        /// Where tokens are issued. It may hold `{account}`.
        required "tokenUrlTemplate": HTTPS,
        /// The callback parameter that names the account.
        optional "accountParam": pattern!("^[A-Za-z0-9_-]+$", "a name of letters, digits, `_` and `-`").sized(0, 64),
        /// Where the client's credentials go.
        required "authStyle": Shape::Words(&["in_params", "in_header"]),
        /// The scopes to ask for.
        required "scopes": list(&text(1, 200), 0, 50),
    },
    /// The field in which a person names the account.
    optional "accountField": object! {
        /// Its label.
        required "title": text(1, 200),
        /// Its help text.
        optional "description": text(0, 2000),
        /// A regular expression that the account must match.
        required "pattern": text(1, 500),
    },
    /// The JSON Schema of a connection's settings. It must name no secret.
    required "settingsSchema": object! { required "type": Shape::Words(&["object"]); others: Some(&Shape::Any) },
    /// The key by which agents name the connection.
    required "defaultKey": SHORT_SLUG;
    name: "ConnectionType",
    doc: "How the platform signs in to one outside system.",
    also: &[
        when(&[(Condition::Lists("auth", "oauth2"), requires!("oauth2"))]),
        when(&[(Condition::Lists("auth", "token"), requires!("accountField"))]),
        when(&[(Condition::Mentions(&["oauth2", "tokenUrlTemplate"], "{account}"), object! {
            required "accountField": Shape::Any,
            optional "oauth2": requires!("accountParam");
            others: Some(&Shape::Any)
        })]),
    ]
};
