import { describe, expect, it } from 'vitest';
import { orders } from './apps/orders.ts';
import { expectsEdit } from './case.ts';
import { APPS, score } from './score.ts';
import { judge, replaced } from './verdicts.ts';

describe('the cases for capture into CDK code', () => {
  it('are at least 70, over at least ten services, and each has its own name and resource', () => {
    const cases = APPS.flatMap((app) => app.cases);
    const distinct = (key: 'name' | 'construct' | 'service') => new Set(cases.map((one) => one[key])).size;
    expect(cases.length).toBeGreaterThanOrEqual(70);
    expect(distinct('service')).toBeGreaterThanOrEqual(10);
    expect([distinct('name'), distinct('construct')]).toEqual([cases.length, cases.length]);
  });

  it('are captured as expected, four in five at least', () => {
    expect(score().share).toBeGreaterThanOrEqual(0.8);
  });

  it.each(APPS)('are judged captured in $name when each expected edit is made', (app) => {
    const cases = app.cases.filter(expectsEdit);
    const files = replaced(
      app.files,
      cases.flatMap(({ becomes }) => becomes),
    );
    expect(judge({ ...app, cases }, { files, drifted: [], refusalOf: () => '' })).toEqual({
      files,
      verdicts: Object.fromEntries(cases.map(({ name }) => [name, 'captured'])),
    });
  });

  it.each([
    ['another text', 'Duration.hours(336)', []],
    ['the expected text, if the drift stays', 'Duration.days(14)', ['Orders/Parked']],
  ])('are judged wrong for %s', (_, to, drifted) => {
    const files = replaced(orders.files, [{ file: 'lib/orders-stack.ts', from: 'Duration.days(4)', to }]);
    expect(judge(orders, { files, drifted, refusalOf: () => '' }).verdicts[orders.cases[0]!.name]).toBe('wrong');
  });
});
