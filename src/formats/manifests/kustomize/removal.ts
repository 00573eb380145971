import type { EditRequest, Proposal } from '../../../model/format.ts';
import { generatorsIn } from './generators.ts';
import { isDedicated, patchesFor } from './patches.ts';
import { identityOf, patchEntry } from './patching.ts';
import { type Candidates, isOwn, type Subject } from './place.ts';
import { listAt } from '../../../support/pick.ts';
import { replicaEntries } from './transformers.ts';
import { Withdrawal } from './withdrawal.ts';

/** Takes an object out where it is declared, or if that is not the overlay's to edit, deletes it by a patch. */
export async function removeObject(subject: Subject, request: EditRequest): Promise<Proposal> {
  const { inputs } = subject;
  const { overlay } = inputs;
  const entry = patchEntry(subject, { ...identityOf(subject), $patch: 'delete' });
  const deletion = withoutMentions(subject).set(
    overlay,
    ['patches', listAt(overlay.settings, 'patches').length],
    entry,
  );
  return { candidates: [...(await atHome(subject, request)), ...deletion.candidates()] };
}

async function atHome(subject: Subject, request: EditRequest): Promise<Candidates> {
  const { inputs, home, layers } = subject;
  if (home === undefined || !isOwn(inputs, home.layer.file)) return [];
  const { document, layer, at } = home;
  const withdrawal = withoutMentions(subject);
  if (document === undefined) {
    for (const generator of layers.flatMap((each) => generatorsIn(subject, each))) {
      withdrawal.entry(generator.layer, generator.at);
    }
    return withdrawal.candidates();
  }
  const [edits] = (await document.site.propose(request)).candidates;
  if (edits === undefined) return [];
  if (document.isAlone) withdrawal.entry(layer, at);
  return withdrawal.candidates().map((rest) => [...edits, ...rest]);
}

/** A patch or a `replicas` entry that finds no object fails the build. */
function withoutMentions(subject: Subject): Withdrawal {
  const { inputs, layers } = subject;
  const withdrawal = new Withdrawal(inputs);
  for (const layer of layers.filter(({ file }) => isOwn(inputs, file))) {
    for (const at of replicaEntries(subject, layer)) withdrawal.entry(layer, at);
    for (const patch of patchesFor(subject, layer)) if (isDedicated(patch, subject)) withdrawal.patch(patch);
  }
  return withdrawal;
}
