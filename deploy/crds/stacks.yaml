# Made by: npx vitest run src/controller/operator/definitions.test.ts -u
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stacks.trueup.dev
spec:
  group: trueup.dev
  scope: Namespaced
  names:
    kind: Stack
    plural: stacks
    singular: stack
    categories:
      - trueup
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Health
          type: string
          jsonPath: .status.health
        - name: Retries
          type: integer
          jsonPath: .status.retryCount
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
        - name: Commit
          type: string
          jsonPath: .status.appliedCommit
          priority: 1
        - name: Next retry
          type: string
          jsonPath: .status.nextRetryTime
          priority: 1
        - name: Replica
          type: string
          jsonPath: .status.replica
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A stack in a Git repository, which trueup keeps in agreement with the world.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - repo
              x-kubernetes-validations:
                - rule: "has(self.env) ? has(oldSelf.env) && self.env == oldSelf.env : !has(oldSelf.env)"
                  message: env cannot change, as the state belongs to it; make another Stack
                - rule: "has(self.stackName) ? has(oldSelf.stackName) && self.stackName == oldSelf.stackName : !has(oldSelf.stackName)"
                  message: stackName cannot change, as the state belongs to it; make another Stack
              properties:
                repo:
                  type: string
                  minLength: 1
                  description: The repository's URL.
                branch:
                  description: Left out, the repository's default branch.
                  type: string
                  minLength: 1
                path:
                  description: The stack's folder in the repository. Left out, its root.
                  type: string
                credentialsSecretRef:
                  description: A Secret with the credentials for the repository.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    namespace:
                      description: Left out, the resource's own. Another one needs the operator's leave.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                signingKeySecretRef:
                  description: A Secret whose key `ssh-privatekey` signs captures.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    namespace:
                      description: Left out, the resource's own. Another one needs the operator's leave.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                variablesFrom:
                  description: Secrets whose keys are a run's environment variables. A later one goes before an earlier one.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      namespace:
                        description: Left out, the resource's own. Another one needs the operator's leave.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                serviceAccountName:
                  description: The ServiceAccount of this namespace as which it acts in this cluster. Left out, `default`.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                kubeconfigSecretRef:
                  description: A Secret whose key `kubeconfig` or `value` is used in place of a ServiceAccount.
                  type: object
                  required:
                    - name
                  properties:
                    name:
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    namespace:
                      description: Left out, the resource's own. Another one needs the operator's leave.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                parent:
                  description: A Stack of this namespace that is ready before this one starts, and whose deletion deletes this one.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                dependsOn:
                  description: Stacks of this namespace that are ready before this one starts, and whose deletion waits for it.
                  maxItems: 64
                  type: array
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                deletionPolicy:
                  description: Whether deleting the Stack destroys what it made, as by default, or keeps that and the state.
                  type: string
                  enum:
                    - destroy
                    - keep
                file:
                  type: string
                  minLength: 1
                  description: The stack's file or folder, as -f.
                format:
                  type: string
                  minLength: 1
                  description: Read it as this format, rather than detect one.
                env:
                  type: string
                  minLength: 1
                  description: The environment, which has its own state.
                state:
                  type: string
                  minLength: 1
                  description: Where its state is, as --state.
                params:
                  type: object
                  description: Values for the stack's params.
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                onDrift:
                  type: string
                  enum:
                    - revert
                    - capture
                    - report
                  description: The default onDrift.
                onRemove:
                  type: string
                  enum:
                    - delete
                    - keep
                  description: The default onRemove.
                policy:
                  type: string
                  enum:
                    - full-control
                    - apply
                    - create-only
                    - observe
                  description: The default policy.
                interval:
                  type: string
                  description: The time from one routine sync to the next. 1m by default.
                schedule:
                  type: string
                  minLength: 1
                  description: When routine syncs start, as for cron, in place of an interval.
                timezone:
                  type: string
                  minLength: 1
                  description: The schedule's time zone. UTC by default.
                poll:
                  type: string
                  description: How often to look for a change of the source.
                watch:
                  type: boolean
                  description: Whether an edit that a platform reports starts a sync. True by default.
                syncPolicy:
                  type: string
                  enum:
                    - full-control
                    - apply
                    - create-only
                    - observe
                  description: The most that a routine sync may do.
                suspend:
                  type: boolean
                  description: Start no run.
                requireApproval:
                  type: boolean
                  description: Every plan that writes waits for approval.
                maxDeletes:
                  type: integer
                  minimum: 0
                  description: A plan that deletes or replaces more waits for approval. 10 by default.
                allowDelete:
                  type: boolean
                  description: As --allow-delete.
                adopt:
                  type: boolean
                  description: As --adopt.
                allowStale:
                  type: boolean
                  description: As --allow-stale.
                timeout:
                  type: string
                  description: The longest that one run may take. 1d by default.
                retryDelay:
                  type: string
                  description: The wait before the first retry, which doubles with each. 5m by default.
                retryLimit:
                  type: integer
                  minimum: 0
                  maximum: 30
                  description: How many retries there are. 5 by default.
                captures:
                  description: Where captured edits go.
                  type: string
                  enum:
                    - pull-request
                    - push
                pullRequests:
                  type: string
                  enum:
                    - "off"
                    - offline
                    - trust-branches
                  description: How pull requests get their plan.
                forge:
                  type: string
                  enum:
                    - github
                    - gitlab
                    - gitea
                  description: What hosts the repository, if its address does not tell.
                forgeUrl:
                  type: string
                  minLength: 1
                  description: The root of the forge's API.
                org:
                  type: string
                  minLength: 1
                  description: As --org.
                gvc:
                  type: string
                  minLength: 1
                  description: As --gvc.
                stackName:
                  type: string
                  minLength: 1
                  description: As --stack-name.
                cdkContext:
                  type: object
                  description: As --cdk-context.
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                allowUnsupportedProperties:
                  type: array
                  description: As --allow-unsupported-properties.
                  items:
                    type: string
                    pattern: ^\w+(?:::\w+)+:[\w.]+$
                allowUnsupportedTypes:
                  type: array
                  description: As --allow-unsupported-types.
                  items:
                    type: string
                    pattern: ^\w+(?:::\w+)+$
                replaceOn:
                  type: array
                  description: As --replace-on.
                  items:
                    type: string
                    pattern: ^\w+(?:::\w+)+:[\w.]+$
                forceStatefulRecreation:
                  type: boolean
                  description: As --force-stateful-recreation.
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                health:
                  type: string
                replica:
                  type: string
                  description: The one that runs it, and whose page shows it.
                commit:
                  type: string
                  description: The one that the last run read.
                appliedCommit:
                  type: string
                resources:
                  type: object
                  description: How many have each health.
                  additionalProperties:
                    type: integer
                problems:
                  type: array
                  description: What is wrong with the source, and the first resources that are not healthy.
                  items:
                    type: string
                retryCount:
                  type: integer
                nextRetryTime:
                  type: string
                  format: date-time
                lastSyncTime:
                  type: string
                  format: date-time
                  description: Up to ten minutes behind, while syncs find nothing new.
                nextSyncTime:
                  type: string
                  format: date-time
                  description: The one after lastSyncTime.
                lastResult:
                  type: object
                  properties:
                    operation:
                      type: string
                    cause:
                      type: string
                    outcome:
                      type: string
                    summary:
                      type: string
                    commit:
                      type: string
                    time:
                      type: string
                      format: date-time
                pendingPlan:
                  type: object
                  description: To approve it, set the annotation trueup.dev/approve to its id.
                  properties:
                    id:
                      type: string
                    since:
                      type: string
                      format: date-time
                    reason:
                      type: string
                    summary:
                      type: string
                    changes:
                      type: array
                      items:
                        type: string
                pullRequest:
                  type: string
                lastHandledReconcileAt:
                  type: string
