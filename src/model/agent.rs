//! `kind: Agent`: an identity, and the program that works under it.

use super::common::*;
use crate::shape::*;
use crate::yaml::NodeId;

record! {
    /// A program or a service that acts on the platform.
    pub struct Agent {
        /// The name that people see.
        required display_name: Name = DISPLAY_NAME,
        /// What it is for.
        optional description: Option<Name> = text(0, 2000),
        /// Who it is and what it may do.
        required identity: AgentIdentity,
        /// The tasks that it takes.
        optional work: NodeId = WORK,
        /// The program that runs. It is required unless `placement` is `none`.
        optional executor: NodeId = EXECUTOR,
        /// The repositories that it works in.
        optional working_copy: NodeId = OBJECT,
        /// The skills that it hosts and calls.
        optional skills: NodeId = SKILLS,
        /// Where it runs, or `none` for an identity without a program.
        optional placement: NodeId = Shape::Either(&[Shape::Words(&["none"]), PLACEMENT]),
        /// Whether it should be running; `running` by default.
        optional state: NodeId = Shape::Words(&["running", "stopped"]),
        /// The connections that it may use.
        optional connections: Vec<At<Name>> = set(&SHORT_SLUG, 0, 20),
    } + with {
        also: &[
            when(&[(Condition::Not(&Condition::Is(&["placement"], &["none"])), requires!("executor"))]),
            Shape::Switch(
                &[(Condition::Is(&["executor", "kind"], &["claude-code"]), object! {
                    optional "workingCopy": Shape::Switch(
                        &[(Condition::Has("repositories"), REPOSITORIES), (Condition::Has("repositoryField"), REPOSITORIES)],
                        &ONE_REPOSITORY,
                    );
                    others: Some(&Shape::Any)
                })],
                &object! {
                    optional "workingCopy": Shape::Switch(
                        &[(Condition::Has("repositories"), Shape::Never("can list `repositories` only for the executor `claude-code`"))],
                        &ONE_REPOSITORY,
                    );
                    others: Some(&Shape::Any)
                },
            ),
        ],
    }

    /// The principal of an agent.
    pub struct AgentIdentity {
        /// An `agent` takes tasks; a `service` only acts.
        required kind: NodeId = Shape::Words(&["agent", "service"]),
        /// The roles that it holds.
        optional roles: Vec<At<Name>> = set(&ROLE_KEY, 0, MANY),
        /// What it may do, such as `tasks.write`.
        optional permissions: Vec<At<Name>> =
            set(&pattern!(r"^[a-z_]+(\.[a-z_]+)+$", "a permission such as `tasks.write`"), 0, MANY),
        /// What it is able to do, for matching work to it.
        optional capabilities: NodeId = set(&text(1, 200), 0, MANY),
        /// The tokens that it may obtain for other services.
        optional iam: NodeId = object! {
            /// Those services.
            required "audiences": set(&text(1, 100), 1, 20),
            /// The widest scopes that a token may have.
            required "scopeCeiling": set(&pattern!(
                r"^[a-z0-9][a-z0-9_-]*(\.[a-z0-9][a-z0-9_-]*)*(:[a-z0-9][a-z0-9_-]*(\.[a-z0-9][a-z0-9_-]*)*)+$",
                "a scope such as `mail:send`"
            ).sized(0, 200), 1, 50),
        },
    }
}

const WORK: Shape = object! {
    /// Only in this workspace.
    optional "workspace": VARIABLE_OR_UUID,
    /// Only in this project.
    optional "project": VARIABLE_OR_UUID,
    /// Also in the projects below it.
    optional "includeSubprojects": Shape::Bool,
    /// Only tasks assigned to it. True by default.
    optional "onlyAssigned": Shape::Bool,
    /// Only tasks of these types.
    optional "taskTypes": set(&TASK_TYPE_KEY, 0, MANY),
};

const EXECUTOR: Shape = object! {
    /// The kind of program.
    required "kind": Shape::Words(&["claude-code", "codex", "skills", "git-connector", "observer"]),
    /// Its settings, which depend on `kind`.
    optional "params": OBJECT,
    /// The container image to run.
    optional "image": pattern!(
        r"^([a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?(\.[a-zA-Z0-9]([a-zA-Z0-9-]*[a-zA-Z0-9])?)*(:[0-9]{1,5})?/)?[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*(/[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)*(:[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@sha256:[a-f0-9]{64})?|@sha256:[a-f0-9]{64})$",
        "a container image with a tag or a digest, such as `acme/observer:1.2`"
    ).sized(0, 255),
    /// What the program is told.
    optional "instructions": text(0, 65_536);
    also: &[when(&[
        (Condition::Is(&["kind"], &["claude-code"]), object! { optional "params": CLAUDE_CODE; others: Some(&Shape::Any) }),
        (Condition::Is(&["kind"], &["codex"]), object! { optional "params": CODEX; others: Some(&Shape::Any) }),
        (Condition::Is(&["kind"], &["skills"]), object! { optional "params": SKILL_HOST; others: Some(&Shape::Any) }),
        (Condition::Is(&["kind"], &["git-connector"]), object! { required "params": GIT_CONNECTOR; others: Some(&Shape::Any) }),
        (Condition::Is(&["kind"], &["observer"]), object! { required "params": OBSERVER; others: Some(&Shape::Any) }),
    ])]
};

