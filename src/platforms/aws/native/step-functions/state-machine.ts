import { sha256 } from '../../../../model/bytes.ts';
import { readYaml } from '../../../../support/yaml/read.ts';
import type { Call, Provider } from '../../provider.ts';
import { busyUnless, only } from '../shared.ts';

const SETTINGS = 'RoleArn LoggingConfiguration TracingConfiguration EncryptionConfiguration';
const DEFINING = 'DefinitionString Definition DefinitionS3Location DefinitionSubstitutions';

interface StateMachine {
  readonly StateMachineName: string;
  readonly DefinitionString?: string;
  readonly DefinitionS3Location?: { readonly Bucket: string; readonly Key: string; readonly Version?: string };
  readonly DefinitionSubstitutions?: Readonly<Record<string, string | number | boolean>>;
}

async function definitionOf({ aws, props }: Call<StateMachine>): Promise<string> {
  const { DefinitionString, Definition, DefinitionS3Location: location, DefinitionSubstitutions = {} } = props;
  let text = DefinitionString ?? JSON.stringify(Definition, undefined, 2);
  if (location) {
    const { Body } = await aws.s3('GetObject', {
      Bucket: location.Bucket,
      Key: location.Key,
      VersionId: location.Version,
    });
    text = (await Body?.transformToString()) ?? '';
    if (!text.trimStart().startsWith('{'))
      text = JSON.stringify(readYaml(location.Key, text).documents[0], undefined, 2);
  }
  if (!text) throw new Error('it has no definition that can be read');
  return text.replace(/\$\{([\w.-]+)\}/g, (whole, name: string) =>
    Object.hasOwn(DefinitionSubstitutions, name) ? String(DefinitionSubstitutions[name]) : whole,
  );
}

export const stateMachine: Provider<StateMachine> = {
  handles: `StateMachineName StateMachineType Tags ${DEFINING} ${SETTINGS}`,
  name: { property: 'StateMachineName', length: 80 },
  defaults: {
    EncryptionConfiguration: { Type: 'AWS_OWNED_KEY' },
    LoggingConfiguration: { Level: 'OFF', IncludeExecutionData: false },
    StateMachineType: 'STANDARD',
    TracingConfiguration: { Enabled: false },
  },
  witness: 'DefinitionSha256',
  volatile: 'StateMachineRevisionId',
  settles: true,
  idOf: ({ aws, props }) => aws.arn('states', `stateMachine:${props.StateMachineName}`),
  async create(on) {
    const { StateMachineName: name, StateMachineType: type } = on.props;
    const request = { name, type, definition: await definitionOf(on), ...only(on.props, `Tags ${SETTINGS}`) };
    return (await on.aws.stepFunctions('CreateStateMachine', request)).stateMachineArn;
  },
  async read({ aws, id, props }) {
    const { definition = '', ...found } = await aws.stepFunctions('DescribeStateMachine', { stateMachineArn: id });
    // Only text that was sent as it is can be compared as text. Of the rest, a digest shows that it has changed.
    const isVerbatim = props.DefinitionString !== undefined && props.DefinitionSubstitutions === undefined;
    return {
      ...found,
      ...(isVerbatim
        ? { DefinitionString: definition }
        : { DefinitionString: props.DefinitionString, DefinitionSha256: sha256(definition) }),
      Arn: id,
      StateMachineName: found.name,
      StateMachineType: found.type,
      StateMachineRevisionId: found.revisionId ?? 'INITIAL',
      busy: busyUnless(found.status, 'ACTIVE'),
    };
  },
  update: async (on) =>
    on.aws.stepFunctions('UpdateStateMachine', {
      stateMachineArn: on.id,
      definition: await definitionOf(on),
      ...only(on.props, SETTINGS),
    }),
  delete: ({ aws, id }) => aws.stepFunctions('DeleteStateMachine', { stateMachineArn: id }),
  tags: {
    list: async ({ aws, id }) => (await aws.stepFunctions('ListTagsForResource', { resourceArn: id })).tags,
    add: ({ aws, id }, tags) => aws.stepFunctions('TagResource', { resourceArn: id, tags }),
    remove: ({ aws, id }, tagKeys) => aws.stepFunctions('UntagResource', { resourceArn: id, tagKeys }),
  },
};
