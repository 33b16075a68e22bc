//! A task: filing it, its fields, its comments and its relations.

use std::sync::Arc;

use uuid::Uuid;

use super::{Attempt, Evidence, PrincipalId, ROLE_PREFIX, Reason, Refusal, World, cut, id_of};
use crate::json::{Excess, Json, Object};
use crate::model::scenario::PUBLIC_ID_PREFIX;
use crate::model::task_type::{Category, Criterion, Priority, Relation, SYSTEM_TASK_TYPE, TaskType};
use crate::secret;
use crate::shape::Name;
use crate::yaml::NodeId;

pub(super) const MAX_TITLE: usize = 500;
pub(super) const MAX_TEXT: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskId(pub usize);

#[derive(Clone, Debug)]
pub struct Task {
    pub id: Uuid,
    pub public_id: String,
    pub type_key: Name,
    pub spec: Arc<TaskType>,
    pub title: String,
    pub description: String,
    pub status: Name,
    pub priority: Priority,
    pub assignee: Option<Assignee>,
    pub workspace: Option<Uuid>,
    /// `customFields`: always an object.
    pub fields: Json,
    /// Those that go out from it, oldest first.
    pub relations: Vec<(Relation, TaskId)>,
    /// Its own, which follow those of its type.
    pub criteria: Arc<[Criterion]>,
    pub claimed_by: Option<PrincipalId>,
    pub attempts: Vec<Attempt>,
    pub evidence: Vec<Evidence>,
    pub comments: Vec<String>,
    /// The actions of its type that ran successfully for it.
    pub actions_run: Vec<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Assignee {
    Principal(PrincipalId),
    /// Unassigned, but only for holders of this role.
    Role(Name),
}

/// What a task is filed with. An empty priority is `medium`, and null criteria are none.
#[derive(Clone, Debug, Default)]
pub struct NewTask {
    pub type_key: String,
    pub title: String,
    pub description: String,
    pub priority: String,
    pub assignee: Option<Assignee>,
    pub workspace: Option<Uuid>,
    pub fields: Object,
    pub acceptance: Json,
}

impl Task {
    pub fn category(&self) -> Category {
        self.spec.lifecycle_schema.status(&self.status).map_or(Category::Active, |status| *status.category)
    }

    pub fn principal(&self) -> Option<PrincipalId> {
        if let Some(Assignee::Principal(principal)) = self.assignee { Some(principal) } else { None }
    }

    /// The tasks at the other end of its relations of one kind.
    pub fn related(&self, relation: Relation) -> impl Iterator<Item = TaskId> {
        self.relations.iter().filter(move |(kind, _)| *kind == relation).map(|(_, other)| *other)
    }
}

pub(super) fn priority(text: &str) -> Result<Priority, Refusal> {
    let named = if text.is_empty() { Some(Priority::default()) } else { Priority::named(text) };
    named.ok_or_else(|| Reason::InvalidPriority.because(format!("`{text}` is not a priority")))
}

pub(super) fn title(text: &str) -> Result<String, Refusal> {
    let title = cut(text, MAX_TITLE).trim().to_owned();
    Reason::InvalidTitle.when(title.is_empty(), || "the title is blank".to_owned()).map(|()| title)
}

/// The fields that templates gave a value: the platform drops null and empty ones.
pub(super) fn filled(fields: impl IntoIterator<Item = (String, Json)>) -> Object {
    fields.into_iter().filter(|(_, value)| !value.is_null() && value != "").collect()
}

fn check_fields(spec: &TaskType, fields: &Json) -> Result<(), Refusal> {
    if let Some(excess) = Excess::of(fields, Excess::USUAL_BYTES) {
        let reason = if excess == Excess::Depth { Reason::PayloadTooDeep } else { Reason::PayloadTooLarge };
        return Err(reason.because(format!("`customFields` {excess}")));
    }
    if let Some(name) = secret::secret_name_in(fields) {
        return Err(Reason::SecretMaterialRejected.because(format!("a field named `{name}` is taken for a secret")));
    }
    spec.field_schema.violation(fields).map_or(Ok(()), |violation| Err(Reason::CustomFieldsInvalid.because(violation)))
}

impl World {
    pub fn file(&mut self, by: PrincipalId, new: NewTask) -> Result<TaskId, Refusal> {
        self.people.require(by, "tasks.write")?;
        let (title, priority, key) = (title(&new.title)?, priority(&new.priority)?, new.type_key.as_str());
        let spec = (self.catalog.task_type(key).or_else(|| (key == SYSTEM_TASK_TYPE).then(TaskType::system)).cloned())
            .ok_or_else(|| Reason::UnknownTaskType.because(format!("there is no task type `{key}`")))?;
        let fields = Json::Object(new.fields);
        check_fields(&spec, &fields)?;
        let criteria = self.own_criteria(&spec, &new.acceptance)?;
        self.numbers += 1;
        let (id, status) = (TaskId(self.tasks.len()), spec.lifecycle_schema.initial_status.value.clone());
        self.note(id, format!("{} files it as a `{key}` in `{status}`: {title}", self.people[by].name));
        self.tasks.push(Task {
            id: id_of("task", self.numbers),
            public_id: format!("{PUBLIC_ID_PREFIX}{:06}", self.numbers),
            type_key: key.into(),
            spec,
            title,
            description: new.description,
            status,
            priority,
            assignee: new.assignee,
            workspace: new.workspace,
            fields,
            relations: Vec::new(),
            criteria,
            claimed_by: None,
            attempts: Vec::new(),
            evidence: Vec::new(),
            comments: Vec::new(),
            actions_run: Vec::new(),
        });
        Ok(id)
    }

