//! `kind: Package`, the manifest, and `kind: Installation`, a list of packages.

use super::common::*;
use super::settings::SettingsDeclaration;
use crate::shape::*;
use crate::yaml::{Node, NodeId};

const RANGE: Shape = pattern!(
    r"^\s*(\*|(>=|<=|>|<|=|\^|~)?\s*\d+(\.\d+){0,2}(-[0-9A-Za-z.-]+)?(\s*,\s*(>=|<=|>|<|=|\^|~)?\s*\d+(\.\d+){0,2}(-[0-9A-Za-z.-]+)?)*)\s*$",
    "a version range such as `^1.2` or `>=1.0, <3`"
)
.sized(0, 100);

record! {
    /// The manifest of a package: `package.yaml`, whose `key` is the name of its folder.
    pub struct Manifest {
        /// The version of the package.
        required version: At<Name> = pattern!(r"^\d+\.\d+\.\d+$", "a version of three numbers, such as `1.0.0`"),
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// What the package is for.
        optional description: Option<Name>,
        /// The packages whose objects this one uses.
        optional requires: Vec<Requirement> = set(&Requirement::SHAPE, 0, MANY),
        /// A component of the platform to the versions of it that the package works with.
        optional engines: Entries<At<Name>> = map(&ELEMENT_ID, &RANGE),
        /// The `${NAME}` variables that an installation supplies.
        optional variables: Entries<Variable> = map(&VARIABLE_NAME.declares(Sort::Variable), &Variable::SHAPE),
        /// The ontologies whose terms its processes use.
        optional knowledge: Option<Vec<At<Name>>> = set(&ONTOLOGY, 0, MANY),
        /// Its licence, as an SPDX expression.
        optional license: Option<Name> = text(1, 100),
        /// Who wrote it.
        optional authors: Vec<Name> = list(&text(1, 200), 0, MANY),
        /// Where to read more.
        optional homepage: Option<Name> = HTTPS,
        /// Objects whose key changed, so that their versions and open cases carry over.
        optional renames: Vec<Rename> = list(&Rename::SHAPE, 0, 100),
        /// Values that an organisation may change without a new version; expressions read them as `settings`.
        optional settings: Option<SettingsDeclaration>,
        /// The languages of its dictionaries in `i18n/`, as a list.
        optional locales: NodeId = Shape::Any,
        /// The one of `locales` to fall back on.
        optional default_locale: NodeId = Shape::Any,
    }

    /// A value that each installation supplies.
    pub struct Variable {
        /// What it is for.
        required description: Name = text(1, 500),
        /// What sort of value it holds.
        required kind: VariableKind,
        /// With `false` it is empty when not supplied.
        optional required: Option<At<bool>>,
        /// Its value when none is supplied, as a string.
        optional default: Option<At<Name>>,
        /// A sample value, as a string.
        optional example: Option<At<Name>>,
    }

    /// An object whose key changed.
    pub struct Rename {
        /// Its kind.
        required kind: At<Name>,
        /// The old key.
        required from: At<Name> = text(1, MANY),
        /// The new key.
        required to: At<Name> = text(1, MANY),
    }
}

words! {
    pub enum VariableKind {
        String = "string", Integer = "integer", Url = "url",
        Workspace = "workspace", Project = "project", Principal = "principal", Role = "role",
    }
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub package: At<Name>,
    pub version: Option<At<Name>>,
}

impl Shaped for Requirement {
    const SHAPE: Shape = Shape::Either(&[
        TYPE_KEY.means(Meaning::Package),
        object! {
            /// The key of the package.
            required "package": TYPE_KEY.means(Meaning::Package),
            /// The versions of it that will do.
            optional "version": RANGE,
        },
    ]);
}

impl Decode for Requirement {
    fn decode(node: Node) -> Self {
        let package = if node.is_map() { node.get("package") } else { node };
        Self { package: At::decode(package), version: Decode::decode(node.get("version")) }
    }
}

const SOURCE: Shape = Shape::Either(&[
    TYPE_KEY,
    object! {
        /// The key of the package.
        required "key": TYPE_KEY,
        /// Its folder, relative to this file.
        required "path": text(1, MANY),
    },
    object! {
        /// The key of the package.
        required "key": TYPE_KEY,
        /// The repository that holds it.
        required "git": pattern!(
            r"^(https://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?/[^\s@]*[^\s@/]|git@[A-Za-z0-9][A-Za-z0-9.-]*:[^\s@-][^\s@]*)$",
            "an `https://` or `git@host:` URL without credentials"
        ),
        /// The tag to take.
        required "ref": pattern!("^[A-Za-z0-9_][A-Za-z0-9._+/-]*$" unless r"\.\.|//|(\.|/|\.lock)$", "a valid git tag").sized(0, 200),
        /// Its folder in the repository.
        optional "path": pattern!(
            "^[A-Za-z0-9_][A-Za-z0-9._-]*(/[A-Za-z0-9_][A-Za-z0-9._-]*)*$",
            "a relative path that stays inside the repository"
        ).sized(0, 500),
    },
]);

pub const INSTALLATION: Shape = object! {
    /// The packages to install. What they require is added.
    required "packages": set(&SOURCE, 0, MANY),
    /// The folder in which packages are looked up by key.
    optional "packagesDir": text(1, MANY),
    /// The ontologies to switch on in each workspace.
    optional "knowledge": list(&object! {
        /// The workspace.
        required "workspace": text(1, MANY),
        /// Its ontologies.
        required "packs": set(&ONTOLOGY, 0, MANY),
        /// Refuses terms outside them.
        optional "strict": Shape::Bool,
    }, 0, MANY),
    /// Objects to take out of use, by kind.
    optional "retire": object! {
        optional "TaskType": set(&TYPE_KEY, 0, MANY),
        optional "ProjectTemplate": set(&TYPE_KEY, 0, MANY),
        optional "Agent": set(&SLUG, 0, MANY),
        optional "NotificationRule": set(&RULE_KEY, 0, MANY),
        optional "WorkRule": set(&RULE_KEY, 0, MANY),
        optional "Process": set(&TYPE_KEY, 0, MANY),
        optional "Calendar": set(&TYPE_KEY, 0, MANY),
        optional "ConnectionType": set(&SHORT_SLUG, 0, MANY),
    };
    name: "Installation", doc: "The packages of one deployment."
};
