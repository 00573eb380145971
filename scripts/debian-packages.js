import { isOnPath, run } from './project.js';

/** The programs that tests may ask for with `lacks`, and the Debian package of each. */
export const TEST_PROGRAMS = {
  busybox: 'busybox',
  cargo: 'cargo',
  chromium: 'chromium',
  createrepo_c: 'createrepo-c',
  fish: 'fish',
  git: 'git',
  python3: 'python3',
  rpmbuild: 'rpm',
  script: 'bsdutils',
  ssh: 'openssh-client',
  tmux: 'tmux',
  zsh: 'zsh',
};

/**
 * Installs the programs that are missing, where root and apt-get allow it, and otherwise names them.
 * @param {Record<string, string>} programs Each program's package.
 */
export function installPrograms(programs) {
  const missing = Object.entries(programs).flatMap(([program, name]) => (isOnPath(program) ? [] : name));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !isOnPath('apt-get')) {
    console.error(`Not installing ${missing.join(', ')}: that takes root and apt-get.`);
    return;
  }
  console.error(`Installing ${missing.join(', ')}`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }, stdio: ['ignore', 2, 2] };
  run('apt-get', ['-qq', 'update'], options);
  run('apt-get', ['-qq', 'install', '--no-install-recommends', ...missing], options);
}
