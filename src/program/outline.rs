//! The one walk over a process: its steps, blocks and elements, flattened and numbered.
//!
//! The order is the platform's checking order. A step comes before the blocks that it holds, `onCompensate` last.

use std::ops::Index;
use std::sync::Arc;

use crate::model::process::{BoundaryTimer, Callee, Process, Step, StepKind};
use crate::shape::{At, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub usize);

#[derive(Debug, Default)]
pub struct Outline {
    pub steps: Vec<StepPlace>,
    pub blocks: Vec<Block>,
    /// The process's timers, then each stage's.
    pub timers: Vec<TimerPlace>,
    /// Everything that has an id.
    pub elements: Vec<Element>,
    /// The block of each `correlate` entry (perhaps empty), each `onEvent` entry and each stage.
    pub correlations: Vec<BlockId>,
    pub reactions: Vec<BlockId>,
    pub stages: Vec<BlockId>,
}

#[derive(Debug)]
pub struct StepPlace {
    pub step: Arc<Step>,
    /// The block that it stands in.
    pub parent: BlockId,
    /// The blocks that it holds. Those of a `listen` or `recall` exist even when empty; `onCompensate` only if written.
    pub blocks: Vec<(Part, BlockId)>,
    /// For a `decide` step, its table's index in `spec.decisions`.
    pub table: Option<usize>,
}

#[derive(Debug)]
pub struct Block {
    pub owner: Owner,
    /// The index of the stage that it belongs to, at any depth.
    pub stage: Option<usize>,
    pub steps: Vec<StepId>,
}

#[derive(Debug)]
pub struct TimerPlace {
    pub stage: Option<usize>,
    /// Its position in the `timers` of that stage, or of the process.
    pub index: usize,
    pub block: BlockId,
}

/// What holds a block. The numbers index the lists of the spec; a timer's indexes [`Outline::timers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Correlation(usize),
    Reaction(usize),
    Timer(usize),
    Stage(usize),
    /// One discretionary step, which runs as a block of its own.
    Discretionary(StepId),
    Step(StepId, Part),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Do,
    Try,
    Catch(usize),
    Branch(usize),
    Option(usize),
    OnTimeout,
    OnCompensate,
}

#[derive(Debug)]
pub struct Element {
    pub id: At<Name>,
    pub kind: ElementKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    Stage(usize),
    Milestone { stage: usize, index: usize },
    Timer(usize),
    Step(StepId),
    Branch(BlockId),
    Table(usize),
}

impl ElementKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Stage(_) => "stage",
            Self::Milestone { .. } => "milestone",
            Self::Timer(_) => "timer",
            Self::Step(_) => "step",
            Self::Branch(_) => "branch",
            Self::Table(_) => "table",
        }
    }
}

impl Outline {
    pub fn of(spec: &Process) -> Self {
        let mut walk = Walk { spec, outline: Self::default(), stage: None };
        for (index, correlation) in spec.correlate.iter().enumerate() {
            let block = walk.block(Owner::Correlation(index), &correlation.do_);
            walk.outline.correlations.push(block);
        }
        for (index, reaction) in spec.on_event.iter().enumerate() {
            let block = walk.block(Owner::Reaction(index), &reaction.do_);
            walk.outline.reactions.push(block);
        }
        walk.timers(&spec.timers);
        for (index, stage) in spec.stages.iter().enumerate() {
            walk.stage = Some(index);
            walk.element(&stage.id, ElementKind::Stage(index));
            for (position, milestone) in stage.milestones.iter().enumerate() {
                walk.element(&milestone.id, ElementKind::Milestone { stage: index, index: position });
            }
            walk.timers(&stage.timers);
            let block = walk.block(Owner::Stage(index), &stage.steps);
            walk.outline.stages.push(block);
            for step in stage.discretionary.chunks(1) {
                walk.block(Owner::Discretionary(StepId(walk.outline.steps.len())), step);
            }
        }
        for (index, table) in spec.decisions.iter().enumerate() {
            walk.element(&table.id, ElementKind::Table(index));
        }
        walk.outline
    }

    pub fn step_ids(&self) -> impl Iterator<Item = StepId> + use<> {
        (0..self.steps.len()).map(StepId)
    }

    pub fn element(&self, id: &str) -> Option<&Element> {
        self.elements.iter().find(|element| element.id.as_str() == id)
    }

    pub fn step_named(&self, id: &str) -> Option<StepId> {
        self.step_ids().find(|&step| self[step].step.id.as_str() == id)
    }

