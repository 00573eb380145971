import type { FieldPath } from '../../../model/field-path.ts';
import { isList, isMap, type Plain } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import { nameGiven, statementsAround } from '../../../support/code/call-site.ts';
import type { Change } from '../../../support/code/changes.ts';
import type { Spot } from '../../../support/code/flow.ts';
import { type Call, calleeName, isCall, objectOf, startOf } from '../../../support/code/module.ts';
import { following, statementOf } from '../../../support/code/splices.ts';
import { lowerCamel } from '../../../support/code/words.ts';
import { literal, type Pen, type Writing } from '../../../support/code/writing.ts';
import { reached } from './imports.ts';
import { CORE } from './library.ts';

/** A statement about a construct, after the last one like it. A construct that has no name is given one. */
function about(
  call: Spot<Call>,
  isAlike: (text: string, name: string) => boolean,
  statement: (name: string, pen: Pen) => string | undefined,
): Candidates {
  const { module, node } = call;
  const own = statementOf(module, node);
  const given = nameGiven(call);
  if (node.type !== 'NewExpression' && given === undefined) return [];
  if (given === undefined && module.holderOf(node) !== own) return [];
  const id = node.arguments[1];
  const wished = [id?.type === 'StringLiteral' ? id.value : '', calleeName(node), `the ${calleeName(node)}`].map(
    lowerCamel,
  );
  const isFree = (name: string): boolean =>
    /^[a-z]\w*$/.test(name) &&
    !/^(?:function|default|class|import|export|new|delete|public|private|static|package|switch|case|this)$/.test(
      name,
    ) &&
    !module.nodes.some(
      (each) => each.type === 'Identifier' && each.name === name && !(module.holderOf(each)?.type === 'ObjectProperty'),
    );
  const name = given ?? wished.find(isFree);
  if (name === undefined) return [];
  const siblings = statementsAround([call])
    .map((spot) => statementOf(module, spot.node))
    .filter((each) => module.holderOf(each) === module.holderOf(own) && startOf(each) > startOf(own));
  const last = siblings.findLast((each) => isAlike(module.sourceOf(each), name)) ?? own;
  const naming = given === undefined ? [module.splice(startOf(own), startOf(own), `const ${name} = `)] : [];
  return following(module, last, (pen) => statement(name, pen)).map((edits) => [...naming, ...edits]);
}

const argumentsOf = (pen: Pen, ...values: Plain[]): string => values.map((value) => literal(value)(pen)).join(', ');

function tagsIn({ path, before, after }: Change): [string, Plain][] {
  const [first, key] = path;
  if (typeof first !== 'string' || !first.endsWith('Tags') || after === undefined) return [];
  if (path.length === 3 && typeof key === 'object' && key.Key !== undefined) return [[key.Key, after]];
  if (typeof key === 'string') return [[key, after]];
  const items = before !== undefined ? [] : isList(after) ? after : [after];
  return items.flatMap((item): [string, Plain][] =>
    !isMap(item) ? [] : typeof item.Key === 'string' ? [[item.Key, item.Value ?? '']] : Object.entries(item),
  );
}

/** A tag is added with `Tags.of`, and a variable with `addEnvironment` where the file does so already. */
export function settingStatements([call]: readonly Spot<Call>[], change: Change): Candidates {
  if (call === undefined) return [];
  const { module } = call;
  const tags = tagsIn(change);
  if (tags.length > 0) {
    const separator = `${module.sourceOf(statementOf(module, call.node)).endsWith(';') ? ';' : ''}\n${module.indentOf(statementOf(module, call.node))}`;
    return about(
      call,
      (text, name) => text.includes(`Tags.of(${name})`),
      (name, pen) => {
        const start = reached({ part: CORE, name: 'Tags' }, `.of(${name}).add(`)(pen);
        return start && tags.map((tag) => `${start}${argumentsOf(pen, ...tag)})`).join(separator);
      },
    );
  }
  const [section, , key] = change.path;
  const isUsed = statementsAround([call]).some(
    ({ node }) =>
      isCall(node) &&
      calleeName(node) === 'addEnvironment' &&
      module.sourceOf(objectOf(node.callee) ?? node) === nameGiven(call),
  );
  if (section !== 'Environment' || typeof key !== 'string' || change.before !== undefined || !isUsed) return [];
  return about(
    call,
    (text, name) => text.startsWith(`${name}.addEnvironment(`),
    (name, pen) => `${name}.addEnvironment(${argumentsOf(pen, key, change.after as Plain)})`,
  );
}

/** `construct` is the resource's path among the constructs. `path` leads through no list. */
export function overrides(call: Spot<Call>, construct: string, path: FieldPath, value: Plain | undefined): Candidates {
  const dotted = path.map((key) => (key as string).replace(/[\\.]/g, '\\$&')).join('.');
  const ids = construct.split('/');
  const steps = (count: number): string[] => ids.slice(ids.length - count);
  const children = calleeName(call.node).startsWith('Cfn')
    ? [[]]
    : [1, 2, 3].filter((count) => count < ids.length - 1).map(steps);
  const { module } = call;
  return children.flatMap((names) =>
    about(
      call,
      (text, name) => text.includes('addProperty') && text.includes(`${name}.`),
      (name, pen) => {
        const step = (id: string): string =>
          id === 'Resource' || id === 'Default' ? '.node.defaultChild' : `.node.findChild(${argumentsOf(pen, id)})`;
        const found = name + names.map(step).join('');
        const cast: Writing =
          names.length > 0 && module.file.endsWith('ts') ? reached({ part: CORE, name: 'CfnResource' }, ')') : () => '';
        const type = cast(pen);
        const method =
          value === undefined
            ? `addPropertyDeletionOverride(${argumentsOf(pen, dotted)})`
            : `addPropertyOverride(${argumentsOf(pen, dotted, value)})`;
        return type === undefined ? undefined : `${type ? `(${found} as ${type}` : found}.${method}`;
      },
    ),
  );
}
