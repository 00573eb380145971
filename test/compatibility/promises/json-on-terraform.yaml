roots:
  apply --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', stack: string, environment: 'null', status: '"succeeded"', runs: {'[]': [number]}, summary: {create: number, update: number, replace: number, delete: number, adopt: number, forget: number, move: number, run: number, blocked: number, none: number}, changes: {'[]': [{address: string, type: string, target: string, action: '"create"', reason: '"new"', detail: string, fields: {'[]': [{path: string, side: '"source"', declared: string, recorded: 'null', live: 'null', written: boolean}]}, nested: {'[]': [{address: string, action: '"create"', fields: {'[]': [{path: string, before: 'null', after: string}]}}]}, result: '"done"'}]}}
  state export it it.tfstate:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', file: string}
