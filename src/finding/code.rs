//! The one table of finding codes. Each needs `codes/<name>.md`, in the format that `tests/it/codes.rs` describes.

use super::{Explanation, Severity};

macro_rules! codes {
    ($($group:literal: $($variant:ident = $name:literal, $severity:ident;)*)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($($variant,)*)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];
            /// The codes under their headings in the manual.
            pub const GROUPS: &[(&str, &[Self])] = &[$(($group, &[$(Self::$variant,)*]),)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            /// The usual severity; a finding may depart from it.
            pub fn severity(self) -> Severity {
                match self {
                    $($(Self::$variant => Severity::$severity,)*)*
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|code| code.name() == name)
            }

            pub fn explanation(self) -> Explanation {
                Explanation::parse(match self {
                    $($(Self::$variant => include_str!(concat!("codes/", $name, ".md")),)*)*
                })
            }
        }
    };
}

codes! {
    "Files and packages":
    UnreadableFile = "unreadable_file", Error;
    LimitExceeded = "limit_exceeded", Error;
    InvalidYaml = "invalid_yaml", Error;
    DuplicateKey = "duplicate_key", Error;
    InvalidDocument = "invalid_document", Error;
    UnknownKind = "unknown_kind", Error;
    DuplicateObject = "duplicate_object", Error;
    SchemaViolation = "schema_violation", Error;
    PackageNotFound = "package_not_found", Error;
    PackageKeyMismatch = "package_key_mismatch", Error;
    RequiresCycle = "requires_cycle", Error;
    RequiresVersionMismatch = "requires_version_mismatch", Error;
    VariableUndeclared = "variable_undeclared", Error;
    VariableUnused = "variable_unused", Error;
    VariableInvalidValue = "variable_invalid_value", Error;
    VariableRequiredWithDefault = "variable_required_with_default", Warning;
    UnresolvedInstallVariable = "unresolved_install_variable", Error;
    InvalidTaskType = "invalid_task_type", Error;
    InvalidRule = "invalid_rule", Error;
    InvalidView = "invalid_view", Error;
    InvalidComponent = "invalid_component", Error;
    InvalidCalendar = "invalid_calendar", Error;

    "Manifests and installations":
    RequiresVersionInvalid = "requires_version_invalid", Error;
    EnginesInvalid = "engines_invalid", Error;
    EnginesMismatch = "engines_mismatch", Warning;
    InvalidRename = "invalid_rename", Error;
    InvalidRetirement = "invalid_retirement", Error;
    ProcessRetired = "process_retired", Warning;
    CalendarRetired = "calendar_retired", Error;

    "Agents, connections and workspaces":
    InvalidWorkingCopy = "invalid_working_copy", Error;
    UnknownRole = "unknown_role", Error;
    UnknownConnection = "unknown_connection", Warning;
    InvalidConnectionType = "invalid_connection_type", Error;
    UnknownWorkspaceType = "unknown_workspace_type", Warning;

    "Ontologies":
    KnowledgeUndeclared = "knowledge_undeclared", Warning;
    KnowledgeUnknown = "knowledge_unknown", Error;
    KnowledgeTermUnknown = "knowledge_term_unknown", Error;
    KnowledgePackKey = "knowledge_pack_key", Error;
    KnowledgeExtendsUnknown = "knowledge_extends_unknown", Error;
    KnowledgePackConflict = "knowledge_pack_conflict", Error;
    KnowledgeNotProvided = "knowledge_not_provided", Warning;

    "The declaration of settings":
    SettingsSchemaUnsupported = "settings_schema_unsupported", Error;
    SettingsDefaultMissing = "settings_default_missing", Error;
    SettingsDefaultInvalid = "settings_default_invalid", Error;
    SettingsSecretField = "settings_secret_field", Error;
    SettingsUischemaUnsupported = "settings_uischema_unsupported", Error;
    SettingsUischemaUncovered = "settings_uischema_uncovered", Warning;
    SettingsLabelMissing = "settings_label_missing", Error;

    "Dictionaries and screens":
    LocalesRequired = "locales_required", Error;
    InvalidLocales = "invalid_locales", Error;
    InvalidDefaultLocale = "invalid_default_locale", Error;
    MissingDictionary = "missing_dictionary", Error;
    InvalidDictionary = "invalid_dictionary", Error;
    UndeclaredLocale = "undeclared_locale", Error;
    InvalidMessage = "invalid_message", Error;
    MissingMessage = "missing_message", Error;
    UnusedMessage = "unused_message", Warning;
    UnknownBlock = "unknown_block", Error;
    UnknownFormat = "unknown_format", Error;
    ComponentCodeNotSupported = "component_code_not_supported", Error;
    InvalidSource = "invalid_source", Error;
    UnknownSource = "unknown_source", Error;
    UnknownView = "unknown_view", Error;
    UnknownComponent = "unknown_component", Error;
    NestedComponent = "nested_component", Error;
    UnresolvedSchemaRef = "unresolved_schema_ref", Error;
    UndeclaredPath = "undeclared_path", Error;
    AggregateOutsideMetrics = "aggregate_outside_metrics", Error;
    InvalidAggregate = "invalid_aggregate", Error;

    "Data and expressions":
    InvalidDataSchema = "invalid_data_schema", Error;
    UnresolvedDataRef = "unresolved_data_ref", Error;
    InvalidFormSchema = "invalid_form_schema", Error;
    ExpressionSyntaxError = "expression_syntax_error", Error;
    ExpressionTypeError = "expression_type_error", Error;
    ExpressionTooComplex = "expression_too_complex", Error;
    InvalidErrorBinding = "invalid_error_binding", Error;
    UnknownDataField = "unknown_data_field", Error;
    DataTypeMismatch = "data_type_mismatch", Error;
    UnknownSkillInput = "unknown_skill_input", Error;
    SkillInputTypeMismatch = "skill_input_type_mismatch", Error;
    SkillInputMissing = "skill_input_missing", Error;
    UnknownCustomField = "unknown_custom_field", Error;
    CustomFieldTypeMismatch = "custom_field_type_mismatch", Error;
    SettingsRefUnknown = "settings_ref_unknown", Error;
    SettingsRefType = "settings_ref_type", Error;
    UnwrittenDataField = "unwritten_data_field", Warning;

    "References and structure of a process":
    ProcessIdentityRequired = "process_identity_required", Error;
    ProcessOwnerMissing = "process_owner_missing", Warning;
    UnknownAgent = "unknown_agent", Error;
    UnknownEventType = "unknown_event_type", Error;
    UnknownTaskType = "unknown_task_type", Error;
    UnknownSkill = "unknown_skill", Error;
    UnknownProcess = "unknown_process", Warning;
    UnknownCalendar = "unknown_calendar", Error;
    UnknownArtifactType = "unknown_artifact_type", Warning;
    InvalidEscalation = "invalid_escalation", Error;
    MemoryCaseUndeclared = "memory_case_undeclared", Error;
    DuplicateElementId = "duplicate_element_id", Error;
    NothingToCompensate = "nothing_to_compensate", Warning;
    UnknownCompensationTarget = "unknown_compensation_target", Error;
    InvalidGovernedBy = "invalid_governed_by", Error;
    DuplicateGovernedBy = "duplicate_governed_by", Warning;
    SlaCalendarMissing = "sla_calendar_missing", Error;
    SlaCalendarWithoutHours = "sla_calendar_without_hours", Error;
    UnreachableStep = "unreachable_step", Error;
    UnreachableStage = "unreachable_stage", Error;
    UnreachableMilestone = "unreachable_milestone", Warning;
    DeadEnd = "dead_end", Error;
    InvalidMigration = "invalid_migration", Error;
    UnknownElement = "unknown_element", Error;

    "Faults that the platform accepts":
    UnheardEvent = "unheard_event", Warning;
    UnknownStage = "unknown_stage", Warning;
    UnknownMilestone = "unknown_milestone", Warning;
    UnknownField = "unknown_field", Warning;
    MilestoneMayBeUnset = "milestone_may_be_unset", Warning;
    MayBeUnset = "may_be_unset", Warning;
    FormConflictsWithType = "form_conflicts_with_type", Warning;
    UnknownFormScope = "unknown_form_scope", Warning;
    IgnoredField = "ignored_field", Warning;
    BindingLostInFork = "binding_lost_in_fork", Warning;
    InexactDuration = "inexact_duration", Warning;
    EscalationWithoutDue = "escalation_without_due", Warning;
    StepsAfterEnd = "steps_after_end", Warning;
    ValueOutsideSchema = "value_outside_schema", Warning;
    InvalidLiteral = "invalid_literal", Warning;
    UntypedNumber = "untyped_number", Warning;
    NumberPrintedWithExponent = "number_printed_with_exponent", Warning;
    SuspiciousTableCell = "suspicious_table_cell", Warning;
    MissingPermission = "missing_permission", Warning;
    UndeclaredRole = "undeclared_role", Warning;
    UntrustedExclusion = "untrusted_exclusion", Warning;
    DeprecatedGoalId = "deprecated_goal_id", Warning;
    AmbiguousScalar = "ambiguous_scalar", Warning;
    InvalidObservationSchema = "invalid_observation_schema", Warning;
    PayloadMismatch = "payload_mismatch", Warning;
    InvalidMock = "invalid_mock", Warning;
    UndiscoveredTest = "undiscovered_test", Warning;
    InvalidAllow = "invalid_allow", Warning;

    "Decision tables":
    UnknownDecisionTable = "unknown_decision_table", Error;
    UnusedDecisionTable = "unused_decision_table", Warning;
    DuplicateTableInput = "duplicate_table_input", Error;
    DuplicateTableOutput = "duplicate_table_output", Error;
    UnknownTableInput = "unknown_table_input", Error;
    UnknownTableOutput = "unknown_table_output", Error;
    InvalidTableCell = "invalid_table_cell", Error;
    TableOutputTypeMismatch = "table_output_type_mismatch", Error;
    TableOutputMissing = "table_output_missing", Error;
    TableOverlap = "table_overlap", Error;
    TableRuleUnreachable = "table_rule_unreachable", Warning;
    TableGap = "table_gap", Warning;
    TableCheckTruncated = "table_check_truncated", Warning;

    "Guards on stored documents":
    PayloadTooLarge = "payload_too_large", Error;
    PayloadTooDeep = "payload_too_deep", Error;
    InvalidJsonSchema = "invalid_json_schema", Error;
    SecretMaterialRejected = "secret_material_rejected", Error;
    SourceUnavailable = "source_unavailable", Error;
    LockMismatch = "lock_mismatch", Error;

    "Task types, artifact types, skills and rules":
    // Task types, artifact types, skills and rules
    InvalidLifecycleSchema = "invalid_lifecycle_schema", Error;
    InstructionsTooLarge = "instructions_too_large", Error;
    InvalidTaskExecution = "invalid_task_execution", Error;
    InvalidContextSchema = "invalid_context_schema", Error;
    InvalidArtifactSchema = "invalid_artifact_schema", Error;
    InvalidApprovalSchema = "invalid_approval_schema", Error;
    InvalidCompletionSchema = "invalid_completion_schema", Error;
    InvalidAcceptance = "invalid_acceptance", Error;
    InvalidAcceptanceSpec = "invalid_acceptance_spec", Error;
    DuplicateCheckKey = "duplicate_check_key", Error;
    InvalidArtifactType = "invalid_artifact_type", Error;
    InvalidSkillContract = "invalid_skill_contract", Error;
    UnsupportedSkillCondition = "unsupported_skill_condition", Error;
    InvalidRuleTrigger = "invalid_rule_trigger", Error;
    InvalidRuleCondition = "invalid_rule_condition", Error;
    InvalidRuleInterpretation = "invalid_rule_interpretation", Error;
    InvalidRuleAction = "invalid_rule_action", Error;
    RuleSkillSideEffects = "rule_skill_side_effects", Error;
    UnreachableStatus = "unreachable_status", Warning;
    DeadEndStatus = "dead_end_status", Warning;
    MissingClaimEdge = "missing_claim_edge", Warning;
    MissingReleaseEdge = "missing_release_edge", Warning;
    UnknownTaskField = "unknown_task_field", Warning;

    "Plans and replays":
    PublishedUnavailable = "published_unavailable", Error;
    ProcessVersionConflict = "process_version_conflict", Error;
    ElementKindChanged = "element_kind_changed", Error;
    ElementRemoved = "element_removed", Warning;
    MigrationRequired = "migration_required", Error;
    MigrationUnsafe = "migration_unsafe", Warning;
    MigrationSkipsWrite = "migration_skips_write", Warning;
    DataSchemaNarrowed = "data_schema_narrowed", Warning;
    RenameNotPlanned = "rename_not_planned", Warning;
    RenameTargetExists = "rename_target_exists", Error;
    RuleWorkspaceImmutable = "rule_workspace_immutable", Error;
    InvalidExport = "invalid_export", Error;
    ServerUnavailable = "server_unavailable", Error;
    ServerFinding = "server_finding", Error;
    InstanceNotReproduced = "instance_not_reproduced", Warning;

    "Scenarios":
    InvalidTest = "invalid_test", Error;
    UnknownTest = "unknown_test", Error;
    UnknownTestProcess = "unknown_test_process", Error;
    UnknownTestRule = "unknown_test_rule", Error;
    UnknownTestTaskType = "unknown_test_task_type", Error;
    UnknownTestStep = "unknown_test_step", Error;
    UnknownOpening = "unknown_opening", Error;
    UnknownPlaceholder = "unknown_placeholder", Error;
    TestFieldIgnored = "test_field_ignored", Warning;
    UnnoticedFailure = "unnoticed_failure", Warning;
    UnusedMock = "unused_mock", Warning;
    EventReachedNobody = "event_reached_nobody", Warning;
    InputNotDelivered = "input_not_delivered", Warning;
    UnmockedSkillCall = "unmocked_skill_call", Warning;

    "Exploring":
    InstanceCanFail = "instance_can_fail", Error;
    InstanceCanStall = "instance_can_stall", Error;
    InvariantBroken = "invariant_broken", Error;
    InvalidInvariant = "invalid_invariant", Error;
    CompensationCancelled = "compensation_cancelled", Warning;
    EarlyEventDropped = "early_event_dropped", Warning;
    QuorumUnreachable = "quorum_unreachable", Warning;
    NeverReached = "never_reached", Warning;
}
