import { isList, isMap, type Plain } from '../../../model/value.ts';
import type { Candidates } from '../../../support/candidates.ts';
import { nameGiven, statementsAround } from '../../../support/code/call-site.ts';
import type { Change } from '../../../support/code/changes.ts';
import type { Spot } from '../../../support/code/flow.ts';
import { type Call, isCall } from '../../../support/code/module.ts';
import { statementOf } from '../../../support/code/splices.ts';
import { scalarOf } from '../../../support/code/writing.ts';
import { reached } from './imports.ts';
import { CORE } from './library.ts';
import { argumentsOf, statementAbout } from './statement-about.ts';

/** A tag is added with `Tags.of`, and a variable with `addEnvironment` where the file does so already. */
export function settingStatements([call]: readonly Spot<Call>[], change: Change): Candidates {
  return call ? [...tagStatements(call, tagsIn(change)), ...variableStatements(call, change)] : [];
}

/** The first argument of each call nearby whose callee ends so. */
function keysSetBy(call: Spot<Call>, callee: string): unknown[] {
  return statementsAround([call]).flatMap(({ module, node }) =>
    isCall(node) && module.sourceOf(node.callee).endsWith(callee) ? [scalarOf(node.arguments[0])] : [],
  );
}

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

function tagStatements(call: Spot<Call>, tags: readonly [string, Plain][]): Candidates {
  const { module, node } = call;
  // A second statement would leave the first one dead, with whatever logic that has.
  const set = keysSetBy(call, `Tags.of(${nameGiven(call)}).add`);
  if (tags.length === 0 || tags.some(([key]) => set.includes(key))) return [];
  const own = statementOf(module, node);
  const separator = `${module.sourceOf(own).endsWith(';') ? ';' : ''}\n${module.indentOf(own)}`;
  return statementAbout(
    call,
    (text, name) => text.includes(`Tags.of(${name})`),
    (name, pen) => {
      const start = reached({ part: CORE, name: 'Tags' }, `.of(${name}).add(`)(pen);
      return start && tags.map((tag) => `${start}${argumentsOf(pen, ...tag)})`).join(separator);
    },
  );
}

function variableStatements(call: Spot<Call>, { path: [section, , key], before, after }: Change): Candidates {
  const isNew = section === 'Environment' && typeof key === 'string' && before === undefined && after !== undefined;
  if (!isNew || keysSetBy(call, `${nameGiven(call)}.addEnvironment`).length === 0) return [];
  return statementAbout(
    call,
    (text, name) => text.startsWith(`${name}.addEnvironment(`),
    (name, pen) => `${name}.addEnvironment(${argumentsOf(pen, key, after)})`,
  );
}
