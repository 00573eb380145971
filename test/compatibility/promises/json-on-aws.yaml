roots:
  import --from-cloudformation --yes:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', status: '"written"', imported: {'[]': [{address: string, type: string, target: string, id: string}]}, leftOut: {'[]': []}, refused: {'[]': []}}
  state migrate:
    (gives):
      exit: '0'
      stdout: {formatVersion: '1', from: string, to: string, records: number, blobs: number}
