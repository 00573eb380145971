import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';

it('locks every package by its digest and not by an address, so that any registry or mirror will do', () => {
  const { '': _, ...packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;
  // A bundled package comes inside another, whose digest covers it.
  const isLocked = (name: string) => packages[name].integrity || packages[name].inBundle;
  expect(Object.keys(packages).filter((name) => packages[name].resolved || !isLocked(name))).toEqual([]);
});
