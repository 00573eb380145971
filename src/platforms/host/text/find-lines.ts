import type { Found } from '../../../model/platform.ts';
import type { PlainMap } from '../../../model/value.ts';
import type { Host } from '../host.ts';
import { pathFrom } from '../paths.ts';
import { lineType } from './line.ts';
import { DEFAULT_COMMENT } from './line-spec.ts';
import { presentable } from './lossless.ts';
import { type Part, Parts, partIdentity } from './parts.ts';
import { readShared } from './shared-file.ts';

/** `PATH` gives the file's marked blocks, and `PATH:TEXT` the lines that hold the text. */
export async function findLines(host: Host, name: string): Promise<Found[]> {
  const [, typed = '', sought] = /^([^:]*)(?::(.*))?$/s.exec(name) ?? [];
  const path = pathFrom(host.root, typed);
  const text = await readShared(host, path);
  if (text === undefined) throw new Error(`${path} does not exist`);
  const parts = new Parts(text);
  const found = sought ? linesHolding(parts, path, sought) : blocksIn(parts, path);
  if (found.length > 0) return found;
  throw new Error(sought ? 'no line holds that text' : 'it has no marked block; name a line as PATH:TEXT');
}

function declare(part: Part, fields: PlainMap): Found {
  return { type: lineType.name, identity: partIdentity(part), spec: { path: part.path, ...fields } };
}

function blocksIn(parts: Parts, path: string): Found[] {
  return parts.blockNames.flatMap((name) => {
    const block = parts.block(name);
    if (block === undefined) return [];
    const { comment } = block;
    const fields = { name, ...(comment !== DEFAULT_COMMENT && { comment }), block: presentable(parts.bodyOf(block)) };
    return declare({ by: 'block', key: name, path }, fields);
  });
}

/** Text that starts just one line, such as a setting's name, becomes its `match`, so that a new value can be captured. */
function linesHolding({ loose }: Parts, path: string, sought: string): Found[] {
  const lines = [...new Set(loose)].filter((line): line is string => line?.includes(sought) === true);
  const [line, other] = lines.filter((one) => one.startsWith(sought));
  if (line === undefined || other !== undefined || line === sought) {
    const whole = lines.includes(sought) ? [sought] : lines.filter((one) => presentable(one) === one && one.trim());
    return whole.map((key) => declare({ by: 'line', key, path }, { line: key }));
  }
  const match = `^${sought.replaceAll(/[$()*+.?[\\\]^{|}]/g, String.raw`\$&`)}`;
  return [declare({ by: 'line matching', key: match, path }, { line: presentable(line), match })];
}
