apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/stacks.yaml
  - crds/mirrors.yaml
  - crds/commitrequests.yaml
  - admission.yaml
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
# Build the image from the Dockerfile, push it, and name it here.
images:
  - name: trueup
    newName: registry.example.com/trueup
    newTag: 0.1.0
