import { describe, expect, it } from 'vitest';
import { contentOf } from '../../model/bytes.ts';
import { UNKNOWN, type Value } from '../../model/value.ts';
import { Conditions } from './condition.ts';

const conditions = new Conditions();
const answer = (expression: string, x: Value) => conditions.compile(expression).test({ x });

describe('a condition', () => {
  it.each<[string, Value, string]>([
    ['x.port > 1024', { port: 8080 }, 'true'],
    ['x.max-size == 1.5', { 'max-size': 1.5 }, 'true'],
    ['has(x["a.b"])', {}, 'false'],
    ['x.constructor == 1', { constructor: 1 }, 'true'],
    ['x.a', { a: 'text' }, 'not-boolean'],
    ['type(x) != string && x.size < 10', contentOf(Buffer.from([0, 1])), 'true'],
    ['x.contains("a")', contentOf(Buffer.from([0, 1])), 'error'],
  ])('%s of %j is %s', (expression, x, kind) => {
    expect(answer(expression, x).kind).toBe(kind);
  });

  it.each<[string, string]>([
    ['x.later == 1', 'unknown'],
    ['x.later != 1', 'unknown'],
    ['x.?later.orValue(1) == 1', 'unknown'],
    ['x.?later.?inner.orValue(1) == 1', 'unknown'],
    ['x.later == 1 || x.now == 1', 'true'],
    ['x.later == 1 && x.now == 2', 'false'],
    ['x.later == 1 && x.now == 1', 'unknown'],
    ['x.items.all(item, item == 1)', 'unknown'],
    ['x.items[0] == 2', 'false'],
    ['!(2 in x.items)', 'unknown'],
    ['x.odd.?later.orValue(1) == 1', 'unknown'],
  ])('%s, over what is not known yet, is %s', (expression, kind) => {
    const odd = expression.includes('odd') ? { constructor: 1, later: UNKNOWN } : {};

    expect(answer(expression, { now: 1, later: UNKNOWN, items: [1, UNKNOWN], odd }).kind).toBe(kind);
  });

  it.each(['int(x) > 0', '{"a": 1}[x] == 1', '"a".matches(x + "(")', 'timestamp(x) > timestamp(0)', 'x + 1 == 2'])(
    'quotes no value when %s fails',
    (expression) => {
      const failed = answer(expression, 'hunter2');

      expect(failed.kind).toBe('error');
      expect(JSON.stringify(failed)).not.toContain('hunter2');
    },
  );

  it.each([
    'x.matches("^a+$")',
    '(x) . matches ("^a+$")',
    '(x + "").matches("^a+$") && [x].all(y, y.matches(x.matches("b") ? "b" : "a"))',
    'x // matches\n  .matches("a")',
    '!".matches(".matches("^a")',
  ])('matches in %j', (expression) => {
    expect(answer(expression, 'aaa').kind).toBe('true');
  });

  it('gives up on a pattern that would never end, however the call is spelt', () => {
    const spellings = ['x.matches(P)', '(x)\n.matches(P)', 'x // a\n.matches(P)', '[x].all(y, (y + "").matches(P))'];

    for (const spelling of spellings) {
      expect(answer(spelling.replace('P', '"^(a+)+$"'), `${'a'.repeat(60)}!`)).toMatchObject({
        kind: 'error',
        reason: 'a pattern takes more than 2 seconds to match',
      });
    }
  });
});
