import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { Catalog } from '../../engine/catalog.ts';
import { keptOf } from '../../engine/records.ts';
import { candidatesOf } from '../../engine/selection.ts';
import { fail } from '../../model/diagnostic.ts';
import { FORMAT_VERSION } from '../../report/plan-document.ts';
import { printable } from '../../report/text.ts';
import { systemReason } from '../../support/source-files.ts';
import { NOT_RECORDED } from '../../workflows/mend.ts';
import { loadSource } from '../../workflows/source.ts';
import type { Invocation } from '../invocation.ts';
import { choose } from './choose.ts';
import { withState } from './with-state.ts';

export function exportState(invocation: Invocation, selector: string, name: string): Promise<number> {
  const { context, request, selectors } = invocation;
  return withState(invocation, undefined, async ({ state, cipher }) => {
    const addresses = choose(candidatesOf(undefined, state), selectors, selector, NOT_RECORDED);
    const [record, other] = [...state.records.values()].filter(({ address }) => addresses.has(address));
    if (record === undefined || other) fail(`${selector} does not name one record`, '`trueup state list` shows them.');
    // Only the source tells which plug-in has the type.
    if (request.registry.platformOf(record.type) === undefined) await loadSource(request, 'skipped');
    const catalog = new Catalog(request.registry);
    await catalog.loadTypes([record]);
    const [type, { data }] = [catalog.kind(record)?.type, keptOf(record, cipher)];
    const text = data && type?.kind === 'object' && (await type.exported?.(data));
    if (!text) fail(`${record.address} has no state to export`, 'Only a workspace with no backend has.');
    const file = resolve(context.cwd, name);
    await writeFile(file, text, { flag: 'wx', mode: 0o600 }).catch((error: unknown) =>
      fail(`cannot write ${file}: ${systemReason(error)}`, 'Name a file that does not exist yet.'),
    );
    invocation.result({ formatVersion: FORMAT_VERSION, file }, () => [
      `Wrote ${printable(name)}, which holds its secrets in clear.`,
    ]);
    return 0;
  });
}
