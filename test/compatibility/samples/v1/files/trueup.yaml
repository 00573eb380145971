version: 1
name: sample
secrets:
  token: { env: SAMPLE_SECRET }
resources:
  overwritten: { type: host.file, spec: { path: overwritten.txt, content: declared } }
  captured: { type: host.file, spec: { path: captured.txt, content: after } }
  adopted: { type: host.file, spec: { path: adopted.txt, content: was there } }
  secret: { type: host.file, spec: { path: made/secret.txt, content: "token ${{ secrets.token }}" } }
  protected: { type: host.file, protect: true, spec: { path: protected.txt, content: changed } }
  held: { type: host.file, spec: { path: held.txt, content: held } }
  gone: { type: host.file, absent: true, spec: { path: gone.txt } }
  built:
    type: host.task
    spec: { command: cp adopted.txt built.txt, inputs: [adopted.txt], outputs: [built.txt] }
  owed: { type: host.task, triggers: [overwritten], spec: { command: test ! -e broken } }
  cut: { type: host.file, spec: { path: cut.txt, content: cut } }
outputs:
  greeting: hello
  token: ${{ secrets.token }}
