//! `kind: View` and `kind: Component`: the screens that a package adds to the console.

use super::common::*;
use crate::shape::*;

pub const MESSAGE_KEY: Shape =
    pattern!("^[A-Za-z0-9][A-Za-z0-9_.-]*$", "a dictionary key such as `claims.list.title`").sized(0, 200);
const NAME: Shape = FIELD_NAME.sized(0, 64);
const PATH: Shape = FIELD_PATH.sized(0, 300).means(Meaning::Prefixed(&[("data.", Meaning::Field(FieldOf::Data))]));
const NODE_KIND: Shape = pattern!("^[a-z][a-z0-9_.-]*$", "a lower-case kind of the knowledge base").sized(0, 64);
const COLUMN_KEY: Shape = pattern!("^[A-Za-z_][A-Za-z0-9_.]*$", "a name of letters, digits, `_` and `.`").sized(0, 200);
const ARGUMENTS: Shape = map(&NAME, &Cel::SHAPE).sized(0, 20);
const LAYOUT: Shape = list(&BLOCK, 1, 50);
const FILTERS: Shape = set(&PATH, 0, 20);
const FORMAT: Shape = Shape::Words(&[
    "text",
    "number",
    "money",
    "percent",
    "date",
    "datetime",
    "due",
    "duration",
    "principal",
    "status",
    "link",
]);

pub const VIEW: Shape = object! {
    /// The version of the block vocabulary.
    optional "blocks": integer(1, 1),
    /// Its title, as a dictionary key.
    required "title": MESSAGE_KEY,
    /// Its description, as a dictionary key.
    optional "description": MESSAGE_KEY,
    /// Its place in the menu.
    optional "nav": object! {
        /// The section of the menu.
        optional "group": Shape::Words(&["work", "knowledge", "packages"]),
        /// The name of an icon.
        optional "icon": SLUG.sized(0, 64),
        /// Lower numbers come first.
        optional "order": integer(-10_000, 10_000),
    },
    /// Who sees it.
    optional "audience": object! {
        /// The holders of these roles.
        required "roles": set(&SHORT_SLUG.names("Role"), 1, 50),
    },
    /// What it shows: exactly one of `process`, `tasks` and `knowledge`.
    required "source": object! {
        /// The cases of this process.
        optional "process": PROCESS_KEY,
        /// Only the cases for which this holds.
        optional "filter": Cel::SHAPE,
        /// The one case whose id is in this parameter.
        optional "instance": pattern!(r"^param\.[A-Za-z_][A-Za-z0-9_]{0,63}$", "a parameter such as `param.id`"),
        /// Tasks.
        optional "tasks": object! {
            /// Their type.
            required "type": TASK_TYPE_KEY,
        },
        /// Nodes of the knowledge base.
        optional "knowledge": object! {
            /// Their kinds.
            required "kinds": set(&NODE_KIND, 1, 20),
        };
        also: &[OBJECT.sized(1, MANY)]
    },
    /// What it is opened with, read as `param.<name>`.
    optional "params": map(&NAME, &PARAMETER).sized(0, 20),
    /// Its blocks, from top to bottom.
    required "layout": LAYOUT;
    name: "View", doc: "A screen of the console."
};

pub const COMPONENT: Shape = object! {
    /// Its description, as a dictionary key.
    optional "description": MESSAGE_KEY,
    /// What a view passes to it, read as `param.<name>`.
    optional "params": map(&NAME, &Shape::Either(&[PARAMETER, object! {
        /// The JSON Schema of the value, or `{$ref: file#pointer}`.
        required "schema": OBJECT.sized(1, MANY),
        /// A view must pass it.
        optional "required": Shape::Bool,
    }])).sized(0, 20),
    /// Its blocks, from top to bottom.
    required "layout": LAYOUT;
    name: "Component", doc: "Blocks that several views of one package share."
};

const PARAMETER: Shape = object! {
    /// The type of the value.
    required "type": Shape::Words(&["string", "integer", "number", "boolean", "date", "datetime", "uuid"]),
    /// It must be given.
    optional "required": Shape::Bool;
    name: "Parameter"
};

const COLUMNS: Shape = list(
    &object! {
        /// Names the column.
        optional "key": COLUMN_KEY,
        /// Its heading, as a dictionary key.
        optional "label": MESSAGE_KEY,
        /// The path of the value to show.
        optional "field": PATH,
        /// Computes the value instead.
        optional "value": Cel::SHAPE,
        /// How to show it.
        optional "format": FORMAT;
        name: "Column"
    },
    1,
    50,
);

