version: 1
name: sample
targets:
  it:
    type: kubernetes
    namespace: sample-namespace
resources:
  changed:
    target: it
    type: kubernetes.object
    spec:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: changed
      data:
        value: after
  cut:
    target: it
    type: kubernetes.object
    spec:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: cut
      data:
        value: made
