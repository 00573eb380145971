roots:
  validate:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', valid: boolean, resources: number, environments: {'[]': []}, diagnostics: {'[]': []}}
  doctor:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', ready: boolean, complete: boolean, summary: {ok: number, missing: number, warning: number, unchecked: number}, needs: {'[]': [{kind: '"state"', name: string, status: '"ok"', detail: string, targets: {'[]': []}}, {kind: '"target"', name: string, status: '"ok"', detail: string, targets: {'[]': [string]}}]}, diagnostics: {'[]': []}}
  render:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, resources: {'[]': [{address: string, type: string, target: string, dependsOn: {'[]': [string]}, triggers: {'[]': [string]}, spec: {command: string}}, {address: string, type: string, target: string, spec: {path: string, content: string, mode: string}}, {address: string, type: string, target: string, spec: {path: string, content: string}}]}, outputs: {greeting: string}}
  graph:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', nodes: {'[]': [{address: string, type: string}]}, edges: {'[]': [{from: string, to: string, triggers: boolean}]}}
  plan --offline:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}, irreversible: boolean}, {address: string, type: string, target: string, identity: string, action: '"create"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}}]}}
  plan --detailed-exitcode:
    (gives):
      exit: '2'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}, irreversible: boolean}, {address: string, type: string, target: string, identity: string, action: '"create"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}}]}}
  apply --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', status: '"succeeded"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}, irreversible: boolean, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"create"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}, result: '"done"'}]}}
  drift:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': []}}
  status:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', resources: {'[]': [{address: string, type: string, target: string, id: 'null', state: '"done"', declared: boolean, ready: 'null', version: 'null', changedAt: 'null', changedBy: 'null', ownership: string, references: {'[]': [string]}, held: 'null'}, {address: string, type: string, target: string, id: string, state: '"present"', declared: boolean, ready: boolean, version: string, changedAt: string, changedBy: 'null', ownership: string, references: {'[]': []}, held: 'null'}]}}
  output:
    (gives):
      exit: '0'
      stdout: {greeting: string}
  output greeting:
    (gives):
      exit: '0'
      stdout: string
  state list:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', records: {'[]': [{address: string, type: string, target: string, identity: string, standing: '"created"'}, {address: string, type: string, target: string, standing: '"created"'}]}}
  state show conf:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', records: {'[]': [{address: string, type: string, target: string, pin: string, identity: string, standing: '"created"', fields: {kind: {declared: string}, content: {declared: string}, mode: {declared: string}}}]}}
  run job --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', status: '"succeeded"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"requested"', detail: string, fields: {'[]': []}, irreversible: boolean, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"agreed"', detail: string, fields: {'[]': []}}]}}
  plan, after a live edit:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"triggered"', detail: string, fields: {'[]': []}, irreversible: boolean}, {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"agreed"', detail: string, fields: {'[]': []}}, {address: string, type: string, target: string, identity: string, action: '"update"', reason: '"drift"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: string, recorded: string, live: string, written: boolean}]}, drift: '"edited"', changedAt: string}]}}
  drift, after a live edit:
    (gives):
      exit: '2'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, identity: string, action: '"update"', reason: '"drift"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: string, recorded: string, live: string, written: boolean}]}, drift: '"edited"', changedAt: string}]}}
  status, after a live edit:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', resources: {'[]': [{address: string, type: string, target: string, id: 'null', state: '"due"', declared: boolean, ready: 'null', version: 'null', changedAt: 'null', changedBy: 'null', ownership: string, references: {'[]': [string]}, held: 'null'}, {address: string, type: string, target: string, id: string, state: '"drifted"', declared: boolean, ready: boolean, version: string, changedAt: string, changedBy: 'null', ownership: string, references: {'[]': []}, held: 'null'}, {address: string, type: string, target: string, id: string, state: '"present"', declared: boolean, ready: boolean, version: string, changedAt: string, changedBy: 'null', ownership: string, references: {'[]': []}, held: 'null'}]}}
  capture --dry-run, after a live edit:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', captured: {'[]': [{address: string, path: string}]}, refused: {'[]': []}, files: {'[]': [{file: string, size: number, hunks: {'[]': [{oldStart: number, oldLines: number, newStart: number, newLines: number, lines: {'[]': [string]}}]}}]}, status: '"dry-run"'}
  apply --yes, after a live edit:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', stack: string, environment: 'null', status: '"failed"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"triggered"', detail: string, fields: {'[]': []}, irreversible: boolean, result: '"failed"', error: string}, {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"agreed"', detail: string, fields: {'[]': []}}, {address: string, type: string, target: string, identity: string, action: '"update"', reason: '"drift"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: string, recorded: string, live: string, written: boolean}]}, drift: '"edited"', changedAt: string, result: '"done"'}]}}
  history:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', runs: {'[]': [{id: number, command: string, by: string, startedAt: string, outcome: '"failed"', counts: {update: number}, overwritten: number}, {id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {create: number, run: number}, overwritten: number}, {id: number, command: string, by: string, startedAt: string, outcome: '"succeeded"', counts: {run: number}, overwritten: number}]}}
  history 3:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', run: {id: number, command: string, by: string, startedAt: string, outcome: '"failed"', counts: {update: number}, overwritten: number}, changes: {'[]': [{address: string, action: '"run"', result: '"failed"', detail: string}, {address: string, action: '"update"', result: '"done"', detail: string}]}, overwritten: {'[]': [{address: string, path: string, value: string}]}}
  hold conf --reason incident:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', addresses: {'[]': [string]}, hold: {until: string, by: string, reason: '"incident"'}}
  hold:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', holds: {'[]': [{address: string, until: string, by: string, reason: '"incident"'}]}}
  plan, with a hold:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', stack: string, environment: 'null', offline: boolean, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"blocked"', reason: '"dependency"', detail: string, fields: {'[]': []}}, {address: string, type: string, target: string, identity: string, action: '"blocked"', reason: '"held"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: string, recorded: string, live: string, written: boolean}]}, drift: '"edited"', changedAt: string}, {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"agreed"', detail: string, fields: {'[]': []}}]}}
  status, with a hold:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', resources: {'[]': [{address: string, type: string, target: string, id: 'null', state: '"done"', declared: boolean, ready: 'null', version: 'null', changedAt: 'null', changedBy: 'null', ownership: string, references: {'[]': [string]}, held: 'null'}, {address: string, type: string, target: string, id: string, state: '"drifted"', declared: boolean, ready: boolean, version: string, changedAt: string, changedBy: 'null', ownership: string, references: {'[]': []}, held: string}, {address: string, type: string, target: string, id: string, state: '"present"', declared: boolean, ready: boolean, version: string, changedAt: string, changedBy: 'null', ownership: string, references: {'[]': []}, held: 'null'}]}}
  hold conf --release:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', addresses: {'[]': [string]}, hold: 'null'}
  sync --yes --on-drift capture:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', capture: {formatVersion: '1', captured: {'[]': [{address: string, path: string}]}, refused: {'[]': []}, files: {'[]': [{file: string, size: number, hunks: {'[]': [{oldStart: number, oldLines: number, newStart: number, newLines: number, lines: {'[]': [string]}}]}}]}, status: '"written"'}, apply: {formatVersion: '1', stack: string, environment: 'null', status: '"succeeded"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"run"', reason: '"triggered"', detail: string, fields: {'[]': []}, irreversible: boolean, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"none"', reason: '"agreed"', detail: string, fields: {'[]': []}}]}}}
  capture --yes:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', captured: {'[]': [{address: string, path: string}]}, refused: {'[]': [{address: string, path: string, reason: string, hint: string, origin: {file: string, line: number, column: number}}]}, files: {'[]': [{file: string, size: number, hunks: {'[]': [{oldStart: number, oldLines: number, newStart: number, newLines: number, lines: {'[]': [string]}}]}}]}, status: '"written"'}
  import --path found --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', imported: {'[]': [{address: string, file: string}]}, leftOut: {'[]': []}, refused: {'[]': []}, status: '"written"'}
  state move spare other:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', moved: {'[]': [{from: string, to: string}]}}
  state forget other --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', forgotten: {'[]': [string]}}
  destroy --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', status: '"succeeded"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"forget"', reason: '"kept"', detail: string, fields: {'[]': []}, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"delete"', reason: '"destroyed"', detail: string, fields: {'[]': []}, irreversible: boolean, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"delete"', reason: '"destroyed"', detail: string, fields: {'[]': [{path: string, side: '"live"', declared: 'null', recorded: string, live: string, written: boolean}]}, drift: '"edited"', irreversible: boolean, changedAt: string, result: '"done"'}, {address: string, type: string, target: string, identity: string, action: '"forget"', reason: '"kept"', detail: string, fields: {'[]': []}, result: '"done"'}]}}
  init -f other.yaml:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', file: string}
  state rekey:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', keyId: string, file: 'null'}
  lint --only conf:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', passed: boolean, valid: boolean, rules: number, builtInRules: number, environments: {'[]': []}, summary: {error: number, warning: number, info: number, undecided: number}, findings: {'[]': [{rule: string, severity: '"error"', outcome: '"broken"', message: string, hint: string, address: string, addresses: {'[]': [string]}, origin: {file: string, line: number, column: number}}]}, diagnostics: {'[]': []}}
  validate, of a broken source:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', valid: boolean, resources: number, environments: {'[]': []}, diagnostics: {'[]': [{severity: '"error"', message: string, hint: string, origin: {file: string, line: number, column: number}}]}}
  lint, of a broken source:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', passed: boolean, valid: boolean, rules: number, builtInRules: number, environments: {'[]': []}, summary: {error: number, warning: number, info: number, undecided: number}, findings: {'[]': []}, diagnostics: {'[]': [{severity: '"error"', message: string, hint: string, origin: {file: string, line: number, column: number}}]}}
  doctor, of a broken source:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', ready: boolean, complete: boolean, summary: {ok: number, missing: number, warning: number, unchecked: number}, needs: {'[]': [{kind: '"state"', name: string, status: '"missing"', detail: string, hint: string, targets: {'[]': []}}, {kind: '"state"', name: string, status: '"ok"', detail: string, targets: {'[]': []}}, {kind: '"target"', name: string, status: '"ok"', detail: string, targets: {'[]': [string]}}]}, diagnostics: {'[]': [{severity: '"error"', message: string, hint: string, origin: {file: string, line: number, column: number}}]}}
  graph --json-errors, of a broken source:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', errors: {'[]': [{severity: '"error"', message: string, hint: string, origin: {file: string, line: number, column: number}}]}}
  doctor, with a secret missing:
    (gives):
      exit: '1'
      stdout: {formatVersion: '1', ready: boolean, complete: boolean, summary: {ok: number, missing: number, warning: number, unchecked: number}, needs: {'[]': [{kind: '"secret"', name: string, status: '"missing"', detail: string, hint: string, origin: {file: string, line: number, column: number}, targets: {'[]': []}}, {kind: '"state"', name: string, status: '"ok"', detail: string, targets: {'[]': []}}]}, diagnostics: {'[]': []}}
  capture --yes --push:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', captured: {'[]': [{address: string, path: string}]}, refused: {'[]': []}, files: {'[]': [{file: string, size: number, hunks: {'[]': [{oldStart: number, oldLines: number, newStart: number, newLines: number, lines: {'[]': [string]}}]}}]}, commit: {hash: string, branch: string, hasDiverged: boolean}, status: '"written"'}
