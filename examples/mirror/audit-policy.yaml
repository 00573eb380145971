# For the API server's --audit-policy-file. Only a response tells which version of an object a request made.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  # These change all the time, and are not mirrored unless a rule names them.
  - level: None
    resources:
      - { group: "", resources: [events, endpoints, pods, nodes, "*/status", serviceaccounts/token] }
      - { group: apps, resources: [replicasets, controllerrevisions, "*/status"] }
      - { group: coordination.k8s.io }
      - { group: discovery.k8s.io }
      - { group: events.k8s.io }
      - { group: authorization.k8s.io }
      - { group: authentication.k8s.io, resources: [tokenreviews] }
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
