# Made by: npx vitest run src/controller/operator/definitions.test.ts -u
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: mirrors.trueup.dev
spec:
  group: trueup.dev
  scope: Namespaced
  names:
    kind: Mirror
    plural: mirrors
    singular: mirror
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
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Unmirrored
          type: integer
          jsonPath: .status.unmirroredCount
        - name: Pushed
          type: date
          jsonPath: .status.lastCommit.pushedAt
        - name: Commit
          type: string
          jsonPath: .status.lastCommit.hash
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Keeps a folder of a Git repository equal to a cluster.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - repo
                - branch
                - path
              properties:
                repo:
                  type: string
                  minLength: 1
                  maxLength: 2048
                  description: As for `git clone`.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot be changed: delete the Mirror and create it again"
                credentialsSecretRef:
                  description: A Secret with the credentials to push.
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
                  description: A Secret whose key `ssh-privatekey` signs the commits.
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
                committer:
                  type: object
                  properties:
                    name:
                      type: string
                    email:
                      type: string
                window:
                  description: The quiet that ends a commit. Left out, 5s.
                  type: string
                  pattern: ^(0s?|\d{1,5}ms|([1-9]\d{0,3}[smh]){1,3})$
                pushInterval:
                  description: The least time between two pushes. Left out, 5s.
                  type: string
                  pattern: ^(0s?|\d{1,5}ms|([1-9]\d{0,3}[smh]){1,3})$
                refreshInterval:
                  description: How often the remote's tip and the cluster's types are looked at. Left out, 30s.
                  type: string
                  pattern: ^(0s?|\d{1,5}ms|([1-9]\d{0,3}[smh]){1,3})$
                branch:
                  type: string
                  minLength: 1
                  maxLength: 2048
                  description: The branch to write to.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot be changed: delete the Mirror and create it again"
                parentBranch:
                  description: Where a new branch starts. Left out, the remote's default branch.
                  type: string
                  minLength: 1
                path:
                  type: string
                  minLength: 1
                  maxLength: 2048
                  description: The folder to write to. `.` is the repository's root.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "cannot be changed: delete the Mirror and create it again"
                namespaces:
                  description: For the rules that name none. Left out, the Mirror's own.
                  minItems: 1
                  type: array
                  items:
                    type: string
                    pattern: ^(?:\*|[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)$
                rules:
                  description: What is mirrored. Left out, what people declare.
                  minItems: 1
                  type: array
                  items:
                    type: object
                    required:
                      - resources
                    properties:
                      resources:
                        minItems: 1
                        type: array
                        items:
                          type: string
                          pattern: ^(?:\*|[a-z\d-]+)$
                      apiGroups:
                        minItems: 1
                        type: array
                        items:
                          type: string
                      apiVersions:
                        minItems: 1
                        type: array
                        items:
                          type: string
                          minLength: 1
                      operations:
                        minItems: 1
                        type: array
                        items:
                          type: string
                          enum:
                            - CREATE
                            - UPDATE
                            - DELETE
                            - "*"
                      namespaces:
                        minItems: 1
                        type: array
                        items:
                          type: string
                          pattern: ^(?:\*|[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?)$
                      scope:
                        type: string
                        enum:
                          - namespaced
                          - cluster
                prune:
                  description: Which documents are deleted. Left out, OnEvent.
                  type: string
                  enum:
                    - Never
                    - OnEvent
                    - Always
                suspend:
                  description: Writes nothing new, and neither starts nor holds up its applier.
                  type: boolean
                serializeNamespace:
                  type: boolean
                placement:
                  description: Where new objects go.
                  type: object
                  properties:
                    byType:
                      type: object
                      additionalProperties:
                        type: string
                        minLength: 1
                    default:
                      type: string
                      minLength: 1
                messages:
                  description: Liquid templates for commit messages.
                  type: object
                  properties:
                    live:
                      type: string
                    reconcile:
                      type: string
                    request:
                      type: string
                sensitive:
                  description: Types that are written only encrypted, as Secrets are.
                  type: array
                  items:
                    type: string
                    pattern: ^[a-z\d.-]*\/[a-z\d-]+$|^[a-z\d-]+$
                encryption:
                  type: object
                  properties:
                    recipients:
                      description: Public age keys.
                      minItems: 1
                      type: array
                      items:
                        type: string
                    secretRef:
                      description: A Secret with private age keys, to edit files in place.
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
                applier:
                  type: object
                  description: What applies the folder.
                  x-kubernetes-validations:
                    - rule: "has(self.stackName) ? !has(self.tool) && !has(self.name) : has(self.tool) && has(self.name)"
                      message: needs either stackName, or tool and name
                  properties:
                    stackName:
                      description: A Stack of this namespace, with which it takes turns.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    tool:
                      type: string
                      enum:
                        - flux
                        - argocd
                        - helm
                        - trueup
                    name:
                      type: string
                      minLength: 1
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
                destination:
                  description: As it first ran.
                  type: object
                  required:
                    - repository
                    - branch
                    - path
                  properties:
                    repository:
                      type: string
                    branch:
                      type: string
                    path:
                      type: string
                lastCommit:
                  type: object
                  required:
                    - hash
                    - author
                    - subject
                    - pushedAt
                  properties:
                    hash:
                      type: string
                    author:
                      type: string
                    subject:
                      type: string
                    pushedAt:
                      type: string
                retention:
                  type: object
                  required:
                    - mode
                    - retainedDocuments
                  properties:
                    mode:
                      type: string
                      enum:
                        - Never
                        - OnEvent
                        - Always
                    retainedDocuments:
                      type: integer
                unmirroredCount:
                  description: How many objects Git does not have as the cluster does.
                  type: integer
                unmirrored:
                  description: The first of them.
                  type: array
                  items:
                    type: object
                    required:
                      - object
                      - outcome
                      - reason
                    properties:
                      object:
                        type: string
                      outcome:
                        type: string
                      reason:
                        type: string
                unread:
                  description: Types that cannot be listed or watched.
                  type: array
                  items:
                    type: object
                    required:
                      - what
                      - reason
                    properties:
                      what:
                        type: string
                      reason:
                        type: string
                signingKey:
                  description: The public half.
                  type: string
