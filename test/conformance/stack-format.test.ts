import { stackFormat } from '../../src/formats/stack/format.ts';
import { registryOf, yaml } from '../formats/stack-harness.ts';
import { describeFormat } from './format.ts';

describeFormat('trueup.yaml', {
  format: stackFormat,
  registry: registryOf(),
  entry: 'trueup.yaml',
  files: {
    'trueup.yaml': yaml`
      version: 1
      params: { user: deploy }
      resources:
        motd:
          type: host.file
          spec:
            path: motd
            content: welcome # shown at login
        stamp:
          type: host.file
          dependsOn: motd
          spec:
            path: stamp
            owner: #{{ params.user + "-bot" }}
            content: #{{ resources.motd.outputs.sha256 }}
    `,
  },
  addresses: ['motd', 'stamp'],
  literal: { address: 'motd', path: ['content'], line: 8 },
  syntax: ['${{ params.user }}', '$${{ x }}', 'a ${{', '*alias', '!tag'],
  computed: { address: 'stamp', path: ['owner'] },
  removable: 'stamp',
  broken: {
    text: yaml`
      version: 1
      resources:
        motd: { type: host.flie }
        stamp: { type: host.file, dependOn: motd }
    `,
    lines: [3, 4],
  },
});

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

describeFormat('trueup.json', {
  format: stackFormat,
  registry: registryOf(),
  entry: 'trueup.json',
  files: {
    'trueup.json': json({
      version: 1,
      resources: {
        motd: { type: 'host.file', spec: { path: 'motd', content: 'welcome' } },
        logs: { type: 'host.directory', spec: { path: 'logs' } },
      },
    }),
  },
  addresses: ['motd', 'logs'],
  literal: { address: 'motd', path: ['content'], line: 8 },
  syntax: ['${{ params.user }}'],
  removable: 'logs',
  broken: { text: json({ version: 1, parms: {}, resources: { motd: { type: 'host.flie' } } }), lines: [3, 6] },
});