    fn own_criteria(&self, spec: &TaskType, list: &Json) -> Result<Arc<[Criterion]>, Refusal> {
        if list.is_null() {
            return Ok(Arc::default());
        }
        (self.read_criteria)(&self.catalog, spec, list).map(Arc::from).map_err(|finding| {
            let reason = Reason::named(finding.code.name()).unwrap_or(Reason::InvalidAcceptanceSpec);
            reason.because(format!("at /acceptance{}: {}", finding.path, finding.message))
        })
    }

    /// Replaces the task's own criteria. An attempt that is open keeps those that it began with.
    pub fn set_criteria(&mut self, task: TaskId, by: PrincipalId, list: &Json) -> Result<(), Refusal> {
        self.people.require(by, "tasks.write")?;
        self[task].criteria = self.own_criteria(&self[task].spec, list)?;
        self.note(task, format!("{} sets its own criteria", self.people[by].name));
        Ok(())
    }

    /// By its id or its public id.
    pub fn find_task(&self, reference: &str) -> Option<TaskId> {
        let id = Uuid::try_parse(reference).ok();
        self.tasks.iter().position(|task| Some(task.id) == id || task.public_id == reference).map(TaskId)
    }

    /// As a scenario names it: a person, `agent:<key>` or `role:<slug>`.
    pub fn assignee_name(&self, assignee: &Assignee) -> String {
        match assignee {
            Assignee::Principal(principal) => self.people[*principal].name.to_string(),
            Assignee::Role(slug) => format!("{ROLE_PREFIX}{slug}"),
        }
    }

    /// Lays `values` over the top level of the task's fields.
    pub fn set_fields(&mut self, task: TaskId, by: PrincipalId, values: &Object) -> Result<(), Refusal> {
        self.people.require(by, "tasks.write")?;
        let mut fields = self[task].fields.clone();
        values.iter().for_each(|(name, value)| fields[name] = value.clone());
        check_fields(&self[task].spec, &fields)?;
        self[task].fields = fields;
        self.note(task, format!("{} fills in {}", self.people[by].name, Json::from(values.clone())));
        Ok(())
    }

    pub(super) fn comment(&mut self, task: TaskId, by: PrincipalId, body: &str) -> Result<(), Refusal> {
        self.people.require(by, "tasks.write")?;
        let body = body.trim();
        let too_long = body.chars().count() > MAX_TEXT;
        Reason::InvalidComment.when(too_long, || format!("a comment has at most {MAX_TEXT} characters"))?;
        let holds_secret = secret::credential_in(body).is_some();
        Reason::SecretMaterialRejected.when(holds_secret, || "the comment holds a key or a token".to_owned())?;
        self.note(task, format!("{} comments: {body}", self.people[by].name));
        self[task].comments.push(body.to_owned());
        Ok(())
    }

    /// A comment of the platform's own, which no guard stops.
    pub(super) fn remark(&mut self, task: TaskId, body: String) {
        self.note(task, format!("the platform comments: {body}"));
        self[task].comments.push(body);
    }

    pub fn relate(&mut self, task: TaskId, relation: Relation, other: TaskId) -> Result<(), Refusal> {
        let closes_cycle = match relation {
            Relation::DependsOn => self.waits_for(other, task),
            Relation::Blocks => self.waits_for(task, other),
            _ => false,
        };
        let name = self[other].public_id.clone();
        Reason::DependencyCycle.when(closes_cycle, || format!("this task and {name} would wait for each other"))?;
        if !self[task].relations.contains(&(relation, other)) {
            self[task].relations.push((relation, other));
            self.note(task, format!("it gets the relation `{}` to {name}", relation.name()));
        }
        Ok(())
    }

    /// The tasks that must succeed before this one is ready.
    pub(super) fn prerequisites(&self, task: TaskId) -> impl Iterator<Item = TaskId> {
        let all = (0..self.tasks.len()).map(TaskId);
        let blockers = all.filter(move |&other| self[other].relations.contains(&(Relation::Blocks, task)));
        self[task].related(Relation::DependsOn).chain(blockers)
    }

    fn waits_for(&self, task: TaskId, awaited: TaskId) -> bool {
        let (mut reached, mut next) = (vec![task], 0);
        while let Some(&task) = reached.get(next) {
            let new: Vec<_> = self.prerequisites(task).filter(|other| !reached.contains(other)).collect();
            reached.extend(new);
            next += 1;
        }
        reached.contains(&awaited)
    }
}
