import type { Call, Provider } from '../../provider.ts';
import { parsedDocument } from '../../schemas/conform.ts';
import { changedOf, except, ifAny, lacking } from '../shared.ts';

interface Replica {
  readonly Region: string;
}

interface Secret {
  readonly SecretString?: string;
  readonly GenerateSecretString?: { readonly SecretStringTemplate?: string; readonly GenerateStringKey?: string };
  readonly ReplicaRegions?: readonly Replica[];
}

async function valueFor({
  aws,
  props: { SecretString, GenerateSecretString },
}: Call<Secret>): Promise<string | undefined> {
  if (GenerateSecretString === undefined) return SecretString;
  const { SecretStringTemplate, GenerateStringKey, ...rules } = GenerateSecretString;
  const { RandomPassword = '' } = await aws.secretsManager('GetRandomPassword', rules);
  aws.context.secrets.add(RandomPassword);
  if (GenerateStringKey === undefined) return RandomPassword;
  const template = parsedDocument(SecretStringTemplate ?? '{}');
  if (typeof template !== 'object') throw new Error('SecretStringTemplate is not a JSON object');
  return JSON.stringify({ ...(template as object), [GenerateStringKey]: RandomPassword });
}

async function removeReplicas({ aws, id }: Call<Secret>, replicas: readonly Replica[] = []): Promise<void> {
  const RemoveReplicaRegions = replicas.map(({ Region }) => Region);
  if (replicas.length > 0)
    await aws.secretsManager('RemoveRegionsFromReplication', { SecretId: id, RemoveReplicaRegions });
}

export const secret: Provider<Secret> = {
  handles: 'Name Description KmsKeyId SecretString GenerateSecretString ReplicaRegions Tags Type',
  name: { property: 'Name', length: 128 },
  defaults: { Description: '', KmsKeyId: '', 'ReplicaRegions.*.KmsKeyId': 'alias/aws/secretsmanager' },
  secret: 'SecretString',
  find: async ({ aws, props }) => (await aws.secretsManager('DescribeSecret', { SecretId: props.Name })).ARN,
  async create(on) {
    const request = { ...except(on.props, 'GenerateSecretString'), SecretString: await valueFor(on) };
    return (await on.aws.secretsManager('CreateSecret', request)).ARN;
  },
  async read({ aws, id }) {
    const found = await aws.secretsManager('DescribeSecret', { SecretId: id });
    return found.DeletedDate ? undefined : { ...found, Id: found.ARN, ReplicaRegions: found.ReplicationStatus };
  },
  async update(on) {
    // One that is adopted keeps the value that is in use.
    const isDue = on.changed('SecretString') || (on.changed('GenerateSecretString') && !on.isAdopted);
    const SecretString = isDue ? await valueFor(on) : undefined;
    await on.aws.secretsManager('UpdateSecret', {
      SecretId: on.id,
      ...changedOf(on, 'Description KmsKeyId Type'),
      SecretString,
    });
  },
  async delete(on) {
    await removeReplicas(on, on.live.ReplicaRegions);
    // As CloudFormation does: a secret that waits for deletion would keep its name from being used again.
    await on.aws.secretsManager('DeleteSecret', { SecretId: on.id, ForceDeleteWithoutRecovery: true });
  },
  facets: [
    {
      properties: 'ReplicaRegions',
      async write(on) {
        const { aws, id, props, live } = on;
        const regionOf = ({ Region }: Replica): string => Region;
        // A replica's key cannot change, so it is made again.
        const rekeyed = lacking(on.applied.ReplicaRegions, props.ReplicaRegions);
        const staying = lacking(
          lacking(live.ReplicaRegions, rekeyed, regionOf),
          lacking(live.ReplicaRegions, props.ReplicaRegions, regionOf),
        );
        await removeReplicas(on, lacking(live.ReplicaRegions, staying));
        const AddReplicaRegions = ifAny(lacking(props.ReplicaRegions, staying, regionOf));
        if (AddReplicaRegions)
          await aws.secretsManager('ReplicateSecretToRegions', { SecretId: id, AddReplicaRegions });
      },
    },
  ],
  tags: {
    add: ({ aws, id }, Tags) => aws.secretsManager('TagResource', { SecretId: id, Tags }),
    remove: ({ aws, id }, TagKeys) => aws.secretsManager('UntagResource', { SecretId: id, TagKeys }),
  },
};
