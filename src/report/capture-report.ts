import type { Capture } from '../capture/capture.ts';
import type { FileEdit } from '../capture/edits.ts';
import { type Content, sizeOf } from '../model/bytes.ts';
import type { CaptureDocument, FileDocument, Hunk } from '../model/documents.ts';
import type { KnownSecrets } from '../model/secrets.ts';
import { groupBy } from '../support/collections.ts';
import { textOf } from '../support/source-files.ts';
import { originText, pathText } from './diagnostics.ts';
import { hunkHeader, hunksBetween, paintHunk } from './line-diff.ts';
import { FORMAT_VERSION } from './plan-document.ts';
import { showText } from './shown.ts';
import { count, indent, type Paint, printable, printableLines } from './text.ts';

const CONTEXT = 3;

export type { CaptureDocument };

export async function captureDocument(
  { plan, captured, refusals, files }: Capture,
  secrets: KnownSecrets,
): Promise<CaptureDocument> {
  const platforms = [...new Set(Array.from(plan.stack.resources.values(), ({ kind }) => kind.platform))];
  const mask: Mask = (text) =>
    showText(
      platforms.reduce((rest, platform) => platform.conceal?.(rest) ?? rest, text),
      secrets,
    );
  // A field that is secret as a whole has no known value by which its lines could be masked.
  const hasSecret = captured.some(
    ({ value, comparisons }) =>
      value !== undefined && comparisons.some(({ secret, declared }) => secret && !secrets.foundIn(declared)),
  );
  const isShown = ({ after }: FileEdit): boolean =>
    !hasSecret || (typeof after === 'string' && after.includes('ENC[AES256_GCM'));
  return {
    formatVersion: FORMAT_VERSION,
    captured: captured.map(({ change, field }) => ({ address: change.address, path: field?.key ?? null })),
    refused: refusals.map((refusal) => ({ ...refusal, reason: showText(refusal.reason, secrets) })),
    files: await Promise.all(
      files.map(async (edit) => ({ ...(await fileDocument(edit, mask)), ...(!isShown(edit) && { hunks: null }) })),
    ),
  };
}

type Mask = (text: string) => string;

async function fileDocument({ file, before, after }: FileEdit, mask: Mask): Promise<FileDocument> {
  if (after === null) return { ...(await fileDocument({ file, before, after: '' }, mask)), deleted: true };
  // A large stack file is read as bytes, and comes out of its splices as text.
  const asText = (content: Content): Promise<string | undefined> | undefined =>
    typeof after === 'string' ? textOf(file, content).catch(() => undefined) : undefined;
  const [was, now] = await Promise.all([asText(before), asText(after)]);
  const isText = was !== undefined && now !== undefined && !was.includes('\0');
  return { file, size: sizeOf(after), hunks: isText ? maskedHunks(was, now, mask) : null };
}

/** The lines are found in the real texts and shown from the masked ones, so that a change inside a mask still shows. */
function maskedHunks(was: string, now: string, mask: Mask): readonly Hunk[] {
  const [maskedWas, maskedNow] = [mask(was), mask(now)];
  const [oldLines, newLines] = [maskedWas.split('\n'), maskedNow.split('\n')];
  const keepsLines = oldLines.length === was.split('\n').length && newLines.length === now.split('\n').length;
  if (!keepsLines) return hunksBetween(maskedWas, maskedNow, CONTEXT);
  return hunksBetween(was, now, CONTEXT).map((hunk) => {
    let [oldAt, newAt] = [hunk.oldStart - 1, hunk.newStart - 1];
    const lines = hunk.lines.map((line) => {
      const sign = line.charAt(0);
      if (sign === '\\') return line;
      if (sign === ' ') newAt++;
      return sign + (sign === '+' ? newLines[newAt++] : oldLines[oldAt++]);
    });
    return { ...hunk, lines };
  });
}

export function editsText({ captured, files }: CaptureDocument, paint: Paint, cwd: string): string[] {
  const list = Array.from(
    groupBy(captured, ({ address }) => address),
    ([address, edits]) => {
      const what = edits.map(({ path }) => path ?? 'deleted live, so no longer declared').join(', ');
      return `${paint('cyan', '← capture')} ${paint('bold', printable(address))}  ${printable(what)}`;
    },
  );
  const diffs = files.flatMap(({ file, size, hunks, deleted }) => {
    const body = hunks?.flatMap((hunk) => [
      paint('cyan', hunkHeader(hunk)),
      ...paintHunk(withoutLineEnds(hunk), paint),
    ]);
    return [
      '',
      paint('bold', `--- ${pathText(file, cwd)}`),
      paint('bold', `+++ ${deleted ? '(the file is deleted)' : pathText(file, cwd)}`),
      ...(body ?? [`(${count(size, 'byte')} of new content)`]),
    ];
  });
  return list.length > 0 ? [...list, ...diffs, ''] : [];
}

/** In a file of CRLF lines, marking every one of them would only be noise. */
function withoutLineEnds(hunk: Hunk): Hunk {
  return hunk.lines.every((line) => line.endsWith('\r'))
    ? { ...hunk, lines: hunk.lines.map((line) => line.slice(0, -1)) }
    : hunk;
}

export function refusalsText({ refused }: CaptureDocument, paint: Paint, cwd: string): string[] {
  return refused.flatMap(({ address, path, reason, hint, origin }) => {
    const subject = printable(path === undefined ? address : `${path} of ${address}`);
    const [first, ...rest] = printableLines(reason);
    const heading = `${origin ? `${paint('bold', originText(origin, cwd))}: ` : ''}${paint('red', 'refused')}: ${subject}: ${first}`;
    return [heading, ...indent([...rest, ...(hint ? [paint('dim', printable(hint))] : [])], 2)];
  });
}
