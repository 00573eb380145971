import { dirname } from 'node:path';
import { fail, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { Declaration } from '../../model/format.ts';
import { hasSecret, isList, isMap, Unknown, type Value, type ValueMap } from '../../model/value.ts';
import { OWN_TYPES } from '../../platforms/aws/own/types.ts';
import { stringifyJson } from '../../support/json.ts';
import { checkKeys } from './checks.ts';
import { type Draft, orderAfter } from './declare.ts';
import { accountExports } from './look-ups.ts';
import { lifecycleOf } from './resources.ts';
import type { Scope } from './scope.ts';

const EXPORT_NAME = /^[A-Za-z\d:-]{1,255}$/;

/** A resource that the template does not declare, and needs. */
function companion(
  scope: Scope,
  id: string,
  { type, spec }: Pick<Declaration, 'type' | 'spec'>,
  path: FieldPath,
): Draft {
  const locate = (): ReturnType<Scope['template']['locate']> => scope.template.locate(path);
  const refusal = (): ReturnType<typeof problem> =>
    problem('trueup makes it for the stack, so it has no place in the source', 'Apply to restore it.', locate());
  const declaration = {
    address: scope.addressOf(id),
    type,
    spec,
    folder: dirname(scope.template.file),
    dependsOn: [],
    triggers: [],
    absent: false,
    lifecycle: { ...lifecycleOf(scope), onDrift: 'revert', onRemove: undefined },
    site: { locate, propose: async () => ({ candidates: [], refusal: refusal() }) },
    obstacle: scope.account.obstacle,
  } as const;
  return { scope, logicalId: undefined, tags: {}, declaration, after: new Set() };
}

export function outputsOf(scope: Scope): ValueMap {
  const entries = Object.entries(scope.report(() => scope.section('Outputs'), ['Outputs']) ?? {}).flatMap(
    ([name, entry]) => {
      const path = ['Outputs', name];
      const value = scope.report(() => {
        checkKeys(scope, path, entry, ['Value', 'Description', 'Condition', 'Export']);
        if (scope.holds(entry) === false) return undefined;
        return scope.valueAt([...path, 'Value']) ?? fail('an output needs a Value', 'Add it.');
      }, path);
      return value === undefined
        ? []
        : [[name, typeof value === 'number' || typeof value === 'boolean' ? String(value) : value]];
    },
  );
  return Object.fromEntries(entries) as ValueMap;
}

function exportedValues(root: Scope): ValueMap {
  const values = new Map<string, Value>();
  for (const { name, scope, output } of root.exports()) {
    scope.report(() => {
      if (!EXPORT_NAME.test(name))
        fail('the name of an export has only letters, digits, colons and hyphens', 'Rename it.');
      const here = root.peers.find(
        (peer) =>
          peer !== root &&
          peer.account.aws?.pin === root.account.aws?.pin &&
          peer.account.region === root.account.region &&
          peer.exports().some((each) => each.name === name),
      );
      const all = root.request.secrets === 'required' ? accountExports(root) : [];
      const owner = values.has(name)
        ? root.name
        : (here?.name ??
          (all instanceof Unknown
            ? undefined
            : all.find((each) => each.name === name && ![root.name, scope.name].includes(each.stack))?.stack));
      if (owner !== undefined)
        fail(`stack ${owner} exports "${name}" already`, 'The name of an export is unique in an account and region.');
      const value = scope.valueAt(['Outputs', output, 'Value']) ?? '';
      if (hasSecret(value) || isList(value) || isMap(value))
        fail('an export is text, and no secret', 'Export the name of the secret, or join the list.');
      values.set(name, value);
    }, ['Outputs', output, 'Export']);
  }
  return Object.fromEntries(values);
}

/** A stack's resources, with its assets and imports before them and its exports after. */
export function withCompanions(root: Scope, drafts: readonly Draft[]): Draft[] {
  const assets = (root.stack.app?.assets ?? []).map((asset) => ({
    mark: asset.mark,
    draft: companion(root, asset.id, asset, ['Resources']),
  }));
  for (const { scope, logicalId = '', after } of assets.length > 0 ? drafts : []) {
    const text = stringifyJson(scope.nodeAt(['Resources', logicalId, 'Properties']) ?? {});
    for (const { mark, draft } of assets) if (text.includes(mark)) after.add(draft.declaration.address.text);
  }
  const StackName = root.name;
  const Values = exportedValues(root);
  const exporting =
    Object.keys(Values).length > 0
      ? [companion(root, 'stack.exports', { type: OWN_TYPES.exports, spec: { StackName, Values } }, ['Outputs'])]
      : [];
  const Names = [...root.imports].toSorted();
  const importing =
    Names.length > 0
      ? [companion(root, 'stack.imports', { type: OWN_TYPES.imports, spec: { StackName, Names } }, ['Resources'])]
      : [];
  // So a stack is on record as an importer for as long as it has any resource, and one whose export is in use keeps all.
  orderAfter(drafts, importing);
  orderAfter(exporting, drafts);
  return [...importing, ...assets.map(({ draft }) => draft), ...drafts, ...exporting];
}