const RUN_TIMEOUT: Shape = integer(60, 14_400);
const POLL_INTERVAL: Shape = integer(60, 86_400);
const BRANCH: Shape = text(1, 200);
const URL: Shape = text(1, 500);

const CLAUDE_CODE: Shape = object! {
    /// The model to use.
    optional "model": text(1, 100),
    /// What it may do without asking.
    optional "permissionMode": Shape::Words(&["default", "acceptEdits", "plan", "bypassPermissions"]),
    /// How long one run may take.
    optional "timeoutSeconds": RUN_TIMEOUT,
    /// Continues the earlier run when a task comes back. True by default.
    optional "resume": Shape::Bool,
    /// The tools that it may use.
    optional "tools": object! {
        /// Tools to allow.
        optional "allow": set(&text(1, 200), 0, MANY),
        /// Tools to forbid.
        optional "deny": set(&text(1, 200), 0, MANY),
    },
};

const CODEX: Shape = object! {
    /// The model to use.
    optional "model": text(1, 100),
    /// What it may touch.
    optional "sandbox": Shape::Words(&["read-only", "workspace-write", "danger-full-access"]),
    /// How long one run may take.
    optional "timeoutSeconds": RUN_TIMEOUT,
    /// Continues the earlier run when a task comes back. True by default.
    optional "resume": Shape::Bool,
    /// How it signs in.
    optional "credentialClass": Shape::Words(&["subscription", "api_key"]),
};

const SKILL_HOST: Shape = object! {
    /// Environment variables for the skills. Secrets do not go here.
    optional "env": map(
        &pattern!(
            "^[A-Z][A-Z0-9_]*$" unless "(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PRIVATE_KEY|API_KEY)$|^(CONTROL_PLANE_|IAM_|PYTHON|LD_|DYLD_|GIT_|NODE_|UV_|PIP_|XDG_)|^(PATH|HOME|USER|SHELL|TMPDIR|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE)$",
            "a variable in capitals that names no secret and no setting of the system or the platform"
        ).sized(0, 100),
        &text(0, 2000),
    ).sized(0, 50),
};

const GIT_CONNECTOR: Shape = object! {
    /// The repositories to watch.
    required "repositories": list(&object! {
        /// A short name for it.
        required "name": RULE_KEY.sized(0, 100),
        /// Its URL.
        required "url": URL,
        /// The branch to watch; `main` by default.
        optional "branch": BRANCH,
    }, 1, 50),
    /// What to report; `commits` by default.
    optional "observe": set(&Shape::Words(&["commits", "adrRegistry", "ciRuns"]), 0, MANY),
    /// How often to look.
    optional "intervalSeconds": POLL_INTERVAL,
    /// Also sends snapshots to the knowledge base. True by default.
    optional "knowledgeSnapshots": Shape::Bool,
    /// The repository, by name, that holds the decision records.
    optional "registryRepository": RULE_KEY.sized(0, MANY),
    /// The repository whose CI runs are reported.
    optional "ciRepository": pattern!("^[A-Za-z0-9_.-]+/[A-Za-z0-9_.-]+$", "a repository as `owner/name`"),
    /// The branch of those runs; `main` by default.
    optional "ciBranch": BRANCH,
};

const OBSERVER: Shape = object! {
    /// The function that looks at the outside system.
    required "entrypoint": pattern!(r"^[A-Za-z_][\w.]*:[A-Za-z_]\w*$", "a function as `package.module:function`"),
    /// How often to call it.
    optional "intervalSeconds": POLL_INTERVAL,
    /// What it is given. Secrets do not go here.
    optional "config": map(
        &pattern!(
            "" unless "([Tt][Oo][Kk][Ee][Nn]|[Ss][Ee][Cc][Rr][Ee][Tt]|[Pp][Aa][Ss][Ss][Ww][Oo][Rr][Dd])$",
            "a name that does not end in `token`, `secret` or `password`"
        ),
        &Shape::Any,
    ),
};

const SKILLS: Shape = object! {
    /// The protocols of the skills that it hosts.
    optional "protocols": set(&Shape::Words(&["local", "http", "mcp"]), 0, MANY),
    /// The modules or functions of its local skills.
    optional "local": set(&pattern!(r"^[A-Za-z_][\w.]*(:[A-Za-z_]\w*)?$", "`package.module` or `package.module:function`"), 0, MANY),
    /// The origins that `http` skills may reach.
    optional "httpOrigins": set(&URL, 0, MANY),
    /// The origins that `mcp` skills may reach.
    optional "mcpOrigins": set(&URL, 0, MANY),
    /// The services that its skills may obtain tokens for.
    optional "audiences": set(&text(1, 100), 0, MANY),
    /// How many calls run at once.
    optional "concurrency": integer(1, 32),
    /// The skills that it may call.
    optional "invoke": set(&pattern!(r"^[^@\s/]{1,200}@[^@\s/]{1,50}$", "a skill with its version, such as `mail.send@1`").sized(0, 251), 0, MANY),
};

