//! Which variables an expression sees, and with which types.

use serde_json::json;

use super::Checker;
use super::schemas::is_object_schema;
use super::settings::settings_schema;
use crate::check::events;
use crate::expr::{self, Env, SchemaError, Type, variables};
use crate::finding::{Code, Safety};
use crate::json::Json;
use crate::model::process::{Signal, Trigger};
use crate::package::Package;
use crate::suggest::closest;
use crate::yaml::Node;

#[derive(Clone)]
pub struct Scope<'a> {
    pub env: Env,
    /// For a variable's slot, the schema that types it, where an author wrote that schema.
    origins: Vec<(usize, Node<'a>)>,
    /// A schema in scope from which the platform cannot build types.
    pub broken: Option<(SchemaError, Node<'a>)>,
    /// A caught error is bound as `settings`.
    pub hides_settings: bool,
}

/// The type that a schema gives to a variable or a part of one.
#[derive(Clone)]
pub struct Typing<'a> {
    ty: Result<Type, SchemaError>,
    origin: Option<Node<'a>>,
}

impl<'a> Typing<'a> {
    pub fn open() -> Self {
        Self::of_type(Type::object())
    }

    pub fn of_type(ty: Type) -> Self {
        Self { ty: Ok(ty), origin: None }
    }

    /// Only a schema with exactly `type: object` counts.
    pub fn of_schema(schema: &Json, origin: impl Into<Option<Node<'a>>>) -> Self {
        if is_object_schema(schema) {
            Self { ty: Type::from_schema(schema), origin: origin.into() }
        } else {
            Self::open()
        }
    }

    pub fn recall() -> Self {
        let list = json!({"type": "array"});
        let fields = json!({"nodes": list, "edges": list, "truncated": {"type": "boolean"}});
        Self::of_schema(&json!({"type": "object", "properties": fields}), None)
    }
}

impl<'a> Scope<'a> {
    pub fn new(env: Env) -> Self {
        Self { env, origins: Vec::new(), broken: None, hides_settings: false }
    }

    /// Types `settings` by the package's declaration, if that is usable.
    pub fn with_settings(self, package: &'a Package) -> Self {
        let Some((schema, node)) = settings_schema(package) else { return self };
        self.with("settings", &Typing { ty: variables::settings(schema), origin: Some(node) }, |ty| ty)
    }

    /// Types the variable `name` as `wrap` of the typing.
    pub fn with(&self, name: &str, typing: &Typing<'a>, wrap: fn(Type) -> Type) -> Self {
        let env = self.env.with(name, wrap(typing.ty.clone().unwrap_or_else(|_| Type::object())));
        let slot = env.slot(name);
        let kept = self.origins.iter().copied().filter(|(other, _)| Some(*other) != slot);
        Self {
            origins: kept.chain(slot.zip(typing.origin)).collect(),
            broken: typing.ty.clone().err().zip(typing.origin).or_else(|| self.broken.clone()),
            hides_settings: self.hides_settings,
            env,
        }
    }

    pub fn origin(&self, slot: usize) -> Option<Node<'a>> {
        self.origins.iter().find(|(other, _)| *other == slot).map(|(_, node)| *node)
    }
}

impl<'a> Checker<'a> {
    /// What every expression of the process sees.
    pub(super) fn base_scope(&self) -> Scope<'a> {
        let env = Env::process().with_calendar(self.node(self.spec.node).get("calendar").present().map(Node::text));
        let mut scope = Scope::new(env);
        if self.spec.stages.iter().all(|stage| self.source.sound(stage.id.node).is_some()) {
            let ids: Vec<_> = self.spec.stages.iter().map(|stage| stage.id.as_str()).collect();
            scope = scope.with("stage", &Typing::of_type(variables::stage(&ids)), |ty| ty);
        }
        if let Some(data) = &self.data {
            scope = scope.with("data", &Typing::of_schema(data.schema, data.node), |ty| ty);
        }
        scope.with_settings(self.context.package)
    }

    /// Checks a trigger, and gives the scope in which `event` is the event that it selects.
    pub(super) fn trigger(&mut self, trigger: &Trigger, scope: &Scope<'a>) -> Scope<'a> {
        let mut payload = Typing::open();
        if let Signal::Event(name) = &trigger.signal {
            match events::payload(name) {
                Some(schema) => payload = Typing::of_schema(&schema, None),
                None => self.flag(name.node, |node| {
                    let message = format!("the platform has no event `{name}`");
                    match closest(name, events::types()) {
                        Some(meant) => node.unknown(Code::UnknownEventType, message, [meant]),
                        None => node
                            .finding(Code::UnknownEventType, message)
                            .hint("if an outside system reports it, write `observation` in place of `event`")
                            .fix(
                                Safety::Unsafe,
                                "write `observation`",
                                node.key().replace(0.."event".len(), "observation"),
                            ),
                    }
                }),
            }
        }
        let scope = scope.with(variables::NAMES[expr::EVENT], &payload, variables::event);
        if let Some(filter) = &trigger.where_ {
            self.expect(filter, &scope, super::Want::Bool);
        }
        scope
    }
}
