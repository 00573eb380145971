/** How each flag is spelt, described and parsed. What a command gets from them is in flags.ts. */
import { InvalidArgumentError, Option } from 'commander';
import { ON_DRIFT, ON_REMOVE, POLICIES } from '../model/lifecycle.ts';
import { parseDuration, parsePause } from '../support/time.ts';
import { type FlagName, HOST_KINDS } from './flags.ts';

const flag = (names: string, description: string): Option => new Option(names, description);

const repeatable = (names: string, description: string): Option =>
  flag(names, description).argParser((value: string, earlier: string[] | undefined) => [...(earlier ?? []), value]);

/** Every command takes these, before or after its name. */
export const commonFlags = (): Option[] => [
  flag('-C, --directory <DIR>', 'work as if started in DIR'),
  flag('-f, --file <PATH>', "the stack's file or folder (default: trueup.yaml)"),
  flag('--format <NAME>', 'read PATH as this format, rather than detect it'),
  flag('--env <NAME>', 'the environment, which has its own state'),
  flag('--state <URL>', 'where the state is: s3://BUCKET/PREFIX, kubernetes://NAMESPACE/NAME or local'),
  flag('--org <NAME>', 'the org of Control Plane manifests (default: CPLN_ORG), or the one to import claims from'),
  flag('--gvc <NAME>', 'the GVC of Control Plane manifests (default: CPLN_GVC)'),
  repeatable('--param <NAME=VALUE>', 'set a param'),
  flag('--on-drift <MODE>', 'the default onDrift').choices(ON_DRIFT),
  flag('--on-remove <MODE>', 'the default onRemove').choices(ON_REMOVE),
  flag('--policy <POLICY>', 'the default policy').choices(POLICIES),
  repeatable('--only <ADDRESS>', 'only this resource or include'),
  repeatable('--exclude <ADDRESS>', 'all but this resource or include'),
  repeatable('--tag <TAG>', 'only resources with this tag'),
  repeatable('--target <NAME>', 'only resources on this target'),
  flag('--parallel <N>', 'how many targets are read or changed at a time (default: 32)').argParser(countOf),
  flag('--json', 'print the result as one JSON document'),
  flag('--json-errors', 'as --json, with a document for an error too').implies({ json: true }),
];

/** A flag that takes several values, with commas between them or one by one. */
const listing = (names: string, description: string, form: RegExp, example: string): Option =>
  flag(names, description).argParser((text: string, earlier: string[] | undefined) => {
    const values = text.split(',').map((value) => value.trim());
    if (!values.every((value) => form.test(value))) throw new InvalidArgumentError(`Write each as ${example}.`);
    return [...(earlier ?? []), ...values];
  });

const AWS_TYPE = /^\w+(?:::\w+)+$/;
const AWS_PROPERTY = /^\w+(?:::\w+)+:[\w.]+$/;

/** Every command takes these too. */
export const awsFlags = (): Option[] => [
  flag('--stack-name <NAME>', "the stack that a template makes (default: the file's name)"),
  repeatable('-c, --cdk-context <KEY=VALUE>', "set a CDK app's context"),
  listing(
    '--allow-unsupported-properties <TYPE:PROP>',
    'deploy without these, rather than through Cloud Control',
    AWS_PROPERTY,
    'AWS::S3::Bucket:AbacStatus',
  ),
  listing('--allow-unsupported-types <TYPE>', 'try these through Cloud Control', AWS_TYPE, 'AWS::Glue::Table'),
  listing('--replace-on <TYPE:PROP>', 'a change to these replaces', AWS_PROPERTY, 'AWS::RDS::DBInstance:Engine'),
  flag('--force-stateful-recreation', 'replace what holds data'),
];

