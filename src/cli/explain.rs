//! `package-sdk explain`.

use clap::Args;

use super::Outcome;
use crate::finding::Code;
use crate::report::manual;
use crate::suggest::closest;

#[derive(Args)]
pub struct Explain {
    /// A code such as unknown_data_field [default: list all codes]
    #[arg(value_parser = code)]
    code: Option<Code>,
}

impl Explain {
    pub(super) fn run(&self) -> Outcome {
        Outcome::styled(self.code.map_or_else(manual::index, manual::explanation), true)
    }
}

fn code(name: &str) -> Result<Code, String> {
    Code::named(name).ok_or_else(|| match closest(name, Code::ALL.iter().map(|code| code.name())) {
        Some(meant) => format!("there is no such code; did you mean `{meant}`?"),
        None => "there is no such code; `package-sdk explain` lists them all".to_owned(),
    })
}
