roots:
  what each needs:
    GET /healthz: '"nothing"'
    GET /: '"page"'
    GET /metrics: '"read"'
    POST /webhook: '"signature"'
    GET /api/v1/session: '"read"'
    GET /api/v1/diagnostics: '"read"'
    GET /api/v1/events: '"read"'
    GET /api/v1/stacks: '"read"'
    GET /api/v1/stacks/NAME: '"read"'
    GET /api/v1/stacks/NAME/resources: '"read"'
    GET /api/v1/stacks/NAME/plan: '"read"'
    GET /api/v1/stacks/NAME/history: '"read"'
    GET /api/v1/stacks/NAME/history/RUN: '"read"'
    POST /api/v1/stacks/NAME/capture-preview: '"read"'
    POST /api/v1/stacks/NAME/sync: '"act"'
    POST /api/v1/stacks/NAME/capture: '"act"'
    POST /api/v1/stacks/NAME/revert: '"act"'
    POST /api/v1/stacks/NAME/hold: '"act"'
    POST /api/v1/stacks/NAME/release: '"act"'
    POST /api/v1/stacks/NAME/approve: '"act"'
    POST /api/v1/stacks/NAME/suspend: '"act"'
    POST /api/v1/stacks/NAME/resume: '"act"'
  'GET /api/v1/stacks/shop/plan: 404':
    (gives):
      kind: '"json"'
      body: {error: string}
  'GET /api/v1/stacks/shop/plan: 200':
    (gives):
      kind: '"json"'
      body: {approval: {id: string, since: string, reason: string}, plan: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, identity: string, action: '"delete"', reason: '"undeclared"', detail: string, fields: {'[]': []}, irreversible: boolean}]}}}
  'GET /api/v1/stacks/shop: 200':
    (gives):
      kind: '"json"'
      body: {name: string, source: string, branch: string, path: string, health: '"needs-approval"', observedVersion: string, commit: string, appliedCommit: string, counts: {failing: number, held: number, blocked: number, drifted: number, out-of-sync: number, healthy: number}, isDriftKnown: boolean, edition: number, problems: {'[]': []}, approval: {id: string, since: string, reason: string}, lastRun: {operation: '"change"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"waiting"', summary: string, done: {}, captured: number, runs: {'[]': []}}, lastSyncAt: string, nextSyncAt: string, retryCount: number, activity: string}
  'POST /api/v1/stacks/shop/approve: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {delete: number}, captured: number, runs: {'[]': [number]}}
  'POST /api/v1/stacks/shop/sync: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}
  'POST /api/v1/stacks/shop/hold: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}
  'GET /api/v1/stacks/shop/resources: 200':
    (gives):
      kind: '"json"'
      body: {edition: number, resources: {'[]': [{address: string, type: string, target: string, dependsOn: {'[]': []}, onDrift: string, policy: string, change: {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"drift"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: string, recorded: string, live: string, written: boolean}]}, drift: '"edited"'}, seen: string, health: '"held"', hold: {until: string, by: string, reason: string}, last: {at: string, action: '"create"', result: '"done"'}}]}}
  'POST /api/v1/stacks/shop/release: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}
  'POST /api/v1/stacks/shop/capture-preview: 200':
    (gives):
      kind: '"json"'
      body: {formatVersion: '1', captured: {'[]': [{address: string, path: string}]}, refused: {'[]': []}, files: {'[]': [{file: string, size: number, hunks: {'[]': [{oldStart: number, oldLines: number, newStart: number, newLines: number, lines: {'[]': [string]}}]}}]}}
  'POST /api/v1/stacks/shop/revert: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {update: number}, captured: number, runs: {'[]': [number]}}
  'POST /api/v1/stacks/shop/capture: 200':
    (gives):
      kind: '"json"'
      body: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}
  'GET /api/v1/stacks/shop/history: 200':
    (gives):
      kind: '"json"'
      body: {activity: {'[]': [{operation: '"change"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {create: number}, captured: number, runs: {'[]': [number]}}, {operation: '"change"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"waiting"', summary: string, done: {}, captured: number, runs: {'[]': []}}, {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {delete: number}, captured: number, runs: {'[]': [number]}}, {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {update: number}, captured: number, runs: {'[]': [number]}}, {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}]}, runs: {'[]': [{id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {create: number}, overwritten: number}, {id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {delete: number}, overwritten: number}, {id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {update: number}, overwritten: number}]}}
  'GET /api/v1/stacks/shop/history/3: 200':
    (gives):
      kind: '"json"'
      body: {formatVersion: '1', run: {id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {update: number}, overwritten: number}, changes: {'[]': [{address: string, action: '"update"', result: '"done"', detail: string}]}, overwritten: {'[]': [{address: string, path: string, value: string}]}}
  'GET /api/v1/stacks/shop/history/99: 404':
    (gives):
      kind: '"json"'
      body: {error: string}
  'GET /: 200':
    (gives):
      kind: '"html"'
      body: string
  'GET /healthz: 200':
    (gives):
      kind: '"plain"'
      body: string
  'GET /api/v1/session: 200':
    (gives):
      kind: '"json"'
      body: {access: string, name: string}
  'GET /api/v1/diagnostics: 200':
    (gives):
      kind: '"json"'
      body: {stacks: number, slots: number, running: {'[]': []}, queued: {'[]': []}, retries: {'[]': []}, totals: {runs: number, failures: number, faults: number}}
  'GET /api/v1/stacks: 200':
    (gives):
      kind: '"json"'
      body: {stacks: {'[]': [{name: string, source: string, branch: string, path: string, health: '"healthy"', observedVersion: string, commit: string, appliedCommit: string, counts: {failing: number, held: number, blocked: number, drifted: number, out-of-sync: number, healthy: number}, isDriftKnown: boolean, edition: number, problems: {'[]': []}, lastRun: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}, lastSyncAt: string, nextSyncAt: string, retryCount: number, activity: string}]}}
  'POST /api/v1/stacks/shop/suspend: 200':
    (gives):
      kind: '"json"'
      body: {name: string, source: string, branch: string, path: string, health: '"suspended"', observedVersion: string, commit: string, appliedCommit: string, counts: {failing: number, held: number, blocked: number, drifted: number, out-of-sync: number, healthy: number}, isDriftKnown: boolean, edition: number, problems: {'[]': []}, lastRun: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}, lastSyncAt: string, retryCount: number, activity: string}
  'POST /api/v1/stacks/shop/resume: 200':
    (gives):
      kind: '"json"'
      body: {name: string, source: string, branch: string, path: string, health: '"healthy"', observedVersion: string, commit: string, appliedCommit: string, counts: {failing: number, held: number, blocked: number, drifted: number, out-of-sync: number, healthy: number}, isDriftKnown: boolean, edition: number, problems: {'[]': []}, lastRun: {operation: '"request"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {}, captured: number, runs: {'[]': []}}, lastSyncAt: string, nextSyncAt: string, retryCount: number, activity: string}
  'POST /api/v1/stacks/shop/hold: 400':
    (gives):
      kind: '"json"'
      body: {error: string}
  'POST /api/v1/stacks/shop/sync: 403':
    (gives):
      kind: '"json"'
      body: {error: string}
  'GET /api/v1/stacks/shop: 401':
    (gives):
      kind: '"json"'
      body: {error: string}
  GET /metrics:
    (gives):
      trueup_stacks: {type: '"gauge"', labels: {health: string}}
      trueup_resources: {type: '"gauge"', labels: {health: string}}
      trueup_stack_health: {type: '"gauge"', labels: {stack: string, health: string}}
      trueup_stack_drifted_resources: {type: '"gauge"', labels: {stack: string}}
      trueup_stack_failing_resources: {type: '"gauge"', labels: {stack: string}}
      trueup_stack_retries: {type: '"gauge"', labels: {stack: string}}
      trueup_stack_last_sync_timestamp_seconds: {type: '"gauge"', labels: {stack: string}}
      trueup_runs_total: {type: '"counter"', labels: {operation: string, outcome: string}}
      trueup_run_seconds_total: {type: '"counter"', labels: {operation: string}}
      trueup_changes_total: {type: '"counter"', labels: {action: string}}
      trueup_captures_total: {type: '"counter"', labels: {}}
      trueup_faults_total: {type: '"counter"', labels: {}}
      trueup_slots: {type: '"gauge"', labels: {}}
      trueup_running: {type: '"gauge"', labels: {}}
      trueup_queued: {type: '"gauge"', labels: {}}
      trueup_oldest_queued_seconds: {type: '"gauge"', labels: {}}
      trueup_retries_pending: {type: '"gauge"', labels: {}}
      trueup_notifications_total: {type: '"counter"', labels: {result: string}}
      trueup_event_streams: {type: '"gauge"', labels: {}}
      trueup_resident_memory_bytes: {type: '"gauge"', labels: {}}
      trueup_cpu_seconds_total: {type: '"counter"', labels: {}}
  GET /api/v1/events:
    (gives):
      first: {type: '"ended"', stack: string, run: {operation: '"change"', cause: string, commit: string, startedAt: string, endedAt: string, outcome: '"succeeded"', summary: string, done: {create: number}, captured: number, runs: {'[]': [number]}}}
