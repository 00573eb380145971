apiVersion: v1
kind: ServiceAccount
metadata:
  name: trueup
  namespace: trueup-system
---
# What it needs where the resources are.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trueup-operator
rules:
  # patch is for finalizers and spent approvals, and delete for the children of a deleted parent.
  - apiGroups: [trueup.dev]
    resources: [stacks]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [trueup.dev]
    resources: [mirrors]
    verbs: [get, list, watch, patch]
  # create is for a dry run with a false submitter, which the admission policy has to deny.
  - apiGroups: [trueup.dev]
    resources: [commitrequests]
    verbs: [get, list, watch, create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [trueup-submitter]
    verbs: [get]
  - apiGroups: [trueup.dev]
    resources: [stacks/status, mirrors/status, commitrequests/status]
    verbs: [patch]
  # It reads those that a resource names, and writes only outputs.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch, delete]
  # A run acts as an account of its own namespace. resourceNames here limits which.
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
  # To tell whether a Stack goes because its namespace or its definition does.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [stacks.trueup.dev]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trueup-operator
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trueup-operator }
subjects:
  - { kind: ServiceAccount, name: trueup, namespace: trueup-system }
---
# Its own leases, and the stacks' states and memories.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: trueup-operator
  namespace: trueup-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: trueup-operator
  namespace: trueup-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: trueup-operator }
subjects:
  - { kind: ServiceAccount, name: trueup, namespace: trueup-system }
---
# Whoever may edit a namespace can already use its Secrets and ServiceAccounts, as a resource of trueup does.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trueup-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [trueup.dev]
    resources: [stacks, mirrors, commitrequests]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trueup-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [trueup.dev]
    resources: [stacks, mirrors, commitrequests]
    verbs: [get, list, watch]
