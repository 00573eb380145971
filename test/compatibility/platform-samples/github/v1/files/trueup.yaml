version: 1
name: sample
targets:
  it:
    type: github
    org: acme
resources:
  changed:
    target: it
    type: github.variable
    spec:
      name: CHANGED
      value: after
      visibility: all
  cut:
    target: it
    type: github.variable
    spec:
      name: CUT
      value: made
      visibility: all
