import { describe, expect, it } from 'vitest';
import { literalCredentials } from '../../src/support/lint/credentials.ts';
import { secret, workload, yamlOf } from '../cpln/project.ts';
import { Project } from '../project.ts';
import { findingsOf } from './stacks.ts';

const KEY = 'Zx81kqPw77aa';

async function placesIn(text: string) {
  const findings = await findingsOf(new Project({ 'a.yaml': text }), '-f', 'a.yaml');
  const lines = text.split('\n');
  return findings.map(
    ({ severity, origin }) => `${severity} ${/[\w.]+/.exec(lines[origin.line - 1]!.slice(origin.column - 1))![0]}`,
  );
}

describe('a literal credential', () => {
  const isFound = (pair: string) => {
    const [name = '', value = ''] = pair.split(/=(.*)/s);
    return literalCredentials({ env: [{ name, value }] }).length > 0;
  };
  const isIn = (text: string) => literalCredentials({ text }).length > 0;

  it('is told by the name of its variable', () => {
    const names =
      'DB_PASS RABBITMQ_DEFAULT_PASS SECRET_KEY_BASE ENCRYPTION_KEY DB_PASSWORD_PROD jwt_secret jwtSecret PGPASSWORD SecretString client_secret API_TOKEN';
    const passwords = ['hunter2', '48151623', `my_${KEY}`, '$x81kqPw77ah', '/x81kqPw77ai+a='];
    const pairs = [
      ...names.split(' ').map((name) => `${name}=${KEY}`),
      ...passwords.map((each) => `DB_PASSWORD=${each}`),
    ];
    expect(pairs.filter((pair) => !isFound(pair))).toEqual([]);
  });

  it('is no reference, path, address, name or switch', () => {
    const pairs = [
      'DB_SECRET=arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbCdEf',
      'GCP_SECRET=projects/acme/secrets/db/versions/latest',
      'API_TOKEN=vault:secret/data/app#token',
      'STRIPE_API_KEY=op://prod/stripe/key',
      'TLS_PRIVATE_KEY=certs/tls.key',
      'URL_RESET_PASSWORD=https://acme.com/reset',
      'DB_PASSWORD=$DB_ROOT',
      'DB_PASSWORD=$(OTHER)',
      'DB_PASSWORD_FILE=Db1Pass2',
      'TLS_SECRET=api-tls',
      'USE_TOKEN=enabled',
      'MAX_TOKEN=4096',
      'EOS_TOKEN=</s>',
      'X-CSRF-Token=nocheck',
      'FETCH_CREDENTIALS=same-origin',
      'PROXY_PASS=backend',
      'secretKey=rds_conn',
    ];
    expect(pairs.filter(isFound)).toEqual([]);
  });

  it('is told in free text only if it looks like one', () => {
    const credentials = [
      `--password=${KEY}`,
      `Server=db;User Id=sa;Password=${KEY};`,
      `a: 1\nclient_secret: "${KEY}"\n`,
      'redis://:abcdefgh@cache',
      `Authorization: Bearer ${KEY}${KEY}`,
      `AKIA${'Q'.repeat(16)}`,
      `-----BEGIN PRIVATE KEY-----\n${KEY.repeat(5)}\n-----END PRIVATE KEY-----`,
    ];
    const others = [
      'acme/vault-token:1.2.3',
      'acme/refresh-token:3f9a1c7be2',
      'acme/sk-learn-model-serving-worker:1',
      'Rotates the API token: runs nightly',
      'It takes Bearer authentication',
      "token = os.environ['T']",
      'token = base64.b64decode(raw)',
      'token = self.oauth2_token',
      'passwd: files systemd',
      'deploy ALL=(ALL) NOPASSWD: ALL, foo',
      'existingSecret: db-credentials',
      'postgres://app:$(DB_PASSWORD)@db:5432/app',
    ];
    expect([credentials.filter((text) => !isIn(text)), others.filter(isIn)]).toEqual([[], []]);
  });

  it('is any value of a secret, but for a file of settings and what only describes it', async () => {
    const opaque = (name: string, payload: string) => ({
      ...secret(name, { encoding: 'plain', payload }),
      type: 'opaque',
    });
    const args = ['--requirepass', KEY];
    expect(
      await placesIn(
        yamlOf(
          opaque('a', KEY),
          opaque('b', "import os\ntoken = os.environ['T']\n"),
          secret('c', { user: 'app', stripe: KEY, pin: 'abcd' }),
          workload('a', {}, { args }),
        ),
      ),
    ).toEqual(['error payload', 'error stripe', 'warning pin', `error ${KEY}`]);
    const data = { 'tls.key': btoa(KEY), later: btoa('changeme') };
    expect(
      await placesIn(
        yamlOf({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, data, stringData: { stripe: KEY } }),
      ),
    ).toEqual(['warning tls.key', 'warning stripe']);
  });

  it('is found in a param, a target and the default of a hidden parameter', async () => {
    const stack = {
      version: 1,
      params: { dbPassword: 'hunter2', port: 80 },
      environments: { dev: { params: { dbPassword: 'hunter3' } } },
      targets: { org: { type: 'cpln', token: 'plain-words' } },
    };
    expect(await placesIn(yamlOf(stack))).toEqual(['warning dbPassword', 'warning dbPassword', 'warning token']);
    const template = `Parameters:
  Word: { Type: String, NoEcho: true, Default: hunter2 }
  Empty: { Type: String, NoEcho: true, Default: "" }
Resources:
  Queue: { Type: AWS::SQS::Queue, Properties: { QueueName: !Ref AWS::StackName } }
`;
    expect(await placesIn(template)).toEqual(['warning Default']);
  });
});
