import { expect, it } from 'vitest';
import { Project } from '../project.ts';

const looped = (...items: string[]) => `version: 1
resources:
  u:
    type: host.file
    forEach: [${items.join(', ')}]
    spec: { path: "\${{ each.value.n }}", content: "\${{ each.value.c }}" }
`;

it('brings a hotfix back to the object that had it, wherever that is declared now', async () => {
  const project = new Project({ 'trueup.yaml': looped('{ n: a, c: A }', '{ n: b, c: B }') });
  await project.apply();
  project.write('a', 'hot');
  await project.apply();
  project.write('trueup.yaml', looped('{ n: b, c: B }', '{ n: a, c: A }'));
  await project.capture('--from-history', '2');
  expect(project.read()).toBe(looped('{ n: b, c: B }', '{ n: a, c: hot }'));

  project.write('trueup.yaml', looped('{ n: b, c: B }'));
  expect((await project.run('capture', '--yes', '--from-history', '2')).output).toContain('nothing declares ./a');
});

it('keeps what an ignored field held when the source overwrites it', async () => {
  const text = (content: string) =>
    `version: 1\nresources:\n  p: { type: host.file, ignore: [content], spec: { path: p, content: ${content} } }\n`;
  const project = new Project({ 'trueup.yaml': text('seed') });
  await project.apply();
  project.write('p', 'data');
  project.write('trueup.yaml', text('other'));
  await project.apply();
  await project.capture('--from-history', '2');
  expect(project.read()).toBe(text('data'));
});
