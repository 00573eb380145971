import type { Candidates } from '../../../support/candidates.ts';
import { nameGiven, statementsAround } from '../../../support/code/call-site.ts';
import type { Spot } from '../../../support/code/flow.ts';
import { type Call, calleeName, startOf } from '../../../support/code/module.ts';
import { following, statementOf } from '../../../support/code/splices.ts';
import { lowerCamel } from '../../../support/code/words.ts';
import { literal, type Pen } from '../../../support/code/writing.ts';
import type { Plain } from '../../../model/value.ts';

/** Those that a construct's id may well be. */
const RESERVED = new Set(
  'function default class import export new delete public private static package switch case'.split(' '),
);

export const argumentsOf = (pen: Pen, ...values: Plain[]): string =>
  values.map((value) => literal(value)(pen)).join(', ');

/** From its id or its class. */
function freeName({ module, node }: Spot<Call>): string | undefined {
  const [, id] = node.arguments;
  const taken = new Set(
    module.nodes.flatMap((each) =>
      each.type === 'Identifier' && module.holderOf(each)?.type !== 'ObjectProperty' ? each.name : [],
    ),
  );
  return [id?.type === 'StringLiteral' ? id.value : '', calleeName(node), `the ${calleeName(node)}`]
    .map(lowerCamel)
    .find((name) => /^[a-z]\w*$/.test(name) && !RESERVED.has(name) && !taken.has(name));
}

/** A statement about a construct, after the last one like it. A construct that has no name is given one. */
export function statementAbout(
  call: Spot<Call>,
  isAlike: (text: string, name: string) => boolean,
  statement: (name: string, pen: Pen) => string | undefined,
): Candidates {
  const { module, node } = call;
  const [own, given] = [statementOf(module, node), nameGiven(call)];
  const standsAlone =
    node.type === 'NewExpression' && module.holderOf(node) === own && own.type === 'ExpressionStatement';
  const name = given ?? (standsAlone ? freeName(call) : undefined);
  if (name === undefined) return [];
  const later = statementsAround([call])
    .map((spot) => statementOf(module, spot.node))
    .filter((each) => module.holderOf(each) === module.holderOf(own) && startOf(each) > startOf(own));
  const last = later.findLast((each) => isAlike(module.sourceOf(each), name)) ?? own;
  const naming = given === undefined ? [module.splice(startOf(own), startOf(own), `const ${name} = `)] : [];
  return following(module, last, (pen) => statement(name, pen)).map((edits) => [...naming, ...edits]);
}
