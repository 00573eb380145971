import { type FlagName, HOST_KINDS, SYNC_FLAGS } from './flags.ts';
import type { Handler } from './invocation.ts';

export interface CommandEntry {
  /** With its operands, and after its parent if it has one: `state show <ADDRESS>`. */
  readonly usage: string;
  readonly summary: string;
  readonly flags?: readonly FlagName[];
  /** For those of its flags that mean something of their own here. */
  readonly descriptions?: Partial<Record<FlagName, string>>;
  readonly conflicts?: Partial<Record<FlagName, readonly FlagName[]>>;
  /** It is not about single resources, so a selector is refused rather than ignored. */
  readonly takesNoSelectors?: true;
  /** All the same, `--target` says where it works. */
  readonly takesTarget?: true;
  /** Each is a command line without `trueup`, and what it is for. */
  readonly examples: readonly (readonly [line: string, purpose: string])[];
  /** A command's code is loaded only when it runs. */
  readonly load: () => Promise<Handler>;
}

const GUARDS = ['prefer', 'allowDelete', 'adopt', 'retarget'] as const;
const WAITING = ['wait', 'timeout'] as const;
const DELIVERING = [
  'commit',
  'push',
  'pr',
  'message',
  'author',
  'repo',
  'branch',
  'forge',
  'forgeUrl',
  'credentials',
  'signingKey',
] as const;
const SERVING = [
  'data',
  'slots',
  'listen',
  'allowHost',
  'publicUrl',
  'tlsCert',
  'tlsKey',
  'secrets',
  'logLevel',
] as const;
const MIRRORING = [
  'repo',
  'branch',
  'path',
  'namespace',
  'context',
  'once',
  'window',
  'pruneMode',
  'credentials',
  'signingKey',
  'ageRecipient',
  'listen',
] as const;
const CAPTURING = ['prune', 'from', 'perTarget', 'allEnvs', 'allowSensitive', 'allowOverride'] as const;

