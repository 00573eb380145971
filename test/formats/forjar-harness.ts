import { join, relative } from 'node:path';
import { forjarFormat } from '../../src/formats/forjar/format.ts';
import type { Environment } from '../../src/model/context.ts';
import { parsePath } from '../../src/model/field-path.ts';
import type { EditRequest, LoadRequest } from '../../src/model/format.ts';
import { type Plain, reveal, UNKNOWN } from '../../src/model/value.ts';
import { createContext } from '../../src/support/context.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { declarationAt, withEdits } from '../conformance/format.ts';
import { scratchFolder } from '../scratch.ts';

export { yaml } from './stack-harness.ts';

/** What every config starts with. It goes last, so that lines count from a test's own text. */
export function config(text: string) {
  return `${text}\nversion: "1.0"\nname: test\n`;
}

export interface Options extends Partial<LoadRequest> {
  readonly files?: Record<string, string | Uint8Array>;
  readonly env?: Environment;
  /** Below the scratch folder. */
  readonly cwd?: string;
  readonly name?: string;
}

/** Loads a config, and reaches no machine. */
export async function loadConfig(text: string, { files, env, cwd = '.', name = 'forjar.yaml', ...rest }: Options = {}) {
  const written = { [name]: config(text), ...files };
  const folder = scratchFolder(written);
  const context = createContext({ cwd: join(folder, cwd), env: { PATH: process.env.PATH, ...env } });
  const request = { path: join(folder, name), context, registry: createRegistry(), params: {}, defaults: {} };
  const load = () => forjarFormat.load({ ...request, secrets: 'required', ...rest });
  const source = await load();
  const at = (address: string) => declarationAt(source, address.includes('@') ? address : `${address}@localhost`);
  const said = (severity: string) =>
    source.diagnostics
      .filter((each) => each.severity === severity)
      .map(({ origin, message }) => `${relative(folder, origin?.file ?? '')}:${origin?.line}: ${message}`)
      .map((line) => line.replace(`${name}:`, '').replaceAll(folder, '.'));

  /** For each candidate, the lines that it takes out and puts in. Or else why there is none. */
  async function ask(address: string, edit: EditRequest) {
    const { candidates, refusal } = await at(address).site.propose(edit);
    if (refusal !== undefined) return refusal.message;
    const changesOf = async (edits: (typeof candidates)[number]) => {
      const edited = await withEdits(context.files, edits);
      const lines: string[] = [];
      for (const file of new Set(edits.map((each) => each.file))) {
        const [before, after] = [await context.files.text(file), await edited.text(file)].map((all) => all.split('\n'));
        const only = (sign: string, own: string[] = [], other: string[] = []) =>
          own.filter((line) => !other.includes(line)).map((line) => `${sign} ${line.trim()}`);
        if (file !== request.path) lines.push(relative(folder, file));
        lines.push(...only('-', before, after), ...only('+', after, before));
      }
      return lines;
    };
    return Promise.all(candidates.map(changesOf));
  }
  const asking = { perTarget: false, outputs: () => UNKNOWN };

  return {
    folder,
    context,
    source,
    load,
    at,
    errors: said('error'),
    warnings: said('warning'),
    addresses: source.declarations.map(({ address }) => address.text.replace('@localhost', '')),
    spec: (address: string) => reveal(at(address).spec),
    set: (address: string, path: string, value: Plain | undefined, perTarget = false) =>
      ask(address, { ...asking, kind: 'field', path: parsePath(path) ?? [], value, perTarget }),
    remove: (address: string, perTarget = false) => ask(address, { ...asking, kind: 'remove', perTarget }),
  };
}