const OWN_FLAGS: Readonly<Record<FlagName, readonly [names: string, description: string]>> = {
  yes: ['-y, --yes', 'go ahead without asking'],
  prefer: ['--prefer <SIDE>', 'which side wins a conflict'],
  allowDelete: [
    '--allow-delete',
    'delete what takes other things along, or went with a whole target, include or "when"',
  ],
  adopt: ['--adopt', 'write to objects that another tool manages'],
  allowStale: ['--allow-stale', 'write even if the checkout lacks the commit last applied to a shared state'],
  retarget: ['--retarget', 'accept that a target or object is another one than was recorded'],
  owned: ['--owned', "read only what is this stack's, by its record or its tags"],
  sarif: ['--sarif', 'print the findings as SARIF'],
  wait: ['--no-wait', 'do not wait until what is written is ready, or what is deleted is gone'],
  timeout: ['--timeout <TIME>', 'how long to wait for each of them (default: 5m, on AWS 30m)'],
  baseline: ['--baseline <GITREF>', 'take the source at this commit for records that are missing'],
  out: ['--out <FILE>', 'save the plan, for `trueup apply FILE`'],
  offline: ['--offline', 'compare the source with the record alone'],
  destroy: ['--destroy', 'plan what `trueup destroy` would do'],
  detailedExitcode: ['--detailed-exitcode', 'exit with 2 if there is work'],
  dryRun: ['--dry-run', 'show the edits and write nothing'],
  prune: ['--prune', 'remove the declarations of objects that were deleted live'],
  from: ['--from <TARGET>', "take this target's values for all targets of a declaration"],
  perTarget: ['--per-target', 'write an override for each target that drifted'],
  fromHistory: ['--from-history <RUN>', 'capture the live values that this run overwrote'],
  allEnvs: ['--all-envs', 'let a captured field change in other environments too'],
  allowSensitive: ['--allow-sensitive', 'write text that looks like a credential'],
  allowOverride: ['--allow-override', 'add an addPropertyOverride to a CDK app where no other edit holds'],
  path: ['--path <PATH>', "a host's file, symlink, or folder with all in it"],
  package: ['--package <NAME>', "a host's package"],
  service: ['--service <NAME>', "a host's service"],
  user: ['--user <NAME>', "a host's user"],
  cron: ['--cron <USER>', "the cron jobs of a host's user"],
  namespace: ['-n, --namespace <NAME>', "objects in this namespace (default: the context's)"],
  allNamespaces: ['-A, --all-namespaces', 'objects in any namespace'],
  kind: ['--kind <KIND>', 'objects of this kind (default on a cluster: all that live in a namespace)'],
  name: ['--name <NAME>', 'objects with this name; on GitHub also a /pattern/'],
  label: ['-l, --label <SELECTOR>', 'objects with these labels, such as app=web'],
  catalog: ['--catalog <FILE>', "write the claims' Backstage entities to this file"],
  fromCloudformation: ['--from-cloudformation', 'take over what CloudFormation has deployed of the source'],
  fromCdkd: ['--from-cdkd', 'take over what cdkd has deployed of it'],
  ts: ['--ts', 'for a stack in TypeScript'],
  dot: ['--dot', 'print Graphviz DOT rather than Mermaid'],
  reveal: ['--reveal', 'print secret values in clear'],
  for: ['--for <TIME>', 'how long, such as 90m, 2h or 3d (default: 1h)'],
  reason: ['--reason <TEXT>', 'shown to whoever runs into the hold'],
  release: ['--release', 'end the hold'],
  commit: ['--commit', 'commit the edits, and nothing else'],
  push: ['--push', 'commit the edits and push them'],
  pr: ['--pr', "propose the edits in the stack's pull request, and leave the checkout alone"],
  message: ['-m, --message <TEXT>', "the commit's message"],
  author: ['--author <IDENTITY>', 'who made the live edits, as "Name <address>"'],
  forge: ['--forge <KIND>', 'what hosts the repository, if its address does not tell'],
  forgeUrl: ['--forge-url <URL>', "the root of the forge's API"],
  repo: ['--repo <URL>', 'the repository to push to'],
  branch: ['--branch <NAME>', 'the branch to write to'],
  credentials: ['--credentials <DIR>', "a folder with the repository's key or token, such as a mounted Secret"],
  signingKey: ['--signing-key <FILE>', 'sign commits with this SSH key'],
  config: ['--config <FILE>', 'take all settings from this file, and follow its edits'],
  context: ['--context <NAME>', "the kubeconfig's context (default: the current one)"],
  once: ['--once', 'push one snapshot, and end'],
  window: ['--window <TIME>', 'the quiet that ends a commit; with 0, one for each change (default: 5s)'],
  pruneMode: ['--prune-mode <MODE>', 'when the file of a deleted object goes (default: OnEvent)'],
  ageRecipient: ['--age-recipient <KEY>', 'write Secrets, encrypted for this public age key'],
  listen: ['--listen <ADDRESS>', 'where status and metrics are served (default: 127.0.0.1:9467)'],
  interval: ['--interval <TIME>', 'the time from one routine sync to the next (default: 1m)'],
  schedule: ['--schedule <CRON>', 'when routine syncs start, in place of an interval'],
  timezone: ['--timezone <ZONE>', "the schedule's time zone (default: UTC)"],
  poll: ['--poll <TIME>', 'how often to look for a change of the source (default: 1m, for a folder 2s)'],
  syncPolicy: ['--sync-policy <POLICY>', 'the most that a routine sync may do'],
  requireApproval: ['--require-approval', 'every plan that writes waits for approval'],
  maxDeletes: ['--max-deletes <N>', 'a plan that deletes or replaces more waits for approval (default: 10)'],
  pullRequests: ['--pull-requests <MODE>', 'how pull requests get their plan (default: offline)'],
  trust: ['--trust <NAMESPACE>', "let its resources run code, and so have all the operator's rights"],
  shareSecrets: ['--share-secrets <NAMESPACE>', 'let any resource use the Secrets of this namespace'],
  lease: ['--lease <TIME>', 'how long a silent replica keeps its stacks (default: 15s)'],
  audit: ['--audit <DIR>', "name the authors of Mirrors' commits, with tls.crt, tls.key and token from this folder"],
  auditListen: ['--audit-listen <ADDRESS>', 'where audit events are taken (default: 127.0.0.1:9468)'],
  auditPeers: ['--audit-peers <NAME>', 'a DNS name of all replicas, to pass the audit on to them'],
  data: ['--data <DIR>', 'where clones, their states and the token are kept (default: .trueup/serve)'],
  served: ['--served <NAME>', 'take "local" for the state that serve keeps of this stack from Git'],
  slots: ['--slots <N>', 'how many stacks run at a time (default: 4)'],
  allowHost: ['--allow-host <NAME>', 'a name that the server goes by, besides its addresses and localhost'],
  publicUrl: ['--public-url <URL>', 'where people reach the page, for links to it'],
  tlsCert: ['--tls-cert <FILE>', 'speak HTTPS, with this PEM certificate'],
  tlsKey: ['--tls-key <FILE>', "that certificate's key"],
  secrets: ['--secrets <DIR>', "a folder with the server's tokens and webhook secrets, such as a mounted Secret"],
  logLevel: ['--log-level <LEVEL>', 'the least that is logged (default: info)'],
  mirror: ['--mirror <URL>', 'the running mirror (default: TRUEUP_MIRROR, or http://127.0.0.1:9467)'],
  allowEmpty: ['--allow-empty', 'commit the message even if there is no change'],
  delay: ['--delay <TIME>', 'how long to wait for edits that are still on their way (default: 2s)'],
};

