import { expect, it } from 'vitest';
import { yamlText } from '../../src/report/yaml-text.ts';
import { Ledger } from '../../src/state/ledger.ts';
import { localStore } from '../../src/state/local-store.ts';
import { keptValue, matchesStored, type Stored, toStored } from '../../src/state/stored.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';

const BIG = 9007199254740993n;

it('keeps an integer past 2^53 exact in a record, and when sealed', async () => {
  const { cipher } = await Ledger.open(localStore(scratchFolder()), { TRUEUP_STATE_KEY: TEST_KEY });
  for (const around of [(integer: bigint) => integer, (integer: bigint) => [{ integer }]]) {
    const stored = JSON.parse(JSON.stringify(toStored('size', around(BIG), false, cipher))) as Stored;
    expect(keptValue(stored)).toEqual(around(BIG));
    expect([BIG, BIG - 1n].map((integer) => matchesStored(around(integer), stored, cipher))).toEqual([true, false]);
    expect(cipher.unseal(cipher.seal(around(BIG)))).toEqual(around(BIG));
  }
});

it('prints it as a number in YAML', () => {
  expect(yamlText({ size: BIG, text: String(BIG), small: 1 })).toEqual([`size: ${BIG}\ntext: '${BIG}'\nsmall: 1`]);
});