    /// The keys of the processes that steps call.
    pub fn called_processes(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|place| match &place.step.kind {
            StepKind::Call(call) if let Callee::Process(key) = &call.callee => Some(key.as_str()),
            _ => None,
        })
    }

    /// The owners of the blocks around a step, innermost first.
    pub fn enclosing(&self, step: StepId) -> impl Iterator<Item = Owner> {
        let owner = |step: StepId| self[self[step].parent].owner;
        std::iter::successors(Some(owner(step)), move |inner| {
            if let Owner::Step(step, _) = inner { Some(owner(*step)) } else { None }
        })
    }

    /// The index of the stage that a step belongs to.
    pub fn stage_of(&self, step: StepId) -> Option<usize> {
        self[self[step].parent].stage
    }
}

impl StepPlace {
    pub fn block(&self, part: Part) -> Option<BlockId> {
        self.blocks.iter().find(|(held, _)| *held == part).map(|(_, block)| *block)
    }
}

impl TimerPlace {
    pub fn declared<'a>(&self, spec: &'a Process) -> &'a BoundaryTimer {
        &self.stage.map_or(&spec.timers, |stage| &spec.stages[stage].timers)[self.index]
    }
}

impl Index<StepId> for Outline {
    type Output = StepPlace;

    fn index(&self, id: StepId) -> &StepPlace {
        &self.steps[id.0]
    }
}

impl Index<BlockId> for Outline {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0]
    }
}

struct Walk<'a> {
    spec: &'a Process,
    outline: Outline,
    stage: Option<usize>,
}

impl Walk<'_> {
    fn element(&mut self, id: &At<Name>, kind: ElementKind) {
        self.outline.elements.push(Element { id: id.clone(), kind });
    }

    fn next_block(&self) -> BlockId {
        BlockId(self.outline.blocks.len())
    }

    fn timers(&mut self, timers: &[BoundaryTimer]) {
        for (index, timer) in timers.iter().enumerate() {
            let number = self.outline.timers.len();
            self.element(&timer.id, ElementKind::Timer(number));
            self.outline.timers.push(TimerPlace { stage: self.stage, index, block: self.next_block() });
            self.block(Owner::Timer(number), &timer.do_);
        }
    }

    fn block(&mut self, owner: Owner, steps: &[Arc<Step>]) -> BlockId {
        let id = self.next_block();
        self.outline.blocks.push(Block { owner, stage: self.stage, steps: Vec::new() });
        self.outline.blocks[id.0].steps = steps.iter().map(|step| self.step(id, step)).collect();
        id
    }

    fn step(&mut self, parent: BlockId, step: &Arc<Step>) -> StepId {
        let id = StepId(self.outline.steps.len());
        self.outline.steps.push(StepPlace { step: step.clone(), parent, blocks: Vec::new(), table: None });
        self.element(&step.id, ElementKind::Step(id));
        match &step.kind {
            StepKind::Do(steps) => self.part(id, Part::Do, steps),
            StepKind::Try(attempt) => {
                self.part(id, Part::Try, &attempt.do_);
                for (index, clause) in attempt.catch.iter().enumerate() {
                    self.part(id, Part::Catch(index), &clause.do_);
                }
            }
            StepKind::Fork(fork) => {
                for (index, branch) in fork.branches.iter().enumerate() {
                    self.element(&branch.id, ElementKind::Branch(self.next_block()));
                    self.part(id, Part::Branch(index), &branch.do_);
                }
            }
            StepKind::Listen(listen) => {
                for (index, option) in listen.any.iter().enumerate() {
                    self.part(id, Part::Option(index), &option.do_);
                }
                self.part(id, Part::OnTimeout, &listen.on_timeout);
            }
            StepKind::Recall(recall) => self.part(id, Part::OnTimeout, &recall.on_timeout),
            StepKind::Decide(decide) => {
                let table = self.spec.decisions.iter().rposition(|table| table.id.value == decide.table.value);
                self.outline.steps[id.0].table = table;
            }
            _ => {}
        }
        if !step.on_compensate.is_empty() {
            self.part(id, Part::OnCompensate, &step.on_compensate);
        }
        id
    }

    fn part(&mut self, step: StepId, part: Part, steps: &[Arc<Step>]) {
        let block = self.block(Owner::Step(step, part), steps);
        self.outline.steps[step.0].blocks.push((part, block));
    }
}
