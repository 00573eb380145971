# trueup serve --config serve.yaml
version: 1
defaults:
  repo: git@example.com:acme/infra.git
  branch: main
  interval: 5m
  onDrift: capture
  forge: gitea
stacks:
  shop/staging:
    path: shop
    env: staging
    onDrift: revert
  shop/prod:
    path: shop
    env: prod
    requireApproval: true
    params: { replicas: 3 }
    variables:
      KUBECONFIG: /etc/trueup/prod.kubeconfig
  # Commits are applied at once. Drift is only looked for, on working days.
  network:
    path: aws
    file: network.yaml
    schedule: 0 7 * * 1-5
    timezone: Europe/Madrid
    syncPolicy: observe
    maxDeletes: 0
    variables:
      AWS_PROFILE: network
