import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const ROOT = dirname(import.meta.dirname);

/** The built command. */
export const TRUEUP = join(ROOT, 'dist/trueup.js');

export const WITH_HOSTS = join(ROOT, 'test/beds/with-hosts');

export const WITH_CLUSTER = join(ROOT, 'test/beds/with-cluster');

/** Where test beds and peers are installed, to be shared by every checkout. */
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'trueup-testbeds');

export function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}

/** Runs a program in the checkout with its output shown, and gives its exit status. */
export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', ...options });
  if (error) console.error(`Cannot run ${command}: ${error.message}`);
  return status ?? 1;
}

export function isOnPath(program) {
  return spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program]).status === 0;
}

/** Does nothing when every dependency is there, so it needs the registry only in a fresh clone. */
export function installDependencies() {
  const { dependencies, devDependencies } = readManifest(ROOT);
  const names = Object.keys({ ...dependencies, ...devDependencies });
  if (names.every((name) => existsSync(join(ROOT, 'node_modules', name)))) return;

  console.error('Installing dependencies');
  // An outer `npm install --global` or `--omit=dev` passes its settings down through the environment.
  const here = ['--global=false', '--location=project', `--prefix=${ROOT}`, '--include=dev', '--dry-run=false'];
  const status = run('npm', ['ci', ...here, '--ignore-scripts', '--no-audit', '--no-fund'], {
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (status !== 0) process.exit(status);
}

/** Installs the host bed if it is not there yet. When it cannot be had, the bed says why. */
export function installHostBed() {
  return run(WITH_HOSTS, ['--install']) === 0;
}

let temporaryRoot;

/** A new folder that is removed when this process exits. */
export function temporaryFolder(purpose) {
  if (!temporaryRoot) {
    temporaryRoot = realpathSync(mkdtempSync(join(tmpdir(), 'trueup-')));
    process.on('exit', () => rmSync(temporaryRoot, { recursive: true, force: true }));
  }
  return mkdtempSync(join(temporaryRoot, `${purpose}-`));
}

/** From here on, this process and its children keep their state keys in that folder, and see no key or cluster of the user's. */
export function isolateEnvironment(configFolder) {
  process.env.XDG_CONFIG_HOME = configFolder;
  delete process.env.TRUEUP_STATE_KEY;
  // Naming a file, even a missing one, keeps kubectl and trueup from ~/.kube/config.
  process.env.KUBECONFIG = join(configFolder, 'no-kubeconfig');
  process.env.KUBECACHEDIR = join(configFolder, 'kubectl-cache');
  process.env.KUBERC = 'off';
  delete process.env.KUBERNETES_SERVICE_HOST;
  // Whatever a test forgets to set, an AWS client finds dummy keys and a port that nothing listens on.
  for (const name of Object.keys(process.env)) if (/^(?:AWS|CDKD?)_/.test(name)) delete process.env[name];
  Object.assign(process.env, offlineAws('http://127.0.0.1:1', configFolder));
  for (const name of Object.keys(process.env))
    if (/^(?:GH_TOKEN|GITHUB_(?:TOKEN|APP_)|TRUEUP_SECRET_)/.test(name)) delete process.env[name];
  process.env.GITHUB_API_URL = 'http://127.0.0.1:1';
  // Node parses these certificates at every start, which can take longer than trueup's own work.
  delete process.env.NODE_EXTRA_CA_CERTS;
}

/** For a program in Go. Collecting garbage is a third of a short one's time. */
export const SELDOM_COLLECTING = { GOGC: 'off', GOMEMLIMIT: '1GiB' };

/** The environment of an AWS client that can reach nothing but `endpoint`. */
export function offlineAws(endpoint, configFolder = '/nonexistent') {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: 'testing',
    AWS_SECRET_ACCESS_KEY: 'testing',
    AWS_REGION: 'us-west-2',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: join(configFolder, 'no-aws-config'),
    AWS_SHARED_CREDENTIALS_FILE: join(configFolder, 'no-aws-credentials'),
  };
}

/** Whether the module is the one that Node was asked to run. */
export function isMain(meta) {
  return existsSync(process.argv[1] ?? '') && realpathSync(process.argv[1]) === meta.filename;
}
