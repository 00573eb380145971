import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { expect } from 'vitest';
import type { Project } from '../project.ts';
import { shapeOfValue } from './shapes/of-values.ts';
import { breaksBetween, gives, type Parts, type Surface } from './shapes/shape.ts';

const fileOf = (name: string) => join(import.meta.dirname, 'promises', `${name}.yaml`);

export const promised = (name: string) => load(readFileSync(fileOf(name), 'utf8')) as Surface;

/** Fails unless all that is recorded still holds. With `RECORD=1` it then records what has been added. */
export function expectKept(name: string, surface: Surface) {
  const isRecording = process.env.RECORD === '1';
  if (!isRecording || existsSync(fileOf(name)))
    expect(breaksBetween(promised(name), surface), `this breaks what promises/${name}.yaml holds`).toEqual([]);
  if (isRecording) writeFileSync(fileOf(name), dump(surface, { flowLevel: 4, noRefs: true, lineWidth: -1 }));
}

/** What commands and routes have really answered, each under a label. */
export class Answers {
  readonly roots: Parts = {};

  note(label: string, answer: object) {
    if (label in this.roots) throw new Error(`"${label}" is noted twice`);
    this.roots[label] = gives(shapeOfValue(answer));
  }

  /** The line is split at spaces. `when` tells two runs of one line apart. */
  async run(project: Project, line: string, when?: string) {
    const { status, stdout, output } = await project.run(...line.split(' '), '--json');
    if (stdout === '') throw new Error(`trueup ${line} printed no document:\n${output}`);
    this.note(when ? `${line}, ${when}` : line, { exit: status, stdout: JSON.parse(stdout) });
  }

  /** The names of the metrics, each with its type and labels. */
  noteMetrics(label: string, text: string) {
    const metrics = Array.from(text.matchAll(/^# TYPE (trueup_\S+) (\w+)$/gm), ([, name, type]) => {
      const labels = new RegExp(`^${name}(?:_count)?\\{(.*)\\}`, 'm').exec(text)?.[1]?.match(/\w+(?==")/g) ?? [];
      return [name, { type, labels: Object.fromEntries(labels.map((each) => [each, ''])) }];
    });
    this.note(label, Object.fromEntries(metrics));
  }
}
