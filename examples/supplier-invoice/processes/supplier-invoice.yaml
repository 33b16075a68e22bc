# yaml-language-server: $schema=../../../schema/object.schema.json
apiVersion: taimen.ai/v1
kind: Process
key: supplier-invoice
spec:
  version: 1
  displayName: Pay a supplier's invoice
  workspaceId: ${FINANCE_WORKSPACE_ID}
  identity: {agent: invoice-flow}
  owner: [{role: cfo}]
  calendar: berlin-office
  due: {workdays: 10, warnBefore: {workdays: 2}}
  data: {$ref: ../schemas/invoice.yaml}

  start:
    on: {observation: invoice.received}
    key: &invoice-key string(event.payload.supplier) + '/' + string(event.payload.number)
    set:
      number: string(event.payload.number)
      supplier: string(event.payload.supplier)
      amount: double(event.payload.amount)
      currency: string(event.payload.currency)
      # The platform sets actorId; a payload could name anybody.
      submittedBy: string(event.actorId)

  correlate:
    - on: {observation: invoice.withdrawn}
      key: *invoice-key
  onEvent:
    - on: {observation: invoice.withdrawn, where: "!has(data.decision)"}
      do:
        - {id: note-withdrawn, set: {decision: "'withdrawn'"}} # so that a repeat cannot cut the compensation short
        - {id: freeze, suspend: {reason: "'withdrawn by the supplier'"}}
        - {id: undo-withdrawn, compensate: all}
        - {id: close-withdrawn, complete: {outcome: withdrawn}}

  decisions:
    - id: approver
      displayName: Who approves the payment
      hitPolicy: first
      inputs:
        - {id: currency, expr: data.currency}
        - {id: amount, expr: data.amount}
      outputs: [{id: role, type: string}]
      rules:
        - {when: {currency: EUR, amount: "<=2000"}, then: {role: payables-clerk}}
        - {when: {currency: EUR, amount: "(2000..25000]"}, then: {role: controller}}
        - {when: {}, then: {role: cfo}, note: Large sums and all foreign currency}

  stages:
    - id: matching
      displayName: Match against the order
      steps:
        - id: match
          human:
            taskType: invoice-match
            title: "'Match invoice ' + data.number + ' from ' + data.supplier"
            assign: [{role: payables-clerk}]
            due: {workhours: 8, warnBefore: {workhours: 2}}
            escalations:
              - {after: due, action: remind}
              - {after: P1D, action: reassign, to: [{role: controller}]}
          output:
            as:
              matches: step.result.matches
              remark: step.result.?remark.orValue('')
              matchedBy: task.assigneeId
        - id: close-returned
          when: "!data.matches"
          complete: {outcome: returned}

    - id: approval
      displayName: Approve the payment
      entry: stage.matching.completed
      steps:
        - id: reserve
          call:
            skill: budget.reserve@1
            input: {invoice: data.number, amount: data.amount}
          onCompensate:
            - id: release
              call:
                skill: budget.release@1
                input: {reservation: compensated.result.reservation}
        - id: route
          decide: {table: approver}
          output: {as: {approverRole: step.result.role}}
        - id: sign-off
          approve:
            approvers: [{expr: "'role:' + data.approverRole"}]
            quorum: any
            separationOfDuties: "[data.submittedBy, data.matchedBy]"
            due: {workdays: 3}
            onDue: reject
          output: {as: {decision: step.result.outcome}}
        - id: decline
          when: data.decision == 'rejected'
          do:
            - {id: undo-declined, compensate: all}
            - {id: close-declined, complete: {outcome: declined}}

    - id: payment
      displayName: Pay
      entry: stage.approval.completed
      steps:
        - id: pay
          try:
            retry: {limit: 2, delay: PT15M, backoff: exponential, on: [bank_unavailable]}
            do:
              - id: transfer
                call:
                  skill: bank.transfer@1
                  input:
                    payee: data.supplier
                    amount: data.amount
                    currency: data.currency
                    purpose: "'Invoice ' + data.number"
                  timeout: PT10M
                output: {as: {transfer: step.result.transfer}}
            catch:
              - as: error
                do:
                  - {id: note-failure, set: {bankError: error.type}}
                  - {id: undo-unpaid, compensate: all}
                  - {id: close-unpaid, complete: {outcome: unpaid}}
        - id: close-paid
          complete: {outcome: paid}
