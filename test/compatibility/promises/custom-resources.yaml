roots:
  Stack at trueup.dev/v1alpha1/stacks, spec:
    (takes):
      repo: string
      branch?: string
      path?: string
      credentialsSecretRef?: {name: string, namespace?: string}
      signingKeySecretRef?: {name: string, namespace?: string}
      variablesFrom?: {'[]': {name: string, namespace?: string}}
      serviceAccountName?: string
      kubeconfigSecretRef?: {name: string, namespace?: string}
      parent?: string
      dependsOn?: {'[]': string}
      deletionPolicy?: ['"destroy"', '"keep"']
      file?: string
      format?: string
      env?: string
      state?: string
      params?: {'*': unknown}
      onDrift?: ['"revert"', '"capture"', '"report"']
      onRemove?: ['"delete"', '"keep"']
      policy?: ['"full-control"', '"apply"', '"create-only"', '"observe"']
      interval?: string
      schedule?: string
      timezone?: string
      poll?: string
      watch?: boolean
      syncPolicy?: ['"full-control"', '"apply"', '"create-only"', '"observe"']
      suspend?: boolean
      requireApproval?: boolean
      maxDeletes?: number
      allowDelete?: boolean
      adopt?: boolean
      allowStale?: boolean
      timeout?: string
      retryDelay?: string
      retryLimit?: number
      captures?: ['"pull-request"', '"push"']
      pullRequests?: ['"off"', '"offline"', '"trust-branches"']
      forge?: ['"github"', '"gitlab"', '"gitea"']
      forgeUrl?: string
      org?: string
      gvc?: string
      stackName?: string
      cdkContext?: {'*': unknown}
      allowUnsupportedProperties?: {'[]': string}
      allowUnsupportedTypes?: {'[]': string}
      replaceOn?: {'[]': string}
      forceStatefulRecreation?: boolean
  Stack at trueup.dev/v1alpha1/stacks, status:
    (gives):
      observedGeneration?: number
      conditions?: {'[]': {type: string, status: ['"True"', '"False"', '"Unknown"'], reason: string, message: string, observedGeneration?: number, lastTransitionTime: string}}
      health?: string
      replica?: string
      commit?: string
      appliedCommit?: string
      resources?: {'*': number}
      problems?: {'[]': string}
      retryCount?: number
      nextRetryTime?: string
      lastSyncTime?: string
      nextSyncTime?: string
      lastResult?: {operation?: string, cause?: string, outcome?: string, summary?: string, commit?: string, time?: string}
      pendingPlan?: {id?: string, since?: string, reason?: string, summary?: string, changes?: {'[]': string}}
      pullRequest?: string
      lastHandledReconcileAt?: string
  Mirror at trueup.dev/v1alpha1/mirrors, spec:
    (takes):
      repo: string
      credentialsSecretRef?: {name: string, namespace?: string}
      signingKeySecretRef?: {name: string, namespace?: string}
      committer?: {name?: string, email?: string}
      window?: string
      pushInterval?: string
      refreshInterval?: string
      branch: string
      parentBranch?: string
      path: string
      namespaces?: {'[]': string}
      rules?: {'[]': {resources: {'[]': string}, apiGroups?: {'[]': string}, apiVersions?: {'[]': string}, operations?: {'[]': ['"CREATE"', '"UPDATE"', '"DELETE"', '"*"']}, namespaces?: {'[]': string}, scope?: ['"namespaced"', '"cluster"']}}
      prune?: ['"Never"', '"OnEvent"', '"Always"']
      suspend?: boolean
      serializeNamespace?: boolean
      placement?: {byType?: {'*': string}, default?: string}
      messages?: {live?: string, reconcile?: string, request?: string}
      sensitive?: {'[]': string}
      encryption?: {recipients?: {'[]': string}, secretRef?: {name: string, namespace?: string}}
      applier?: {stackName?: string, tool?: ['"flux"', '"argocd"', '"helm"', '"trueup"'], name?: string}
      serviceAccountName?: string
      kubeconfigSecretRef?: {name: string, namespace?: string}
  Mirror at trueup.dev/v1alpha1/mirrors, status:
    (gives):
      observedGeneration?: number
      conditions?: {'[]': {type: string, status: ['"True"', '"False"', '"Unknown"'], reason: string, message: string, observedGeneration?: number, lastTransitionTime: string}}
      destination?: {repository: string, branch: string, path: string}
      lastCommit?: {hash: string, author: string, subject: string, pushedAt: string}
      retention?: {mode: ['"Never"', '"OnEvent"', '"Always"'], retainedDocuments: number}
      unmirroredCount?: number
      unmirrored?: {'[]': {object: string, outcome: string, reason: string}}
      unread?: {'[]': {what: string, reason: string}}
      signingKey?: string
  CommitRequest at trueup.dev/v1alpha1/commitrequests, spec:
    (takes):
      mirrorName: string
      message: string
      submitter: string
      whenNothingToCommit?: ['"Report"', '"CommitEmpty"']
      closeDelaySeconds?: number
  CommitRequest at trueup.dev/v1alpha1/commitrequests, status:
    (gives):
      observedGeneration?: number
      conditions?: {'[]': {type: string, status: ['"True"', '"False"', '"Unknown"'], reason: string, message: string, observedGeneration?: number, lastTransitionTime: string}}
      result?: string
      hash?: string
      branch?: string
      submitter?: string
      takenAt?: string
