roots:
  mirror --config mirror.yaml --once:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', ready: boolean, branches: {'[]': [{repository: string, branch: string, commits: number, pushFailures: number, queuedBytes: number, unpushedBytes: number, tip: string, oldestUnpushedSeconds: number}]}, targets: {'[]': [{name: string, state: '"ready"', prune: string, lastResync: {created: number, updated: number, deleted: number, skipped: number, placementSkipped: number, refused: number, retained: number, prune: string}, unresolvedAuthors: number, droppedChanges: number, templateFailures: number, unread: {'[]': []}, unmirrored: {'[]': [{object: string, outcome: '"left-out"', reason: string}]}}]}}
  mirror status:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', ready: boolean, branches: {'[]': [{repository: string, branch: string, commits: number, pushFailures: number, queuedBytes: number, unpushedBytes: number, tip: string, oldestUnpushedSeconds: number}]}, targets: {'[]': [{name: string, state: '"ready"', prune: string, lastResync: {created: number, updated: number, deleted: number, skipped: number, placementSkipped: number, refused: number, retained: number, prune: string}, unresolvedAuthors: number, droppedChanges: number, templateFailures: number, unread: {'[]': []}, unmirrored: {'[]': [{object: string, outcome: '"left-out"', reason: string}]}}]}}
  'GET /healthz: 200':
    (gives):
      body: string
  'GET /readyz: 200':
    (gives):
      body: string
  'GET /status: 200':
    (gives):
      body: {formatVersion: '1', ready: boolean, branches: {'[]': [{repository: string, branch: string, commits: number, pushFailures: number, queuedBytes: number, unpushedBytes: number, tip: string, oldestUnpushedSeconds: number}]}, targets: {'[]': [{name: string, state: '"ready"', prune: string, lastResync: {created: number, updated: number, deleted: number, skipped: number, placementSkipped: number, refused: number, retained: number, prune: string}, unresolvedAuthors: number, droppedChanges: number, templateFailures: number, unread: {'[]': []}, unmirrored: {'[]': [{object: string, outcome: '"left-out"', reason: string}]}}]}}
  'GET /nothing: 404':
    (gives):
      body: {error: string}
  GET /metrics:
    (gives):
      trueup_mirror_commits_total: {type: '"counter"', labels: {repository: string, branch: string}}
      trueup_mirror_push_failures_total: {type: '"counter"', labels: {repository: string, branch: string}}
      trueup_mirror_queue_bytes: {type: '"gauge"', labels: {repository: string, branch: string}}
      trueup_mirror_unpushed_bytes: {type: '"gauge"', labels: {repository: string, branch: string}}
      trueup_mirror_oldest_unpushed_seconds: {type: '"gauge"', labels: {repository: string, branch: string}}
      trueup_mirror_target_ready: {type: '"gauge"', labels: {target: string}}
      trueup_mirror_unresolved_authors_total: {type: '"counter"', labels: {target: string}}
      trueup_mirror_dropped_changes_total: {type: '"counter"', labels: {target: string}}
      trueup_mirror_template_failures_total: {type: '"counter"', labels: {target: string}}
      trueup_mirror_unread_types: {type: '"gauge"', labels: {target: string}}
      trueup_mirror_unmirrored_objects: {type: '"gauge"', labels: {target: string, outcome: string}}
  'POST /commit: 200':
    (gives):
      body: {formatVersion: '1', target: string, branch: string, result: '"NoOpenWindow"', hash: string}
  'POST /commit: 400':
    (gives):
      body: {error: string}
  mirror commit -m Named --delay 0:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', target: string, branch: string, result: '"Committed"', hash: string}
