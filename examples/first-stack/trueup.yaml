# Two files on this machine. A relative path starts at this file's folder.
version: 1
name: first-stack

params:
  port: 8080

resources:
  app-config:
    type: host.file
    spec:
      path: live/app.conf
      mode: "0640" # the app's group may read it
      content: |
        port = ${{ params.port }}
        workers = 4
        log_level = info

  motd:
    type: host.file
    spec:
      path: live/motd
      content: |
        Edit app.conf if you must, then run "trueup capture".
