import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { offlineAws } from '../../scripts/project.js';
import { Rest } from '../../src/git/forges/rest.ts';
import { listen, startProxy } from '../kubernetes/loopback.ts';
import { lacks } from '../needs.ts';
import { scratchFolder } from '../scratch.ts';
import { withBinary } from './binary.ts';

const STACK = {
  version: 1,
  targets: {
    aws: { type: 'aws', endpoint: 'https://aws.trueup.invalid' },
    gh: { type: 'github', org: 'acme', url: 'https://github.trueup.invalid' },
    cp: { type: 'cpln', org: 'acme', endpoint: 'https://cpln.trueup.invalid:8443' },
  },
  resources: {
    queue: { type: 'AWS::SQS::Queue', target: 'aws', spec: {} },
    team: { type: 'github.team', target: 'gh', spec: { name: 'core' } },
    gvc: { type: 'cpln.gvc', target: 'cp', spec: { name: 'prod' } },
  },
};

/** A server of every name under `trueup.invalid`, which only the proxy can reach. It turns everybody away. */
async function behindProxy(protocol: 'http' | 'socks5') {
  const folder = scratchFolder({ 'trueup.yaml': JSON.stringify(STACK) });
  const subject = '-subj /CN=test -addext subjectAltName=DNS:*.trueup.invalid';
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key';
  execFileSync('openssl', `req -x509 ${key} -out cert ${subject}`.split(' '), { cwd: folder, stdio: 'ignore' });
  const served = new Set<string>();
  const tls = { key: readFileSync(join(folder, 'key')), cert: readFileSync(join(folder, 'cert')) };
  const server = await listen(
    createServer(tls, ({ headers }, response) => {
      served.add(headers.host!);
      response.writeHead(403).end();
    }),
  );
  const { address, asked } = await startProxy(protocol, Number(server.address.split(':')[1]));
  return { folder, served, asked, HTTPS_PROXY: `${protocol}://ann:s3cret-word@${address}` };
}

describe.skipIf(lacks('openssl'))('HTTPS_PROXY', () => {
  const binary = withBinary();

  it.each(['http', 'socks5'] as const)('leads to AWS, GitHub and Control Plane, by %s', async (protocol) => {
    const { folder, served, asked, HTTPS_PROXY } = await behindProxy(protocol);
    const tokens = { ...offlineAws('http://127.0.0.1:1'), GITHUB_TOKEN: 'a-token', CPLN_TOKEN: 'a-token' };
    const env = { ...binary, ...tokens, HOME: folder, HTTPS_PROXY, NODE_EXTRA_CA_CERTS: join(folder, 'cert') };
    const { stdout, stderr } = await promisify(execFile)('trueup', ['plan'], { cwd: folder, env }).catch(
      (ended: { stdout: string; stderr: string }) => ended,
    );
    expect([...served].toSorted(), stdout + stderr).toEqual([
      'aws.trueup.invalid',
      'cpln.trueup.invalid:8443',
      'github.trueup.invalid',
    ]);
    expect(asked).toContain('ann:s3cret-word@cpln.trueup.invalid:8443');
    expect(stdout + stderr).not.toContain('s3cret-word');
  });

  it('leads to the releases of a download', async () => {
    const { folder, served, HTTPS_PROXY } = await behindProxy('http');
    const spec = { path: 'tool', github: { repo: 'acme/tool', api: 'https://releases.trueup.invalid' } };
    const stack = { version: 1, resources: { tool: { type: 'host.download', spec } } };
    const cwd = scratchFolder({ 'trueup.yaml': JSON.stringify(stack) });
    const env = { ...binary, HOME: folder, HTTPS_PROXY, NODE_EXTRA_CA_CERTS: join(folder, 'cert') };

    await expect(promisify(execFile)('trueup', ['apply', '--yes'], { cwd, env })).rejects.toMatchObject({
      stderr: expect.stringContaining('the server answered with status 403'),
    });
    expect([...served]).toEqual(['releases.trueup.invalid']);
  });

  it('leads to a forge, whose certificate is still checked', async () => {
    const { served, asked, HTTPS_PROXY } = await behindProxy('http');
    const rest = new Rest('https://forge.trueup.invalid', 'a-token', { HTTPS_PROXY });
    await expect(rest.call('GET', '/user', undefined as never)).rejects.toThrow(
      /certificate \(through the proxy http:\/\/127/,
    );
    expect([asked, served.size]).toEqual([['ann:s3cret-word@forge.trueup.invalid:443'], 0]);
  });
});
