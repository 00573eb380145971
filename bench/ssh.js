/** Jobs on a disposable host of `test/beds/with-hosts`. */
import { createHash, randomUUID } from 'node:crypto';
import { installHostBed } from '../scripts/project.js';
import { configFiles, edited, folderWith } from './files.js';
import { check, execute, once, timed } from './measure.js';
import { APPLY, PLAN, stackText } from './trueup.js';

export const HOST_BED = {
  name: 'the host bed, which takes root',
  hosts: 1,
  install: () => Boolean(process.env.HOSTS_SSH_CONFIG) || installHostBed(),
};

const host = { address: 'host1', sshConfig: process.env.HOSTS_SSH_CONFIG };
const ssh = (script) => ['ssh', '-F', host.sshConfig, host.address, script];

export function jobsOverSsh(count) {
  const files = configFiles(count);
  const sha256 = (text) => createHash('sha256').update(text).digest('hex');
  const hashes = files.map(({ name, content }) => `${sha256(content)}  ${name}\n`).join('');

  function newStack() {
    const folder = `/srv/${randomUUID()}`;
    return { folder, cwd: folderWith('trueup.yaml', stackText(files, { folder, host })) };
  }

  const appliedStack = once(() => {
    const { folder, cwd } = newStack();
    const overwrite = ({ name, content }) => execute(ssh(`cat > ${folder}/${name}`), { input: content });
    execute(APPLY, { cwd });
    // A plan that did not read the files would be empty too.
    overwrite(edited(files.at(-1)));
    execute(PLAN, { cwd, expectedStatus: 2 });
    overwrite(files.at(-1));
    return { folder, cwd };
  });

  function hashAll({ folder }) {
    const sample = timed(ssh(`cd ${folder} && sha256sum *`));
    check(sample.output === hashes, 'the files on the host do not have their declared content');
    return sample;
  }

  function firstApply() {
    const stack = newStack();
    const sample = timed(APPLY, { cwd: stack.cwd });
    hashAll(stack);
    execute(PLAN, { cwd: stack.cwd });
    return sample;
  }

  return {
    firstApply,
    emptyPlan: () => timed(PLAN, { cwd: appliedStack().cwd }),
    hashing: () => hashAll(appliedStack()),
  };
}
