import { describe, expect, it } from 'vitest';
import { UserError } from '../../model/diagnostic.ts';
import { KnownSecrets } from '../../model/secrets.ts';
import { Deferred, referencesOf, resolve, reveal, Secret, UNKNOWN, type Value } from '../../model/value.ts';
import { Evaluator } from './evaluator.ts';
import { Namespace } from './namespace.ts';

const PASSWORD = 'hunter2-marked';
const output = (address: string) => new Deferred([address], address, (lookUp) => lookUp(address, 'id'));

const names = Namespace.of('the scope', {
  params: {
    port: 8080,
    'max-size': 5,
    max: 9,
    ratio: 0.5,
    on: true,
    nothing: null,
    hosts: ['a', 'b'],
    ports: { a: 1, b: 2 },
    odd: { constructor: 'kept' },
  },
  secrets: { password: new Secret(PASSWORD), missing: new Secret(UNKNOWN) },
  mixed: { open: 'visible', closed: new Secret(PASSWORD) },
  later: { db: output('db'), queue: output('queue') },
  unknown: UNKNOWN,
});

const locate = (offset: number) => ({ file: '/stack', line: 1, column: offset + 1 });
const render = (template: string, secrets = new KnownSecrets()) =>
  new Evaluator(secrets).value(template, names, locate);
const evaluate = (expression: string) => render(`\${{ ${expression} }}`);

async function problemsOf(work: Promise<Value>) {
  const error = await work.catch((thrown: unknown) => thrown);
  if (!(error instanceof UserError)) throw new Error('it was not refused');
  return error.diagnostics;
}

describe('a whole expression', () => {
  it.each<[string, Value]>([
    ['params.port', 8080],
    ['params.hosts', ['a', 'b']],
    ['params.hosts[1]', 'b'],
    ['params["max-size"]', 5],
    ['params.nothing', null],
    ['params.port + 1', 8081],
    ['params.ratio * 3.0', 1.5],
    ['params.max-size', 5],
    ['params.max-size + 1', 6],
    ['params.max - 1', 8],
    ['"params.max-size"', 'params.max-size'],
    ['params.on ? "yes" : params.absent', 'yes'],
    ['has(params.absent)', false],
    ['has(params.max-size)', true],
    ['params.?absent.orValue(7)', 7],
    ['params.ports[params.hosts[1]]', 2],
    ['params.hosts.map(host, params.ports[host])', [1, 2]],
    ['{"a": {"b": "}}"}}', { a: { b: '}}' } }],
    ['size(params.ports)', 2],
    ['params.odd.constructor + "!"', 'kept!'],
  ])('%s gives %j', async (expression, value) => {
    expect(await evaluate(expression)).toEqual(value);
  });
});

describe('a template', () => {
  it.each([
    ['port ${{ params.port }}, ${{params.on}}', 'port 8080, true'],
    ['${{ params.port }}\n', '8080\n'],
    ['$${{ params.port }}', '${{ params.port }}'],
    ['$$${{ x', '$${{ x'],
    ['${HOME} {{ x }} $(id)', '${HOME} {{ x }} $(id)'],
  ])('%j gives %j', async (template, text) => {
    expect(await render(template)).toBe(text);
  });

  it('reports each bad expression at its own offset', async () => {
    expect(await problemsOf(render('${{ params.prot }} ${{ params.hosts }} ${{ x'))).toMatchObject([
      { message: 'params has no key "prot"', hint: 'Did you mean "port"?', origin: { column: 1 } },
      { message: '${{ params.hosts }} is a list, which cannot be put in text', origin: { column: 20 } },
      { message: 'an expression is never closed', origin: { column: 40 } },
    ]);
  });
});

describe('a mistake', () => {
  it.each([
    ['', 'the expression is empty'],
    ['1 +', 'is not a valid expression'],
    ['params.port + "x"', 'convert with string()'],
    ['params.port-1', 'put spaces around the minus sign'],
    ['params.on ? params.prot : 1', 'Did you mean "port"?'],
    ['params.hosts[2]', 'has no item 2'],
    ['params.toString', 'has no key "toString"'],
    ['9007199254740993', 'out of range'],
    ['b"x"', 'a file cannot hold'],
  ])('in %j is explained', async (expression, explanation) => {
    const [first] = await problemsOf(evaluate(expression));
    expect(`${first?.message}. ${first?.hint}`).toContain(explanation);
  });
});

describe('a secret', () => {
  it.each([
    ['a ${{ secrets.password }}', `a ${PASSWORD}`],
    ['${{ secrets.password.upperAscii() }}', PASSWORD.toUpperCase()],
    ['${{ size(secrets.password) }}', PASSWORD.length],
    ['${{ secrets.password == "x" ? 1 : 2 }}', 2],
  ])('makes %j secret', async (template, revealed) => {
    const value = await render(template);
    expect(value).toBeInstanceOf(Secret);
    expect(reveal(value)).toBe(revealed);
  });

  it('leaves its neighbours in a map open', async () => {
    expect(await evaluate('mixed.open + "!"')).toBe('visible!');
    expect(await evaluate('has(mixed.closed)')).toBe(true);
  });

  it('is recognised in what CEL makes of it', async () => {
    const secrets = new KnownSecrets();
    await render('${{ secrets.password.upperAscii() }}', secrets);
    expect(secrets.foundIn(PASSWORD.toUpperCase())).toBe(true);
  });

  it.each([
    'int(secrets.password)',
    'params.ports[secrets.password]',
    '"x".matches(secrets.password + "(")',
    'duration(secrets.password)',
    'secrets.password.inner',
  ])('is not quoted by the failure of %s', async (expression) => {
    expect(JSON.stringify(await problemsOf(evaluate(expression)))).not.toContain(PASSWORD);
  });

  it('stays secret when it is unknown', async () => {
    const value = await render('a ${{ secrets.missing }}');
    expect(value).toBeInstanceOf(Secret);
    expect(reveal(value)).toBe(UNKNOWN);
  });
});

describe('what is not known yet', () => {
  it('makes the result unknown', async () => {
    expect(await render('a ${{ unknown.x + 1 }}')).toBe(UNKNOWN);
  });

  it('is computed later, and refers only to what it reads', async () => {
    const value = await render('id ${{ later.db + "!" }}');
    expect(referencesOf(value)).toEqual(['db']);
    expect(resolve(value, () => 'x1')).toBe('id x1!');
    expect(resolve(value, () => UNKNOWN)).toBe(UNKNOWN);
  });

  it('is secret if the output turns out to be', async () => {
    const value = resolve(await render('id ${{ later.db }}'), () => new Secret('x1'));
    expect(value).toBeInstanceOf(Secret);
    expect(reveal(value)).toBe('id x1');
  });

  it('has a signature that follows the computation', async () => {
    const signatures = await Promise.all(
      ['a ${{ later.db }}', 'a ${{ later.db }}', 'b ${{ later.db }}', 'a ${{ later.queue }}'].map(
        async (template) => ((await render(template)) as Deferred).signature,
      ),
    );
    expect(signatures[0]).toBe(signatures[1]);
    expect(new Set(signatures).size).toBe(3);
  });
});
