import { manifestsFormat } from '../../src/formats/manifests/format.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { configMap } from '../formats/manifests-harness.ts';
import { describeFormat } from './format.ts';

describeFormat('manifests', {
  format: manifestsFormat,
  registry: createRegistry(),
  entry: 'app.yaml',
  files: { 'app.yaml': `${configMap('first')}---\n${configMap('motd', 'data:\n  text: welcome # shown at login\n')}` },
  addresses: ['ConfigMap[first]@cluster', 'ConfigMap[motd]@cluster'],
  literal: { address: 'ConfigMap[motd]@cluster', path: ['data', 'text'], line: 11 },
  syntax: [
    'on',
    'N',
    '0644',
    '1e3',
    '1_000',
    '.inf',
    '${{ params.user }}',
    '{{ .Values.x }}',
    '---\n',
    '*alias',
    '!tag',
  ],
  removable: 'ConfigMap[first]@cluster',
  broken: {
    text: 'apiVersion: v1\nkind: Pod\n---\napiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}\n',
    lines: [1, 6],
  },
});
