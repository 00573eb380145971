import { expect, it } from 'vitest';
import * as z from 'zod';
import { CHECKS_BEFORE_COMPILING, passes } from './schema-check.ts';

it('gives the same answers before and after a schema is compiled', () => {
  const schema = z
    .strictObject({ name: z.string().regex(/^\w+$/), ports: z.array(z.int().max(9)).nullish() })
    .refine(({ name }) => name !== 'root');
  const good = [{ name: 'a' }, { name: 'a', ports: null }, { name: 'a', ports: [1] }];
  const bad = [null, {}, { name: 'a b' }, { name: 'root' }, { name: 'a', more: 1 }, { name: 'a', ports: [10] }];
  for (let round = 0; round < CHECKS_BEFORE_COMPILING; round++)
    expect([...good, ...bad].filter((value) => passes(schema, value))).toEqual(good);
});
