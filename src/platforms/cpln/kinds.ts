/** All that tells one kind from another. */
export interface Kind {
  readonly name: string;
  readonly description: string;
  readonly example: string;
  readonly isInGvc?: boolean;
  /** Its own fields beside `name`, `description` and `tags`, each with what it holds. */
  readonly fields: Readonly<Record<string, string>>;
  /** The printed paths that cannot change in place, each with the values that it is known to take. */
  readonly fixed?: Readonly<Record<string, readonly string[]>>;
  readonly longestName?: number;
  /** Set if no manifest can make or delete one: how one comes to be. */
  readonly madeBy?: string;
  /** Set if none can be deleted. Ends the sentence "it stays, as". */
  readonly staysAs?: string;
}

const spec = (what: string): Kind['fields'] => ({ spec: `${what}, as in its manifest.` });

/** Each refers only to those before it, or to what need not exist yet. */
export const KINDS: readonly Kind[] = [
  {
    name: 'org',
    description: 'The org itself, which can only be edited.',
    example: 'name: acme\nspec: { observability: { logsRetentionDays: 14 } }',
    fields: spec('Logging, tracing and sign-in'),
    madeBy: 'an org is made in the console',
  },
  {
    name: 'agent',
    description: 'An agent, which leads into a private network.',
    example: 'name: office',
    fields: {},
  },
  {
    name: 'auditctx',
    description: 'An audit context. It can never be deleted.',
    example: 'name: payments',
    fields: {},
    staysAs: 'an audit context can never be deleted',
  },
  {
    name: 'secret',
    description: 'A secret. Its values are never read back.',
    example: 'name: db\ntype: dictionary\ndata: { user: app }',
    fields: {
      type: 'Such as `opaque`, `dictionary` or `tls`.',
      data: 'Its values. Left out, they stay as they are.',
    },
  },
  {
    name: 'cloudaccount',
    description: 'An account at a cloud provider.',
    example: 'name: aws\nprovider: aws\ndata: { roleArn: "arn:aws:iam::123456789012:role/cpln" }',
    fields: { provider: '`aws`, `azure`, `gcp` or `ngs`. Another replaces it.', data: 'How to reach the account.' },
    fixed: { provider: ['aws', 'azure', 'gcp', 'ngs'] },
  },
  {
    name: 'location',
    description: 'A location: one of your own clusters, or a built-in one to switch on or off.',
    example: 'name: rack-1\nprovider: byok\nspec: { enabled: true }',
    fields: { provider: '`byok` for your own cluster.', ...spec('Whether it is enabled') },
  },
  {
    name: 'mk8s',
    description: 'A managed Kubernetes cluster.',
    example: 'name: edge\nspec: { version: 1.32.1, provider: { generic: { location: aws-eu-central-1 } } }',
    fields: spec('Its version, provider and add-ons'),
  },
  {
    name: 'image',
    description: 'An image in the registry of the org. Only its tags can be edited.',
    example: 'name: "api:1.4"\ntags: { approved: "true" }',
    fields: {},
    madeBy: 'an image is pushed',
  },
  {
    name: 'user',
    description: 'A user. Only their tags can be edited.',
    example: 'name: u1a2b3c\ntags: { team: payments }',
    fields: {},
    madeBy: 'a user is invited',
  },
  {
    name: 'serviceaccount',
    description: 'A service account. Its keys are left alone.',
    example: 'name: deployer',
    fields: {},
  },
  {
    name: 'group',
    description: 'A group of users and service accounts.',
    example: 'name: deployers\nmemberLinks: [//serviceaccount/deployer]',
    fields: {
      memberLinks: 'Its members.',
      memberQuery: 'A query for more members.',
      identityMatcher: "An expression over a user's claims.",
    },
  },
  {
    name: 'gvc',
    description: 'A global virtual cloud. It is deleted only when it is empty.',
    example: 'name: prod\nspec:\n  staticPlacement: { locationLinks: [//location/aws-eu-central-1] }',
    fields: spec('Its locations and settings'),
    longestName: 64,
  },
  {
    name: 'identity',
    description: 'An identity, which workloads act as.',
    example: 'name: api\ngvc: prod',
    isInGvc: true,
    fields: {
      aws: 'Its access to AWS.',
      azure: 'Its access to Azure.',
      gcp: 'Its access to Google Cloud.',
      ngs: 'Its access to NATS.',
      networkResources: 'What it reaches through agents.',
      nativeNetworkResources: 'What it reaches through private links.',
      memcacheAccess: 'Its roles in Memcache clusters.',
      spicedbAccess: 'Its roles in SpiceDB clusters.',
    },
  },
  {
    name: 'volumeset',
    description: 'A volume set. Deleting or replacing it loses its data, and needs `--allow-delete`.',
    example:
      'name: data\ngvc: prod\nspec: { fileSystemType: ext4, performanceClass: general-purpose-ssd, initialCapacity: 10 }',
    isInGvc: true,
    fields: spec('Its size and class'),
    fixed: {
      'spec.fileSystemType': ['ext4', 'xfs', 'shared'],
      'spec.performanceClass': ['general-purpose-ssd', 'high-throughput-ssd', 'shared'],
    },
  },
  {
    name: 'dbcluster',
    description: 'A database cluster. Deleting it loses its data, and needs `--allow-delete`.',
    example: 'name: orders\ngvc: prod',
    isInGvc: true,
    fields: spec('Its settings'),
  },
  {
    name: 'workload',
    description: 'A workload. A write waits for its rollout. See [Control Plane](control-plane.md).',
    example:
      'name: api\ngvc: prod\nspec:\n  containers:\n    - { name: main, image: "//image/api:1.4", ports: [{ number: 8080 }] }',
    isInGvc: true,
    fields: spec('Its containers and options'),
    fixed: { 'spec.type': ['serverless', 'standard', 'cron', 'stateful', 'vm'] },
    longestName: 49,
  },
  {
    name: 'policy',
    description: 'A policy, which grants permissions on objects of one kind.',
    example: `name: api-db
targetKind: secret
targetLinks: [//secret/db]
bindings:
  - { permissions: [reveal], principalLinks: [//gvc/prod/identity/api] }`,
    fields: {
      targetKind: 'The kind that it is about.',
      target: '`all`, for all of that kind.',
      targetLinks: 'The objects that it is about.',
      targetQuery: 'A query for them.',
      bindings: 'Who may do what.',
    },
  },
  {
    name: 'ipset',
    description: 'Reserved addresses for a workload or GVC.',
    example: 'name: api\nspec: { link: //gvc/prod/workload/api }',
    fields: spec('Its locations, and whose it is'),
  },
  {
    name: 'domain',
    description: 'A domain, with its routes.',
    example: 'name: api.example.com\nspec: { dnsMode: cname, workloadLink: //gvc/prod/workload/api }',
    fields: spec('Its mode, ports and routes'),
    longestName: 253,
  },
];

const BY_NAME = new Map(KINDS.map((kind) => [kind.name, kind]));

export const kindNamed = (name: unknown): Kind | undefined => BY_NAME.get(name as string);

export const typeOf = ({ name }: Kind): string => `cpln.${name}`;

export const kindOfType = (type: string): Kind => kindNamed(type.slice('cpln.'.length)) as Kind;

/** What the server adds to an object. An exported manifest may have them, and they are never sent. */
export const SERVER_FIELDS: ReadonlySet<string> = new Set(
  'kind org id version created lastModified links status health alias origin keys region repository tag manifest digest email idp'.split(
    ' ',
  ),
);
