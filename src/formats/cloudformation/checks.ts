import { didYouMean, fail } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import { asMap, isList, isMap, type Plain, UNKNOWN } from '../../model/value.ts';
import { unviable } from '../../platforms/aws/lifecycle/route.ts';
import { words } from '../../platforms/aws/schemas/schema.ts';
import { refuseTransform, truthOf } from './evaluate.ts';
import { NESTED_STACK } from './references.ts';
import type { Scope } from './scope.ts';

const MAPS = words('Parameters Mappings Conditions Rules Resources Outputs');
const SECTIONS = [...MAPS, ...words('AWSTemplateFormatVersion Description Metadata Transform')];

const FROM_CONSTRUCTS =
  'In a CDK app it comes from a construct, most often the hosted rotation of a secret. Give that a rotationLambda instead.';

export function checkKeys(scope: Scope, path: FieldPath, entry: Plain | undefined, known: readonly string[]): void {
  if (!isMap(entry)) fail('it must be a map', `Its keys are: ${known.join(', ')}.`);
  for (const key of Object.keys(entry).filter((each) => !known.includes(each))) {
    scope.report(() => {
      if (key === 'Fn::Transform') refuseTransform(isMap(entry[key]) ? entry[key].Name : undefined);
      fail(`there is no key "${key}" here`, didYouMean(key, known) ?? `Use one of: ${known.join(', ')}.`);
    }, [...path, key]);
  }
}

const NESTED_DROPS = {
  NotificationARNs: 'trueup sends no notifications of a stack',
  TimeoutInMinutes: 'each resource has its own deadline, which --timeout sets',
};

/** A nested stack is taken apart here, so Cloud Control cannot be given what that drops. */
export function checkNestedProperties(scope: Scope, path: FieldPath): void {
  checkKeys(scope, path, scope.nodeAt(path), ['TemplateURL', 'Parameters', 'Tags', ...Object.keys(NESTED_DROPS)]);
  const allowed = scope.request.options?.allowUnsupportedProperties ?? [];
  const drops = Object.entries(NESTED_DROPS)
    .filter(([name]) => scope.valueAt([...path, name]) !== undefined)
    .map(([name, reason]) => ({ name, path: [name], reason, isAllowed: allowed.includes(`${NESTED_STACK}:${name}`) }));
  for (const { name, reason } of drops.filter(({ isAllowed }) => isAllowed))
    scope.warn([...path, name], `it is deployed without ${name} (${reason})`, `Remove ${name}.`);
  const refused = drops.filter(({ isAllowed }) => !isAllowed);
  const problem = unviable(NESTED_STACK, refused, true);
  if (refused.length > 0) scope.report(() => fail(problem.message, problem.hint), [...path, ...problem.path]);
}

/** Reports what is wrong with a template as a whole. Says whether its resources are worth looking at. */
export function checkTemplate(scope: Scope): boolean {
  const { data } = scope.template;
  const transforms = [data.Transform ?? []].flat().map((each) => (isMap(each) ? each.Name : each));
  const foreign = transforms.filter((name) => name !== 'AWS::LanguageExtensions');
  for (const name of foreign)
    scope.report(() => refuseTransform(name, scope.stack.app && FROM_CONSTRUCTS), ['Transform']);
  if (foreign.length > 0) return false;

  checkKeys(scope, [], data, SECTIONS);
  // A template that has lost its resources must not pass for one whose resources are all to be deleted.
  const misshapen = MAPS.filter(
    (name) => !isMap(data[name]) && ((data[name] ?? null) !== null || (name === 'Resources' && !scope.stack.app)),
  );
  for (const name of misshapen)
    scope.report(() => fail(`a template needs "${name}" to be a map`, 'Correct it.'), [name]);
  for (const name of scope.parameters.names) scope.report(() => scope.parameters.check(name));
  scope.report(() => {
    for (const name of Object.keys(scope.section('Conditions')))
      scope.report(() => scope.condition(name), ['Conditions', name]);
    for (const [name, rule] of Object.entries(scope.section('Rules')))
      scope.report(() => checkRule(scope, name, rule), ['Rules', name]);
  });
  return misshapen.length === 0;
}

function checkRule(scope: Scope, name: string, rule: Plain): void {
  const holds = (node: Plain, ...path: FieldPath): unknown =>
    truthOf(node, { scope, path: ['Rules', name, ...path], outputs: () => UNKNOWN });
  if (!isMap(rule) || !isList(rule.Assertions)) fail('a rule needs a list of Assertions', 'Add it.');
  if (rule.RuleCondition !== undefined && holds(rule.RuleCondition, 'RuleCondition') !== true) return;
  for (const [index, assertion] of rule.Assertions.entries()) {
    const { Assert = null, AssertDescription } = asMap(assertion);
    if (holds(Assert, 'Assertions', index, 'Assert') === false)
      fail(
        `the parameters break this rule${typeof AssertDescription === 'string' ? `: ${AssertDescription}` : ''}`,
        'Give them other values.',
      );
  }
}
