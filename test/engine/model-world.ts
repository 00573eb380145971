import { chmodSync, statSync } from 'node:fs';
import { load } from 'js-yaml';
import { ToyProject } from '../toy/project.ts';

/** One of the objects that a random history is about. Each has two fields: a text, and a grade of three. */
export interface Thing {
  readonly name: string;
  readonly type: 'host.file' | 'toy.note' | 'toy.machine';
  readonly onDrift: 'revert' | 'capture' | 'report';
}

export interface Fields {
  readonly text: string;
  readonly grade: string;
}

export const GRADES = ['0600', '0640', '0644'];

export const THINGS: readonly Thing[] = [
  { name: 'alpha', type: 'host.file', onDrift: 'revert' },
  { name: 'bravo', type: 'host.file', onDrift: 'capture' },
  { name: 'charlie', type: 'toy.note', onDrift: 'revert' },
  { name: 'delta', type: 'toy.note', onDrift: 'report' },
  { name: 'echo', type: 'toy.machine', onDrift: 'revert' },
];

const FIELD_NAMES = {
  'host.file': ['content', 'mode'],
  'toy.note': ['text', 'grade'],
  // A machine's grade is its zone, so a new one replaces it.
  'toy.machine': ['peer', 'zone'],
} as const;

const HEAD = `version: 1 # a comment that has to stay
targets:
  cloud: { type: toy, account: main }
moved: []
resources:
  fixed: { type: toy.note, target: cloud, spec: { name: fixed } }
`;

/** A stack file with one line for each thing, and the files and the cloud that it is about. */
export class ModelWorld {
  readonly project = new ToyProject();

  constructor() {
    this.project.write('trueup.yaml', HEAD);
  }

  get lines() {
    return this.project.read().split('\n');
  }

  lineOf({ name }: Thing) {
    return this.lines.find((line) => line.startsWith(`  ${name}-`));
  }

  idOf(thing: Thing) {
    return this.lineOf(thing)?.trim().split(':', 1)[0];
  }

  declared(thing: Thing): Fields | undefined {
    const { resources } = load(this.project.read()) as { resources: Record<string, { spec: Record<string, unknown> }> };
    const spec = resources[this.idOf(thing) ?? '']?.spec;
    return spec && fieldsIn(thing, spec);
  }

  /** With no fields, takes the declaration out. The first thing triggers a job. */
  declare(thing: Thing, fields: Fields | undefined, id = this.idOf(thing) ?? `${thing.name}-0`) {
    const { name, type, onDrift } = thing;
    const formerId = this.idOf(thing);
    const isFirst = thing === THINGS[0];
    let lines = this.lines.filter(
      (line) => line !== '' && line !== this.lineOf(thing) && !(isFirst && line.startsWith('  job:')),
    );
    if (type === 'toy.machine') lines = this.#withMove(lines, fields && formerId, id);
    if (fields !== undefined) {
      const [text, grade] = FIELD_NAMES[type];
      const own = { 'host.file': `path: live-${name}`, 'toy.note': `name: ${name}`, 'toy.machine': 'size: small' }[
        type
      ];
      const spec = `{ ${own}, ${text}: ${JSON.stringify(fields.text)}, ${grade}: "${fields.grade}" }`;
      lines.push(
        `  ${id}: { type: ${type}, target: ${type === 'host.file' ? 'local' : 'cloud'}, onDrift: ${onDrift}, spec: ${spec} }`,
      );
      if (isFirst) lines.push(`  job: { type: toy.job, target: cloud, triggers: [${id}], spec: { name: job } }`);
    }
    this.project.write('trueup.yaml', `${lines.join('\n')}\n`);
  }

  #withMove(lines: string[], from: string | undefined, to: string) {
    return lines.map((line) => {
      if (!line.startsWith('moved:') || from === to) return line;
      const earlier = (load(line) as { moved: object[] | null }).moved ?? [];
      return `moved: ${JSON.stringify(from === undefined ? [] : [...earlier, { from, to }])}`;
    });
  }

  /** During a replacement there are two machines. */
  live(thing: Thing): Fields[] {
    if (thing.type !== 'host.file') return this.#items(thing).map(({ value }) => fieldsIn(thing, value));
    const name = `live-${thing.name}`;
    if (!this.project.has(name)) return [];
    return [
      { text: this.project.read(name), grade: `0${(statSync(this.project.path(name)).mode & 0o777).toString(8)}` },
    ];
  }

  /** Makes the object if it is not there. With no fields, deletes it. */
  setLive(thing: Thing, fields: Fields | undefined) {
    const { project } = this;
    if (thing.type === 'host.file') {
      const name = `live-${thing.name}`;
      if (fields === undefined) return project.remove(name);
      project.write(name, fields.text);
      return chmodSync(project.path(name), fields.grade);
    }
    const { cloud } = project;
    const item = this.#items(thing)[0] ?? cloud.add(cloud.main, 'note', { name: thing.name });
    const [text, grade] = FIELD_NAMES[thing.type];
    if (fields === undefined) cloud.main.items.delete(item.id);
    else cloud.main.edit(item, { [text]: fields.text, [grade]: fields.grade });
  }

  #items({ type, name }: Thing) {
    return type === 'toy.machine'
      ? this.project.machines
      : this.project.cloud.main.ofKind('note').filter((item) => item.name === name);
  }
}

function fieldsIn({ type }: Thing, value: Readonly<Record<string, unknown>>): Fields {
  const [text, grade] = FIELD_NAMES[type];
  return { text: value[text] as string, grade: value[grade] as string };
}
