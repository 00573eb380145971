import type { Change } from '../engine/plan.ts';
import type { LeftOut } from '../model/platform.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { groupBy } from '../support/collections.ts';
import { pathText } from './diagnostics.ts';
import { FORMAT_VERSION } from './plan-document.ts';
import { showText } from './shown.ts';
import { count, listText, type Paint, printable } from './text.ts';

export interface ImportDocument {
  readonly formatVersion: number;
  readonly imported: readonly { readonly address: string; readonly file: string | undefined }[];
  readonly leftOut: readonly LeftOut[];
  readonly refused: readonly LeftOut[];
}

export function importDocument(
  {
    imported,
    leftOut,
    refused,
  }: Pick<ImportDocument, 'leftOut' | 'refused'> & { readonly imported: readonly Change[] },
  secrets: KnownSecrets,
): ImportDocument {
  const masked = ({ what, reason }: LeftOut): LeftOut => ({
    what: showText(what, secrets),
    reason: showText(reason, secrets),
  });
  return {
    formatVersion: FORMAT_VERSION,
    imported: imported.map(({ address, resource }) => ({ address, file: resource?.declaration.site.locate([]).file })),
    leftOut: leftOut.map(masked),
    refused: refused.map(masked),
  };
}

export function importText({ imported, leftOut }: ImportDocument, paint: Paint, cwd: string): string[] {
  const lines = [
    ...imported.map(
      ({ address, file = '' }) =>
        `${paint('cyan', '← import')} ${paint('bold', printable(address))}  ${pathText(file, cwd)}`,
    ),
    ...Array.from(
      groupBy(leftOut, ({ reason }) => reason),
      ([reason, objects]) => paint('dim', `Left out (${reason}): ${listText(objects.map(({ what }) => what))}`),
    ),
  ];
  return lines.length > 0 ? [...lines, ''] : [];
}

export function refusedText({ refused }: ImportDocument, paint: Paint): string[] {
  return refused.map(({ what, reason }) => `${paint('red', 'refused')}: ${printable(`${what}: ${reason}`)}`);
}

export function summaryText({ imported, refused }: ImportDocument, status: string): string {
  const rest = refused.length > 0 ? `; ${refused.length} refused.` : '.';
  if (status === 'declined') return 'Nothing was changed.';
  if (status === 'nothing') return `Nothing to import${rest}`;
  return `${status === 'written' ? 'Imported' : 'Dry run: would import'} ${count(imported.length, 'object')}${rest}`;
}