/** By the heading that they stand under in the help. */
export const COMMANDS: Readonly<Record<string, readonly CommandEntry[]>> = {
  'Keep source and live in agreement:': [
    {
      usage: 'plan',
      summary: 'show what an apply would do, and change nothing',
      flags: ['out', 'offline', 'destroy', 'detailedExitcode', 'baseline', 'owned', ...GUARDS],
      examples: [
        ['plan --out next.plan', 'save it, to apply exactly this later'],
        ['plan --detailed-exitcode', 'exit with 2 if there is work'],
      ],
      load: async () => (await import('./commands/plan.ts')).plan,
    },
    {
      usage: 'apply [PLANFILE]',
      summary: 'make the world match the source',
      flags: ['yes', 'owned', ...GUARDS, ...WAITING, 'allowStale'],
      examples: [
        ['apply', 'show the plan and ask'],
        ['apply -f k8s/', 'Kubernetes manifests, or a kustomization'],
        ['apply -f .', 'a CDK app; or -f a CloudFormation template'],
        ['apply -f cpln/ --gvc prod', 'Control Plane manifests'],
        ['apply --only app-config --target web1', 'one resource, on one host'],
        ['apply next.plan --yes', 'a saved plan, unless anything under it has moved'],
      ],
      load: async () => (await import('./commands/apply.ts')).apply,
    },
    {
      usage: 'drift',
      summary: 'show what changed live; exits with 2 if anything did',
      flags: ['baseline', 'retarget', 'owned'],
      examples: [['drift --baseline HEAD', 'in a fresh clone, with no state']],
      load: async () => (await import('./commands/plan.ts')).drift,
    },
    {
      usage: 'capture',
      summary: 'write live edits into the source',
      flags: [
        'yes',
        'dryRun',
        'prefer',
        ...CAPTURING,
        'fromHistory',
        'baseline',
        'retarget',
        'owned',
        ...DELIVERING,
        'allowStale',
      ],
      descriptions: {
        repo: "the remote's name or URL (default: the current branch's)",
        branch: "the branch to push to, or the pull request's base (default: the upstream)",
      },
      examples: [
        ['capture --dry-run', 'only show the edits'],
        ['capture --from web1', "give all targets web1's values"],
        ['capture --pr --baseline HEAD --yes', 'from CI: propose the edits for review'],
        ['capture --from-history 7', 'bring back a hotfix that run 7 overwrote'],
      ],
      load: async () => (await import('./commands/capture.ts')).capture,
    },
    {
      usage: 'sync',
      summary: 'capture, then apply, each resource by its onDrift',
      flags: ['yes', ...GUARDS, ...WAITING, ...CAPTURING, 'allowStale'],
      examples: [['sync --yes', 'from cron or CI']],
      load: async () => (await import('./commands/capture.ts')).sync,
    },
    {
      usage: 'import',
      summary: 'declare live objects that the stack does not know yet',
      flags: [
        'yes',
        'dryRun',
        ...HOST_KINDS,
        'namespace',
        'allNamespaces',
        'kind',
        'name',
        'label',
        'owned',
        'allowSensitive',
        'fromCloudformation',
        'fromCdkd',
        'allowStale',
      ],
      takesNoSelectors: true,
      takesTarget: true,
      examples: [
        ['import --target web1 --path /etc/nginx --service nginx', 'from a host, into trueup.yaml'],
        ['import --kind sysctl --name vm.swappiness', "a host's other kinds"],
        ['import -f k8s/ --namespace shop', 'manifests for all that people made there'],
        ['import -f k8s/ --kind deploy --label app=web', 'by kind and label'],
        ['import -f claims/ --org acme', 'claims for its people, teams and repositories'],
        ['import -f cpln/ --gvc prod', 'manifests for a GVC of Control Plane'],
        ['import -f . --from-cloudformation', 'the stacks of a CDK app, as they are deployed'],
      ],
      load: async () => (await import('./commands/import.ts')).importObjects,
    },
    {
      usage: 'run <TASK>',
      summary: 'run a task now, after what it depends on',
      flags: ['yes', ...GUARDS, ...WAITING, 'allowStale'],
      examples: [['run migrate@db1', 'on one of its targets']],
      load: async () => (await import('./commands/apply.ts')).run,
    },
    {
      usage: 'destroy',
      summary: 'delete everything that the stack created',
      flags: ['yes', ...GUARDS, ...WAITING, 'allowStale'],
      examples: [['destroy --env staging', 'one environment']],
      load: async () => (await import('./commands/apply.ts')).destroy,
    },
  ],
  'Keep them so, unattended:': [
    {
      usage: 'serve',
      summary: 'sync on each change and on a schedule, with a web page',
      flags: [
        ...SYNC_FLAGS,
        'repo',
        'branch',
        'path',
        'credentials',
        'commit',
        'push',
        'pr',
        'pullRequests',
        'forge',
        'forgeUrl',
        'signingKey',
        'config',
        ...SERVING,
      ],
      descriptions: {
        repo: 'follow this repository, rather than the working directory',
        branch: "the branch to follow (default: the remote's default)",
        path: "the stack's folder in the repository (default: its root)",
        commit: 'commit what is captured, and nothing else',
        push: 'commit what is captured and push it',
        pr: "propose what is captured in the stack's pull request",
        config: 'take the stacks from this file, and follow its edits',
        listen: 'where the page and the API are served (default: 127.0.0.1:9470)',
      },
      takesNoSelectors: true,
      examples: [
        ['serve --interval 5m', 'the stack of the working directory'],
        ['serve --repo ../infra.git --path prod --on-drift capture', 'follow a branch'],
        ['serve --config serve.yaml', 'many stacks'],
      ],
      load: async () => (await import('./commands/serve.ts')).serve,
    },
    {
      usage: 'operator',
      summary: "do the same for a cluster's Stack resources, as one of several replicas",
      flags: [
        'context',
        'namespace',
        'trust',
        'shareSecrets',
        'lease',
        'audit',
        'auditListen',
        'auditPeers',
        ...SERVING,
      ],
      descriptions: {
        namespace: 'only the resources of this namespace (default: all)',
        data: 'where clones and tokens are kept (default: .trueup/operator)',
        listen: 'where the page and the API are served (default: 127.0.0.1:9470)',
      },
      takesNoSelectors: true,
      examples: [
        ['operator --listen :9470', 'as the pods of deploy/ run it'],
        ['operator --trust platform', 'let the stacks of that namespace run code'],
      ],
      load: async () => (await import('./commands/operator.ts')).operator,
    },
  ],
  'Keep a repository folder equal to a cluster:': [
    {
      usage: 'mirror',
      summary: "commit each change that is made in a cluster, under its author's name",
      flags: [...MIRRORING, 'config'],
      conflicts: { config: MIRRORING.filter((name) => name !== 'once') },
      descriptions: {
        path: 'the folder in the repository, or . for its root',
        namespace: "only this namespace (default: all but the cluster's own, and what has none)",
      },
      takesNoSelectors: true,
      examples: [
        ['mirror --repo ../infra.git --branch main --path prod -n shop', 'until Ctrl-C'],
        ['mirror --config mirror.yaml --once', 'one snapshot'],
      ],
      load: async () => (await import('./commands/mirror.ts')).mirror,
    },
    {
      usage: 'mirror commit',
      summary: 'give your latest changes a message, and wait for their push',
      flags: ['message', 'allowEmpty', 'delay', 'mirror', 'context'],
      takesNoSelectors: true,
      takesTarget: true,
      examples: [['mirror commit -m "Raise the limit"', 'right after a kubectl edit']],
      load: async () => (await import('./commands/mirror-client.ts')).commit,
    },
    {
      usage: 'mirror status',
      summary: 'show how a running mirror does, and what it leaves unmirrored',
      flags: ['mirror'],
      takesNoSelectors: true,
      examples: [['mirror status --json', 'with every object that is left out']],
      load: async () => (await import('./commands/mirror-client.ts')).status,
    },
  ],
  'Work on the source:': [
    {
      usage: 'init',
      summary: 'start a trueup.yaml',
      takesNoSelectors: true,
      flags: ['ts'],
      examples: [
        ['init', 'in the working directory'],
        ['init --ts', 'a trueup.ts, with its types'],
      ],
      load: async () => (await import('./commands/init.ts')).init,
    },
    {
      usage: 'validate',
      summary: 'check the source, with no target, secret or state',
      examples: [['validate --env prod', 'one environment rather than all']],
      load: async () => (await import('./commands/source.ts')).validate,
    },
    {
      usage: 'doctor',
      summary: 'say which programs, secrets, credentials and targets the stack needs and lacks',
      takesNoSelectors: true,
      takesTarget: true,
      examples: [
        ['doctor', 'all that is missing, and what to do about each'],
        ['doctor --env prod --target web1 --json', 'one target, for a script'],
      ],
      load: async () => (await import('./commands/doctor.ts')).doctor,
    },
    {
      usage: 'lint',
      summary: "check the resources against the built-in rules and the stack's, offline",
      flags: ['sarif'],
      examples: [
        ['lint', 'in every environment'],
        ['lint --only app-config --json', 'one resource, for a script'],
        ['lint -f cpln/ --sarif > lint.sarif', 'manifests, for code scanning'],
      ],
      load: async () => (await import('./commands/lint.ts')).lint,
    },
    {
      usage: 'render',
      summary: 'print the resources with their expressions worked out',
      flags: ['catalog'],
      examples: [
        ['render --only app-config --param port=9090', 'try a param'],
        ['render -f claims/ --catalog catalog-info.yaml', 'for Backstage'],
      ],
      load: async () => (await import('./commands/source.ts')).render,
    },
    {
      usage: 'graph',
      summary: 'print the order of the resources as Mermaid or DOT',
      flags: ['dot'],
      examples: [['graph --dot | dot -Tsvg > stack.svg', 'draw it with Graphviz']],
      load: async () => (await import('./commands/source.ts')).graph,
    },
    {
      usage: 'schema',
      summary: 'print the JSON Schema of trueup.yaml, for editors',
      takesNoSelectors: true,
      flags: ['ts'],
      examples: [
        ['schema > trueup.schema.json', 'then point your editor at it'],
        ['schema --ts > trueup-stack.d.ts', 'the types of trueup.ts'],
      ],
      load: async () => (await import('./commands/source.ts')).schema,
    },
  ],
  'Look at and mend the state:': [
    {
      usage: 'status',
      summary: 'list each live object',
      flags: ['owned'],
      examples: [['status --target web1', 'those on one host']],
      load: async () => (await import('./commands/plan.ts')).status,
    },
    {
      usage: 'output [NAME]',
      summary: "print the stack's outputs as of the last apply",
      takesNoSelectors: true,
      flags: ['reveal'],
      examples: [['output port', 'one value, bare, for a script']],
      load: async () => (await import('./commands/output.ts')).output,
    },
    {
      usage: 'history [RUN]',
      summary: 'list past runs, or show what one did and overwrote',
      examples: [
        ['history 7', 'run 7, with the live values that it kept'],
        ['history --only app-config', 'the runs that touched one resource'],
      ],
      load: async () => (await import('./commands/history.ts')).history,
    },
    {
      usage: 'hold [ADDRESS]',
      summary: 'stop all writes to a resource for a while, or list the holds',
      flags: ['for', 'reason', 'release'],
      examples: [
        ['hold app-config --for 2h --reason "incident 41"', 'keep a hotfix in place'],
        ['hold app-config --release', 'end it early'],
      ],
      load: async () => (await import('./commands/hold.ts')).hold,
    },
    {
      usage: 'state list',
      summary: 'list the records',
      examples: [['state list --target web1', 'those on one host']],
      load: async () => (await import('./commands/state.ts')).list,
    },
    {
      usage: 'state show <ADDRESS>',
      summary: 'print a record',
      examples: [['state show app-config@web1', 'on one of its targets']],
      load: async () => (await import('./commands/state.ts')).show,
    },
    {
      usage: 'state forget <ADDRESS>',
      summary: 'drop a record, and leave its object',
      flags: ['yes'],
      examples: [['state forget app-config@web3', 'of a host that is gone']],
      load: async () => (await import('./commands/state.ts')).forget,
    },
    {
      usage: 'state move <FROM> <TO>',
      summary: 'give a record another address',
      takesNoSelectors: true,
      examples: [['state move build app/build', 'after moving a task into an include']],
      load: async () => (await import('./commands/state.ts')).move,
    },
    {
      usage: 'state export <ADDRESS> <FILE>',
      summary: "write a workspace's Terraform state to a new file",
      examples: [['state export queue queue.tfstate', 'for `tofu state push`']],
      load: async () => (await import('./commands/state-export.ts')).exportState,
    },
    {
      usage: 'state rekey',
      summary: 'change the key to TRUEUP_NEW_STATE_KEY, or to a new key file',
      takesNoSelectors: true,
      examples: [['state rekey', 'after the key has been seen by others']],
      load: async () => (await import('./commands/state.ts')).rekey,
    },
    {
      usage: 'state migrate <FROM> <TO>',
      summary: 'move the whole state to another store',
      flags: ['served', 'data'],
      descriptions: { data: 'the data folder of that serve (default: .trueup/serve)' },
      takesNoSelectors: true,
      examples: [
        ['state migrate local s3://states/shop', 'to share it'],
        ['state migrate s3://states/shop kubernetes://trueup/shop --env prod', 'each environment has its own'],
        ['state migrate local s3://states/shop --served shop --data /srv/trueup', 'from where serve keeps it'],
      ],
      load: async () => (await import('./commands/state-migrate.ts')).migrate,
    },
  ],
};
