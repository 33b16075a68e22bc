//! A package's settings: the subset of JSON Schema that declares them, and the layout of their form.

use crate::shape::*;

pub const SETTING_NAME: Shape =
    pattern!("^[a-z][A-Za-z0-9_]*$", "a name of letters, digits and `_` that starts in lower case").sized(0, 63);

const REQUIRED: Shape = set(&SETTING_NAME.field(FieldOf::Schema), 0, 100);
const SCALAR: Shape = Shape::Either(&[TEXT, NUMBER, Shape::Bool]);
const FORMAT: Shape = Shape::Words(&["date", "uri", "email", "uuid"]);
const COUNT: Shape = at_least(0);
const ANY_TYPE: Shape = Shape::Words(&["string", "integer", "number", "boolean", "array", "object"]);

record! {
    /// The settings of a package.
    pub struct SettingsDeclaration {
        /// Their fields. Each needs a `default` or must be `required`.
        required schema: OwnSchema = object! {
            required "type": Shape::Words(&["object"]),
            /// The fields.
            required "properties": map(&SETTING_NAME.declares(Sort::Field), &LEVEL_1).sized(1, 100),
            /// The fields that an organisation must fill in.
            optional "required": REQUIRED,
            optional "additionalProperties": Shape::Flag(false),
        },
        /// The layout of their form, in JSON Forms.
        optional uischema: Data = ELEMENT,
    }
}

/// One level of nesting: a field whose own fields or items are of the next.
macro_rules! level {
    ($name:literal, $types:expr $(, items: $items:expr $(, properties: $fields:expr)?)?) => {
        object! {
            /// The type of the field.
            required "type": $types,
            $(
                /// The items of an array.
                optional "items": $items,
                $(
                    /// The fields of an object.
                    optional "properties": map(&SETTING_NAME.declares(Sort::Field), &$fields).sized(1, 100),
                )?
            )?;
            name: $name, others: Some(&Shape::Any), also: &[KEYWORDS]
        }
    };
}

const LEVEL_1: Shape = level!("Setting", ANY_TYPE, items: LEVEL_2, properties: LEVEL_2);
const LEVEL_2: Shape = level!("NestedSetting", ANY_TYPE, items: LEVEL_3, properties: LEVEL_3);
const LEVEL_3: Shape =
    level!("InnermostSetting", Shape::Words(&["string", "integer", "number", "boolean", "array"]), items: LEVEL_4);
const LEVEL_4: Shape = level!("InnermostItem", Shape::Words(&["string", "integer", "number", "boolean"]));

/// The keywords of one type, beside those that all types have.
macro_rules! keywords {
    ($($fields:tt)*) => {
        object! {
            optional "type": Shape::Any,
            /// The value until an organisation saves another.
            optional "default": Shape::Any,
            /// The only values allowed.
            optional "enum": set(&SCALAR, 1, 100),
            $($fields)*
        }
    };
}

const KEYWORDS: Shape = object! {
    ;
    name: "SettingKeywords",
    others: Some(&Shape::Any),
    also: &[when(&[
        (Condition::Is(&["type"], &["object"]), keywords! {
            required "properties": Shape::Any,
            optional "required": REQUIRED,
            optional "additionalProperties": Shape::Flag(false),
        }),
        (Condition::Is(&["type"], &["array"]), keywords! {
            required "items": Shape::Any,
            optional "minItems": COUNT,
            optional "maxItems": COUNT,
        }),
        (Condition::Is(&["type"], &["string"]), keywords! {
            optional "minLength": COUNT,
            optional "maxLength": COUNT,
            optional "pattern": text(1, MANY),
            optional "format": FORMAT,
            /// The value names an object of this kind in the organisation.
            optional "x-ref": Shape::Words(&["role", "principal", "workspace", "calendar", "taskType"]),
        }),
        (Condition::Is(&["type"], &["integer", "number"]), keywords! {
            optional "minimum": NUMBER,
            optional "maximum": NUMBER,
        }),
        (Condition::Is(&["type"], &["boolean"]), keywords! {}),
    ])]
};

const LABEL: Shape =
    pattern!(r"^[a-z0-9][a-z0-9-]*(\.[A-Za-z0-9_-]+)+$", "a dotted dictionary key such as `claims.settings.limit`")
        .sized(0, 200);
const SCOPE: Shape =
    pattern!("^#(/properties/[a-z][A-Za-z0-9_]{0,62}){1,3}$", "a pointer to a setting, such as `#/properties/limit`");
const ELEMENTS: Shape = list(&ELEMENT, 1, 100);

const ELEMENT: Shape = object! {
    /// The kind of element.
    required "type": Shape::Words(&["VerticalLayout", "HorizontalLayout", "Group", "Control", "Label"]);
    name: "SettingsFormElement",
    others: Some(&Shape::Any),
    also: &[when(&[
        (Condition::Is(&["type"], &["VerticalLayout", "HorizontalLayout"]), object! {
            optional "type": Shape::Any,
            /// What it holds.
            required "elements": ELEMENTS,
            optional "rule": RULE,
        }),
        (Condition::Is(&["type"], &["Group"]), object! {
            optional "type": Shape::Any,
            /// Its heading, as a dictionary key under `<package>.settings.groups.`.
            required "label": LABEL,
            /// What it holds.
            required "elements": ELEMENTS,
            optional "rule": RULE,
        }),
        (Condition::Is(&["type"], &["Control"]), object! {
            optional "type": Shape::Any,
            /// The setting that it edits.
            required "scope": SCOPE,
            /// Its label, as a dictionary key.
            optional "label": LABEL,
            optional "rule": RULE,
        }),
        (Condition::Is(&["type"], &["Label"]), object! {
            optional "type": Shape::Any,
            /// Its text, as a dictionary key.
            required "text": LABEL,
            optional "rule": RULE,
        }),
    ])]
};

const RULE: Shape = object! {
    /// What happens to the element while the condition holds.
    required "effect": Shape::Words(&["SHOW", "HIDE", "ENABLE", "DISABLE"]),
    /// A test of another setting.
    required "condition": object! {
        /// That setting.
        required "scope": SCOPE,
        /// The schema that its value must fit.
        required "schema": object! {
            optional "type": ANY_TYPE,
            optional "const": SCALAR,
            optional "enum": list(&SCALAR, 1, MANY),
            optional "minimum": NUMBER,
            optional "maximum": NUMBER,
            optional "minLength": COUNT,
            optional "maxLength": COUNT,
            optional "pattern": text(1, MANY),
            optional "format": FORMAT,
            optional "minItems": COUNT,
            optional "maxItems": COUNT;
            also: &[OBJECT.sized(1, MANY)]
        },
        /// The condition fails while that setting has no value.
        optional "failWhenUndefined": Shape::Bool,
    };
    name: "SettingsFormRule", doc: "Shows, hides, enables or disables an element by the value of a setting."
};
