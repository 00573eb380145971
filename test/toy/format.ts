import { basename, dirname } from 'node:path';
import { Address } from '../../src/model/address.ts';
import { type Diagnostic, problem } from '../../src/model/diagnostic.ts';
import type { Declaration, EditRequest, Format, Proposal } from '../../src/model/format.ts';
import { DEFAULT_LIFECYCLE } from '../../src/model/lifecycle.ts';
import { Deferred, type Value } from '../../src/model/value.ts';

const LINE = /^(note|machine) (\w+) = (?:(".*")|upper (".*")|output (\w+) (\w+))$/d;

/**
 * A format that exists only in tests. Each line declares a note by its text, or a machine by its size:
 *
 *     machine web = "small"
 *     note shout = upper "hello"
 *     note where = output web address
 */
export const toyFormat: Format = {
  name: 'toy',
  detect: async (path) => path.endsWith('.toy'),
  async load({ path: file, context, defaults, parent }) {
    const folder = dirname(file);
    const [target = 'toy'] = parent?.targets ?? [];
    const addressOf = (id: string) => new Address({ scope: parent?.scope ?? [], id, target });
    const declarations: Declaration[] = [];
    const diagnostics: Diagnostic[] = [];
    let end = 0;

    for (const [index, line] of (await context.files.text(file)).split('\n').entries()) {
      const start = end;
      end += line.length + 1;
      const origin = { file, line: index + 1, column: 1 };
      const match = LINE.exec(line);
      if (match === null) {
        if (line !== '') diagnostics.push(problem('this line declares nothing', 'Write: note NAME = "text".', origin));
        continue;
      }
      const [, kind, id = '', literal, lower, other = '', output = ''] = match;
      const field = kind === 'note' ? 'text' : 'size';
      const source = addressOf(other).text;
      const value: Value =
        (literal && JSON.parse(literal)) ??
        (lower && JSON.parse(lower).toUpperCase()) ??
        new Deferred([source], `${source} ${output}`, (outputs) => outputs(source, output));

      const propose = async (request: EditRequest): Promise<Proposal> => {
        if (request.kind === 'remove')
          return { candidates: [[{ file, start, end: start + line.length + 1, text: '' }]] };
        if (literal === undefined || request.path[0] !== field || typeof request.value !== 'string') {
          return { candidates: [], refusal: problem('its value is computed', 'Edit it by hand.', origin) };
        }
        const [from, to] = match.indices![3]!;
        return { candidates: [[{ file, start: start + from, end: start + to, text: JSON.stringify(request.value) }]] };
      };
      declarations.push({
        address: addressOf(id),
        type: `toy.${kind}`,
        spec: { ...(kind === 'note' && { name: id }), [field]: value },
        folder,
        dependsOn: [],
        triggers: [],
        absent: false,
        lifecycle: { ...DEFAULT_LIFECYCLE, ...defaults },
        site: { locate: () => origin, propose },
      });
    }

    const own = {
      name: target,
      platform: 'toy',
      settings: { account: 'main' },
      folder,
      locate: () => ({ file, line: 1, column: 1 }),
    };
    const targets = parent?.targets.length ? [] : [own];
    const nothing = { outputs: {}, moves: [], environments: [], includes: [], switchedOff: [], incomplete: [] };
    return { name: basename(file), declarations, targets, diagnostics, ...nothing };
  },
};
