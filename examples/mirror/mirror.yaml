version: 1
audit: { listen: ":9468", certificate: tls.crt, key: tls.key }
clusters:
  prod: { context: prod, auditTokenFile: audit-token }
repositories:
  infra:
    url: git@example.com:acme/infra.git
    credentials: git-secret
    committer: { name: Cluster mirror, email: mirror@example.com }
targets:
  shop:
    branch: live
    path: clusters/prod/shop
    namespaces: [shop]
    serializeNamespace: false
    prune: Always
    placement: { default: "{resource}/{name}{sensitiveSuffix}" }
    messages:
      live: |
        shop: {{ Count }} changed by {{ Author | default: "somebody" }}

        {% for resource in Resources %}- {{ resource.Operation }} {{ resource }}
        {% endfor %}
  access:
    branch: live
    path: clusters/prod/access
    rules:
      - { apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings] }
