# One stack over AWS, Kubernetes, a host, Control Plane, Terraform and GitHub.
version: 1
name: shop

params:
  namespace: shop

targets:
  cloud: { type: aws }
  cluster: { type: kubernetes, namespace: "${{ params.namespace }}" }
  org: { type: cpln, gvc: shop }
  github: { type: github, org: acme }

include:
  backend: { path: backend/, target: cloud } # a CDK app
  jobs: { path: k8s/, target: cluster } # Kubernetes manifests
  edge: { path: cpln/, target: org } # Control Plane manifests

resources:
  # The queue's URL goes to three places.
  settings:
    type: kubernetes.object
    target: cluster
    spec:
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: settings }
      data:
        QUEUE_URL: ${{ include.backend.outputs.QueueUrl }}
        LOG_LEVEL: info

  worker-config:
    type: host.file
    spec:
      path: live/worker.conf
      templateFile: host/worker.conf

  api:
    type: cpln.workload
    target: org
    spec:
      spec:
        containers:
          - name: main
            image: //image/api:1.4
            cpu: 100m # enough outside the sales
            ports: [{ number: 8080 }]
            env:
              - name: QUEUE_URL
                value: ${{ include.backend.outputs.QueueUrl }}

  # The name of the account that Terraform makes goes to GitHub.
  deployer:
    type: terraform.workspace
    spec:
      module: ./deployer
      values:
        namespace: ${{ params.namespace }}
        owner: platform

  deploy-account:
    type: github.variable
    target: github
    spec:
      name: DEPLOY_ACCOUNT
      value: ${{ resources.deployer.outputs.account }}
      visibility: private

outputs:
  queue: ${{ include.backend.outputs.QueueUrl }}
  account: ${{ resources.deployer.outputs.account }}
