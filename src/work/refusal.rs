//! Why the platform refuses an act, fails a criterion or skips a rule.

use std::fmt;

use crate::shape::words;

words! {
    /// The platform's code.
    pub enum Reason {
        // Who may
        Forbidden = "forbidden",
        NotEligible = "not_eligible",
        NotFound = "not_found",
        UnknownAgent = "unknown_agent",
        UnknownRole = "unknown_role",
        UnknownTaskType = "unknown_task_type",
        // Filing and moving tasks
        InvalidTitle = "invalid_title",
        InvalidPriority = "invalid_priority",
        CustomFieldsInvalid = "custom_fields_invalid",
        PayloadTooLarge = "payload_too_large",
        PayloadTooDeep = "payload_too_deep",
        SecretMaterialRejected = "secret_material_rejected",
        InvalidAcceptance = "invalid_acceptance",
        InvalidAcceptanceSpec = "invalid_acceptance_spec",
        DuplicateCheckKey = "duplicate_check_key",
        InvalidComment = "invalid_comment",
        StatusNotInLifecycle = "status_not_in_lifecycle",
        InvalidStatus = "invalid_status",
        InvalidTransition = "invalid_transition",
        TaskAlreadyCompleted = "task_already_completed",
        TaskCancelled = "task_cancelled",
        ApprovalRequired = "approval_required",
        TaskNotClaimable = "task_not_claimable",
        TaskAlreadyClaimed = "task_already_claimed",
        TaskNotClaimed = "task_not_claimed",
        TaskNotReady = "task_not_ready",
        VerificationPending = "verification_pending",
        InputMissing = "input_missing",
        // Artifacts
        InvalidArtifactMetadata = "invalid_artifact_metadata",
        MediaTypeNotAllowed = "media_type_not_allowed",
        ArtifactTooLarge = "artifact_too_large",
        // Gates, actions and calls
        InvalidApproval = "invalid_approval",
        ApprovalAlreadyDecided = "approval_already_decided",
        InvalidActionInput = "invalid_action_input",
        UnresolvedExpression = "unresolved_expression",
        SkillNotInvocable = "skill_not_invocable",
        InvalidSkillInputs = "invalid_skill_inputs",
        TaskTerminal = "task_terminal",
        ApprovalAlreadyUsed = "approval_already_used",
        // Criteria
        ArtifactMissing = "artifact_missing",
        ArtifactMediaType = "artifact_media_type",
        ArtifactContentMissing = "artifact_content_missing",
        NoDecision = "no_decision",
        SkillFailed = "skill_failed",
        SkillCancelled = "skill_cancelled",
        ExpectationNotMet = "expectation_not_met",
        NoResult = "no_result",
        ApprovalRejected = "approval_rejected",
        NoApprover = "no_approver",
        // Rules
        ObservationInvalid = "observation_invalid",
        RuleConditionError = "rule_condition_error",
        RuleSkillFailed = "rule_skill_failed",
        RuleForEachNotList = "rule_for_each_not_list",
        RuleForEachTooMany = "rule_for_each_too_many",
        InvalidDedupKey = "invalid_dedup_key",
        InvalidRuleField = "invalid_rule_field",
        RuleCannotCancel = "rule_cannot_cancel",
        UnknownAcceptanceCheck = "unknown_acceptance_check",
        WorkItemsRefused = "work_items_refused",
        TaskTypeNotAllowed = "task_type_not_allowed",
        InvalidRelations = "invalid_relations",
        RelationTargetNotFound = "relation_target_not_found",
        DependencyNotFound = "dependency_not_found",
        DependencyCycle = "dependency_cycle",
        DependencyRefused = "dependency_refused",
        NoBoundTask = "no_bound_task",
        BoundTaskNotFound = "bound_task_not_found",
        BoundTaskForbidden = "bound_task_forbidden",
        BoundTaskTypeNotListed = "bound_task_type_not_listed",
        AlreadyDone = "already_done",
        AlreadyClosed = "already_closed",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub reason: Reason,
    pub detail: String,
}

impl Reason {
    pub fn because(self, detail: impl ToString) -> Refusal {
        Refusal { reason: self, detail: detail.to_string() }
    }

    /// Refuses if `applies`.
    pub(super) fn when(self, applies: bool, detail: impl FnOnce() -> String) -> Result<(), Refusal> {
        if applies { Err(self.because(detail())) } else { Ok(()) }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`: {}", self.reason.name(), self.detail)
    }
}
