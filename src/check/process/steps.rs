//! Each step in the scope of its block.

use super::scope::{Scope, Typing};
use super::{Checker, Want};
use crate::expr::variables;
use crate::finding::Code;
use crate::model::Kind;
use crate::model::process::{Call, Callee, Catch, Step, StepKind};
use crate::program::{Owner, Part, StepId};
use crate::shape::{At, Name};

impl<'a> Checker<'a> {
    pub(super) fn steps(&mut self, base: &Scope<'a>) {
        // A block follows the step that holds it, so that step's scope and result are known by then.
        let mut scopes: Vec<Scope> = Vec::with_capacity(self.outline.blocks.len());
        let mut results = vec![Typing::open(); self.outline.steps.len()];
        for block in &self.outline.blocks {
            let scope = match block.owner {
                Owner::Correlation(index) => {
                    let correlation = &self.spec.correlate[index];
                    let scope = self.trigger(&correlation.on, base);
                    self.expect(&correlation.key, &scope, Want::Key);
                    self.write_data(&correlation.set, &scope);
                    scope
                }
                Owner::Reaction(index) => self.trigger(&self.spec.on_event[index].on, base),
                Owner::Timer(_) | Owner::Stage(_) | Owner::Discretionary(_) => base.clone(),
                Owner::Step(step, part) => {
                    self.inner_scope(step, part, &scopes[self.outline[step].parent.0], &results[step.0])
                }
            };
            for &step in &block.steps {
                results[step.0] = self.step(step, &scope);
            }
            scopes.push(scope);
        }
    }

    fn inner_scope(&mut self, step: StepId, part: Part, outer: &Scope<'a>, result: &Typing<'a>) -> Scope<'a> {
        match (part, &self.outline[step].step.kind) {
            (Part::OnCompensate, _) => outer.with("compensated", result, variables::step),
            (Part::Option(index), StepKind::Listen(listen)) => self.trigger(&listen.any[index].on, outer),
            (Part::Catch(index), StepKind::Try(attempt)) => self.bind_error(step, &attempt.catch[index], outer),
            _ => outer.clone(),
        }
    }

    fn bind_error(&mut self, step: StepId, clause: &Catch, outer: &Scope<'a>) -> Scope<'a> {
        let Some(name) = &clause.as_ else { return outer.clone() };
        let compensating =
            self.outline.enclosing(step).any(|owner| matches!(owner, Owner::Step(_, Part::OnCompensate)));
        let taken = match name.as_str() {
            "settings" => false,
            "compensated" => compensating,
            name => variables::NAMES.contains(&name),
        };
        if taken {
            self.flag(name.node, |node| {
                node.finding(Code::InvalidErrorBinding, format!("`{name}` is already a variable here"))
                    .hint("choose another name, such as `error`")
            });
            return outer.clone();
        }
        let mut scope = outer.with(name, &Typing::of_type(variables::caught_error()), |ty| ty);
        scope.hides_settings |= name.as_str() == "settings";
        scope
    }

    /// Checks all of a step but the blocks that it holds, and gives the type of its result.
    fn step(&mut self, id: StepId, scope: &Scope<'a>) -> Typing<'a> {
        let step: &'a Step = &self.outline[id].step;
        self.expect_some(&step.when, scope, Want::Bool);
        self.expect_some(&step.input.from, scope, Want::Any);
        self.due(step.kind.due(), scope);
        step.kind.escalations().iter().for_each(|level| self.escalation(level, scope));
        step.kind.context().into_iter().for_each(|context| self.anchors(&context.anchors, scope));
        let (mut result, mut fields) = (Typing::open(), Typing::open());
        match &step.kind {
            StepKind::Human(human) => {
                fields = self.task_fields(&human.task_type);
                let form = human.form.as_ref().and_then(|form| self.form(form));
                result = form.map_or_else(
                    || self.field_typing(&human.task_type),
                    |form| Typing::of_schema(form, self.node(form.node)),
                );
                self.expect_some(&human.title, scope, Want::Text);
                self.chain(&human.assign, scope);
                human.custom_fields.iter().for_each(|map| self.custom_fields(map, &human.task_type, scope));
            }
            StepKind::Approve(approve) => {
                fields = approve.task_type.as_ref().map_or(fields, |task_type| self.task_fields(task_type));
                self.chain(&approve.approvers, scope);
                self.expect_some(&approve.separation_of_duties, scope, Want::List);
            }
            StepKind::Call(call) => result = self.call(step, call, scope),
            StepKind::Decide(decide) => result = self.decide(decide, self.outline[id].table, scope),
            StepKind::Recall(recall) => {
                self.recall(recall, scope);
                result = Typing::recall();
            }
            StepKind::Remember(remember) => self.remember(step, remember, scope),
            StepKind::Listen(listen) => self.moment(listen.timeout.as_ref(), scope),
            StepKind::Wait(moment) => self.moment(Some(moment), scope),
            StepKind::Set(map) => self.write_data(map, scope),
            StepKind::Raise(raise) => self.expect_some(&raise.detail, scope, Want::Text),
            StepKind::Suspend(pause) | StepKind::Resume(pause) => self.expect_some(&pause.reason, scope, Want::Text),
            StepKind::Compensate(targets) => self.compensation(targets),
            StepKind::Do(_) | StepKind::Try(_) | StepKind::Fork(_) | StepKind::Complete(_) => {}
        }
        if !step.output.as_.is_empty() || !step.export.as_.is_empty() {
            let finished = scope.with("step", &result, variables::step).with("task", &fields, variables::task);
            self.write_data(&step.output.as_, &finished);
            self.write_data(&step.export.as_, &finished);
        }
        result
    }

    fn task_fields(&mut self, task_type: &At<Name>) -> Typing<'a> {
        self.reference(Kind::TaskType, task_type, Code::UnknownTaskType);
        self.field_typing(task_type)
    }

    fn field_typing(&self, key: &str) -> Typing<'a> {
        self.context.catalog.task_type(key).map_or_else(Typing::open, |task_type| {
            Typing::of_schema(
                task_type.field_schema.json(),
                self.schema_node(Kind::TaskType, key, &task_type.field_schema),
            )
        })
    }

    fn call(&mut self, step: &Step, call: &Call, scope: &Scope<'a>) -> Typing<'a> {
        self.moment(call.timeout.as_ref(), scope);
        match &call.callee {
            Callee::Skill(name) => {
                self.reference(Kind::Skill, name, Code::UnknownSkill);
                self.skill_input(step, call, name, scope);
                let outputs = self.context.catalog.skill(name).map(|skill| skill.outputs());
                return outputs.map_or_else(Typing::open, |schema| {
                    Typing::of_schema(schema.json(), self.schema_node(Kind::Skill, name, schema))
                });
            }
            Callee::Agent(key) => self.reference(Kind::Agent, key, Code::UnknownAgent),
            Callee::Process(key) => self.reference(Kind::Process, key, Code::UnknownProcess),
        }
        self.write(&call.input, None, scope);
        Typing::open()
    }
}
