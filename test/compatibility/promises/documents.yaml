roots:
  sent:
    (gives):
      StackStatus: =StackStatus
      ResourceStatus: =ResourceStatus
      ControllerEvent: =ControllerEvent
      Diagnostics: =Diagnostics
      News: =News
      MirrorStatus: =MirrorStatus
      RequestAnswer: =RequestAnswer
  Entry: =Entry
  Memory: =Memory
named:
  StackStatus:
    name: string
    source: string
    branch?: string
    path?: string
    health: =Health
    activity:
      - '"idle"'
      - '"queued"'
      - '"running"'
    operation?: =Operation
    observedVersion?: string
    commit?: string
    appliedCommit?: string
    counts:
      (of): Readonly
      <0>: {(of): Record, <0>: =ResourceHealth, <1>: number}
    isDriftKnown: boolean
    edition: number
    problems:
      '[]': =Diagnostic
    approval?: =Approval
    pullRequest?: string
    lastRun?: =RunSummary
    lastSyncAt?: string
    nextSyncAt?: string
    retryCount: number
    nextRetryAt?: string
  Health:
    - '"destroyed"'
    - '"suspended"'
    - '"failing"'
    - '"needs-approval"'
    - '"blocked"'
    - '"drifted"'
    - '"out-of-sync"'
    - '"healthy"'
    - '"unknown"'
  HEALTHS:
    '[]':
      - '"destroyed"'
      - '"suspended"'
      - '"failing"'
      - '"needs-approval"'
      - '"blocked"'
      - '"drifted"'
      - '"out-of-sync"'
      - '"healthy"'
      - '"unknown"'
  Operation:
    - '"request"'
    - '"change"'
    - '"retry"'
    - '"retry-sync"'
    - '"destroy"'
    - '"watch"'
    - '"routine"'
  OPERATIONS:
    '[]':
      - '"request"'
      - '"change"'
      - '"retry"'
      - '"retry-sync"'
      - '"destroy"'
      - '"watch"'
      - '"routine"'
  ResourceHealth:
    - '"failing"'
    - '"held"'
    - '"blocked"'
    - '"drifted"'
    - '"out-of-sync"'
    - '"healthy"'
  RESOURCE_HEALTHS:
    '[]':
      - '"failing"'
      - '"held"'
      - '"blocked"'
      - '"drifted"'
      - '"out-of-sync"'
      - '"healthy"'
  Diagnostic:
    severity:
      - '"error"'
      - '"warning"'
    message: string
    hint?: string
    origin?: =Origin
  Origin:
    file: string
    line: number
    column: number
  Approval:
    id: string
    since: string
    reason: string
  RunSummary:
    operation: =Operation
    cause: string
    commit?: string
    startedAt: string
    endedAt: string
    outcome:
      - '"succeeded"'
      - '"failed"'
      - '"waiting"'
      - '"refused"'
      - '"interrupted"'
    summary: string
    done:
      (of): Readonly
      <0>: {(of): Partial, <0>: {(of): Record, <0>: =Action, <1>: number}}
    captured: number
    runs:
      '[]': number
  Action:
    - '"create"'
    - '"update"'
    - '"replace"'
    - '"delete"'
    - '"adopt"'
    - '"forget"'
    - '"move"'
    - '"run"'
    - '"blocked"'
    - '"none"'
  ACTIONS:
    '[]':
      - '"create"'
      - '"update"'
      - '"replace"'
      - '"delete"'
      - '"adopt"'
      - '"forget"'
      - '"move"'
      - '"run"'
      - '"blocked"'
      - '"none"'
  ResourceStatus:
    address: string
    type: string
    target: string
    dependsOn:
      '[]': string
    onDrift: =OnDrift
    policy: =Policy
    health: =ResourceHealth
    change?: =ChangeDocument
    seen?: string
    hold?:
      until: string
      by: string
      reason?: string
    refusal?: string
    last?: =LastResult
    retry?: =Retry
  OnDrift:
    - '"revert"'
    - '"capture"'
    - '"report"'
  ON_DRIFT:
    '[]':
      - '"revert"'
      - '"capture"'
      - '"report"'
  Policy:
    - '"full-control"'
    - '"apply"'
    - '"create-only"'
    - '"observe"'
  POLICIES:
    '[]':
      - '"full-control"'
      - '"apply"'
      - '"create-only"'
      - '"observe"'
  ChangeDocument:
    address: string
    type: string
    target: string
    identity?: string
    within?: string
    action: =Action
    reason: =Reason
    detail: string
    fields:
      '[]': =FieldDocument
    drift?: =Drift
    conditional?: 'true'
    irreversible?: 'true'
    unobserved?: 'true'
    nested?:
      '[]': =NestedDocument
    hooks?:
      '[]': string
    changedAt?: string
    changedBy?: string
    origin?: =Origin
  Reason:
    - =BlockReason
    - '"agreed"'
    - '"new"'
    - '"source-changed"'
    - '"drift"'
    - '"triggered"'
    - '"propagated"'
    - '"outdated"'
    - '"check"'
    - '"previewed"'
    - '"unfinished"'
    - '"exists"'
    - '"renamed"'
    - '"undeclared"'
    - '"declared-absent"'
    - '"destroyed"'
    - '"superseded"'
    - '"gone"'
    - '"kept"'
    - '"stale"'
    - '"requested"'
    - '"manual"'
    - '"postponed"'
  BlockReason:
    - =UnobservedReason
    - '"waiting"'
    - '"dependency"'
    - '"conflict"'
    - '"held"'
    - '"protected"'
    - '"policy"'
    - '"needs-allow-delete"'
    - '"retargeted"'
    - '"managed-elsewhere"'
    - '"refused"'
    - '"invalid"'
  UnobservedReason:
    - '"no-credentials"'
    - '"no-binding"'
    - '"read-failed"'
    - '"unsupported-kind"'
    - '"filtered"'
  FieldDocument:
    path: string
    side:
      - '"source"'
      - '"live"'
      - '"both"'
    declared: =Shown
    recorded: =Shown
    live: =Shown
    written: boolean
    secret?: 'true'
    unread?: 'true'
    changedAt?: string
    changedBy?: string
  Shown:
    - =Scalar
    - '[]': =Shown
    - '*': =Shown
  Scalar:
    - 'null'
    - boolean
    - number
    - bigint
    - string
  Drift:
    - '"edited"'
    - '"deleted"'
    - '"appeared"'
    - '"stale"'
  NestedDocument:
    address: string
    action:
      - '"create"'
      - '"update"'
      - '"replace"'
      - '"delete"'
    note?: string
    fields?:
      '[]': {path: string, before: =Shown, after: =Shown}
  LastResult:
    at: string
    action: =Action
    result:
      - =Result
      - '"not-observed"'
    detail?: string
  Result:
    - '"done"'
    - '"unneeded"'
    - '"failed"'
    - '"skipped"'
    - '"postponed"'
    - '"interrupted"'
  Retry:
    operation:
      - '"retry"'
      - '"retry-sync"'
    count: number
    limit: number
    nextAt?: string
  ControllerEvent:
    <0>:
      stack: string
    <1>:
      - {type: '"status"', status: =StackStatus}
      - {type: '"dropped"'}
      - {type: '"applying"', total: number}
      - {type: '"step"', address: string, action: =Action, result?: =Result, detail?: string}
      - {type: '"notice"', level: ['"info"', '"warning"'], text: string}
      - {type: '"ended"', run: =RunSummary}
  Diagnostics:
    stacks: number
    slots: number
    running:
      '[]': =QueueEntry
    queued:
      '[]': =QueueEntry
    retries:
      '[]': {<0>: =Retry, <1>: {stack: string, address?: string}}
    totals:
      runs: number
      failures: number
      faults: number
  QueueEntry:
    stack: string
    operation: =Operation
    since: string
  News:
    event:
      - '"health"'
      - '"failure"'
      - '"drift"'
      - '"approval"'
      - '"capture"'
    stack: string
    health: =Health
    message: string
    run?: =RunSummary
    approval?:
      <0>: =StackStatus
      <1>: '"approval"'
    pullRequest?: string
  MirrorStatus:
    formatVersion: number
    ready: boolean
    branches:
      '[]': =BranchReport
    targets:
      '[]': =TargetReport
  BranchReport:
    <base 0>:
      (of): Omit
      <0>: =BranchStatus
      <1>: '"oldestUnpushed"'
    repository: string
    branch: string
    oldestUnpushedSeconds: number
    signingKey:
      - string
      - undefined
  BranchStatus:
    commits: number
    pushFailures: number
    failure:
      - string
      - undefined
    queuedBytes: number
    unpushedBytes: number
    oldestUnpushed:
      - Date
      - undefined
    tip:
      - string
      - undefined
  TargetReport:
    name: string
    state:
      - '"ready"'
      - '"reconciling"'
      - '"stalled"'
      - '"suspended"'
    reason:
      - string
      - undefined
    prune: =PruneMode
    lastResync:
      - =ResyncReport
      - undefined
    unresolvedAuthors: number
    droppedChanges: number
    templateFailures: number
    unread:
      '[]': {what: string, reason: string, expected: boolean}
    unmirrored:
      '[]': {object: string, outcome: =Outcome, reason: string}
  PruneMode:
    - '"Never"'
    - '"OnEvent"'
    - '"Always"'
  PRUNE_MODES:
    '[]':
      - '"Never"'
      - '"OnEvent"'
      - '"Always"'
  ResyncReport:
    created: number
    updated: number
    deleted: number
    skipped: number
    placementSkipped: number
    refused: number
    retained: number
    prune: =PruneMode
  Outcome:
    - <0>: =Unmirrored
      <1>: '"outcome"'
    - '"left-out"'
  Unmirrored:
    collection: =Collection
    namespace:
      - string
      - undefined
    name: string
    outcome:
      - '"skipped"'
      - '"placement-skipped"'
      - '"refused"'
      - '"retained"'
    reason: string
  Collection:
    group: string
    version: string
    resource: string
    kind: string
    isNamespaced: boolean
    namespace?: string
  RequestAnswer:
    result:
      - '"Committed"'
      - '"AlreadyPresent"'
      - '"NoOpenWindow"'
      - '"Withdrawn"'
      - '"Refused"'
    hash?: string
    reason?: string
    formatVersion: number
    target: string
    branch: string
  Entry:
    - op: '"key"'
      envelope: =Envelope
    - op: '"target"'
      name: string
      target: =TargetRecord
    - op: '"intent"'
      intent: =Intent
    - op: '"checkpoint"'
      key: string
      checkpoint: =Sealed
    - <0>: {op: '"result"', close?: string, put?: =ResourceRecord}
      <1>: =Effects
    - op: '"hold"'
      address: string
      hold?: =Hold
    - op: '"run"'
      run: =RunRecord
    - op: '"expire-run"'
      id: number
    - op: '"outputs"'
      outputs: =Sealed
    - op: '"applied"'
      revision: =Revision
    - op: '"moved"'
      to: string
    - op: '"arriving"'
      arrival: =Arrival
  Envelope:
    keyId: string
    wrapped: =Sealed
  Sealed: string
  TargetRecord:
    platform: string
    folder: string
    settings: =Sealed
  Intent:
    action:
      - '"create"'
      - '"update"'
      - '"delete"'
      - '"run"'
    record: =ResourceRecord
    writes?:
      '[]': string
    effects: =Effects
    checkpoint?: =Sealed
  ResourceRecord:
    key: string
    address: string
    type: string
    variant?: string
    target: string
    pin?: string
    identity?: string
    within?: string
    id?: string
    standing:
      - '"created"'
      - '"adopted"'
      - '"absent"'
    group?: =Group
    lifecycle?:
      (of): Partial
      <0>: =Lifecycle
    dependsOn?:
      '[]': string
    parts?:
      '[]': string
    fields:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: =FieldRecord}
    probe?: =ProbeRecord
    kept?: =Sealed
    superseded?: 'true'
    unfinished?:
      checkpoint?: =Sealed
    pruned?: 'true'
  Group:
    name: string
    scope:
      '[]': string
    pin?: string
  Lifecycle:
    onDrift: =OnDrift
    onRemove?: =OnRemove
    keepsReplaced?: boolean
    resistsDestroy?: boolean
    policy: =Policy
    protect: boolean
    ignore:
      '[]': =FieldPath
    tags:
      '[]': string
    sync?: =Sync
  OnRemove:
    - '"delete"'
    - '"keep"'
  ON_REMOVE:
    '[]':
      - '"delete"'
      - '"keep"'
  FieldPath:
    '[]': =Segment
  Segment:
    - string
    - number
    - =ItemKey
  ItemKey:
    (of): Readonly
    <0>:
      (of): Record
      <0>: string
      <1>: string
  Sync:
    <0>:
      enabled: boolean
      policy: =Policy
    <1>: =Timing
  Timing:
    - periodSeconds: number
    - schedule: string
      timezone: string
  FieldRecord:
    declared: =Stored
    live?: =Stored
    captured?:
      '[]': =Stored
  Stored:
    - (of): Exclude
      <0>: =Scalar
      <1>: bigint
    - collection: =Plain
    - exact: string
    - digest: string
      secret?: 'true'
    - unset: 'true'
  Plain:
    - =Scalar
    - =Bytes
    - '[]': =Plain
    - =PlainMap
  Bytes:
    (gives):
      sha256: string
      size: number
      constructor: {(with): {argument 1: string, argument 2: number, argument 3: {(with): {}, <result>: [{(of): AsyncIterable, <0>: Uint8Array}, {(of): Iterable, <0>: Uint8Array}]}}, <result>: unknown}
      chunks: {(with): {}, <result>: {(of): AsyncGenerator, <0>: Uint8Array}}
  PlainMap:
    '*': =Plain
  ProbeRecord:
    inputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, 'null']}
    outputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, 'null']}
  Effects:
    drop?: string
    supersede?: string
    fire?:
      '[]': string
    clear?:
      '[]': string
  Hold:
    until: string
    by: string
    reason?: string
  RunRecord:
    id: number
    command: string
    by: string
    startedAt: string
    outcome:
      - '"unfinished"'
      - '"succeeded"'
      - '"failed"'
      - '"interrupted"'
    counts:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: number}
    overwritten: number
  Revision:
    commit: string
    folder: string
  Arrival:
    from: string
    id: string
  Memory:
    version?: string
    commit?: string
    fingerprint?: string
    appliedCommit?: string
    origin?: string
    isSuspended?: boolean
    syncedAt:
      (of): Map
      <0>: string
      <1>: number
    failures:
      (of): Map
      <0>: string
      <1>: =Failure
    results:
      (of): Map
      <0>: string
      <1>: =LastResult
    refusals:
      (of): Map
      <0>: string
      <1>: string
    setback?: =Setback
    pending?: =Pending
    captured?: string
    pullRequest?: string
    activity:
      '[]': =RunSummary
  Failure:
    operation:
      <0>: =Retry
      <1>: '"operation"'
    count: number
    nextAt?: number
    rights: =Rights
    isUnread: boolean
  Rights:
    drift: =Policy
    source: =Policy
  Setback:
    operation:
      <0>: =Retry
      <1>: '"operation"'
    count: number
    nextAt?: number
    task: =Task
    problems:
      '[]': =Diagnostic
    hadOpened: boolean
  Task:
    fresh?:
      - '"change"'
      - '"sync"'
    look?: boolean
    groups?:
      '[]': string
    edited?:
      '[]': string
    retried?:
      '[]': string
    isRepeat?: boolean
  Pending:
    id: string
    since: string
    reason: string
    task: =Task
    deleted: number