const OPEN: Shape = object! {
    /// The key of a View.
    required "view": TYPE_KEY.names("View"),
    /// Computes the id to open it with.
    optional "id": Cel::SHAPE,
    /// Computes its other parameters.
    optional "params": ARGUMENTS;
    name: "Open", doc: "The view that a click leads to."
};

/// The case for the named blocks, which have an optional title beside the given fields.
macro_rules! titled {
    ($names:expr => $($fields:tt)*) => {
        (Condition::Is(&["block"], &$names), object! {
            optional "block": Shape::Any,
            /// Its heading, as a dictionary key.
            optional "title": MESSAGE_KEY,
            $($fields)*
        })
    };
}

const BLOCK: Shape = object! {
    /// The kind of block.
    required "block": Shape::Words(&[
        "table", "board", "list", "header", "fields", "timeline", "artifacts", "related", "metrics", "chart", "steps",
        "invoke", "component",
    ]);
    name: "Block",
    others: Some(&Shape::Any),
    also: &[when(&[
        titled! { ["table", "list"] =>
            /// What each row shows.
            required "columns": COLUMNS,
            optional "open": OPEN,
            /// The paths that people may filter by.
            optional "filters": FILTERS,
            /// The order of the rows.
            optional "sort": list(&object! { required "field": PATH, optional "dir": Shape::Words(&["asc", "desc"]) }, 0, 5),
            /// Rows on a page.
            optional "pageSize": integer(1, 200),
        },
        titled! { ["board"] =>
            /// One column for each stage.
            required "columns": Shape::Words(&["stages"]),
            /// What each card shows, by path.
            required "card": object! {
                required "title": PATH,
                optional "subtitle": PATH,
                optional "fields": COLUMNS,
                optional "badge": PATH,
            },
            optional "open": OPEN,
            /// The paths that people may filter by.
            optional "filters": FILTERS,
        },
        (Condition::Is(&["block"], &["header"]), object! {
            optional "block": Shape::Any,
            /// The path of the title.
            required "title": PATH,
            /// The path of the status.
            optional "status": PATH,
            /// Offers the open steps as buttons.
            optional "actions": Shape::Words(&["steps"]),
        }),
        titled! { ["fields"] =>
            /// The heading of its section, as a dictionary key.
            optional "section": MESSAGE_KEY,
            /// The values to show.
            required "items": COLUMNS,
        },
        titled! { ["timeline", "steps"] => },
        titled! { ["artifacts"] =>
            /// Only artifacts of these types.
            optional "types": set(&ARTIFACT_TYPE_KEY, 1, 20),
        },
        titled! { ["related"] =>
            /// The node whose neighbours are shown.
            required "knowledge": object! { required "kind": NODE_KIND, required "key": Cel::SHAPE },
            /// Which neighbours.
            optional "include": object! {
                required "relations": Shape::Either(&[Shape::Words(&["*"]), set(&TERM.sized(0, 63), 1, 20)]),
                optional "direction": Shape::Words(&["out", "in", "both"]),
                optional "limit": integer(1, 200),
            },
        },
        titled! { ["metrics"] =>
            /// The figures, each computed with `count`, `sum`, `avg`, `min` or `max`.
            required "items": list(&object! {
                optional "key": COLUMN_KEY,
                required "title": MESSAGE_KEY,
                required "value": Cel::SHAPE,
                optional "format": FORMAT,
            }, 1, 20),
        },
        titled! { ["chart"] =>
            /// The kind of chart.
            required "chart": Shape::Words(&["bar", "line", "donut"]),
            /// The path whose values form the groups.
            required "groupBy": PATH,
            /// The figure for each group.
            required "value": Cel::SHAPE,
            /// The name of the figure, as a dictionary key.
            optional "label": MESSAGE_KEY,
            /// How to show it.
            optional "format": FORMAT,
        },
        titled! { ["invoke"] =>
            /// The text of the button, as a dictionary key.
            required "label": MESSAGE_KEY,
            /// The skill that it calls.
            required "skill": SKILL_REFERENCE.sized(0, 300),
            /// Computes the skill's inputs.
            optional "input": ARGUMENTS,
        },
        (Condition::Is(&["block"], &["component"]), object! {
            optional "block": Shape::Any,
            /// The key of a Component of this package.
            required "component": TYPE_KEY.names("Component"),
            /// Computes its parameters.
            optional "with": ARGUMENTS,
        }),
    ])]
};
