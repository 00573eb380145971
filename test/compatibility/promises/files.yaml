roots:
  trueup.yaml:
    (takes):
      $schema?: string
      version: ['1']
      name?: string
      description?: string
      plugins?: [{'[]': string}, 'null']
      params?: [{'*': unknown}, 'null']
      secrets?: [{'*': {env?: string, file?: string, command?: string, age?: string, sops?: string, key?: string}}, 'null']
      targets?: [{'*': {'*': unknown, type: string}}, 'null']
      inventory?: [[string, {'[]': string}], 'null']
      environments?: [{'*': {params?: [{'*': unknown}, 'null'], targets?: [{'*': unknown}, 'null'], inventory?: [[string, {'[]': string}], 'null']}}, 'null']
      defaults?: [{onDrift?: ['"revert"', '"capture"', '"report"'], onRemove?: ['"delete"', '"keep"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], tags?: [[{'[]': [string, number]}, {'*': [string, number, boolean]}], 'null'], sync?: {period?: string, schedule?: string, timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], enabled?: boolean}}, 'null']
      include?: [{'*': {path: string, format?: string, target?: [string, {'[]': string}, {labels: {'*': [[string, number, boolean], {'[]': [string, number, boolean]}]}}], params?: [{'*': unknown}, 'null'], stackName?: string, cdkContext?: {'*': unknown}, when?: boolean, dependsOn?: [[string, {'[]': string}], 'null'], onDrift?: ['"revert"', '"capture"', '"report"'], onRemove?: ['"delete"', '"keep"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], tags?: [[{'[]': [string, number]}, {'*': [string, number, boolean]}], 'null'], sync?: {period?: string, schedule?: string, timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], enabled?: boolean}}}, 'null']
      resources?: [{'*': {type: string, description?: string, target?: [string, {'[]': string}, {labels: {'*': [[string, number, boolean], {'[]': [string, number, boolean]}]}}], spec?: [{'*': unknown}, 'null'], overrides?: [{'*': [{'*': unknown}, 'null']}, 'null'], when?: boolean, forEach?: [number, {'[]': unknown}, {'*': unknown}], dependsOn?: [[string, {'[]': string}], 'null'], triggers?: [[string, {'[]': string}], 'null'], absent?: boolean, protect?: boolean, ignore?: [[string, {'[]': string}], 'null'], onDrift?: ['"revert"', '"capture"', '"report"'], onRemove?: ['"delete"', '"keep"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], tags?: [[{'[]': [string, number]}, {'*': [string, number, boolean]}], 'null'], sync?: {period?: string, schedule?: string, timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], enabled?: boolean}}}, 'null']
      rollout?: [{serial?: [number, string, {'[]': [number, string]}], maxFailures?: [number, string], checks?: [{'[]': [string, {name?: string, command: string, timeout?: [number, string], retries?: number, interval?: [number, string], target?: [string, {'[]': string}, {labels: {'*': [[string, number, boolean], {'[]': [string, number, boolean]}]}}]}]}, 'null']}, 'null']
      rules?: [{'*': {description?: string, condition: string, given?: [{'*': unknown}, 'null'], scope?: [{types?: [string, {'[]': string}], tags?: [string, {'[]': string}], targets?: [string, {'[]': string}]}, 'null'], severity?: ['"error"', '"warning"', '"info"'], message: string, hint?: string}}, 'null']
      lint?: [{enforce?: boolean, severity?: [{'*': ['"error"', '"warning"', '"info"', '"off"']}, 'null']}, 'null']
      outputs?: [{'*': unknown}, 'null']
      moved?: [{'[]': {from: string, to: string}}, 'null']
      state?: [{type?: ['"local"', '"s3"', '"kubernetes"'], bucket?: string, prefix?: string, region?: string, profile?: string, roleArn?: string, endpoint?: string, namespace?: string, name?: string, context?: string, kubeconfig?: string, lockSeconds?: number}, 'null']
  the config of serve:
    (takes):
      version: ['1']
      defaults?: {repo?: string, branch?: string, path?: string, credentials?: string, signingKey?: string, variables?: {'*': [string, {file: string}, 'null']}, file?: string, format?: string, env?: string, state?: string, params?: {'*': unknown}, onDrift?: ['"revert"', '"capture"', '"report"'], onRemove?: ['"delete"', '"keep"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], interval?: string, schedule?: string, timezone?: string, poll?: string, watch?: boolean, syncPolicy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], suspend?: boolean, requireApproval?: boolean, maxDeletes?: number, allowDelete?: boolean, adopt?: boolean, allowStale?: boolean, timeout?: string, retryDelay?: string, retryLimit?: number, captures?: ['"pull-request"', '"push"', '"commit"', '"files"'], pullRequests?: ['"off"', '"offline"', '"trust-branches"'], forge?: ['"github"', '"gitlab"', '"gitea"'], forgeUrl?: string, org?: string, gvc?: string, stackName?: string, cdkContext?: {'*': unknown}, allowUnsupportedProperties?: {'[]': string}, allowUnsupportedTypes?: {'[]': string}, replaceOn?: {'[]': string}, forceStatefulRecreation?: boolean}
      stacks: {'*': {repo?: string, branch?: string, path?: string, credentials?: string, signingKey?: string, variables?: {'*': [string, {file: string}, 'null']}, file?: string, format?: string, env?: string, state?: string, params?: {'*': unknown}, onDrift?: ['"revert"', '"capture"', '"report"'], onRemove?: ['"delete"', '"keep"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], interval?: string, schedule?: string, timezone?: string, poll?: string, watch?: boolean, syncPolicy?: ['"full-control"', '"apply"', '"create-only"', '"observe"'], suspend?: boolean, requireApproval?: boolean, maxDeletes?: number, allowDelete?: boolean, adopt?: boolean, allowStale?: boolean, timeout?: string, retryDelay?: string, retryLimit?: number, captures?: ['"pull-request"', '"push"', '"commit"', '"files"'], pullRequests?: ['"off"', '"offline"', '"trust-branches"'], forge?: ['"github"', '"gitlab"', '"gitea"'], forgeUrl?: string, org?: string, gvc?: string, stackName?: string, cdkContext?: {'*': unknown}, allowUnsupportedProperties?: {'[]': string}, allowUnsupportedTypes?: {'[]': string}, replaceOn?: {'[]': string}, forceStatefulRecreation?: boolean}}
  the config of a mirror:
    (takes):
      version: ['1']
      server?: {listen?: string, certificate?: string, key?: string}
      audit?: {listen: string, certificate: string, key: string, nameClaim?: string, emailClaim?: string}
      clusters?: {'*': {context?: string, kubeconfig?: string, auditTokenFile?: string}}
      repositories: {'*': {url: string, credentials?: string, committer?: {name?: string, email?: string}, signingKey?: string, generateSigningKey?: boolean, window?: unknown, pushInterval?: unknown, refreshInterval?: unknown, bufferBytes?: number, messages?: unknown}}
      targets: {'*': {cluster?: string, repository?: string, branch: string, parentBranch?: string, path: string, namespaces?: {'[]': string}, rules?: {'[]': {resources: {'[]': string}, apiGroups?: {'[]': string}, apiVersions?: {'[]': string}, operations?: {'[]': ['"CREATE"', '"UPDATE"', '"DELETE"', '"*"']}, namespaces?: {'[]': string}, scope?: ['"namespaced"', '"cluster"']}}, prune?: ['"Never"', '"OnEvent"', '"Always"'], suspend?: boolean, serializeNamespace?: boolean, placement?: {byType?: {'*': string}, default?: string}, messages?: {live?: string, reconcile?: string, request?: string}, encryption?: {recipients?: {'[]': string}, identityFile?: string}, sensitive?: {'[]': string}, applier?: {tool: ['"flux"', '"argocd"', '"helm"', '"trueup"'], name: string}}}
  ComponentClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      owner: string
      platformOwner?: string
      maintainedBy?: [{'[]': string}, 'null']
      system?: string
      subComponentOf?: string
      providesApis?: [[{'[]': {name: string, definitionfile: string, type: string}}, {'*': {name?: string, definitionfile: string, type: string}}], 'null']
      consumesApis?: [{'[]': string}, 'null']
      providers: {github?: {name: string, org: string, visibility: ['"private"', '"public"', '"internal"'], description?: string, topics?: {'[]': string}, allowMergeCommit?: boolean, allowSquashMerge?: boolean, allowRebaseMerge?: boolean, allowAutoMerge?: boolean, allowUpdateBranch?: boolean, deleteBranchOnMerge?: boolean, hasIssues?: boolean, hasWiki?: boolean, hasDiscussions?: boolean, archived?: boolean, autoInit?: boolean, archiveOnDestroy?: boolean, additionalBranches?: [{'[]': {name: string, orphan?: boolean}}, 'null'], labels?: [{'[]': {name: string, color: [string, number], description?: string}}, 'null'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string, technology?: {stack?: string, version?: [string, number, boolean]}, branchStrategy: {name: string, defaultBranch?: string}, actions?: {oidc?: {useDefault?: boolean, includeClaimKeys?: {'[]': string}}}, vars?: {actions?: [{'[]': {name: string, value: [string, number, boolean]}}, 'null']}, secrets?: {actions?: [{'[]': {name: string, value: string}}, 'null'], codespaces?: [{'[]': {name: string, value: string}}, 'null'], dependabot?: [{'[]': {name: string, value: string}}, 'null']}, pages?: {buildType?: ['"legacy"', '"workflow"'], cname?: string, source?: {branch: string, path?: ['"/"', '"/docs"']}}, features?: [{'[]': {name: string}}, 'null'], orgPermissions?: ['"none"', '"view"', '"contribute"'], additionalRules?: [{'[]': {path: string, owners: {'[]': string}}}, 'null'], overrides?: [{additionalAdmins?: [{'[]': string}, 'null'], additionalMaintainers?: [{'[]': string}, 'null'], additionalWriters?: [{'[]': string}, 'null'], additionalReaders?: [{'[]': string}, 'null'], additionalCodeownersRules?: [{'[]': {path: string, owners: {'[]': string}}}, 'null'], spec?: [{actions?: {oidc?: {useDefault?: boolean, includeClaimKeys?: {'[]': string}}}, pages?: {buildType?: ['"legacy"', '"workflow"'], cname?: string, source?: {branch: string, path?: ['"/"', '"/docs"']}}, branchProtections?: [{'[]': {branch: string, statusChecks?: {'[]': string}, requiredReviewersCount?: number, requiredCodeownersReviewers?: boolean, enforceAdmins?: boolean, requireSignedCommits?: boolean, requireConversationResolution?: boolean}}, 'null'], permissions?: [{'[]': {role: string, team?: string, collaborator?: string}}, 'null'], repo?: {description?: string, topics?: {'[]': string}, allowMergeCommit?: boolean, allowSquashMerge?: boolean, allowRebaseMerge?: boolean, allowAutoMerge?: boolean, allowUpdateBranch?: boolean, deleteBranchOnMerge?: boolean, hasIssues?: boolean, hasWiki?: boolean, hasDiscussions?: boolean, archived?: boolean, autoInit?: boolean, archiveOnDestroy?: boolean, additionalBranches?: [{'[]': {name: string, orphan?: boolean}}, 'null'], labels?: [{'[]': {name: string, color: [string, number], description?: string}}, 'null'], visibility?: ['"private"', '"public"', '"internal"'], defaultBranch?: string, codeowners?: string}}, 'null']}, 'null']}, catalog?: unknown}
  GroupClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      members?: [{'[]': string}, 'null']
      parent?: string
      children?: [{'[]': string}, 'null']
      providers: {github?: {name: string, org: string, privacy: ['"closed"', '"secret"'], description?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}, catalog?: unknown}
  UserClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      providers: {github?: {name: string, org: string, role: ['"admin"', '"member"'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}, catalog?: unknown}
  SystemClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      domain?: string
      owner?: string
      providers: {catalog?: unknown}
  DomainClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      owner: string
      providers: {catalog?: unknown}
  TFWorkspaceClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      owner: string
      system?: string
      resourceType?: string
      providers: {catalog?: unknown, terraform: {name: string, source: ['"Inline"', '"Remote"', '"inline"', '"remote"'], module?: string, values: [{'*': unknown}, 'null'], context: {providers: {'[]': {name: string}}, backend?: {name: string}}, files?: [{'[]': {source: string, destination: string}}, 'null'], valuesSchema?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string, variants?: [{'[]': {name: string, overrides: {values?: unknown, context?: unknown, files?: unknown, valuesSchema?: unknown, policy?: unknown, sync?: unknown, tfStateKey?: unknown, source?: unknown, module?: unknown, name?: unknown}}}, 'null']}}
  SecretsClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      owner: string
      system?: string
      providers: {catalog?: unknown, external_secrets: {name: string, secretStore: {name: string, kind?: ['"SecretStore"', '"ClusterSecretStore"']}, externalSecrets?: {refreshInterval?: string, secrets: {'[]': {secretName: string, remoteRef?: string}}}, pushSecrets?: [{'[]': {secretName: string, generator: {name: string, kind?: string, apiVersion?: string, outputKey?: string, conversionStrategy?: string}, refreshInterval?: string, updatePolicy?: string, deletionPolicy?: string, conversionStrategy?: string, data?: unknown, template?: unknown}}, 'null'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}}
  OrgWebhookClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      owner: string
      system?: string
      providers: {github?: {name: string, orgName: string, webhook: {url: string, contentType: ['"json"', '"form"'], events: {'[]': string}, secretRef: string, active?: boolean}, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}, catalog?: unknown}
  OrgSettingsClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      providers: {github?: {billing_email: string, name: string, description?: string, company?: string, email?: string, blog?: string, location?: string, twitter_username?: string, secret_scanning_push_protection_custom_link?: string, default_repository_permission?: ['"none"', '"read"', '"write"', '"admin"'], has_organization_projects?: boolean, has_repository_projects?: boolean, members_can_create_repositories?: boolean, members_can_create_public_repositories?: boolean, members_can_create_private_repositories?: boolean, members_can_create_internal_repositories?: boolean, members_can_create_pages?: boolean, members_can_create_public_pages?: boolean, members_can_create_private_pages?: boolean, members_can_fork_private_repositories?: boolean, web_commit_signoff_required?: boolean, deploy_keys_enabled_for_repositories?: boolean, advanced_security_enabled_for_new_repositories?: boolean, dependabot_alerts_enabled_for_new_repositories?: boolean, dependabot_security_updates_enabled_for_new_repositories?: boolean, dependency_graph_enabled_for_new_repositories?: boolean, secret_scanning_enabled_for_new_repositories?: boolean, secret_scanning_push_protection_enabled_for_new_repositories?: boolean, secret_scanning_push_protection_custom_link_enabled?: boolean, org: string, actions_variables?: [{'[]': {name: string, value: [string, number, boolean], visibility: ['"all"', '"private"', '"selected"'], selected_repositories?: [{'[]': string}, 'null']}}, 'null'], policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}, catalog?: unknown}
  ArgoDeployClaim:
    (takes):
      kind: string
      apiVersion?: unknown
      name: string
      description?: string
      type?: string
      lifecycle?: string
      version?: [string, number, boolean]
      annotations?: [{'*': [string, number, boolean]}, 'null']
      profile?: [{displayName?: string, email?: string, picture?: string}, 'null']
      system?: string
      project?: string
      providers: {catalog?: unknown, argocd: {name: string, project?: string, chart?: {name: string, version: [string, number, boolean], source: string, oci?: boolean}, values?: [{'[]': {source: string, paths: {'[]': string}, revision: [string, number, boolean]}}, 'null'], destination?: {namespace?: string, server?: string, name?: string}, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"'], sync?: {enabled: boolean, period?: string, schedule?: string, schedule_timezone?: string, policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"', '"create-update-only"', '"observe-only"']}, tfStateKey?: string}}
  a target of type host:
    (takes):
      connection?: ['"ssh"', '"local"']
      address?: string
      user?: string
      port?: number
      sudo?: boolean
      jump?: string
      sshConfig?: string
      identityFile?: string
      labels?: {'*': [[string, number, boolean], {'[]': [string, number, boolean]}]}
  host.file:
    (takes):
      path: string
      content?: [string, number, boolean, unknown]
      owner?: [string, number]
      group?: [string, number]
      mode?: [string, number]
      validate?: string
      recursive?: boolean
      sudo?: boolean
  the outputs of host.file:
    (gives):
      path: unknown
      sha256: unknown
  host.directory:
    (takes):
      path: string
      owner?: [string, number]
      group?: [string, number]
      mode?: [string, number]
      recursive?: boolean
      sudo?: boolean
  the outputs of host.directory:
    (gives):
      path: unknown
  host.symlink:
    (takes):
      path: string
      target?: string
      owner?: [string, number]
      group?: [string, number]
      sudo?: boolean
  the outputs of host.symlink:
    (gives):
      path: unknown
  host.task:
    (takes):
      command: string
      check?: string
      inputs?: {'[]': string}
      outputs?: {'[]': string}
      cwd?: string
      env?: {'*': [string, number, boolean]}
      shell?: ['"sh"', '"bash"']
      timeout?: [number, string]
      retries?: number
      interval?: [number, string]
      manual?: boolean
      sudo?: boolean
  the outputs of host.task:
    (gives):
      stdout: unknown
  host.package:
    (takes):
      name: string
      manager?: ['"apt"', '"dnf"', '"apk"', '"cargo"', '"uv"', '"brew"']
      version?: [string, number]
      source?: string
      sudo?: boolean
  the outputs of host.package:
    (gives):
      version: unknown
  host.line:
    (takes):
      path: string
      line?: string
      match?: string
      block?: string
      name?: string
      comment?: string
      after?: string
      before?: string
      create?: boolean
      validate?: string
      sudo?: boolean
  the outputs of host.line:
    (gives): {}
  host.user:
    (takes):
      name: string
      uid?: [number, string]
      group?: [string, number]
      groups?: {'[]': string}
      createGroups?: boolean
      shell?: string
      home?: string
      comment?: string
      system?: boolean
      removeHome?: boolean
      sudo?: boolean
  the outputs of host.user:
    (gives):
      name: unknown
      uid: unknown
      gid: unknown
      home: unknown
  host.group:
    (takes):
      name: string
      gid?: [number, string]
      system?: boolean
      sudo?: boolean
  the outputs of host.group:
    (gives):
      name: unknown
      gid: unknown
  host.authorizedKey:
    (takes):
      user: string
      key: string
      sudo?: boolean
  the outputs of host.authorizedKey:
    (gives):
      fingerprint: unknown
  host.authorizedKeys:
    (takes):
      user: string
      keys?: {'[]': string}
      sudo?: boolean
  the outputs of host.authorizedKeys:
    (gives): {}
  host.cron:
    (takes):
      name: string
      user?: string
      schedule?: string
      command?: string
      enabled?: boolean
      sudo?: boolean
  the outputs of host.cron:
    (gives): {}
  host.service:
    (takes):
      name: string
      running?: boolean
      enabled?: boolean
      masked?: boolean
      onTrigger?: ['"restart"', '"reload"']
      sudo?: boolean
  the outputs of host.service:
    (gives): {}
  host.mount:
    (takes):
      path: string
      source?: string
      fstype?: string
      options?: string
      mounted?: boolean
      fstab?: [boolean, ['"keep"']]
      sudo?: boolean
  the outputs of host.mount:
    (gives):
      path: unknown
  host.firewall:
    (takes):
      port: [number, string]
      protocol?: ['"tcp"', '"udp"', '"any"']
      action?: ['"allow"', '"deny"', '"reject"', '"limit"']
      from?: string
      comment?: string
      enable?: boolean
      sudo?: boolean
  the outputs of host.firewall:
    (gives): {}
  host.sysctl:
    (takes):
      name: string
      value?: [number, unknown, string]
      file?: string
      sudo?: boolean
  the outputs of host.sysctl:
    (gives): {}
  host.download:
    (takes):
      path: string
      url?: string
      github?: {repo: string, tag?: string, asset?: string, api?: string}
      checksum?: string
      extract?: string
      unpack?: boolean
      strip?: number
      owner?: [string, number]
      group?: [string, number]
      mode?: [string, number]
      token?: string
      headers?: {'*': string}
      sudo?: boolean
  the outputs of host.download:
    (gives):
      path: unknown
      sha256: unknown
  host.container:
    (takes):
      name: string
      image?: string
      runtime?: ['"docker"', '"podman"']
      command?: [string, {'[]': [string, number, boolean]}]
      env?: {'*': [string, number, boolean]}
      ports?: {'[]': [string, number]}
      volumes?: {'[]': string}
      restart?: string
      network?: string
      user?: [string, number]
      labels?: {'*': [string, number, boolean]}
      running?: boolean
      sudo?: boolean
  the outputs of host.container:
    (gives):
      id: unknown
  host.build:
    (takes):
      command: string
      artifact: string
      inputs?: {'[]': string}
      cwd?: string
      env?: {'*': [string, number, boolean]}
      timeout?: [number, string]
      sudo?: boolean
  the outputs of host.build:
    (gives):
      path: unknown
      sha256: unknown
      content: unknown
  a target of type kubernetes:
    (takes):
      context?: string
      kubeconfig?: string
      namespace?: string
      server?: string
      certificateAuthority?: string
      token?: string
      clientCertificate?: string
      clientKey?: string
      controllers?: {'[]': string}
  kubernetes.object:
    (takes):
      '*': unknown
      apiVersion: string
      kind: string
      metadata: {'*': unknown, name: string, namespace?: [[string, ['""']], 'null']}
  the outputs of kubernetes.object:
    (gives):
      name: unknown
      namespace: unknown
      uid: unknown
      spec: unknown
      status: unknown
  kubernetes.secretKey:
    (takes):
      name: string
      namespace?: string
      key: string
  the outputs of kubernetes.secretKey:
    (gives):
      value: unknown
  a target of type aws:
    (takes):
      region?: string
      account?: [string, number]
      profile?: string
      roleArn?: string
      externalId?: string
      endpoint?: string
  a target of type cpln:
    (takes):
      org?: string
      gvc?: string
      endpoint?: string
      token?: string
      profile?: string
  cpln.org:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"org"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.org:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.agent:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      kind?: ['"agent"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.agent:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
      bootstrap: unknown
  cpln.auditctx:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      kind?: ['"auditctx"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.auditctx:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.secret:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      type?: [string, 'null']
      data?: [[string, {'*': unknown}], 'null']
      kind?: ['"secret"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.secret:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.cloudaccount:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      provider?: [string, 'null']
      data?: [[string, {'*': unknown}], 'null']
      kind?: ['"cloudaccount"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.cloudaccount:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.location:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      provider?: [string, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"location"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.location:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.mk8s:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"mk8s"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.mk8s:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.image:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      kind?: ['"image"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.image:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.user:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      kind?: ['"user"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.user:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.serviceaccount:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      kind?: ['"serviceaccount"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.serviceaccount:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.group:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      memberLinks?: [{'[]': unknown}, 'null']
      memberQuery?: [{'*': unknown}, 'null']
      identityMatcher?: [{'*': unknown}, 'null']
      kind?: ['"group"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.group:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.gvc:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"gvc"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.gvc:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.identity:
    (takes):
      name?: string
      gvc?: [[string, {name: string}], 'null']
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      aws?: [{'*': unknown}, 'null']
      azure?: [{'*': unknown}, 'null']
      gcp?: [{'*': unknown}, 'null']
      ngs?: [{'*': unknown}, 'null']
      networkResources?: [{'[]': unknown}, 'null']
      nativeNetworkResources?: [{'[]': unknown}, 'null']
      memcacheAccess?: [{'[]': unknown}, 'null']
      spicedbAccess?: [{'[]': unknown}, 'null']
      kind?: ['"identity"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.identity:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.volumeset:
    (takes):
      name?: string
      gvc?: [[string, {name: string}], 'null']
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"volumeset"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.volumeset:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.dbcluster:
    (takes):
      name?: string
      gvc?: [[string, {name: string}], 'null']
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"dbcluster"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.dbcluster:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.workload:
    (takes):
      name?: string
      gvc?: [[string, {name: string}], 'null']
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"workload"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.workload:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
      endpoint: unknown
  cpln.policy:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      targetKind?: [string, 'null']
      target?: [string, 'null']
      targetLinks?: [{'[]': unknown}, 'null']
      targetQuery?: [{'*': unknown}, 'null']
      bindings?: [{'[]': unknown}, 'null']
      kind?: ['"policy"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.policy:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.ipset:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"ipset"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.ipset:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  cpln.domain:
    (takes):
      name?: string
      description?: [string, 'null']
      tags?: [{'*': [string, number, boolean, 'null']}, 'null']
      spec?: [{'*': unknown}, 'null']
      kind?: ['"domain"']
      org?: unknown
      id?: unknown
      version?: unknown
      created?: unknown
      lastModified?: unknown
      links?: unknown
      status?: unknown
      health?: unknown
      alias?: unknown
      origin?: unknown
      keys?: unknown
      region?: unknown
      repository?: unknown
      tag?: unknown
      manifest?: unknown
      digest?: unknown
      email?: unknown
      idp?: unknown
  the outputs of cpln.domain:
    (gives):
      name: unknown
      link: unknown
      id: unknown
      status: unknown
  a target of type github:
    (takes):
      org: string
      url?: string
      token?: string
      app?: {id: [string, number], privateKey: string, installationId?: [string, number]}
      writePause?: [string, ['0']]
  github.repository:
    (takes):
      name: string
      description?: string
      homepage?: string
      visibility?: ['"private"', '"public"', '"internal"']
      topics?: {'[]': string}
      allowMergeCommit?: boolean
      allowSquashMerge?: boolean
      allowRebaseMerge?: boolean
      allowAutoMerge?: boolean
      allowUpdateBranch?: boolean
      deleteBranchOnMerge?: boolean
      hasIssues?: boolean
      hasWiki?: boolean
      hasDiscussions?: boolean
      hasProjects?: boolean
      isTemplate?: boolean
      archived?: boolean
      autoInit?: boolean
      archiveOnDestroy?: boolean
      defaultBranch?: string
      branches?: {'*': ['"default"', '"orphan"']}
      protections?: {'*': [{statusChecks?: {'[]': string}, requiredReviewersCount?: number, requiredCodeownersReviewers?: boolean, enforceAdmins?: boolean, requireSignedCommits?: boolean, requireConversationResolution?: boolean}, 'null']}
      teams?: {'*': string}
      collaborators?: {'*': string}
      exclusive?: boolean
      labels?: {'*': {color: string, description?: string}}
      pages?: {buildType?: ['"legacy"', '"workflow"'], cname?: string, source?: {branch: string, path?: ['"/"', '"/docs"']}}
      variables?: {'*': [string, number, boolean]}
      secrets?: {'*': [string, number, boolean]}
      codespacesSecrets?: {'*': [string, number, boolean]}
      dependabotSecrets?: {'*': [string, number, boolean]}
      oidc?: {useDefault?: boolean, includeClaimKeys?: {'[]': string}}
      files?: {'*': string}
      codeowners?: string
  the outputs of github.repository:
    (gives):
      id: unknown
      fullName: unknown
      url: unknown
  github.team:
    (takes):
      name: string
      description?: string
      privacy?: ['"closed"', '"secret"']
      parent?: [string, 'null']
      members?: {'*': ['"member"', '"maintainer"']}
      exclusive?: boolean
      ignoreRoles?: boolean
  the outputs of github.team:
    (gives):
      id: unknown
      slug: unknown
  github.membership:
    (takes):
      login: string
      role?: ['"member"', '"admin"']
  the outputs of github.membership:
    (gives):
      state: unknown
  github.organization:
    (takes):
      billing_email?: string
      name?: string
      description?: string
      company?: string
      email?: string
      blog?: string
      location?: string
      twitter_username?: string
      secret_scanning_push_protection_custom_link?: string
      default_repository_permission?: ['"none"', '"read"', '"write"', '"admin"']
      has_organization_projects?: boolean
      has_repository_projects?: boolean
      members_can_create_repositories?: boolean
      members_can_create_public_repositories?: boolean
      members_can_create_private_repositories?: boolean
      members_can_create_internal_repositories?: boolean
      members_can_create_pages?: boolean
      members_can_create_public_pages?: boolean
      members_can_create_private_pages?: boolean
      members_can_fork_private_repositories?: boolean
      web_commit_signoff_required?: boolean
      deploy_keys_enabled_for_repositories?: boolean
      advanced_security_enabled_for_new_repositories?: boolean
      dependabot_alerts_enabled_for_new_repositories?: boolean
      dependabot_security_updates_enabled_for_new_repositories?: boolean
      dependency_graph_enabled_for_new_repositories?: boolean
      secret_scanning_enabled_for_new_repositories?: boolean
      secret_scanning_push_protection_enabled_for_new_repositories?: boolean
      secret_scanning_push_protection_custom_link_enabled?: boolean
  the outputs of github.organization:
    (gives): {}
  github.variable:
    (takes):
      name: string
      value: [string, number, boolean]
      visibility: ['"all"', '"private"', '"selected"']
      repositories?: {'[]': string}
  the outputs of github.variable:
    (gives): {}
  github.webhook:
    (takes):
      url: string
      events: {'[]': string}
      contentType?: ['"json"', '"form"']
      secret?: string
      active?: boolean
      insecureSsl?: boolean
  the outputs of github.webhook:
    (gives):
      id: unknown
  a target of type terraform:
    (takes): {}
  terraform.workspace:
    (takes):
      inline?: string
      module?: string
      version?: string
      root?: string
      values?: [{'*': unknown}, 'null']
      varFiles?: {'[]': string}
      files?: {'*': string}
      providers?: {'*': [{source?: string, version?: string, config?: {'*': unknown}}, 'null']}
      backend?: {type?: string, config?: {'*': unknown}}
      workspace?: string
      stateKey?: string
      env?: {'*': string}
      gitTokens?: {'*': string}
      binary?: string
  the outputs of terraform.workspace:
    (gives):
      '*': unknown
