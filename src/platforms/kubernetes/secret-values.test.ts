import { describe, expect, it } from 'vitest';
import { concealSecrets, secretValuesIn } from './secret-values.ts';

const HEAD = 'apiVersion: v1\nkind: Secret\n';

describe('concealSecrets', () => {
  it('masks values and keeps keys, other fields and other documents', () => {
    const plain = '---\nkind: ConfigMap\ndata:\n  a: b\n';
    expect(concealSecrets(`${HEAD}data:\n  a: eA==\ntype: Opaque\n${plain}`)).toBe(
      `${HEAD}data:\n  a: (secret)\ntype: Opaque\n${plain}`,
    );
  });

  it.each(
    Object.entries({
      'a block scalar': `${HEAD}stringData:\n  a: |\n    MARK: MARK\n\n    MARK\n`,
      'a folded plain scalar': `${HEAD}stringData:\n  a: MARK\n    MARK\n`,
      'a flow map': `${HEAD}stringData: {a: MARK,\n  b: MARK}\n`,
      'a comment among the values': `${HEAD}data:\n# was: MARK\n  a: MARK # MARK\n`,
      'a kind that comes last': 'data:\n  a: MARK\nkind: "Secret"\n',
      'a kind with an anchor': 'kind: &kind Secret\ndata:\n  a: MARK\n',
      'a kind on its own line': 'kind:\n  Secret\ndata:\n  a: MARK\n',
      'CRLF lines': `${HEAD}data:\n  a: MARK\n`.replaceAll('\n', '\r\n'),
      JSON: JSON.stringify({ kind: 'Secret', data: { a: 'MARK' } }),
      'indented JSON': JSON.stringify({ kind: 'Secret', data: { a: 'MARK' } }, null, 2),
      'JSON that is not indented': '{\n"kind": "Secret",\n"data": {\n"a": "MARK"\n}\n}\n',
      'a list': 'kind: List\nitems:\n- data:\n    a: MARK\n  kind: Secret\n',
      'a generator': 'secretGenerator:\n- name: a\n  literals:\n  - A=MARK\n  - "B=MARK: MARK"\n',
      'the copy that kubectl keeps': `${HEAD}metadata:\n  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: |\n      {"data":{"a":"MARK"}}\n`,
    }),
  )('masks %s, line for line', (_, text) => {
    const concealed = concealSecrets(text);
    expect(concealed).not.toContain('MARK');
    expect(concealed.split('\n')).toHaveLength(text.split('\n').length);
  });
});

it('looks elsewhere only for the values that could be credentials', () => {
  const texts = {
    user: 'admin',
    port: '5432',
    host: '10.0.0.1',
    pin: '48151623',
    password: 'hunter',
    dsn: 'db://a:b@c',
  };
  const data = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, btoa(text)]));
  expect(secretValuesIn({ apiVersion: 'v1', kind: 'Secret', data })).toEqual(['48151623', 'hunter', 'db://a:b@c']);
  expect(secretValuesIn({ apiVersion: 'v1', kind: 'ConfigMap', data })).toEqual([]);
});

it("leaves a kustomization's ConfigMap literals readable beside its Secrets", () => {
  const generator = (kind: string, value: string) => `${kind}Generator:\n- name: a\n  literals:\n  - X=${value}\n`;
  expect(concealSecrets(generator('secret', 'hidden') + generator('configMap', '1'))).toBe(
    generator('secret', '(secret)') + generator('configMap', '1'),
  );
});
