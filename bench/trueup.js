/** Jobs that run trueup on this machine. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, readManifest, TRUEUP } from '../scripts/project.js';
import { checkLive, configFiles, edited, folderWith, writeLive } from './files.js';
import { check, execute, once, timed } from './measure.js';

export const APPLY = [process.execPath, TRUEUP, 'apply', '--yes'];
export const CAPTURE = [process.execPath, TRUEUP, 'capture', '--yes'];

/** Exits with 0 only if there is nothing to do, and with 2 if there is work. */
export const PLAN = [process.execPath, TRUEUP, 'plan', '--detailed-exitcode'];

/** One resource for each file, written out in full. */
export function stackText(files, { folder = 'live', host } = {}) {
  const targets = host ? `targets:\n  server: ${JSON.stringify({ type: 'host', ...host })}\n` : '';
  const resources = files.map(({ id, name, content }) =>
    [
      `  ${id}:`,
      '    type: host.file',
      ...(host ? ['    target: server'] : []),
      '    spec:',
      `      path: ${folder}/${name}`,
      '      mode: "0644"',
      '      content: |',
      content.replaceAll(/^(?=.)/gm, '        '),
    ].join('\n'),
  );
  return `version: 1\nname: bench\n${targets}resources:\n${resources.join('')}`;
}

function appliedStack(files, source = ['trueup.yaml', stackText(files)]) {
  const cwd = folderWith(...source);
  execute(APPLY, { cwd });
  return cwd;
}

export function firstApply(count, sourceOf = (files) => ['trueup.yaml', stackText(files)]) {
  return () => {
    const files = configFiles(count);
    const cwd = folderWith(...sourceOf(files));
    const sample = timed(APPLY, { cwd });
    checkLive(cwd, files);
    execute(PLAN, { cwd });
    return sample;
  };
}

/** `sourceOf` gives a stack file's name and text for the files. */
export function emptyPlan(count, sourceOf) {
  const stack = once(() => {
    const files = configFiles(count);
    const cwd = appliedStack(files, sourceOf?.(files));
    // A plan that did not read the files would be empty too.
    writeLive(cwd, files.slice(-1).map(edited));
    execute(PLAN, { cwd, expectedStatus: 2 });
    writeLive(cwd, files.slice(-1));
    return cwd;
  });
  return () => timed(PLAN, { cwd: stack() });
}

export function capture(edits, count) {
  return () => {
    const files = configFiles(count);
    const cwd = appliedStack(files);
    const live = files.map((file, index) => (index % (count / edits) === 0 ? edited(file) : file));
    writeLive(cwd, live);
    const sample = timed(CAPTURE, { cwd });
    check(readFileSync(join(cwd, 'trueup.yaml'), 'utf8') === stackText(live), 'capture did not make exactly the edits');
    execute(PLAN, { cwd });
    return sample;
  };
}

export function version() {
  const sample = timed([process.execPath, TRUEUP, '--version']);
  check(sample.output.includes(readManifest(ROOT).version), 'trueup did not print its version');
  return sample;
}
