// Stands for a run of trueup that can be signalled: host-worker TARGET FOLDER
import { hostPlatform } from '../../src/platforms/host/platform.ts';
import { createContext } from '../../src/support/context.ts';

const [name = '', folder = ''] = process.argv.slice(2);
const stop = new AbortController();
process.once('SIGINT', () => {
  stop.abort();
  console.log('interrupted');
});

const target = { name, settings: { sshConfig: process.env.HOSTS_SSH_CONFIG ?? '' }, folder: '/', root: '/' };
const host = await hostPlatform.connect(target, createContext({ cwd: '/', env: process.env, signal: stop.signal }));
const script = 'echo $$ >pid; until test -f go; do sleep 0.05; done';
async function approve() {
  console.log(`status ${(await host.run({ script, cwd: folder })).status}`);
}
await host.put({ kind: 'file', path: `${folder}/f`, content: 'written', mode: 0o644, approve }, undefined);
await host.close();
