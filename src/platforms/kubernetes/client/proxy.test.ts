import { describe, expect, it } from 'vitest';
import type { Environment } from '../../../model/context.ts';
import { createContext } from '../../../support/context.ts';
import { chooseProxy } from './endpoint.ts';

const PROXY = 'http://proxy.invalid:3128';

function proxyFor(server: string, env: Environment, own?: string) {
  const cluster = { entry: { 'proxy-url': own }, label: 'the cluster', folder: '/' };
  return chooseProxy(new URL(server), cluster, createContext({ cwd: '/', env }));
}

describe('the choice of a proxy', () => {
  it.each([
    ['api.example.test', '', true],
    ['api.example.test', '*', false],
    ['api.example.test', 'other.test, Example.test', false],
    ['example.test', 'example.test', false],
    ['example.test', '.example.test', true],
    ['api.example.test', '*.example.test', false],
    ['notexample.test', 'example.test', true],
    ['example.test', 'example.test:443', false],
    ['example.test:6443', 'example.test:443', true],
    ['192.0.2.7', '192.0.2.0/24', false],
    ['192.0.2.7', '192.0.2.0/30,192.0.2.0/99,2.7', true],
    ['192.0.2.7:6443', '192.0.2.7:6443', false],
    ['[2001:db8::1]', '2001:db8::/32', false],
    ['[2001:db8::1]:6443', '[2001:db8:0::1]:6443', false],
    ['localhost', '', false],
    ['127.0.0.2', '', false],
    ['[::1]', '', false],
  ])('for %s under NO_PROXY=%s is %s', (host, NO_PROXY, isProxied) => {
    expect(proxyFor(`https://${host}`, { HTTPS_PROXY: PROXY, NO_PROXY })?.shown).toBe(isProxied ? PROXY : undefined);
  });

  it("goes by the server's scheme, and reads variables in either case", () => {
    expect(proxyFor('https://a.test', { HTTP_PROXY: PROXY })).toBeUndefined();
    expect(proxyFor('https://a.test', { https_proxy: 'proxy.invalid:3128' })?.shown).toBe(PROXY);
    expect(proxyFor('http://a.test', { http_proxy: PROXY, no_proxy: 'a.test' })).toBeUndefined();
  });

  it("takes the kubeconfig's before the environment's, also for loopback", () => {
    const proxy = proxyFor('https://localhost', { HTTPS_PROXY: PROXY, NO_PROXY: '*' }, 'socks5h://me:p%40ss@s.invalid');
    expect(proxy).toMatchObject({ protocol: 'socks5', host: 's.invalid', port: 1080, password: 'p@ss' });
  });

  it('refuses another protocol without quoting it', () => {
    expect(() => proxyFor('https://a.test', { HTTPS_PROXY: 'ftp://me:hidden@p.invalid' })).toThrow(
      /^HTTPS_PROXY is not an http:\/\/, https:\/\/ or socks5:\/\/ URL$/,
    );
  });
});