const SEARCH_FLAGS = [...HOST_KINDS, 'namespace', 'allNamespaces', 'kind', 'name', 'label', 'owned'] as const;

const CONFLICTS: Partial<Record<FlagName, readonly FlagName[]>> = {
  out: ['offline', 'baseline'],
  from: ['perTarget'],
  fromHistory: ['baseline', 'prune', 'prefer'],
  allNamespaces: ['namespace'],
  fromCloudformation: ['fromCdkd', ...SEARCH_FLAGS],
  fromCdkd: SEARCH_FLAGS,
  release: ['for', 'reason'],
  pr: ['commit', 'push', 'fromHistory'],
};

const CHOICES: Partial<Record<FlagName, readonly string[]>> = {
  prefer: ['source', 'live'],
  forge: ['github', 'gitlab', 'gitea'],
  pruneMode: ['Never', 'OnEvent', 'Always'],
  syncPolicy: POLICIES,
  pullRequests: ['off', 'offline', 'trust-branches'],
  logLevel: ['debug', 'info', 'warn', 'error'],
};

const REPEATABLE: ReadonlySet<FlagName> = new Set([
  ...HOST_KINDS,
  'namespace',
  'kind',
  'name',
  'label',
  'ageRecipient',
  'allowHost',
  'trust',
  'shareSecrets',
]);

/** `description` and `conflicts` are for a command in which the flag means something of its own. */
export function ownFlag(
  name: FlagName,
  description: string = OWN_FLAGS[name][1],
  conflicts: readonly FlagName[] = CONFLICTS[name] ?? [],
): Option {
  const [names] = OWN_FLAGS[name];
  const option = (REPEATABLE.has(name) ? repeatable : flag)(names, description).conflicts([...conflicts]);
  if (name === 'timeout') return option.argParser(durationOf);
  if (name === 'delay') return option.argParser(delayOf);
  if (name === 'slots') return option.argParser(countOf);
  if (name === 'maxDeletes') return option.argParser(limitOf);
  const choices = CHOICES[name];
  return choices ? option.choices(choices) : option;
}

function delayOf(text: string): number {
  const milliseconds = parsePause(text);
  if (milliseconds === undefined || milliseconds > 300_000)
    throw new InvalidArgumentError('Write it as 0, 500ms or 10s, up to 5m.');
  return milliseconds;
}

function durationOf(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined) throw new InvalidArgumentError('Write it as 30s, 5m or 1h30m.');
  return milliseconds;
}

function countOf(text: string): number {
  if (!/^0*[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function limitOf(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number, 0 or more.');
  return Number(text);
}
