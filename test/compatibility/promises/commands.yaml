roots:
  trueup:
    (takes):
      --version?: {(value): nothing}
      -V?: '"--version"'
      --directory?: {(value): string}
      -C?: '"--directory"'
      --file?: {(value): string}
      -f?: '"--file"'
      --format?: {(value): string}
      --env?: {(value): string}
      --state?: {(value): string}
      --org?: {(value): string}
      --gvc?: {(value): string}
      --param?: {(value): string, (repeats): 'true'}
      --on-drift?: {(value): ['"revert"', '"capture"', '"report"']}
      --on-remove?: {(value): ['"delete"', '"keep"']}
      --policy?: {(value): ['"full-control"', '"apply"', '"create-only"', '"observe"']}
      --only?: {(value): string, (repeats): 'true'}
      --exclude?: {(value): string, (repeats): 'true'}
      --tag?: {(value): string, (repeats): 'true'}
      --target?: {(value): string, (repeats): 'true'}
      --parallel?: {(value): string}
      --json?: {(value): nothing}
      --json-errors?: {(value): nothing}
      --stack-name?: {(value): string}
      --cdk-context?: {(value): string, (repeats): 'true'}
      -c?: '"--cdk-context"'
      --allow-unsupported-properties?: {(value): string, (repeats): 'true'}
      --allow-unsupported-types?: {(value): string, (repeats): 'true'}
      --replace-on?: {(value): string, (repeats): 'true'}
      --force-stateful-recreation?: {(value): nothing}
  trueup plan:
    (takes):
      --out?: {(value): string}
      --offline?: {(value): nothing}
      --destroy?: {(value): nothing}
      --detailed-exitcode?: {(value): nothing}
      --baseline?: {(value): string}
      --owned?: {(value): nothing}
      --prefer?: {(value): ['"source"', '"live"']}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --retarget?: {(value): nothing}
  trueup apply:
    (takes):
      operand 1?: string
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --owned?: {(value): nothing}
      --prefer?: {(value): ['"source"', '"live"']}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --retarget?: {(value): nothing}
      --no-wait?: {(value): nothing}
      --timeout?: {(value): string}
      --allow-stale?: {(value): nothing}
  trueup drift:
    (takes):
      --baseline?: {(value): string}
      --retarget?: {(value): nothing}
      --owned?: {(value): nothing}
  trueup capture:
    (takes):
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --dry-run?: {(value): nothing}
      --prefer?: {(value): ['"source"', '"live"']}
      --prune?: {(value): nothing}
      --from?: {(value): string}
      --per-target?: {(value): nothing}
      --all-envs?: {(value): nothing}
      --allow-sensitive?: {(value): nothing}
      --allow-override?: {(value): nothing}
      --from-history?: {(value): string}
      --baseline?: {(value): string}
      --retarget?: {(value): nothing}
      --owned?: {(value): nothing}
      --commit?: {(value): nothing}
      --push?: {(value): nothing}
      --pr?: {(value): nothing}
      --message?: {(value): string}
      -m?: '"--message"'
      --author?: {(value): string}
      --repo?: {(value): string}
      --branch?: {(value): string}
      --forge?: {(value): ['"github"', '"gitlab"', '"gitea"']}
      --forge-url?: {(value): string}
      --credentials?: {(value): string}
      --signing-key?: {(value): string}
      --allow-stale?: {(value): nothing}
  trueup sync:
    (takes):
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --prefer?: {(value): ['"source"', '"live"']}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --retarget?: {(value): nothing}
      --no-wait?: {(value): nothing}
      --timeout?: {(value): string}
      --prune?: {(value): nothing}
      --from?: {(value): string}
      --per-target?: {(value): nothing}
      --all-envs?: {(value): nothing}
      --allow-sensitive?: {(value): nothing}
      --allow-override?: {(value): nothing}
      --allow-stale?: {(value): nothing}
  trueup import:
    (takes):
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --dry-run?: {(value): nothing}
      --path?: {(value): string, (repeats): 'true'}
      --package?: {(value): string, (repeats): 'true'}
      --service?: {(value): string, (repeats): 'true'}
      --user?: {(value): string, (repeats): 'true'}
      --cron?: {(value): string, (repeats): 'true'}
      --namespace?: {(value): string, (repeats): 'true'}
      -n?: '"--namespace"'
      --all-namespaces?: {(value): nothing}
      -A?: '"--all-namespaces"'
      --kind?: {(value): string, (repeats): 'true'}
      --name?: {(value): string, (repeats): 'true'}
      --label?: {(value): string, (repeats): 'true'}
      -l?: '"--label"'
      --owned?: {(value): nothing}
      --allow-sensitive?: {(value): nothing}
      --from-cloudformation?: {(value): nothing}
      --from-cdkd?: {(value): nothing}
      --allow-stale?: {(value): nothing}
  trueup run:
    (takes):
      operand 1: string
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --prefer?: {(value): ['"source"', '"live"']}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --retarget?: {(value): nothing}
      --no-wait?: {(value): nothing}
      --timeout?: {(value): string}
      --allow-stale?: {(value): nothing}
  trueup destroy:
    (takes):
      --yes?: {(value): nothing}
      -y?: '"--yes"'
      --prefer?: {(value): ['"source"', '"live"']}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --retarget?: {(value): nothing}
      --no-wait?: {(value): nothing}
      --timeout?: {(value): string}
      --allow-stale?: {(value): nothing}
  trueup serve:
    (takes):
      --interval?: {(value): string}
      --schedule?: {(value): string}
      --timezone?: {(value): string}
      --poll?: {(value): string}
      --sync-policy?: {(value): ['"full-control"', '"apply"', '"create-only"', '"observe"']}
      --require-approval?: {(value): nothing}
      --max-deletes?: {(value): string}
      --allow-delete?: {(value): nothing}
      --adopt?: {(value): nothing}
      --allow-stale?: {(value): nothing}
      --repo?: {(value): string}
      --branch?: {(value): string}
      --path?: {(value): string, (repeats): 'true'}
      --credentials?: {(value): string}
      --commit?: {(value): nothing}
      --push?: {(value): nothing}
      --pr?: {(value): nothing}
      --pull-requests?: {(value): ['"off"', '"offline"', '"trust-branches"']}
      --forge?: {(value): ['"github"', '"gitlab"', '"gitea"']}
      --forge-url?: {(value): string}
      --signing-key?: {(value): string}
      --config?: {(value): string}
      --data?: {(value): string}
      --slots?: {(value): string}
      --listen?: {(value): string}
      --allow-host?: {(value): string, (repeats): 'true'}
      --public-url?: {(value): string}
      --tls-cert?: {(value): string}
      --tls-key?: {(value): string}
      --secrets?: {(value): string}
      --log-level?: {(value): ['"debug"', '"info"', '"warn"', '"error"']}
  trueup operator:
    (takes):
      --context?: {(value): string}
      --namespace?: {(value): string, (repeats): 'true'}
      -n?: '"--namespace"'
      --trust?: {(value): string, (repeats): 'true'}
      --share-secrets?: {(value): string, (repeats): 'true'}
      --lease?: {(value): string}
      --audit?: {(value): string}
      --audit-listen?: {(value): string}
      --audit-peers?: {(value): string}
      --data?: {(value): string}
      --slots?: {(value): string}
      --listen?: {(value): string}
      --allow-host?: {(value): string, (repeats): 'true'}
      --public-url?: {(value): string}
      --tls-cert?: {(value): string}
      --tls-key?: {(value): string}
      --secrets?: {(value): string}
      --log-level?: {(value): ['"debug"', '"info"', '"warn"', '"error"']}
  trueup mirror:
    (takes):
      --repo?: {(value): string}
      --branch?: {(value): string}
      --path?: {(value): string, (repeats): 'true'}
      --namespace?: {(value): string, (repeats): 'true'}
      -n?: '"--namespace"'
      --context?: {(value): string}
      --once?: {(value): nothing}
      --window?: {(value): string}
      --prune-mode?: {(value): ['"Never"', '"OnEvent"', '"Always"']}
      --credentials?: {(value): string}
      --signing-key?: {(value): string}
      --age-recipient?: {(value): string, (repeats): 'true'}
      --listen?: {(value): string}
      --config?: {(value): string}
  trueup mirror commit:
    (takes):
      --message?: {(value): string}
      -m?: '"--message"'
      --allow-empty?: {(value): nothing}
      --delay?: {(value): string}
      --mirror?: {(value): string}
      --context?: {(value): string}
  trueup mirror status:
    (takes):
      --mirror?: {(value): string}
  trueup init:
    (takes):
      --ts?: {(value): nothing}
  trueup validate:
    (takes): {}
  trueup doctor:
    (takes): {}
  trueup lint:
    (takes):
      --sarif?: {(value): nothing}
  trueup render:
    (takes):
      --catalog?: {(value): string}
  trueup graph:
    (takes):
      --dot?: {(value): nothing}
  trueup schema:
    (takes):
      --ts?: {(value): nothing}
  trueup status:
    (takes):
      --owned?: {(value): nothing}
  trueup output:
    (takes):
      operand 1?: string
      --reveal?: {(value): nothing}
  trueup history:
    (takes):
      operand 1?: string
  trueup hold:
    (takes):
      operand 1?: string
      --for?: {(value): string}
      --reason?: {(value): string}
      --release?: {(value): nothing}
  trueup state:
    (takes): {}
  trueup state list:
    (takes): {}
  trueup state show:
    (takes):
      operand 1: string
  trueup state forget:
    (takes):
      operand 1: string
      --yes?: {(value): nothing}
      -y?: '"--yes"'
  trueup state move:
    (takes):
      operand 1: string
      operand 2: string
  trueup state export:
    (takes):
      operand 1: string
      operand 2: string
  trueup state rekey:
    (takes): {}
  trueup state migrate:
    (takes):
      operand 1: string
      operand 2: string
      --served?: {(value): string}
      --data?: {(value): string}
  trueup completion:
    (takes):
      operand 1: ['"bash"', '"zsh"', '"fish"']
  trueup help:
    (takes):
      operand 1?: string
  --format:
    (takes):
      - '"stack"'
      - '"forjar"'
      - '"cdk"'
      - '"cloudformation"'
      - '"claims"'
      - '"cpln"'
      - '"manifests"'
