//! The faults of shape for which the platform has a code more specific than that of their kind.

use crate::finding::Code;
use crate::model::Kind;
use crate::shape::Fault;
use crate::yaml::Node;

pub(super) fn specialise(kind: Kind, root: Node, fault: &mut Fault) {
    let finding = &mut fault.finding;
    let path: Vec<_> = finding.path.split('/').skip(2).collect();
    // A key has the pointer of its value, but its faults are not those of the value.
    let node = root.document().node(fault.node);
    let in_value = !node.is_key() && node.pointer() == finding.path;
    finding.code = match (kind, &path[..]) {
        (Kind::Package, ["requires", _, "version"]) if in_value => Code::RequiresVersionInvalid,
        (Kind::Package, ["engines", _]) if in_value => Code::EnginesInvalid,
        (Kind::Package, ["settings", "uischema", ..]) => Code::SettingsUischemaUnsupported,
        (Kind::Package, ["settings", ..]) => Code::SettingsSchemaUnsupported,
        (Kind::View | Kind::Component, ["layout", _, "block"]) => Code::UnknownBlock,
        (Kind::View | Kind::Component, ["layout", _, "format"] | ["layout", _, "columns" | "items", _, "format"])
        | (Kind::View | Kind::Component, ["layout", _, "card", "fields", _, "format"])
            if in_value =>
        {
            Code::UnknownFormat
        }
        (Kind::Component, ["code"]) => {
            finding.message = "a component cannot bring code of its own".to_owned();
            finding.hint = Some("describe it with the blocks of `layout`".to_owned());
            finding.fix = None;
            Code::ComponentCodeNotSupported
        }
        _ => return,
    };
    if finding.code == Code::SettingsSchemaUnsupported && !in_value && matches!(path[..], [.., "title" | "description"])
    {
        finding.hint.replace(TEXTS_OF_SETTINGS.to_owned());
    }
}

const TEXTS_OF_SETTINGS: &str = "the texts of a setting are in the dictionaries, as `<package>.settings.<name>` and `<package>.settings.<name>.help`";
