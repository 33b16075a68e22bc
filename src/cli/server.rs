//! What the commands that send packages to a server share.

use std::path::Path;

use clap::Args;

use super::Packages;
use crate::package::{Environment, Package};
use crate::remote::api::{Client, Fault, Upload};

#[derive(Args)]
pub(super) struct Server {
    /// Sends the packages to this server, which stays unchanged; the token is read from CP_TOKEN
    #[arg(id = "server", long, value_name = "URL")]
    url: Option<String>,
    /// With --server, the workspace whose roles, calendars and instances it may read
    #[arg(long, value_name = "ID")]
    workspace: Option<String>,
}

pub(super) struct Connection<'a> {
    pub client: Client,
    environment: Environment,
    workspace: Option<&'a str>,
}

impl Server {
    /// `None` unless a server is named.
    pub fn connect(&self, packages: &Packages, here: &Path) -> Option<Result<Connection<'_>, Fault>> {
        let (client, workspace) = (Client::new(self.url.as_ref()?), self.workspace.as_deref());
        Some(client.map(|client| Connection { client, environment: packages.environment(here), workspace }))
    }
}

impl Connection<'_> {
    pub fn upload(&self, package: &Package) -> Result<Upload, Fault> {
        Upload::of(package, &self.environment, self.workspace)
    }
}
