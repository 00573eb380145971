import { contains, isMap, mapLeaves, member, type Plain, type PlainMap } from '../../../model/value.ts';
import type { Aws } from '../client/aws.ts';
import { isDynamic, parsedDocument } from '../schemas/conform.ts';
import { isCustom } from '../schemas/kinds.ts';

const REFERENCE = /\{\{resolve:([^{}]*)\}\}/g;

export function hasReferences(value: Plain | undefined): boolean {
  return contains(value, isDynamic);
}

/**
 * With each `{{resolve:...}}` replaced by its value. Those that are secret become known to the run.
 * As in CloudFormation, a custom resource gets secure ones as they are: many a handler logs its request.
 */
export async function withReferencesResolved(aws: Aws, properties: PlainMap, type: string): Promise<PlainMap> {
  const values = new Map<string, string>();
  contains(properties, (part) => {
    if (isDynamic(part))
      for (const [, reference = ''] of part.matchAll(REFERENCE))
        if (!isCustom(type) || reference.startsWith('ssm:')) values.set(reference, '');
    return false;
  });
  if (values.size === 0) return properties;
  await Promise.all(
    Array.from(values.keys(), async (reference) => values.set(reference, await valueOf(aws, reference))),
  );
  return mapLeaves(properties, (leaf) =>
    isDynamic(leaf) ? leaf.replace(REFERENCE, (whole, reference: string) => values.get(reference) ?? whole) : leaf,
  ) as PlainMap;
}

/** Calls that overlap share one answer. None is kept, as the run itself may write the secret. */
const underWay = new WeakMap<Aws, Map<string, Promise<string>>>();

function valueOf(aws: Aws, reference: string): Promise<string> {
  const asked = underWay.get(aws) ?? new Map<string, Promise<string>>();
  underWay.set(aws, asked);
  const answer = asked.get(reference) ?? fetchValue(aws, reference).finally(() => asked.delete(reference));
  asked.set(reference, answer);
  return answer;
}

async function fetchValue(aws: Aws, reference: string): Promise<string> {
  const [service, ...parts] = reference.split(':');
  const fault = (what: string): never => {
    throw new Error(`{{resolve:${reference}}} ${what}`);
  };
  const unresolved = (error: Error): never => fault(`cannot be resolved: ${error.message}`);
  // The name may be an ARN, with colons of its own and another region.
  const isArn = parts[0] === 'arn';
  const there = isArn ? await aws.elsewhere({ region: parts[3] }) : aws;
  if (service === 'ssm' || service === 'ssm-secure') {
    const { Parameter } = await there
      .ssm('GetParameter', { Name: parts.join(':'), WithDecryption: true })
      .catch(unresolved);
    if (Parameter?.Type === 'SecureString' || service === 'ssm-secure') aws.context.secrets.add(Parameter?.Value ?? '');
    return Parameter?.Value ?? '';
  }
  if (service !== 'secretsmanager') return fault('names no service: use ssm, ssm-secure or secretsmanager');
  const SecretId = parts.splice(0, isArn ? 7 : 1).join(':');
  const [field, key, stage, version] = parts;
  if (field && field !== 'SecretString') return fault('can only ask for SecretString');
  const request = { SecretId, VersionStage: stage || undefined, VersionId: version || undefined };
  const { SecretString = '' } = await there.secretsManager('GetSecretValue', request).catch(unresolved);
  const document = key ? parsedDocument(SecretString) : undefined;
  const found = key ? (isMap(document) ? member(document, key) : undefined) : SecretString;
  if (found === undefined) return fault('asks for a key that the secret does not have');
  const value = typeof found === 'string' ? found : JSON.stringify(found);
  aws.context.secrets.add(value);
  return value;
}