const PLACEMENT: Shape = object! {
    /// The labels that a node must have.
    optional "requires": set(&pattern!("^[a-z0-9][a-z0-9.-]*(=[a-zA-Z0-9._-]+)?$", "a label such as `gpu` or `region=eu`").sized(0, 100), 0, MANY),
    /// The secrets that the node must provide, by name.
    optional "secrets": set(&SHORT_SLUG, 0, MANY),
    /// What one replica needs.
    optional "resources": object! {
        /// Processor cores.
        optional "cpus": integer(1, 64),
        /// Memory, in megabytes.
        optional "memoryMb": integer(64, 262_144),
    },
    /// How many copies run; 1 by default.
    optional "replicas": integer(0, 20),
    /// How long a stopping copy may go on with its task.
    optional "drainSeconds": integer(0, 14_400),
};

// Unlike the platform's other patterns, those of a working copy refuse a final line break.
const REPOSITORY_KEY: Shape =
    pattern!("^[a-z0-9][a-z0-9-]*$" unless r"\n", "a key of lower-case letters, digits and `-`").sized(0, 63);
const DIRECTORY: Shape =
    pattern!("^[a-z0-9][a-z0-9._-]{0,99}(/[a-z0-9][a-z0-9._-]{0,99})*$" unless r"\n", "a relative path of lower-case names")
        .sized(0, 200);

const ONE_REPOSITORY: Shape = object! {
    /// The repository's URL.
    required "repository": URL,
    /// The folder to check it out in.
    optional "directory": DIRECTORY,
    /// The branch that work starts from.
    optional "baseRef": BRANCH,
    /// Further repositories to check out: a folder to a URL.
    optional "neighbours": map(&DIRECTORY, &URL),
    /// The repository that holds the others.
    optional "superproject": URL,
    /// Pushes the result. True by default.
    optional "publish": Shape::Bool,
    /// Runs the repository's checks first.
    optional "checks": Shape::Bool,
    /// Deprecated: state the review as an acceptance criterion of the task type.
    optional "review": object! {
        optional "mode": Shape::Words(&["human", "agent", "none"]),
        optional "taskType": TASK_TYPE_KEY,
        optional "taskTypes": set(&TASK_TYPE_KEY, 0, MANY),
        optional "reviewer": VARIABLE_OR_UUID,
        optional "base": BRANCH,
    };
    name: "SingleWorkingCopy"
};

const REPOSITORIES: Shape = object! {
    /// The field of a task that names its repository.
    required "repositoryField": pattern!("^[A-Za-z][A-Za-z0-9_]*$" unless r"\n", "a field name that starts with a letter").sized(0, 63),
    /// The key of the repository that holds the others.
    optional "superproject": REPOSITORY_KEY,
    /// Pushes the result. True by default.
    optional "publish": Shape::Bool,
    /// Runs the repository's checks first.
    optional "checks": Shape::Bool,
    /// The repositories, by key.
    required "repositories": map(&REPOSITORY_KEY, &object! {
        /// Its URL, or an installation variable.
        required "url": pattern!(
            r"^(\$\{[A-Z][A-Z0-9_]*\}|https://[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?(\.[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?)*(:(6553[0-5]|655[0-2][0-9]|65[0-4][0-9]{2}|6[0-4][0-9]{3}|[1-5][0-9]{4}|[1-9][0-9]{0,3}))?(/[A-Za-z0-9_~][A-Za-z0-9._~-]*)+/?)$" unless r"\n",
            "an `https://` URL with a path and no credentials, or an installation variable"
        ).sized(0, 500),
        /// The branch that work starts from.
        optional "baseRef": pattern!(
            "^[^\\x00-\\x20\\x7f~^:?*\\[\\\\\u{200b}-\u{200f}\u{2028}\u{2029}\u{2060}\u{feff}]+$"
                unless r"^[-/.]|^@$|\.\.|@\{|//|/\.|[/.]$|\.lock(/|$)|\n",
            "a valid git branch name"
        ).sized(0, 200),
        /// The folder to check it out in; by default its key.
        optional "directory": DIRECTORY,
        /// Pushes the result to this repository.
        optional "publish": Shape::Bool,
        /// Other names by which a task may refer to it.
        optional "aliases": set(&pattern!(
            "^[A-Za-z0-9À-ÖØ-öø-ɏЀ-ӿ][A-Za-z0-9À-ÖØ-öø-ɏЀ-ӿ._-]*$" unless r"\n",
            "a name of Latin or Cyrillic letters, digits, `.`, `_` and `-`"
        ).sized(0, 63), 1, 20),
    }).sized(1, 50);
    name: "CatalogWorkingCopy"
};
