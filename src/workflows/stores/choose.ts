import { TYPESCRIPT } from '../../formats/stack/detect.ts';
import { UserError } from '../../model/diagnostic.ts';
import { stateOf } from '../../state/state.ts';
import { refuseIfConfined } from '../../support/confinement.ts';
import type { Location, StackRequest } from '../locate.ts';

/** Where the stack's state is: `local`, or a URL. The rest of the source need not be sound. */
export async function chooseAddress(request: StackRequest, { path, format, stateFolder }: Location): Promise<string> {
  const { context, state, ownsStore, openStore } = request;
  if (ownsStore || state === 'local') return 'local';
  if (state !== undefined) return normalised(state);
  if (format.name !== 'stack') return 'local';
  const text = await context.files.text(path).catch(() => undefined);
  if (text !== undefined && !mayNameState(path, text)) return 'local';

  const { fileWithState, stateIn } = await import('../../formats/stack/state.ts');
  const file = await fileWithState(path, context).catch((error: unknown) =>
    error instanceof UserError ? error : Promise.reject(error),
  );
  if (file instanceof UserError) {
    const { envelope, movedTo } = await stateOf(openStore(stateFolder));
    if (movedTo !== undefined && !context.confinement) return movedTo;
    if (envelope !== undefined || !/\bstate\b/.test(text ?? '')) return 'local';
    throw file;
  }
  const address = (await import('./address.ts')).addressOf(stateIn(file));
  if (address !== 'local') refuseIfConfined(context, 'choose where its state is kept', () => file.locate(['state']));
  return address;
}

export async function normalised(address: string): Promise<string> {
  const { addressOf, settingsAt } = await import('./address.ts');
  return addressOf(settingsAt(address));
}

/** Spares `state list` the parser, or a run of the program. */
function mayNameState(path: string, text: string): boolean {
  if (TYPESCRIPT.test(path))
    return /\bstate\b|\b(?:from|import|require)\s*(?:\(\s*)?['"](?!trueup\/stack|node:)/.test(text);
  const hasKeysAtTheMargin = /^\uFEFF?version:/m.test(text) && !/^(?:<<|\?|\uFEFF?\{)/m.test(text);
  return hasKeysAtTheMargin ? /^\uFEFF?["']?state\b/m.test(text) : /\bstate\b/.test(text);
}
