import type { AddressParts } from '../../model/address.ts';
import { type Rule, SEVERITIES, type Severity } from '../../model/rule.ts';
import type { PlainMap } from '../../model/value.ts';
import type { Config } from './config.ts';
import type { Entry } from './entry.ts';
import { choose } from './report.ts';
import { RESOURCE, RULE } from './shapes.ts';
import { type Names, plainText, render } from './templates/render.ts';

interface RuleType {
  /** The first names a key of a resource. */
  readonly needs: readonly [string, ...string[]];
  readonly condition: string;
  readonly severity: Severity;
}

const IS_SET = 'given.field in resource.written';
const IS_EQUAL = `(${IS_SET} && resource.written[given.field] == given.value)`;
const COUNT = `(${IS_SET} ? size(resource.written[given.field]) : 0)`;
const COMPARED = ['condition_field', 'condition_value'] as const;

const RULE_TYPES: Readonly<Record<string, RuleType>> = {
  require: { needs: ['field'], condition: IS_SET, severity: 'error' },
  deny: { needs: COMPARED, condition: `!${IS_EQUAL}`, severity: 'error' },
  warn: { needs: COMPARED, condition: `!${IS_EQUAL}`, severity: 'warning' },
  assert: { needs: COMPARED, condition: IS_EQUAL, severity: 'error' },
  limit: { needs: ['field'], condition: `${COUNT} >= given.min && ${COUNT} <= given.max`, severity: 'warning' },
};

/** `policies` and `deny_paths`. `under` is the include that the config is loaded through. */
export async function rulesOf(config: Config, names: Names, under: AddressParts | undefined): Promise<Rule[]> {
  const { files, policy, report } = config;
  const rules: (Omit<Rule, 'scope'> | undefined)[] = [];
  for (const [index, entry] of files.flatMap((top) => top.at('policies').items).entries()) {
    if (report.check(entry, RULE, 'a policy'))
      rules.push(await report.attempt(() => ruleOf(config, entry, index, names)));
  }
  for (const entry of policy.at('deny_paths').items) rules.push(await report.attempt(() => denialOf(entry, names)));
  return rules.flatMap((rule) => (rule ? [{ ...rule, scope: { under } }] : []));
}

async function textOf(entry: Entry, names: Names): Promise<string> {
  return plainText(entry, (await render(entry, names)).value) ?? entry.text ?? '';
}

async function ruleOf(
  { report }: Config,
  entry: Entry,
  index: number,
  names: Names,
): Promise<Omit<Rule, 'scope'> | undefined> {
  const name = entry.at('type').text ?? '';
  const type = RULE_TYPES[name];
  const missing = type?.needs.find((key) => !entry.at(key).isSet);
  if (type === undefined || missing !== undefined) {
    report.warn(entry, `a policy of type ${name} checks nothing without "${missing}"`, 'Add it.');
    return undefined;
  }
  const field = entry.at(type.needs[0]);
  if (!Object.hasOwn(RESOURCE.keys, field.text ?? '')) {
    const hint = choose(field.text ?? '', Object.keys(RESOURCE.keys), 'Name a key of a resource.');
    report.warn(field, `no resource has a key "${field.text}"`, hint);
  }
  const given: PlainMap = {
    field: field.text ?? '',
    value: await textOf(entry.at('condition_value'), names),
    min: entry.at('min_count').number ?? 0,
    max: entry.at('max_count').number ?? Number.MAX_SAFE_INTEGER,
    type: entry.at('resource_type').text ?? '',
    tag: entry.at('tag').text ?? '',
  };
  const exemptions = [
    ...(given.type ? ['resource.written["type"] != given["type"]'] : []),
    ...(given.tag ? ['!(given.tag in resource.tags)'] : []),
  ];
  return {
    id: entry.at('id').text ?? `policy-${index + 1}`,
    condition: [...exemptions, `(${type.condition})`].join(' || '),
    given,
    severity: SEVERITIES.find((severity) => severity === entry.at('severity').text) ?? type.severity,
    message: entry.at('message').text ?? '',
    hint: entry.at('remediation').text,
    locate: () => entry.locate(),
  };
}

/** A star matches slashes too, and `/etc/**` takes in `/etc` itself. Removing a folder above what is denied is denied too. */
async function denialOf(entry: Entry, names: Names): Promise<Omit<Rule, 'scope'>> {
  const glob = await textOf(entry, names);
  const stem = glob.replace(/\/\*\*$|(?<=.)\/+$/, '');
  const pattern = stem.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '[\\s\\S]*');
  return {
    id: 'deny_paths',
    condition: `!(has(resource.spec.path) && (resource.spec.path.matches(given.pattern) ||
      has(resource.spec.recursive) && given.fixed.startsWith(resource.spec.path + "/")))`,
    given: { pattern: `^${pattern}${stem === glob ? '$' : '(/|$)'}`, fixed: stem.split('*')[0] ?? '' },
    severity: 'error',
    message: `its path is denied by "${glob}"`,
    hint: 'Choose another path, or take the pattern out of "deny_paths".',
    locate: () => entry.locate(),
  };
}
