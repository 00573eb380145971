import { cloudFormationFormat } from '../../src/formats/cloudformation/format.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { yaml } from '../formats/forjar-harness.ts';
import { describeFormat } from './format.ts';

describeFormat('a CloudFormation template', {
  format: cloudFormationFormat,
  registry: createRegistry(),
  entry: 'app.yaml',
  files: {
    'app.yaml': yaml`
      Resources:
        Motd:
          Type: AWS::SSM::Parameter
          Properties:
            Type: String
            Value: welcome # shown at login
        Stamp:
          Type: AWS::SSM::Parameter
          DependsOn: Motd
          Properties:
            Type: String
            Value: !Select [0, !Cidr [10.0.0.0/16, 1, 8]]
    `,
  },
  addresses: ['Motd@aws', 'Stamp@aws'],
  literal: { address: 'Motd@aws', path: ['Value'], line: 6 },
  syntax: ['${Motd}', '!Ref Motd', '*alias', 'yes', '2012-10-17', 'null', '[]'],
  computed: { address: 'Stamp@aws', path: ['Value'] },
  removable: 'Stamp@aws',
  broken: {
    text: yaml`
      Resources:
        Motd: { Properties: {} }
        Stamp: { Type: AWS::SQS::Queue, DependsOn: Mood }
        Logs: { Type: AWS::SQS::Queue, Properties: { QueueName: !Ref Name } }
    `,
    lines: [2, 3, 4],
  },
});
