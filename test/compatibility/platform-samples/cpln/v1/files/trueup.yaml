version: 1
name: sample
targets:
  it:
    type: cpln
resources:
  changed:
    target: it
    type: cpln.gvc
    spec:
      name: changed
      description: after
  cut:
    target: it
    type: cpln.gvc
    spec:
      name: cut
      description: made
