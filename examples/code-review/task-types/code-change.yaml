# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: TaskType
key: code-change
spec:
  displayName: Change the code
  instructions: Implement the design note on a branch, push it, and hand the commit in.
  lifecycleSchema:
    statuses:
      - {key: todo, category: active}
      - {key: coding, category: active}
      - {key: stuck, category: blocked}
      - {key: merged, category: terminal_success}
      - {key: dropped, category: terminal_cancelled}
    transitions:
      - {from: todo, to: [coding, stuck, merged, dropped]}
      - {from: coding, to: [todo, stuck, merged, dropped]}
      - {from: stuck, to: [todo, dropped]}
    initialStatus: todo
    claimStatus: coding
    releaseStatus: todo
  artifactSchema:
    inputs:
      - {key: design, type: design-note, from: spawned_by, required: true}
  # The merge writes to an outside system, so a person's decision comes first, under the same `when`.
  acceptance:
    - key: review
      kind: human
      description: A maintainer has reviewed the commit.
      spec: {approverRole: "role:maintainer"}
      when: ["$.task.artifact[pushed-commit].metadata.commit"]
    - key: merge
      kind: deterministic
      description: The reviewed commit is on the main branch.
      spec:
        skill: branch.merge@1
        inputs:
          branch: $.task.artifact[pushed-commit].metadata.branch!
          commit: $.task.artifact[pushed-commit].metadata.commit!
          message: "$.task.publicId: $.task.title|truncate:80"
        expect: {merged: true}
      when: ["$.task.artifact[pushed-commit].metadata.commit"]
