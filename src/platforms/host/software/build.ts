import { resolve } from 'node:path/posix';
import * as z from 'zod';
import { Bytes, sha256 } from '../../../model/bytes.ts';
import { notObserved } from '../../../model/platform.ts';
import {
  type DeleteRequest,
  type FieldTraits,
  InvalidSpec,
  type ObjectType,
  type Observation,
  type ReadRequest,
  type Setting,
  type UpdateRequest,
  type Written,
} from '../../../model/resource-type.ts';
import { canonical, hasUnknown, type PlainMap, UNKNOWN, type ValueMap } from '../../../model/value.ts';
import { describeFailure } from '../command.ts';
import { type Digests, digestInputs } from '../digests.ts';
import { type Entry, type Host, Moved, stateOf, versionOf } from '../host.ts';
import { textWithoutNul } from '../schemas.ts';
import { pathOf, preparePath, refuseTilde } from '../paths.ts';
import { taskType } from '../types/task.ts';

const TRAITS = new Map<unknown, FieldTraits>([
  ['command', { writeOnly: true }],
  ['env', { writeOnly: true }],
  ['cwd', { writeOnly: true, exposed: true }],
  ['inputs', { writeOnly: true, exposed: true }],
  ['timeout', { directive: true }],
  ['absolutePath', { implied: true, directive: true }],
  ['absoluteArtifact', { implied: true, directive: true }],
]);

type Build = {
  readonly command: string;
  readonly cwd?: string;
  readonly env?: Readonly<Record<string, string>>;
  readonly inputs?: readonly string[];
  readonly timeout?: number;
};

/** The private data: digests of the declaration, of the inputs before the last build, and of the artifact after it. */
type Built = { readonly recipe: string; readonly inputs: Digests; readonly artifact: string };

export const buildType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.build',
  description: `A file that a command makes on one machine, to be installed on others: give its output \`content\` to a
\`host.file\` there.

The command runs when the artifact is missing or altered, the declaration or the bytes of an input have changed, or a
trigger fires. A build that gives the same bytes changes no file, and so restarts nothing.`,
  example: `command: cargo build --release
cwd: /srv/app
inputs: [Cargo.toml, Cargo.lock, src]
artifact: target/release/app`,
  schema: z.lazy(() => {
    const task = taskType.schema instanceof z.ZodLazy ? taskType.schema.unwrap() : taskType.schema;
    const { command, cwd, env, timeout } = (task as z.ZodObject<Record<keyof Build, z.ZodType>>).shape;
    const filledText = textWithoutNul.min(1);
    return z.strictObject({
      command,
      artifact: filledText.describe('The file that it makes, relative to `cwd`. A symlink is followed.'),
      inputs: z.array(filledText).optional().describe('Files, folders and globs that it reads, relative to `cwd`.'),
      cwd,
      env: env.describe('Variables for the command. The place for secrets: they are in no argument list.'),
      timeout: timeout.describe('Seconds, or a time such as `10m`, after which the command is stopped.'),
    });
  }),
  outputs: {
    path: { description: "The artifact's absolute path.", stable: true, derivedFrom: ['artifact'] },
    sha256: { description: 'Its SHA-256 in hex.' },
    content: {
      description: 'Its bytes, streamed from the build machine to each file that needs them.',
      fleeting: true,
    },
  },
  parallelism: 4,
  restartable: true,
  identity: { fields: [['artifact']], of: (spec) => spec.artifact as string },
  traits: ([field]) => TRAITS.get(field),
  isWatchful: (spec) => taskType.isWatchful(spec),
  prepare,
  predict: (spec) => ({ path: spec.absoluteArtifact ?? spec.artifact ?? null }),
  read: (host, requests) => Promise.all(requests.map((request) => observe(host, request).catch(notObserved))),
  async create(host, request) {
    const path = pathOf(host, request);
    if ((await artifactAt(host, path)) !== undefined) throw new Moved(path, undefined);
    return build(host, path, request.spec);
  },
  update,
  delete: remove,
};

function prepare(declared: ValueMap, setting: Setting): ValueMap {
  const spec = taskType.prepare?.(declared, setting) ?? declared;
  const { artifact } = spec;
  if (typeof artifact !== 'string') return spec;
  refuseTilde(['artifact'], artifact);
  const { cwd } = declared;
  if (!artifact.startsWith('/') && cwd !== undefined && typeof cwd !== 'string') return { ...spec, artifact: UNKNOWN };
  if (!artifact.startsWith('/') && spec.cwd === undefined)
    throw new InvalidSpec(['artifact'], '"artifact" is relative, and there is no "cwd"', 'Give "cwd", or a full path.');
  const path = artifact.startsWith('/') ? artifact : `${(cwd as string | undefined) ?? '.'}/${artifact}`;
  const { absolutePath, ...place } = preparePath('artifact', path, setting);
  return { ...spec, ...place, ...(absolutePath !== undefined && { absoluteArtifact: absolutePath }) };
}

