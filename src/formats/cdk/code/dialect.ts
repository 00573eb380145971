import { join } from 'node:path';
import { isMap } from '../../../model/value.ts';
import { importedName } from '../../../support/code/bindings.ts';
import type { Dialect } from '../../../support/code/dialect.ts';
import { at, type Spot } from '../../../support/code/flow.ts';
import { bare, type Call, calleeName, isCall } from '../../../support/code/module.ts';
import { lowerCamel } from '../../../support/code/words.ts';
import { literal, scalarOf } from '../../../support/code/writing.ts';
import { enumAt, memberOf, membersFor, readMember } from './enums.ts';
import { type Library, libraryName, type Name } from './library.ts';
import { rawSpellings, Speller } from './spellings.ts';
import { settingStatements } from './statements.ts';
import { textParts } from './text-parts.ts';
import { readConversion, readQuantity, UNITS } from './units.ts';

/** The library's class that a call makes, itself or through `super`. */
function classOf({ module, node }: Spot<Call>): Name | undefined {
  const owner = module.ancestorsOf(node).find((each) => each.type === 'ClassDeclaration');
  const named = bare(node.callee).type === 'Super' ? owner?.superClass : node.callee;
  return named ? libraryName(importedName(module, named)) : undefined;
}

/** How the CDK's constructs say what a template holds. */
export function cdkDialect(folder: string, library: Library): Dialect {
  return {
    settings(call) {
      const key = /^(?:tryGetContext|getContext)$/.test(calleeName(call)) ? scalarOf(call.arguments[0]) : undefined;
      return typeof key === 'string' ? [{ file: join(folder, 'cdk.json'), keys: ['context', key] }] : [];
    },
    async read(spot, change, isNamed, rewriter) {
      const { module, node } = spot;
      if (!isCall(node)) return readMember(library, spot, change, isNamed);
      if (/^to[A-Z]\w+s$/.test(calleeName(node))) return readConversion(at(spot, node), change, rewriter);
      const { name = '', rest: [unit = ''] = [] } = libraryName(importedName(module, node.callee)) ?? {};
      const [before, after] = [Number(change.before), Number(change.after)];
      const isQuantity =
        Object.hasOwn(UNITS, name) && Number.isFinite(before + after) && typeof change.before !== 'boolean';
      return isQuantity ? readQuantity(at(spot, node), name, unit, { ...change, before, after }, rewriter) : [];
    },
    item(call, { keys, sibling }, value) {
      const found = sibling && enumAt(sibling);
      if (found && typeof value === 'string')
        return membersFor(library, found, value, false).map((key) => memberOf(found, key));
      const made = classOf(call);
      const props = made && !made.name.startsWith('Cfn') ? library.propsOf(made) : undefined;
      const typed = props ? new Speller(library).items(props, keys, keys, value) : [];
      if (typed.length > 0) return typed;
      return isMap(value) ? [literal(value, lowerCamel), literal(value)] : [literal(value)];
    },
    async spellings(call, change) {
      const made = classOf(call);
      if (made?.name.startsWith('Cfn')) return rawSpellings(change);
      const props = made && library.propsOf(made);
      return props ? new Speller(library).spellings(props, change) : [];
    },
    nothing: ['INFINITE', 'NONE', 'DISABLED'],
    parts: textParts,
    statements: settingStatements,
  };
}
