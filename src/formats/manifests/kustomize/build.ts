import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { chunksOf, digestOf, sha256 } from '../../../model/bytes.ts';
import type { Context } from '../../../model/context.ts';
import { codeOf, fail, type Origin, problem, UserError } from '../../../model/diagnostic.ts';
import { ownContext } from '../../../support/confinement.ts';
import { forOwnClone } from '../../../support/git-environment.ts';
import { type Finished, runProgram } from '../../../support/process.ts';
import { systemReason } from '../../../support/source-files.ts';
import { confinedInputs } from './confined.ts';
import type { Inputs } from './inputs.ts';
import { withoutSecrets } from './redact.ts';

export const BUILDERS = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;
const CONFINED_MS = 120_000;

/** What `kustomize build` prints for these inputs. Throws a `UserError` if it fails. */
export function build(inputs: Inputs, context: Context): Promise<string> {
  const digests = Array.from(inputs.contents, ([file, content]) => [file, digestOf(content)]);
  const key = sha256(JSON.stringify([inputs.overlay.folder, digests]));
  return context.once(`kustomize ${key}`, async () =>
    buildInScratch(context.confinement ? confinedInputs(inputs, context.confinement.root) : inputs, context),
  );
}

/** The inputs may come from a commit or hold edits that are not written yet, so kustomize is given a copy. */
async function buildInScratch(inputs: Inputs, context: Context): Promise<string> {
  const origin = { file: inputs.overlay.file, line: 1, column: 1 };
  const cannotCopy = (error: unknown): never => {
    if (error instanceof UserError) throw error;
    const hint = 'Set TMPDIR to a folder that can be written to.';
    return fail(`cannot copy the kustomization to build it: ${systemReason(error)}`, hint, origin);
  };
  const scratch = await realpath(ownContext(context).env.TMPDIR || tmpdir())
    .then((parent) => mkdtemp(join(parent, 'trueup-kustomize-')))
    .catch(cannotCopy);
  try {
    await copyInto(scratch, inputs).catch(cannotCopy);
    const { name, status, stdout, stderr } = await runBuilder(join(scratch, inputs.overlay.folder), context, origin);
    if (status === 0) return stdout.toString();
    if (inputs.suspicions.length > 0) throw new UserError(inputs.suspicions);
    const reason = withoutSecrets(reasonIn(stderr).replaceAll(scratch, ''), inputs);
    const message = `${name} failed: ${context.secrets.scrub(reason) || 'it gave no reason'}`;
    throw new UserError([problem(message, `Run "${name}" in this file's folder until it builds.`, origin)]);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Every path keeps its whole length, so that `..` leads where it does in the source. */
async function copyInto(scratch: string, { contents, links }: Inputs): Promise<void> {
  for (const [file, content] of contents) {
    await mkdir(dirname(join(scratch, file)), { recursive: true });
    await writeFile(join(scratch, file), chunksOf(content));
  }
  // Links stay links, so that kustomize's rule against files outside a kustomization's folder holds as ever.
  for (const [path, real] of [...links].toSorted(([a], [b]) => a.length - b.length)) {
    await mkdir(dirname(join(scratch, path)), { recursive: true });
    await symlink(join(scratch, real), join(scratch, path)).catch((error: unknown) => {
      if (codeOf(error) !== 'EEXIST') throw error;
    });
  }
}

/** `folder` is absolute, so it is never taken for a flag or a URL. */
async function runBuilder(folder: string, context: Context, origin: Origin): Promise<Finished & { name: string }> {
  const own = ownContext(context);
  // Some versions fill a generator's values in from the environment.
  const bounds = context.confinement && {
    env: { PATH: own.env.PATH, GIT_ALLOW_PROTOCOL: 'none' },
    timeout: CONFINED_MS,
  };
  for (const [program, verb] of BUILDERS) {
    try {
      return {
        name: `${program} ${verb}`,
        ...(await runProgram(own, program, [verb, folder], { env: forOwnClone(own.env), ...bounds })),
      };
    } catch (error) {
      if (codeOf(error) !== 'ENOENT') fail(`cannot run ${program}: ${systemReason(error)}`, undefined, origin);
    }
  }
  return fail('a kustomization needs kustomize or kubectl, and neither is on PATH', 'Install one of them.', origin);
}

function reasonIn(stderr: string): string {
  const lines = stderr.split('\n').filter((line) => !line.startsWith('# Warning:'));
  return lines
    .join('\n')
    .trim()
    .replace(/^error: /i, '');
}
