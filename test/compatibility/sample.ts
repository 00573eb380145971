import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createRegistry, PLATFORMS } from '../../src/workflows/registry.ts';
import { Project } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

export const SAMPLE_SECRET = 'a secret of the sample';

/** Records pin their machine, so every machine that makes or opens a sample passes for the same one. */
const onOneMachine = createRegistry(
  PLATFORMS.map((entry) => ({
    ...entry,
    async load() {
      const platform = await entry.load();
      return { ...platform, connect: async (...args) => ({ ...(await platform.connect(...args)), pin: 'sample' }) };
    },
  })),
);

export function sampleProject(registry = onOneMachine) {
  const project = new Project({}, { registry, now: () => new Date('2030-01-01T00:00:00Z') });
  Object.assign(project.env, { SAMPLE_SECRET, SUDO_USER: 'sample' });
  return project;
}

export function openSample(folder: string) {
  const project = sampleProject();
  cpSync(`${folder}/files`, project.folder, { recursive: true });
  cpSync(`${folder}/state`, project.path('.trueup/default'), { recursive: true });
  return project;
}

const STACK = `version: 1
name: sample
secrets:
  token: { env: SAMPLE_SECRET }
resources:
  overwritten: { type: host.file, spec: { path: overwritten.txt, content: declared } }
  captured: { type: host.file, spec: { path: captured.txt, content: before } }
  adopted: { type: host.file, spec: { path: adopted.txt, content: was there } }
  secret: { type: host.file, spec: { path: made/secret.txt, content: "token \${{ secrets.token }}" } }
  protected: { type: host.file, protect: true, spec: { path: protected.txt, content: kept } }
  held: { type: host.file, spec: { path: held.txt, content: held } }
  gone: { type: host.file, absent: true, spec: { path: gone.txt } }
  built:
    type: host.task
    spec: { command: cp adopted.txt built.txt, inputs: [adopted.txt], outputs: [built.txt] }
  owed: { type: host.task, triggers: [overwritten], spec: { command: test ! -e broken } }
outputs:
  greeting: hello
  token: \${{ secrets.token }}
`;

/** Leaves one of everything that a state can hold, and a saved plan. */
export async function makeSample(folder: string) {
  const project = sampleProject();
  project.write('trueup.yaml', STACK);
  project.write('adopted.txt', 'was there');
  await project.apply();

  project.write('overwritten.txt', 'a hotfix');
  project.write('broken', '');
  await project.run('apply', '--yes');
  project.remove('broken');

  project.write('captured.txt', 'after');
  await project.capture();
  await project.must('hold', 'held', '--for', '1h', '--reason', 'an incident');

  project.edit(
    'trueup.yaml',
    'outputs:\n',
    '  cut: { type: host.file, spec: { path: cut.txt, content: cut } }\noutputs:\n',
  );
  await project.apply('--only', 'cut');
  cutLastResult(project);

  project.edit('trueup.yaml', 'content: kept', 'content: changed');
  await project.must('plan', '--out', 'saved.plan');

  copySample(project, folder);
}

/** As if the last run had been killed with its one change made, and not yet recorded. */
export function cutLastResult(project: Project) {
  const journal = project.read('.trueup/default/journal.jsonl');
  const result = journal.indexOf('"op":"result"', journal.lastIndexOf('"op":"intent"'));
  project.write('.trueup/default/journal.jsonl', journal.slice(0, journal.lastIndexOf('\n', result) + 1));
}

/** With no version the sample is thrown away. A version that is stored already is refused. */
export function newSampleFolder(samples: string, version: string | undefined) {
  if (!version) return scratchFolder();
  mkdirSync(join(samples, version));
  return join(samples, version);
}

/** The state ignores itself in Git, and a sample must not. */
export const belongsInSample = (path: string) => !/\/(\.trueup|\.gitignore|lock)$/.test(path);

export function copySample(project: Project, folder: string) {
  cpSync(project.folder, `${folder}/files`, { recursive: true, filter: belongsInSample });
  cpSync(project.path('.trueup/default'), `${folder}/state`, { recursive: true, filter: belongsInSample });
}
