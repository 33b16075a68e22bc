//! What a process asks of the knowledge base, and what it tells it.

use super::*;
use crate::json::Json;
use crate::yaml::Node;

const ANCHORS: Shape = list(&Anchor::SHAPE, 1, 20);

const TRAVERSE: Shape = list(
    &object! {
        /// The relation to follow.
        required "relation": TERM,
        /// Which way to follow it.
        optional "direction": Shape::Words(&["in", "out", "both"]),
        /// How many times in a row.
        optional "depth": integer(1, 3),
        /// The most nodes to collect.
        optional "limit": integer(1, 200),
        /// Starts from the `anchors`, or from what the `previous` hop found.
        optional "from": Shape::Words(&["anchors", "previous"]);
        name: "Hop"
    },
    0,
    10,
);

record! {
    /// A question to the knowledge base. The result is `{nodes, edges, truncated}`.
    pub struct Recall {
        /// The nodes to start from.
        required anchors: Vec<Anchor> = ANCHORS,
        /// The relations to follow from them.
        optional traverse: Data = TRAVERSE,
        /// Computes a text to search for.
        optional query: Option<Cel>,
        /// Keeps only nodes of these kinds.
        optional kinds: Vec<Name> = list(&TERM, 0, 20),
        /// Keeps only nodes whose attributes pass all these tests.
        optional where_: Vec<Filter> = list(&Filter::SHAPE, 1, 20),
        /// The most nodes to return.
        optional limit: Option<i64> = integer(1, 100),
        /// Stops waiting after this long; ten minutes by default.
        optional timeout: Option<Period>,
        /// A deadline, which is recorded when missed but ends nothing.
        optional due: Option<Due>,
        /// Steps to run when there is no answer.
        optional on_timeout: Block = BLOCK,
    }

    /// A node of the knowledge base: this case, or a `kind` with a `key`.
    pub struct Anchor {
        /// The node of this case. It needs `spec.memory`.
        optional case: Option<At<bool>> = Shape::Flag(true),
        /// The kind of the node.
        optional kind: Option<Name> = TERM,
        /// Computes its key.
        optional key: Option<Cel>,
        /// Steps from the node along this relation first.
        optional via: Option<Name> = TERM,
    } + with {
        also: &[Shape::Switch(
            &[(Condition::Has("case"), when(&[(Condition::Has("kind"), object! {
                optional "key": Shape::Never("and `kind` cannot stand beside `case`"); others: Some(&Shape::Any)
            })]))],
            &requires!("kind", "key"),
        )],
    }

    /// A test of one attribute of a node.
    pub struct Filter {
        /// The attribute.
        required attr: Name = FIELD_NAME.sized(0, 64),
        /// The comparison.
        required op: Operator,
        /// What to compare with: an expression, a list of them, or a literal number or boolean.
        optional value: Option<Operand>,
    } + with {
        also: &[when(&[(
            Condition::Not(&Condition::Is(&["op"], &["exists"])),
            requires!("value"),
        )])],
    }

    /// What the knowledge base shows to whoever does a step.
    pub struct Context {
        /// The nodes to start from.
        required anchors: Vec<Anchor> = ANCHORS,
        /// The relations to follow from them.
        optional traverse: Data = TRAVERSE,
        /// Adds what a search by meaning finds. True by default.
        optional semantic: Option<bool>,
        /// The most tokens that the context may take.
        optional budget_tokens: Option<i64> = integer(200, 32_000),
    }

    /// A node to write to the knowledge base.
    pub struct Entity {
        /// Its kind.
        required kind: Name = TERM,
        /// Computes its key.
        required key: Cel,
        /// Computes its name.
        optional name: Option<Cel>,
        /// Computes its text.
        optional text: Option<Cel>,
        /// Its relations to other nodes.
        optional links: Vec<Link> = list(&Link::SHAPE, 0, 20),
    }

    /// A relation to another node.
    pub struct Link {
        /// The relation.
        required rel: Name = TERM,
        /// The kind of the other node.
        required kind: Name = TERM,
        /// Computes its key.
        required key: Cel,
    }

    /// What the knowledge base keeps about each case, refreshed whenever the data changes.
    pub struct Projection {
        /// The node of the case itself.
        required case: CaseNode,
        /// Its attributes: a name to an expression.
        optional facts: CelMap,
        /// The nodes that it relates to.
        optional entities: Vec<RelatedEntity> = list(&RelatedEntity::SHAPE, 0, 30),
        /// The documents to attach to it.
        optional documents: Documents,
    }

    /// The node of a case.
    pub struct CaseNode {
        /// Its kind; `case` by default.
        optional kind: Option<Name> = TERM,
        /// Computes its key.
        required key: Cel,
        /// Computes its title.
        optional title: Option<Cel>,
    }

    /// A node that a case relates to.
    pub struct RelatedEntity {
        /// Its kind.
        required kind: Name = TERM,
        /// Computes its key, or a list of keys with `many`.
        required key: Cel,
        /// Computes its name.
        optional name: Option<Cel>,
        /// The relation from the case to it.
        required rel: Name = TERM,
        /// It is left out unless this holds.
        optional when: Option<Cel>,
        /// `key` gives a list: one node for each item.
        optional many: bool,
    }

    /// The documents of a case.
    pub struct Documents {
        /// The keys of the ArtifactTypes to attach.
        optional artifacts: Vec<At<Name>> = set(&ARTIFACT_TYPE_KEY, 0, 20),
    }

    /// After a case completes, a skill proposes lessons and a person confirms them.
    pub struct Retrospective {
        /// The skill that proposes them; `process.retrospective@1` by default.
        optional skill: Option<At<Name>> = SKILL_REFERENCE,
        /// The TaskType of the review.
        required task_type: At<Name> = TASK_TYPE_KEY,
        /// Who reviews them.
        required assign: Vec<Assignee> = CHAIN,
        /// The kinds of node that a lesson may be attached to.
        optional applies_to: Vec<Name> = list(&TERM, 0, 10),
        /// It is skipped unless this holds.
        optional when: Option<Cel>,
    }
}

choice! {
    /// What a `remember` step writes.
    pub enum Remember {
        /// Attributes of this case: a name to an expression.
        Facts(CelMap),
        /// A node of its own.
        Entity(Entity),
    }
}

words! {
    pub enum Operator { Eq = "eq", In = "in", Prefix = "prefix", Lte = "lte", Gte = "gte", Exists = "exists" }
}

/// The value of a [`Filter`].
#[derive(Clone, Debug)]
pub enum Operand {
    Literal(Json),
    Computed(Cel),
    List(Vec<Cel>),
}

impl Shaped for Operand {
    const SHAPE: Shape = Shape::Either(&[Cel::SHAPE, NUMBER, Shape::Bool, list(&Cel::SHAPE, 1, 200)]);
}

impl Decode for Operand {
    fn decode(node: Node) -> Self {
        match node.as_str() {
            Some(_) => Self::Computed(Cel::decode(node)),
            None if node.is_list() => Self::List(Decode::decode(node)),
            None => Self::Literal(node.to_json()),
        }
    }
}

impl Retrospective {
    pub fn skill(&self) -> &str {
        self.skill.as_ref().map_or("process.retrospective@1", At::as_str)
    }
}
