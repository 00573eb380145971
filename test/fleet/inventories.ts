import type { PlainMap } from '../../src/model/value.ts';
import { loadStack } from '../formats/stack-harness.ts';

/** Loads a stack that has a resource on every host of these files, of which `inventory` names the first by default. */
export async function loadInventory(files: Record<string, string>, inventory = Object.keys(files)[0], more = '') {
  const resources = 'resources: { a: { type: host.file, target: { labels: { group: all } }, spec: { path: /a } } }';
  const isAnsible = !Object.values(files).some((text) => /^(?:hosts|defaults):/m.test(text));
  const stack = await loadStack(`inventory: ${inventory}\n${more}\n${isAnsible ? resources : ''}`, { files });
  const { targets } = stack.source;
  return {
    ...stack,
    names: targets.map(({ name }) => name),
    hosts: Object.fromEntries(targets.map(({ name, settings }) => [name, settings as PlainMap])),
    refusals: Object.fromEntries(targets.flatMap(({ name, obstacle }) => (obstacle ? [[name, obstacle.detail]] : []))),
  };
}
