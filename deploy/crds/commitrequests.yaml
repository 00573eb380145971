# Made by: npx vitest run src/controller/operator/definitions.test.ts -u
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: commitrequests.trueup.dev
spec:
  group: trueup.dev
  scope: Namespaced
  names:
    kind: CommitRequest
    plural: commitrequests
    singular: commitrequest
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
        - name: Result
          type: string
          jsonPath: .status.result
        - name: Submitter
          type: string
          jsonPath: .status.submitter
        - name: Commit
          type: string
          jsonPath: .status.hash
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Gives a message to a Mirror's open commit, and has it pushed.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - mirrorName
                - message
                - submitter
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "cannot be changed: make a new request"
              properties:
                mirrorName:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  description: A Mirror of this namespace.
                message:
                  type: string
                  maxLength: 65536
                  pattern: \S
                submitter:
                  type: string
                  minLength: 1
                  maxLength: 512
                  description: Your user name, as `kubectl auth whoami` gives it. The API server refuses any other.
                whenNothingToCommit:
                  description: Left out, Report.
                  type: string
                  enum:
                    - Report
                    - CommitEmpty
                closeDelaySeconds:
                  description: The wait for edits on their way. Left out, 2.
                  type: integer
                  minimum: 0
                  maximum: 300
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
                result:
                  description: Left out until it has ended.
                  type: string
                hash:
                  description: The commit that was pushed.
                  type: string
                branch:
                  type: string
                submitter:
                  description: As the API server has verified it.
                  type: string
                takenAt:
                  type: string
