roots:
  exports:
    - '"."'
    - '"./conformance"'
    - '"./plugin"'
    - '"./stack"'
  trueup:
    Diagnostic: =Diagnostic
    Origin: =Origin
    AppliedChangeDocument: =AppliedChangeDocument
    ApplyDocument: =ApplyDocument
    CaptureDocument: =CaptureDocument
    ChangeDocument: =ChangeDocument
    FieldDocument: =FieldDocument
    Finding: =Finding
    PlanDocument: =PlanDocument
    StackDocument: =StackDocument
    Action: =Action
    Reason: =Reason
    apply:
      (gives): =apply
    capture:
      (gives): =capture
    drift:
      (gives): =drift
    load:
      (gives): =load
    plan:
      (gives): =plan
    TrueupError:
      (gives): =TrueupError
    ApplyOptions: =ApplyOptions
    Approval: =Approval
    CaptureOptions: =CaptureOptions
    CaptureResult: =CaptureResult
    DriftOptions: =DriftOptions
    PlanOptions: =PlanOptions
    RunEvent: =RunEvent
    StackOptions: =StackOptions
  trueup/conformance:
    Check: =Check
    FormatFixture: =FormatFixture
    formatChecks:
      (gives): =formatChecks
    ObjectFixture: =ObjectFixture
    objectTypeChecks:
      (gives): =objectTypeChecks
    TaskFixture: =TaskFixture
    taskTypeChecks:
      (gives): =taskTypeChecks
    toolkit:
      (gives): =toolkit
  trueup/plugin:
    Address:
      (gives): =Address
    Bytes:
      (gives): =Bytes
    Content: =Content
    Context: =Context
    SourceFiles: =SourceFiles
    Diagnostic: =Diagnostic
    Origin: =Origin
    FieldPath: =FieldPath
    Declaration: =Declaration
    Edit: =Edit
    EditRequest: =EditRequest
    Format: =Format
    LoadRequest: =LoadRequest
    Proposal: =Proposal
    Site: =Site
    Source: =Source
    TargetDeclaration: =TargetDeclaration
    Need: =Need
    Connection: =Connection
    Inquiry: =Inquiry
    Platform: =Platform
    Sighting: =Sighting
    Target: =Target
    Watch: =Watch
    WatchedObject: =WatchedObject
    Watching: =Watching
    WatchListener: =WatchListener
    Contribution: =Contribution
    Plugin: =Plugin
    Toolkit: =Toolkit
    Absent: =Absent
    CreateRequest: =CreateRequest
    DeleteRequest: =DeleteRequest
    FieldTraits: =FieldTraits
    Handle: =Handle
    NotObserved: =NotObserved
    ObjectType: =ObjectType
    Observation: =Observation
    Operation: =Operation
    Present: =Present
    Probe: =Probe
    Ran: =Ran
    ReadRequest: =ReadRequest
    ResourceType: =ResourceType
    Setting: =Setting
    TaskType: =TaskType
    UpdateRequest: =UpdateRequest
    Written: =Written
    Deferred:
      (gives): =Deferred
    Plain: =Plain
    PlainMap: =PlainMap
    Secret:
      (gives): =Secret
    Value: =Value
    ValueMap: =ValueMap
  a plug-in:
    (takes): =Plugin
