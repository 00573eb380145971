import { expect, it } from 'vitest';
import { targetsText } from './target-text.ts';

it.each([
  ['web1 web2', 'web1,web2'],
  ['web8 web9 web10 db1', 'web[8:10],db1'],
  ['web10 web11 web9 web8', 'web[8:11]'],
  ['web10 web09 web08 web12', 'web[08:10],web12'],
  ['web1 web02 web3 web4', 'web1,web02,web3,web4'],
  ['a1.dc2 a2.dc2 a3.dc2 10.0.0.0 10.0.0.1 10.0.0.2', 'a[1:3].dc2,10.0.0.[0:2]'],
  ['a b c d e f g1 g2 g3 h', 'a,b,c,d,e,f and 4 more'],
])('%s is %s', (names, text) => {
  expect(targetsText(names.split(' '))).toBe(text);
});
