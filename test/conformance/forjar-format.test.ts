import { forjarFormat } from '../../src/formats/forjar/format.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { yaml } from '../formats/forjar-harness.ts';
import { describeFormat } from './format.ts';

describeFormat('forjar.yaml', {
  format: forjarFormat,
  registry: createRegistry(),
  entry: 'forjar.yaml',
  files: {
    'forjar.yaml': yaml`
      version: "1.0"
      name: site
      params: { user: deploy }
      machines:
        web: { hostname: web, addr: web.example.com }
      resources:
        motd:
          type: file
          machine: web
          path: /etc/motd
          content: welcome # shown at login
        stamp:
          type: file
          machine: web
          depends_on: [motd]
          path: /etc/stamp
          owner: "{{upper(params.user)}}"
    `,
  },
  addresses: ['motd@web', 'stamp@web'],
  literal: { address: 'motd@web', path: ['content'], line: 11 },
  syntax: ['}} { {', '*alias', '!tag', 'null', '[]'],
  computed: { address: 'stamp@web', path: ['owner'] },
  removable: 'stamp@web',
  broken: {
    text: yaml`
      version: "1.0"
      name: site
      resources:
        motd: { type: flie }
        stamp: { type: file, path: /stamp, machine: wbe }
        logs: { type: file, path: logs }
    `,
    lines: [4, 5, 6],
  },
});