named:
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
  AppliedChangeDocument:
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
    result?: =Result
    error?: string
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
  Result:
    - '"done"'
    - '"unneeded"'
    - '"failed"'
    - '"skipped"'
    - '"postponed"'
    - '"interrupted"'
  ApplyDocument:
    formatVersion: number
    stack: string
    environment:
      - string
      - 'null'
    status:
      - '"succeeded"'
      - '"failed"'
      - '"declined"'
      - '"interrupted"'
    runs:
      '[]': number
    summary:
      (of): Readonly
      <0>: {(of): Record, <0>: =Action, <1>: number}
    changes:
      '[]': =AppliedChangeDocument
  CaptureDocument:
    formatVersion: number
    captured:
      '[]': {address: string, path: [string, 'null']}
    refused:
      '[]': =Refusal
    files:
      '[]': =FileDocument
  Refusal:
    address: string
    path?: string
    reason: string
    hint?: string
    origin?: =Origin
  FileDocument:
    file: string
    size: number
    deleted?: 'true'
    hunks:
      - {'[]': =Hunk}
      - 'null'
  Hunk:
    oldStart: number
    oldLines: number
    newStart: number
    newLines: number
    lines:
      '[]': string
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
  Finding:
    rule: string
    severity: =Severity
    outcome:
      - '"broken"'
      - '"failed"'
      - '"undecided"'
    message: string
    reason?: string
    hint?: string
    address: string
    addresses:
      '[]': string
    origin: =Origin
    environments?:
      '[]': string
  Severity:
    - '"error"'
    - '"warning"'
    - '"info"'
  PlanDocument:
    formatVersion: number
    stack: string
    environment:
      - string
      - 'null'
    offline: boolean
    summary:
      (of): Readonly
      <0>: {(of): Record, <0>: =Action, <1>: number}
    changes:
      '[]': =ChangeDocument
    batches?:
      '[]': {'[]': string}
    hooks?:
      '[]': string
  StackDocument:
    formatVersion: number
    stack: string
    resources:
      '[]': =ResourceDocument
    outputs: =Shown
  ResourceDocument:
    address: string
    type: string
    target: string
    spec: =Shown
    '*': unknown
  apply:
    (with):
      argument 1: =ApplyOptions
    <result>:
      (of): Promise
      <0>: =ApplyDocument
  ApplyOptions:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
    <base 1>:
      (of): Omit
      <0>: =Defaults
      <1>: '"tags"'
    directory?: string
    file?: string
    format?: string
    environment?: string
    state?: string
    params?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, number, boolean]}
    variables?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, undefined]}
    only?:
      '[]': string
    exclude?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    parallel?: number
    signal?: AbortSignal
    onEvent?:
      (with): {argument 1: =RunEvent}
      <result>: void
    destroy?: boolean
    prefer?:
      - '"source"'
      - '"live"'
    allowDelete?: boolean
    adopt?: boolean
    retarget?: boolean
    owned?: boolean
    allowStale?: boolean
    approve:
      (of): =Approval
      (either): {<0>: =PlanDocument}
    wait?: boolean
    timeoutMs?: number
  PlainMap:
    '*': =Plain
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
  Defaults:
    (of): Partial
    <0>:
      (of): Pick
      <0>: =Lifecycle
      <1>: ['"onDrift"', '"onRemove"', '"policy"', '"tags"']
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
  OnDrift:
    - '"revert"'
    - '"capture"'
    - '"report"'
  ON_DRIFT:
    '[]':
      - '"revert"'
      - '"capture"'
      - '"report"'
  OnRemove:
    - '"delete"'
    - '"keep"'
  ON_REMOVE:
    '[]':
      - '"delete"'
      - '"keep"'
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
  RunEvent:
    - type: '"started"'
      address: string
      action: =Action
    - type: '"ended"'
      address: string
      action: =Action
      result: =Result
      detail?: string
    - type: '"notice"'
      address?: string
      text: string
    - type: '"diagnostic"'
      diagnostic: =Diagnostic
    - type: '"finding"'
      finding: =Finding
  Approval:
    - boolean
    - (with): {argument 1: Document}
      <result>: [boolean, {(of): Promise, <0>: boolean}]
  capture:
    (with):
      argument 1: =CaptureOptions
    <result>:
      (of): Promise
      <0>: =CaptureResult
  CaptureOptions:
    <0>: =Capturing
    <1>:
      - {approve: {(of): =Approval, (either): {<0>: =CaptureDocument}}, dryRun?: boolean}
      - {approve?: [], dryRun: 'true'}
  Capturing:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
    <base 1>:
      (of): Omit
      <0>: =Defaults
      <1>: '"tags"'
    directory?: string
    file?: string
    format?: string
    environment?: string
    state?: string
    params?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, number, boolean]}
    variables?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, undefined]}
    only?:
      '[]': string
    exclude?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    parallel?: number
    signal?: AbortSignal
    onEvent?:
      (with): {argument 1: =RunEvent}
      <result>: void
    baseline?: string
    retarget?: boolean
    owned?: boolean
    allowStale?: boolean
    prefer?:
      - '"source"'
      - '"live"'
    prune?: boolean
    from?: string
    perTarget?: boolean
    fromHistory?: number
    allEnvironments?: boolean
    allowSensitive?: boolean
    allowOverride?: boolean
  CaptureResult:
    formatVersion: number
    captured:
      '[]': {address: string, path: [string, 'null']}
    refused:
      '[]': =Refusal
    files:
      '[]': =FileDocument
    status:
      - '"written"'
      - '"dry-run"'
      - '"declined"'
      - '"nothing"'
  drift:
    (with):
      argument 1?: =DriftOptions
    <result>:
      (of): Promise
      <0>: =PlanDocument
  DriftOptions:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
    <base 1>:
      (of): Omit
      <0>: =Defaults
      <1>: '"tags"'
    directory?: string
    file?: string
    format?: string
    environment?: string
    state?: string
    params?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, number, boolean]}
    variables?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, undefined]}
    only?:
      '[]': string
    exclude?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    parallel?: number
    signal?: AbortSignal
    onEvent?:
      (with): {argument 1: =RunEvent}
      <result>: void
    baseline?: string
    retarget?: boolean
    owned?: boolean
  load:
    (with):
      argument 1?: =StackOptions
    <result>:
      (of): Promise
      <0>: =StackDocument
  StackOptions:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
    <base 1>:
      (of): Omit
      <0>: =Defaults
      <1>: '"tags"'
    directory?: string
    file?: string
    format?: string
    environment?: string
    state?: string
    params?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, number, boolean]}
    variables?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, undefined]}
    only?:
      '[]': string
    exclude?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    parallel?: number
    signal?: AbortSignal
    onEvent?:
      (with): {argument 1: =RunEvent}
      <result>: void
  plan:
    (with):
      argument 1?: =PlanOptions
    <result>:
      (of): Promise
      <0>: =PlanDocument
  PlanOptions:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
    <base 1>:
      (of): Omit
      <0>: =Defaults
      <1>: '"tags"'
    directory?: string
    file?: string
    format?: string
    environment?: string
    state?: string
    params?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, number, boolean]}
    variables?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, undefined]}
    only?:
      '[]': string
    exclude?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    parallel?: number
    signal?: AbortSignal
    onEvent?:
      (with): {argument 1: =RunEvent}
      <result>: void
    baseline?: string
    retarget?: boolean
    owned?: boolean
    destroy?: boolean
    prefer?:
      - '"source"'
      - '"live"'
    allowDelete?: boolean
    adopt?: boolean
    offline?: boolean
  TrueupError:
    (gives):
      <base 0>: Error
      name: '"TrueupError"'
      diagnostics: {'[]': =Diagnostic}
      findings: {'[]': =Finding}
      constructor: {(with): {argument 1: {'[]': =Diagnostic}, argument 2?: {'[]': =Finding}}, <result>: unknown}
  Check:
    name: string
    run:
      (with): {}
      <result>: {(of): Promise, <0>: [string, undefined]}
  FormatFixture:
    format: =Format
    registry?: =Registry
    files:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: string}
    entry: string
    addresses:
      '[]': string
    literal:
      <0>: =Field
      <1>: {line: number}
    syntax?:
      '[]': string
    computed?: =Field
    removable?: string
    broken:
      text: string
      lines: {'[]': number}
  Format:
    name: string
    detect:
      (with): {argument 1: string, argument 2: =SourceFiles}
      <result>: {(of): Promise, <0>: boolean}
    options?:
      '[]': {<keyof>: =RunOptions}
    stackPath?:
      (with): {argument 1: string}
      <result>: string
    load:
      (with): {argument 1: =LoadRequest}
      <result>: {(of): Promise, <0>: =Source}
    add?:
      (with): {argument 1: string, argument 2: {'[]': =Addition}, argument 3: =SourceFiles}
      <result>: {(of): Promise, <0>: {(of): Map, <0>: string, <1>: =WholeFile}}
  SourceFiles:
    (gives):
      edits?: {(of): ReadonlyMap, <0>: string, <1>: [=Content, 'null']}
      differences?: {(with): {}, <result>: {(of): Promise, <0>: {(of): ReadonlyMap, <0>: string, <1>: [=Content, 'null']}}}
      text: {(with): {argument 1: string}, <result>: {(of): Promise, <0>: string}}
      content: {(with): {argument 1: string}, <result>: {(of): Promise, <0>: =Content}}
      kind: {(with): {argument 1: string}, <result>: {(of): Promise, <0>: ['"file"', '"folder"', undefined]}}
      list: {(with): {argument 1: string}, <result>: {(of): Promise, <0>: {'[]': string}}}
  Content:
    - string
    - =Bytes
  RunOptions:
    stackName?: string
    cdkContext?: =PlainMap
    org?: string
    gvc?: string
    allowUnsupportedProperties?:
      '[]': string
    allowUnsupportedTypes?:
      '[]': string
    replaceOn?:
      '[]': string
    forceStatefulRecreation?: boolean
  LoadRequest:
    (gives):
      path: string
      context: =Context
      registry: =Registry
      environment?: string
      params: =ValueMap
      secrets: ['"required"', '"optional"', '"skipped"']
      defaults: =Defaults
      options?: =RunOptions
      noteNeed?: {(with): {argument 1: =Need}, <result>: void}
      parent?: =Parent
      factsOf?: {(with): {argument 1: =TargetDeclaration}, <result>: {(of): Promise, <0>: [=Facts, =NotObserved]}}
      linkTo?: {(with): {argument 1: =TargetDeclaration}, <result>: {(of): Promise, <0>: =Connection}}
      outputsOf?: {(with): {argument 1: string, argument 2: string}, <result>: {(of): Promise, <0>: [=ValueMap, undefined]}}
      recordedGroups?: {(with): {}, <result>: {(of): Promise, <0>: {'[]': =RecordedGroup}}}
  Context:
    (gives):
      cwd: string
      env: =Environment
      files: =SourceFiles
      edition?: number
      secrets: =KnownSecrets
      signal: AbortSignal
      now: {(with): {}, <result>: Date}
      notice?: {(with): {argument 1: string}, <result>: void}
      isUnattended?: boolean
      sharesConnections?: boolean
      confinement?: =Confinement
      spawn: {(with): {argument 1: string, argument 2: {'[]': string}, argument 3?: SpawnOptions}, <result>: ChildProcess}
      once: {(with): {argument 1: string, argument 2: {(with): {}, <result>: {(of): Promise, <0>: T}}}, <result>: {(of): Promise, <0>: T}}
  Environment:
    (of): Readonly
    <0>:
      (of): Record
      <0>: string
      <1>: [string, undefined]
  KnownSecrets:
    (gives):
      add: {(with): {argument 1: =Value}, <result>: void}
      foundIn: {(with): {argument 1: [=Value, undefined]}, <result>: boolean}
      within: {(with): {argument 1: =Value}, <result>: {'[]': string}}
      scrub: {(with): {argument 1: string}, <result>: string}
      foundInStream: {(with): {argument 1: {(of): AsyncIterable, <0>: Uint8Array}}, <result>: {(of): Promise, <0>: boolean}}
  Value:
    - =Scalar
    - =Bytes
    - =Unknown
    - =Secret
    - =Deferred
    - '[]': =Value
    - =ValueMap
  Unknown:
    (gives):
      isUnknown: 'true'
  Secret:
    (gives):
      constructor: {(with): {argument 1: =Value}, <result>: unknown}
      reveal: {(with): {}, <result>: =Value}
  Deferred:
    (gives):
      references: {'[]': string}
      signature: string
      compute: {(with): {argument 1: =OutputLookup}, <result>: =Value}
      constructor: {(with): {argument 1: {'[]': string}, argument 2: string, argument 3: {(with): {argument 1: =OutputLookup}, <result>: =Value}}, <result>: unknown}
  OutputLookup:
    (with):
      argument 1: string
      argument 2: string
    <result>: =Value
  ValueMap:
    '*': =Value
  Confinement:
    root: string
    kubeconfig?:
      file: string
      isTrusted: boolean
    own:
      (of): Pick
      <0>: =Context
      <1>: ['"env"', '"spawn"']
  Registry:
    (gives):
      platformNames: {'[]': string}
      platformOf: {(with): {argument 1: string}, <result>: [string, undefined]}
      platform: {(with): {argument 1: string}, <result>: {(of): Promise, <0>: [=Platform, undefined]}}
      format: {(with): {argument 1: string, argument 2: =SourceFiles, argument 3?: string}, <result>: {(of): Promise, <0>: =Format}}
      use: {(with): {argument 1: string, argument 2: string}, <result>: {(of): Promise, <0>: void}}
  Platform:
    name: string
    targetSchema: ZodType
    secretSettings?:
      '[]': string
    types:
      '[]': {(of): =ResourceType, (either): {<0>: Link}}
    moreTypes?:
      pattern: RegExp
      names: {(with): {}, <result>: {'[]': string}}
      load: {(with): {argument 1: string, argument 2: =RunOptions}, <result>: {(of): Promise, <0>: {(of): =ResourceType, (either): {<0>: Link}}}}
    isLocal?: boolean
    deletesLast?: boolean
    facts?:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: string}
    connect:
      (with): {argument 1: =Target, argument 2: =Context}
      <result>: {(of): Promise, <0>: Link}
    discover?:
      (with): {argument 1: Link, argument 2: =Search, argument 3: =StackFacts}
      <result>: {(of): Promise, <0>: =Discovered}
    strays?:
      (with): {argument 1: Link, argument 2: =StackFacts}
      <result>: {(of): Promise, <0>: {'[]': =Stray}}
    watch?:
      (of): =Watching
      (either): {<0>: Link}
    needs?:
      (with): {argument 1: {(of): =Inquiry, (either): {<0>: Link}}}
      <result>: {(of): Promise, <0>: {'[]': =Need}}
    rules?:
      (with): {}
      <result>: {(of): Promise, <0>: {'[]': =BuiltInRule}}
    conceal?:
      (with): {argument 1: string}
      <result>: string
    isSamePin?:
      (with): {argument 1: string, argument 2: string}
      <result>: boolean
    edges?:
      (with): {argument 1: {'[]': =Peer}}
      <result>: {(of): Iterable, <0>: {<0>: number, <1>: number}}
  ResourceType:
    - (of): =ObjectType
      (either): {<0>: Link}
    - (of): =TaskType
      (either): {<0>: Link}
  ObjectType:
    name: string
    description: string
    example?: string
    schema: ZodType
    contentField?: string
    outputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: =OutputTraits}
    parallelism?: number
    timeoutMs?: number
    spreads?: boolean
    traits?:
      (with): {argument 1: =FieldPath, argument 2?: string}
      <result>: [=FieldTraits, undefined]
    variantOf?:
      (with): {argument 1: =ValueMap}
      <result>: [string, undefined]
    prepare?:
      (with): {argument 1: =ValueMap, argument 2: =Setting}
      <result>: =ValueMap
    cautions?:
      (with): {argument 1: =ValueMap}
      <result>: {'[]': =SpecProblem}
    predict?:
      (with): {argument 1: =ValueMap}
      <result>: =ValueMap
    secretOutputs?:
      (with): {argument 1: =PlainMap}
      <result>: [{'[]': string}, undefined]
    secretsIn?:
      (with): {argument 1: =ValueMap}
      <result>: {'[]': string}
    locks?:
      (with): {argument 1: =PlainMap}
      <result>: {'[]': string}
    kind: '"object"'
    identity?: =Identity
    nameOf?:
      (with): {argument 1: =ValueMap}
      <result>: [string, undefined]
    renamable?: boolean
    document?: boolean
    onRemove?: '"keep"'
    ownsWhatIsBrought?: boolean
    restartable?: boolean
    read:
      (with): {argument 1: Link, argument 2: {'[]': =ReadRequest}, argument 3: =StackFacts}
      <result>: {(of): Promise, <0>: {'[]': =Observation}}
    create:
      (with): {argument 1: Link, argument 2: =CreateRequest, argument 3: =Operation}
      <result>: {(of): Promise, <0>: =Written}
    update:
      (with): {argument 1: Link, argument 2: =UpdateRequest, argument 3: =Operation}
      <result>: {(of): Promise, <0>: =Written}
    delete:
      (with): {argument 1: Link, argument 2: =DeleteRequest, argument 3: =Operation}
      <result>: {(of): Promise, <0>: void}
    holdsState?:
      (with): {argument 1: =Plain}
      <result>: boolean
    exported?:
      (with): {argument 1: =Plain}
      <result>: {(of): Promise, <0>: [string, undefined]}
    partsIn?:
      (with): {argument 1: =ValueMap, argument 2: [string, undefined]}
      <result>: [{'[]': string}, undefined]
    isWatchful?:
      (with): {argument 1: =ValueMap}
      <result>: boolean
    review?:
      (with): {argument 1: ['"create"', '"update"', '"replace"', '"delete"'], argument 2: [=Present, =Absent], argument 3?: =ValueMap, argument 4?: {<0>: =DeleteRequest, <1>: '"lastSpec"'}}
      <result>: [string, undefined]
    rehearse?:
      (with): {argument 1: Link, argument 2: =PlainMap}
      <result>: {(of): Promise, <0>: void}
    preview?:
      (with): {argument 1: Link, argument 2: =PreviewRequest}
      <result>: {(of): Promise, <0>: =Preview}
  OutputTraits:
    description: string
    secret?: boolean
    derivedFrom?:
      '[]': string
    stable?: boolean
    onDemand?: boolean
    fleeting?: boolean
  FieldTraits:
    replace?: boolean
    secret?: boolean
    exposed?: boolean
    writeOnly?: boolean
    setByHand?: boolean
    directive?: boolean
    implied?: boolean
    unordered?: boolean
    keyedBy?:
      '[]': string
    ordered?: boolean
    normalize?:
      (with): {argument 1: =Plain}
      <result>: =Plain
  Setting:
    target: string
    id: string
    absent: boolean
    folder: string
    root: string
  SpecProblem:
    (of): Pick
    <0>: =InvalidSpec
    <1>:
      - '"path"'
      - '"message"'
      - '"hint"'
  InvalidSpec:
    (gives):
      <base 0>: Error
      path: =FieldPath
      hint: string
      constructor: {(with): {argument 1: =FieldPath, argument 2: string, argument 3: string}, <result>: unknown}
  Identity:
    fields:
      '[]': =FieldPath
    of:
      (with): {argument 1: =ValueMap}
      <result>: string
  ReadRequest:
    identity?: string
    id?: string
    data?: =Plain
    spec?: =ValueMap
    absentSpec?: =ValueMap
    within?: string
    recorded:
      (with): {}
      <result>: =PlainMap
    pending?: =Attempt
    isThorough?: boolean
  Attempt:
    token: string
    checkpoint?: =Plain
  StackFacts:
    names:
      (with): {argument 1: string}
      <result>: boolean
    wants?:
      (with): {argument 1: string}
      <result>: boolean
    precedes?:
      (with): {argument 1: string, argument 2: string}
      <result>: boolean
    identities?:
      (with): {}
      <result>: {'[]': string}
    wanted?:
      (with): {}
      <result>: {'[]': =Wanted}
    keeps?:
      (with): {argument 1: string}
      <result>: boolean
    occasion?: object
  Wanted:
    type: string
    spec: =ValueMap
    identity:
      - string
      - undefined
    absent: boolean
    address: string
  Observation:
    - =Present
    - =Absent
    - =NotObserved
  Present:
    canonical?: string
    within?: string
    problems?:
      '[]': =SpecProblem
    status: '"present"'
    value: =PlainMap
    id?: string
    version?: string
    outputs?: =PlainMap
    data?: =Plain
    parts?:
      '[]': string
    isAttachment?: boolean
    added?:
      '[]': =FieldPath
    controlled?:
      '[]': =FieldPath
    standing?:
      - '"created"'
      - '"adopted"'
      - '"foreign"'
    references?:
      (with): {}
      <result>: {'[]': string}
    usedBy?:
      (with): {}
      <result>: [string, undefined]
    manager?: string
    isAnotherStacks?: boolean
    isFixed?:
      (with): {argument 1: =FieldPath, argument 2: [=Value, undefined]}
      <result>: boolean
    outdated?: string
    ending?: string
    authorOf?:
      (with): {argument 1: =FieldPath}
      <result>: [=Author, undefined]
    deployment?:
      (with): {}
      <result>: {(of): Promise, <0>: =Deployment}
    losses?:
      (with): {argument 1?: {<0>: =DeleteRequest, <1>: '"lastSpec"'}}
      <result>: {(of): Promise, <0>: =Losses}
    takesAlong?: string
    staysAs?: string
    attempt?:
      - '"finished"'
      - '"unfinished"'
      - '"failed"'
    isUpdatable?: boolean
    changedAt?: string
    changedBy?: string
    ready?: boolean
  Author:
    name: string
    at:
      - string
      - undefined
    deploys: boolean
  Deployment:
    revision:
      - string
      - undefined
    at:
      - string
      - undefined
  DeleteRequest:
    identity?: string
    id?: string
    data?: =Plain
    live: =Present
    declaredAbsent: boolean
    absentSpec?: =PlainMap
    isReplaced?: boolean
    lastSpec?: =ValueMap
  Losses:
    summary: string
    identities:
      '[]': string
    isPartial: boolean
    mustGoFirst?: boolean
    version?: string
  Absent:
    canonical?: string
    within?: string
    problems?:
      '[]': =SpecProblem
    status: '"absent"'
    data?: =Plain
  NotObserved:
    status: '"not-observed"'
    reason: =UnobservedReason
    detail: string
  CreateRequest:
    identity?: string
    id?: string
    data?: =Plain
    token: string
    checkpoint?: =Plain
    label?:
      stack: string
      id: string
    spec: =PlainMap
    preview?: =Preview
  Preview:
    changes:
      '[]': =NestedChange
    isWhole?: boolean
    version?: string
    data?: =Plain
  NestedChange:
    address: string
    action:
      - '"create"'
      - '"update"'
      - '"replace"'
      - '"delete"'
    note?: string
    fields?:
      '[]': {path: string, before: [=Value, undefined], after: [=Value, undefined]}
  Operation:
    names:
      (with): {argument 1: string}
      <result>: boolean
    wants?:
      (with): {argument 1: string}
      <result>: boolean
    precedes?:
      (with): {argument 1: string, argument 2: string}
      <result>: boolean
    identities?:
      (with): {}
      <result>: {'[]': string}
    wanted?:
      (with): {}
      <result>: {'[]': =Wanted}
    keeps?:
      (with): {argument 1: string}
      <result>: boolean
    occasion?: object
    checkpoint:
      (with): {argument 1: =Plain}
      <result>: {(of): Promise, <0>: void}
    keep?:
      (with): {argument 1: =Plain}
      <result>: {(of): Promise, <0>: void}
    shares?:
      (with): {argument 1: string}
      <result>: boolean
    lastCheck?:
      (with): {}
      <result>: void
    notice:
      (with): {argument 1: string}
      <result>: void
    waits: boolean
    timeoutMs: number
    signal: AbortSignal
  Written:
    value: =PlainMap
    id?: string
    outputs?: =PlainMap
    data?: =Plain
    parts?:
      <0>: =Present
      <1>: '"parts"'
    isAnother?: boolean
    whenReady?:
      (with): {}
      <result>: {(of): Promise, <0>: =PlainMap}
    dataWhenReady?: =Plain
  UpdateRequest:
    identity?: string
    id?: string
    data?: =Plain
    spec: =PlainMap
    changed:
      '[]': =FieldPath
    live: =Present
    triggered: boolean
    leavesDrift?: boolean
    preview?: =Preview
  PreviewRequest:
    identity?: string
    id?: string
    data?: =Plain
    spec: =PlainMap
    live:
      - =Present
      - =Absent
  TaskType:
    name: string
    description: string
    example?: string
    schema: ZodType
    contentField?: string
    outputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: =OutputTraits}
    parallelism?: number
    timeoutMs?: number
    spreads?: boolean
    traits?:
      (with): {argument 1: =FieldPath, argument 2?: string}
      <result>: [=FieldTraits, undefined]
    variantOf?:
      (with): {argument 1: =ValueMap}
      <result>: [string, undefined]
    prepare?:
      (with): {argument 1: =ValueMap, argument 2: =Setting}
      <result>: =ValueMap
    cautions?:
      (with): {argument 1: =ValueMap}
      <result>: {'[]': =SpecProblem}
    predict?:
      (with): {argument 1: =ValueMap}
      <result>: =ValueMap
    secretOutputs?:
      (with): {argument 1: =PlainMap}
      <result>: [{'[]': string}, undefined]
    secretsIn?:
      (with): {argument 1: =ValueMap}
      <result>: {'[]': string}
    locks?:
      (with): {argument 1: =PlainMap}
      <result>: {'[]': string}
    kind: '"task"'
    isManual:
      (with): {argument 1: =ValueMap}
      <result>: boolean
    isWatchful:
      (with): {argument 1: =ValueMap}
      <result>: boolean
    probe:
      (with): {argument 1: Link, argument 2: {'[]': =PlainMap}}
      <result>: {(of): Promise, <0>: {'[]': [=Probe, =NotObserved]}}
    run:
      (with): {argument 1: Link, argument 2: =PlainMap, argument 3: =Operation}
      <result>: {(of): Promise, <0>: =Ran}
  Probe:
    status: '"probed"'
    inputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, 'null']}
    outputs:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [string, 'null']}
    checkPassed?: boolean
  Ran:
    probe: =Probe
    outputs: =PlainMap
  Target:
    name: string
    settings: =PlainMap
    folder: string
    root: string
    stack: string
    environment?: string
    repository?:
      (with): {argument 1: =Context}
      <result>: {(of): Promise, <0>: [string, undefined]}
  Search:
    namespaces:
      '[]': string
    allNamespaces: boolean
    kinds:
      '[]': string
    names:
      '[]': string
    labels:
      '[]': string
    owned?: boolean
    named:
      '[]': {kind: string, name: string}
    cwd?: string
  Discovered:
    found:
      '[]': =Found
    leftOut:
      '[]': =LeftOut
    unread:
      '[]': =LeftOut
  Found:
    type: string
    identity: string
    spec: =PlainMap
    suspicion?: string
    isPrivate?: boolean
  LeftOut:
    what: string
    reason: string
  Stray:
    type: string
    identity: string
    id: string
    label:
      id: string
      key: string
    references:
      '[]': string
    staysAs?: string
  Watching:
    subjectOf:
      (with): {argument 1: =WatchedObject, argument 2: =Target}
      <result>: [string, undefined]
    accountOf?:
      (with): {argument 1: =Target, argument 2: =Context}
      <result>: string
    open:
      (with): {argument 1: Link}
      <result>: {(of): Promise, <0>: =Watch}
  WatchedObject:
    type: string
    identity: string
    spec: =ValueMap
    live:
      - =Present
      - =Absent
  Watch:
    add:
      (with): {argument 1: string, argument 2: =Sighting, argument 3: =WatchListener}
      <result>: {(with): {}, <result>: void}
    close:
      (with): {}
      <result>: void
  Sighting:
    isPresent: boolean
    version:
      - string
      - undefined
    isWritten: boolean
  WatchListener:
    edited:
      (with): {}
      <result>: void
    troubled:
      (with): {argument 1: [string, undefined]}
      <result>: void
  Inquiry:
    target: =Target
    context: =Context
    resources:
      '[]': =Peer
    link?: Link
    failure?: =NotObserved
  Peer:
    type: string
    spec: =ValueMap
    identity:
      - string
      - undefined
    absent: boolean
  Need:
    kind:
      - '"program"'
      - '"secret"'
      - '"credential"'
      - '"target"'
      - '"state"'
    name: string
    status:
      - '"ok"'
      - '"missing"'
      - '"warning"'
      - '"unchecked"'
    detail: string
    hint?: string
    origin?: =Origin
  BuiltInRule:
    id: string
    severity: =Severity
    summary: string
    hint: string
    types?:
      '[]': string
    check:
      (with): {argument 1: =Inspected}
      <result>: {(of): Iterable, <0>: =Fault}
  Inspected:
    type: string
    spec: =ValueMap
    identity:
      - string
      - undefined
    absent: boolean
    written: =ValueMap
    peers:
      '[]': =Peer
    settings: =ValueMap
  Fault:
    path: =FieldPath
    message?: string
    isDoubtful?: boolean
  Parent:
    scope:
      '[]': string
    targets:
      '[]': string
    target?:
      (with): {argument 1: string}
      <result>: {(of): Promise, <0>: =TargetDeclaration}
    proposeParam:
      (with): {argument 1: =FieldPath, argument 2: =Plain}
      <result>: {(of): Promise, <0>: =Proposal}
  TargetDeclaration:
    name: string
    platform: string
    settings: =ValueMap
    folder: string
    obstacle?: =Obstacle
    locate:
      (with): {argument 1: =FieldPath}
      <result>: =Origin
  Obstacle:
    reason:
      - =UnobservedReason
      - '"refused"'
      - '"invalid"'
    detail: string
  Proposal:
    candidates:
      '[]': {'[]': =Edit}
    refusal?: =Diagnostic
    advice?: =Advice
  Edit:
    - <0>: {file: string}
      <1>: =Splice
    - file: string
      content: [=Content, 'null']
  Splice:
    start: number
    end: number
    text: string
  Advice:
    <base 0>:
      (of): Pick
      <0>: =Diagnostic
      <1>: ['"hint"', '"origin"']
    isAddition?: boolean
  Facts:
    status: '"read"'
    values: =PlainMap
  Connection:
    pin?: string
    place?: string
    facts?: =PlainMap
    rest?:
      (with): {}
      <result>: {(of): Promise, <0>: void}
    close:
      (with): {}
      <result>: {(of): Promise, <0>: void}
  RecordedGroup:
    name: string
    scope:
      '[]': string
    pin?: string
    target: string
    elsewhere:
      - string
      - undefined
  Source:
    name: string
    isNameChosen?: boolean
    declarations:
      '[]': =Declaration
    targets:
      '[]': =TargetDeclaration
    outputs: =ValueMap
    moves:
      '[]': =Move
    environments:
      '[]': string
    environment?: string
    includes:
      '[]': string
    switchedOff:
      '[]': =AddressParts
    incomplete:
      '[]': =AddressParts
    guards?:
      '[]': =Guard
    rules?:
      '[]': =Rule
    lint?:
      '[]': =LintSettings
    procedure?: =Procedure
    catalog?:
      (with): {}
      <result>: {'[]': =CatalogEntry}
    diagnostics:
      '[]': =Diagnostic
  Declaration:
    address: =Address
    type: string
    spec: =ValueMap
    folder: string
    dependsOn:
      '[]': string
    triggers:
      '[]': string
    absent: boolean
    lifecycle: =Lifecycle
    site: =Site
    follows?:
      '[]': string
    isCheck?: boolean
    before?: =Hook
    after?: =Hook
    doneBy?: string
    obstacle?: =Obstacle
    syncPolicy?: =Policy
    legacy?: =Legacy
    group?: =Group
    written?: =ValueMap
  Address:
    (gives):
      scope: {'[]': string}
      id: string
      key: [string, undefined]
      target: string
      declaration: string
      item: string
      text: string
      constructor: {(with): {argument 1: =AddressParts}, <result>: unknown}
      from: {(with): {argument 1: string}, <result>: =Address}
      selectors: {'[]': string}
      matches: {(with): {argument 1: =AddressParts}, <result>: boolean}
  AddressParts:
    scope:
      '[]': string
    id: string
    key?: string
    target?: string
  Site:
    locate:
      (with): {argument 1: =FieldPath}
      <result>: =Origin
    propose:
      (with): {argument 1: =EditRequest}
      <result>: {(of): Promise, <0>: =Proposal}
    encrypts?:
      (with): {argument 1: =FieldPath}
      <result>: boolean
  EditRequest:
    <0>:
      - {kind: '"field"', path: =FieldPath, value: [=Plain, undefined], holdsSecret?: boolean}
      - {kind: '"remove"'}
    <1>:
      perTarget: boolean
      allowOverride?: boolean
      outputs: =OutputLookup
  Hook:
    name: string
    type: string
    spec: =ValueMap
    folder: string
    locate:
      (with): {}
      <result>: =Origin
  Legacy:
    tool: string
    manager: string
    object?: =LegacyObject
    strays?:
      '[]': string
  LegacyObject:
    id: string
    spec: =ValueMap
    data?: =Plain
    outputs?: =PlainMap
    parts?:
      '[]': string
  Group:
    name: string
    scope:
      '[]': string
    pin?: string
  Move:
    from: =AddressParts
    to: =AddressParts
    locate:
      (with): {}
      <result>: =Origin
  Guard:
    <base 0>:
      (of): Partial
      <0>: {(of): Pick, <0>: =Lifecycle, <1>: ['"policy"', '"protect"', '"onRemove"', '"onDrift"']}
    under?: =AddressParts
    keepsUndeclared?: boolean
    doubt?: string
  Rule:
    id: string
    condition: string
    given?: =PlainMap
    scope: =RuleScope
    severity: =Severity
    message: string
    hint?: string
    locate:
      (with): {}
      <result>: =Origin
  RuleScope:
    types?:
      '[]': string
    tags?:
      '[]': string
    targets?:
      '[]': string
    under?: =AddressParts
  LintSettings:
    under?: =AddressParts
    enforce?: boolean
    severities:
      (of): Readonly
      <0>: {(of): Record, <0>: string, <1>: [=Severity, '"off"']}
    locate:
      (with): {argument 1: string}
      <result>: =Origin
  Procedure:
    rollout?: =Rollout
    isSequential?: boolean
    stopsAtFailure?: boolean
    hooks?:
      '[]': =RunHook
  Rollout:
    targets:
      '[]': string
    serial:
      '[]': =HostCount
    maxFailures: =HostCount
    isPerBatch?: boolean
  HostCount:
    - number
    - percent: number
  RunHook:
    name: string
    type: string
    spec: =ValueMap
    folder: string
    locate:
      (with): {}
      <result>: =Origin
    target: string
    when:
      - '"before"'
      - '"after"'
      - '"always"'
      - '"success"'
      - '"failure"'
      - '"drift"'
    specFor?:
      (with): {argument 1: =Tally}
      <result>: =ValueMap
  Tally:
    target: string
    changed: number
    unchanged: number
    failed: number
    drifted: number
  CatalogEntry:
    entity: =PlainMap
    file: string
  Addition:
    type: string
    identity: string
    spec: =PlainMap
    suspicion?: string
    isPrivate?: boolean
    targets:
      '[]': string
    contentField:
      - string
      - undefined
  WholeFile:
    content: =Content
    isPrivate?: boolean
  Field:
    address: string
    path: =FieldPath
  formatChecks:
    (with):
      argument 1: =FormatFixture
    <result>:
      '[]': =Check
  ObjectFixture:
    connect:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: Link}}
    setting?:
      (of): Partial
      <0>: =Setting
    spec: =PlainMap
    mustBeKnown?:
      '[]': string
    blind?:
      (with): {argument 1: Link}
      <result>: {(of): =Later, (either): {<0>: unknown}}
    tearDown?:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: unknown}}
    changedSpec: =PlainMap
    otherSpec: =PlainMap
    tamper:
      (with): {argument 1: =Handle}
      <result>: {(of): =Later, (either): {<0>: unknown}}
  Later:
    - T
    - (of): Promise
      <0>: T
  Handle:
    identity?: string
    id?: string
    data?: =Plain
  objectTypeChecks:
    (with):
      argument 1: {(of): =ObjectType, (either): {<0>: Link}}
      argument 2: {(with): {}, <result>: {(of): =Later, (either): {<0>: {(of): =ObjectFixture, (either): {<0>: Link}}}}}
    <result>:
      '[]': =Check
  TaskFixture:
    connect:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: Link}}
    setting?:
      (of): Partial
      <0>: =Setting
    spec: =PlainMap
    mustBeKnown?:
      '[]': string
    blind?:
      (with): {argument 1: Link}
      <result>: {(of): =Later, (either): {<0>: unknown}}
    tearDown?:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: unknown}}
    failingSpec: =PlainMap
    runs:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: number}}
    changeInput?:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: unknown}}
    changeOutput?:
      (with): {}
      <result>: {(of): =Later, (either): {<0>: unknown}}
  taskTypeChecks:
    (with):
      argument 1: {(of): =TaskType, (either): {<0>: Link}}
      argument 2: {(with): {}, <result>: {(of): =Later, (either): {<0>: {(of): =TaskFixture, (either): {<0>: Link}}}}}
    <result>:
      '[]': =Check
  toolkit: =Toolkit
  Toolkit:
    (gives):
      InvalidSpec: =InvalidSpec
      Transient: =Transient
      Unfinished: =Unfinished
      Unreachable: =Unreachable
      Untouched: =Untouched
      UserError: =UserError
      notObserved: =notObserved
      Address: =Address
      Bytes: =Bytes
      Deferred: =Deferred
      Secret: =Secret
      UNKNOWN: =Unknown
      hasUnknown: =hasUnknown
      DEFAULT_LIFECYCLE: =Lifecycle
  Transient:
    (gives):
      <base 0>: Error
      retryAfterMs: [number, undefined]
      constructor: {(with): {argument 1: string, argument 2?: number}, <result>: unknown}
  Unfinished:
    (gives):
      <base 0>: Error
      id: [string, undefined]
      constructor: {(with): {argument 1: string, argument 2?: string}, <result>: unknown}
  Unreachable:
    (gives):
      <base 0>: Error
      reason: =UnobservedReason
      constructor: {(with): {argument 1: =UnobservedReason, argument 2: string}, <result>: unknown}
  Untouched:
    (gives):
      <base 0>: Error
  UserError:
    (gives):
      <base 0>: Error
      diagnostics: {'[]': =Diagnostic}
      constructor: {(with): {argument 1: {'[]': =Diagnostic}}, <result>: unknown}
  notObserved:
    (with):
      argument 1: unknown
    <result>: =NotObserved
  hasUnknown:
    (with):
      argument 1: [=Value, undefined]
    <result>: boolean
  Contribution:
    platforms?:
      '[]': =Platform
    formats?:
      '[]': =Format
  Plugin:
    (with):
      argument 1: =Toolkit
    <result>:
      - =Contribution
      - {(of): Promise, <0>: =Contribution}
