import { dump } from 'js-yaml';
import { claimsFormat } from '../../src/formats/claims/format.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { component, user } from '../claims/claims.ts';
import { describeFormat } from './format.ts';

describeFormat('claims', {
  format: claimsFormat,
  registry: createRegistry(),
  entry: 'claims.yaml',
  files: { 'claims.yaml': `${dump(user('ada'))}---\n${dump(component('api', {}, { description: 'welcome' }))}` },
  addresses: ['UserClaim[ada]@acme', 'ComponentClaim[api]@acme'],
  literal: { address: 'ComponentClaim[api]@acme', path: ['description'], line: 19 },
  syntax: ['${{ tfworkspace:a:outputs.b }}', 'group:core', '---\n', '*alias', '1.10'],
  removable: 'UserClaim[ada]@acme',
  broken: {
    text: 'kind: UserClaim\nname: A\nproviders: {}\n---\nkind: SystemClaim\nname: a\ndomain: domain:lost\nproviders: {}\n',
    lines: [2, 7],
  },
});
