import { basename, dirname, join, normalize, resolve } from 'node:path';
import { messageOf } from '../../../model/diagnostic.ts';
import type { Obstacle } from '../../../model/format.ts';
import { Secret, UNKNOWN } from '../../../model/value.ts';
import { homeOf } from '../../../support/home.ts';
import type { Config } from '../config.ts';
import { checkAbsolute, type Draft, type Mapping, type Subject, specOf, type Translation } from './translation.ts';

export const file: Translation = {
  states: ['file', 'directory', 'symlink', 'absent'],
  keys: ['path', 'content', 'source', 'target', 'owner', 'group', 'mode'],
  async translate(subject) {
    const { fields, state } = subject;
    fields.need('path');
    checkAbsolute(fields, 'path');
    const draft = (type: string, mappings: Record<string, Mapping>): Draft => ({
      type,
      identity: ['path'],
      ...specOf(fields, { path: 'path', ...mappings }),
    });
    if (state === 'absent') return [draft('host.file', { recursive: { value: true } })];

    if (!/^[0-7]{4}$/.test(fields.text('mode') ?? '0000')) {
      fields.fail('mode', '"mode" must be four octal digits', 'Write it in quotes, such as "0644".');
    }
    const ownership = { owner: 'owner', group: 'group' };
    if (state === 'directory') return [draft('host.directory', { ...ownership, mode: 'mode' })];
    if (state === 'symlink') {
      fields.need('target');
      return [draft('host.symlink', { target: 'target', ...ownership })];
    }
    const { obstacle, ...content } = await contentOf(subject);
    const value = content.value !== undefined && fields.flag('sensitive') ? new Secret(content.value) : content.value;
    return [{ ...draft('host.file', { content: { ...content, value }, ...ownership, mode: 'mode' }), obstacle }];
  },
};

async function contentOf({ config, fields }: Subject): Promise<Exclude<Mapping, string> & { obstacle?: Obstacle }> {
  if (!fields.has('source')) return { key: 'content', value: fields.get('content') };
  if (fields.has('content')) fields.fail('source', 'a file cannot have both "content" and "source"', 'Keep one.');
  const source = fields.text('source');
  if (source === undefined) return { key: 'source', value: UNKNOWN };
  const path = await findSource(config, source);
  try {
    return { key: 'source', value: await config.request.context.files.content(path), file: path };
  } catch (error) {
    const hint = 'A "source" is a file on this machine, and a relative one starts at the working directory.';
    const obstacle = config.report.refuse(fields.entry.at('source'), 'read-failed', messageOf(error), hint);
    return { key: 'source', value: UNKNOWN, obstacle };
  }
}

/** forjar looks in the working directory alone. The other places are those that it is likely to have been run from. */
async function findSource({ request: { context }, folder }: Config, source: string): Promise<string> {
  const usual = resolve(context.cwd, source);
  if ((await context.files.kind(usual)) !== undefined) return usual;
  const starts = [folder];
  for (let inner = folder; dirname(dirname(inner)) !== dirname(inner); inner = dirname(inner)) {
    if (normalize(source).startsWith(join(basename(inner), '/'))) starts.push(dirname(inner));
  }
  for (const start of [...starts, homeOf(folder, context.cwd)]) {
    if ((await context.files.kind(resolve(start, source))) === 'file') return resolve(start, source);
  }
  return usual;
}