async function artifactAt(host: Host, path: string): Promise<(Entry & { digest: string }) | undefined> {
  const { entry } = await host.inspect(path, { follow: true });
  if (entry === undefined) return undefined;
  if (entry.kind !== 'file') throw new Error(`the artifact ${path} is not a regular file`);
  if (entry.digest === undefined) throw new Error(`cannot read ${path}: ${entry.unreadable}`);
  return { ...entry, digest: entry.digest };
}

function recipeOf({ command, cwd = '', env = {}, inputs = [] }: Build): string {
  return sha256(canonical([command, cwd, env, inputs]));
}

function inputsOf(host: Host, path: string, { cwd = '.', inputs = [] }: Build): Promise<Digests> {
  return digestInputs(host, resolve(host.root, cwd), inputs, [path]);
}

function outputsOf(host: Host, path: string, { digest, size }: Entry & { digest: string }): PlainMap {
  return { path, sha256: digest, content: new Bytes(digest, size, () => host.stream(path)) };
}

async function observe(host: Host, request: ReadRequest): Promise<Observation> {
  const path = pathOf(host, request);
  const spec = request.spec === undefined || hasUnknown(request.spec) ? undefined : (request.spec as Build);
  const [artifact, inputs] = await Promise.all([artifactAt(host, path), spec && inputsOf(host, path, spec)]);
  if (artifact === undefined) return { status: 'absent' };
  const now = spec && inputs && { recipe: recipeOf(spec), inputs, artifact: artifact.digest };
  return {
    status: 'present',
    value: { artifact: request.identity as string },
    version: versionOf(artifact),
    outputs: outputsOf(host, path, artifact),
    outdated: now && whyOutdated(request.data as Built | undefined, now),
    changedAt: new Date(artifact.changedAt * 1000).toISOString(),
  };
}

function whyOutdated(last: Built | undefined, now: Built): string | undefined {
  if (last === undefined) return 'no finished build of it is on record';
  if (last.recipe !== now.recipe) return 'its declaration has changed';
  const input = Object.keys(now.inputs).find((name) => now.inputs[name] !== last.inputs[name]);
  if (input !== undefined) return `its input ${input} has changed`;
  return last.artifact === now.artifact ? undefined : 'the artifact is not as the last build left it';
}

async function build(host: Host, path: string, declared: PlainMap): Promise<Written> {
  const spec = declared as Build;
  // Taken first, so that an edit during the build is not missed.
  const inputs = await inputsOf(host, path, spec);
  const command = {
    script: spec.command,
    cwd: resolve(host.root, spec.cwd ?? '.'),
    env: spec.env,
    timeout: spec.timeout,
  };
  const ended = await host.run(command);
  if (ended.status !== 0) throw new Error(describeFailure('the build', command, ended));
  const artifact = await artifactAt(host, path);
  if (artifact === undefined) throw new Error(`the build succeeded but did not make ${path}`);
  return {
    value: { artifact: declared.artifact as string },
    outputs: outputsOf(host, path, artifact),
    data: { recipe: recipeOf(spec), inputs, artifact: artifact.digest } satisfies Built,
  };
}

/** Undefined if it has gone. */
async function confirmed(host: Host, path: string, version = ''): Promise<Entry | undefined> {
  const artifact = await artifactAt(host, path);
  if (artifact !== undefined && versionOf(artifact) !== version) throw new Moved(path, stateOf(version));
  return artifact;
}

async function unlink(host: Host, path: string): Promise<void> {
  const { entry } = await host.inspect(path);
  if (entry !== undefined) await host.remove(path, entry, []);
}

async function update(host: Host, request: UpdateRequest): Promise<Written> {
  const path = pathOf(host, request);
  const artifact = await confirmed(host, path, request.live.version);
  const last = request.data as Built | undefined;
  // A tool that goes by times would take an altered artifact for up to date.
  if (last !== undefined && artifact?.digest !== last.artifact) await unlink(host, path);
  return build(host, path, request.spec);
}

async function remove(host: Host, request: DeleteRequest): Promise<void> {
  const path = pathOf(host, request);
  if (await confirmed(host, path, request.live.version)) await unlink(host, path);
}
