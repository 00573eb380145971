# It holds the states. Deleting it deletes them.
apiVersion: v1
kind: Namespace
metadata:
  name: trueup-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
