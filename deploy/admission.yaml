# Has the API server vouch for the submitter of each CommitRequest. The operator acts on none without it, nor once
# either object has been edited: to change one, delete it and create it again.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trueup-submitter
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [trueup.dev]
        apiVersions: ["*"]
        resources: [commitrequests]
        operations: [CREATE]
  validations:
    - expression: object.spec.submitter == request.userInfo.username
      messageExpression: "'spec.submitter must be your own user name, which is ' + request.userInfo.username"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: trueup-submitter
spec:
  policyName: trueup-submitter
  validationActions: [Deny]
