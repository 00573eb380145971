import { readFile, writeFile } from 'node:fs/promises';
import { relative } from 'node:path';
import * as z from 'zod';
import { sourceFingerprint, stateText, workFingerprints } from '../engine/fingerprints.ts';
import type { Plan, PlanOptions } from '../engine/plan.ts';
import type { Environment } from '../model/context.ts';
import { codeOf, fail } from '../model/diagnostic.ts';
import type { Defaults } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';
import type { PlainMap } from '../model/value.ts';
import { planDocument } from '../report/plan-document.ts';
import { Cipher } from '../support/cipher.ts';
import { unwrapKey } from '../state/keys.ts';
import { stringifyJson } from '../support/json.ts';
import { systemReason } from '../support/source-files.ts';
import type { Workbench } from './workbench.ts';

const FORMAT = 'trueup-plan';
/** Version 2 adds `address`. Only a plan that has one says so, and the others stay readable by older releases. */
const FORMAT_VERSION = 2;
const PLAN_AGAIN = 'Nothing was changed. Make a new plan.';

/** All that `apply` goes by. It is sealed, so that editing the readable part of the file changes nothing. */
interface Terms {
  /** Relative to the working directory. */
  readonly file: string;
  readonly format: string;
  readonly environment: string | undefined;
  /** What `--state` said. */
  readonly address?: string | undefined;
  readonly params: PlainMap;
  readonly defaults: Defaults;
  readonly runOptions?: RunOptions | undefined;
  readonly options: Pick<PlanOptions, 'destroy' | 'prefer' | 'allowDelete' | 'adopt' | 'retarget' | 'owned'>;
  readonly selected: readonly string[] | undefined;
  /** What `--target` chose. The facts of the others are not part of `source`. */
  readonly targets?: readonly string[] | undefined;
  readonly source: string;
  readonly state: string;
  readonly work: readonly (readonly [address: string, fingerprint: string])[];
}

export interface SavedPlan {
  readonly terms: Terms;
  readonly cipher: Cipher;
}

/** Plans, and saves the plan. */
export async function savePlan(bench: Workbench, options: Omit<PlanOptions, 'now'>, path: string): Promise<Plan> {
  const { ledger, location, request, keys } = bench;
  const state = keys.cipher.digest(stateText(ledger.state));
  const plan = await bench.plan(options);
  const { destroy, prefer, allowDelete, adopt, retarget, owned, selected } = options;
  const terms: Terms = {
    file: relative(request.context.cwd, location.path) || '.',
    format: location.format.name,
    environment: request.environment,
    address: request.state,
    params: request.params as PlainMap,
    defaults: request.defaults,
    runOptions: request.options,
    options: { destroy, prefer, allowDelete, adopt, retarget, owned },
    selected: selected && [...selected],
    targets: bench.opening.targets,
    source: sourceFingerprint(plan.stack, keys.cipher),
    state,
    work: [...workFingerprints(plan, keys.cipher)],
  };
  const shown = planDocument(plan, request.environment, keys);
  const saved = {
    format: FORMAT,
    ...shown,
    formatVersion: terms.address === undefined ? 1 : FORMAT_VERSION,
    key: await ledger.envelope(),
    terms: keys.cipher.seal(terms),
  };
  await writeFile(path, `${stringifyJson(saved, 2)}\n`, { mode: 0o600 }).catch((error: unknown) =>
    fail(`cannot write ${path}: ${systemReason(error)}`, 'Give --out another path.'),
  );
  return plan;
}

export async function readSavedPlan(path: string, env: Environment): Promise<SavedPlan> {
  const notAPlan = (): never =>
    fail(
      `${path} is not a saved plan`,
      'Save one with `trueup plan --out FILE`. To apply a stack file or a folder, give it with -f.',
    );
  const text = await readFile(path, 'utf8').catch((error: unknown) =>
    codeOf(error) === 'EISDIR' ? notAPlan() : fail(`cannot read ${path}: ${systemReason(error)}`, 'Check the path.'),
  );
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    notAPlan();
  }
  const { formatVersion } =
    z.object({ format: z.literal(FORMAT), formatVersion: z.number() }).safeParse(json).data ?? notAPlan();
  if (formatVersion > FORMAT_VERSION)
    fail(`${path} has format version ${formatVersion}, which is newer than this trueup reads`, 'Upgrade trueup.');
  const { key, terms } =
    z
      .object({ key: z.object({ keyId: z.string().regex(/^\w+$/), wrapped: z.string() }), terms: z.string() })
      .safeParse(json).data ?? notAPlan();
  const cipher = new Cipher(await unwrapKey(key, `the plan in ${path}`, env));
  return { terms: cipher.unseal(terms) as Terms, cipher };
}

/** Plans again, and refuses unless that gives the very work that was saved, on the very same grounds. */
export async function resumePlan(bench: Workbench, { terms, cipher }: SavedPlan): Promise<Plan> {
  const stale = (what: string): never => fail(`the saved plan is stale: ${what} since it was made`, PLAN_AGAIN);
  if (sourceFingerprint(bench.stack, cipher) !== terms.source) stale('the source has changed');
  if (cipher.digest(stateText(bench.ledger.state)) !== terms.state) stale('the state has changed');

  const saved = new Map(terms.work);
  const plan = await bench.plan({
    ...terms.options,
    selected: terms.selected && new Set(terms.selected),
    approved: new Set(saved.keys()),
  });
  const now = workFingerprints(plan, cipher);
  const moved = [...saved.keys(), ...now.keys()].find((address) => saved.get(address) !== now.get(address));
  if (moved === undefined) return plan;
  const blocked = plan.changes.find(({ address, action }) => address === moved && action === 'blocked');
  return blocked
    ? fail(`the saved plan cannot be applied: ${moved} is blocked now, as ${blocked.detail}`, PLAN_AGAIN)
    : stale(`${moved} has changed live`);
}
