/** A small source in each format, with the word "welcome" in it once. */
import type { Sample } from './sample.ts';

const stack = {
  version: 1,
  resources: {
    motd: { type: 'host.file', spec: { path: 'motd', content: 'welcome', mode: '0640' } },
    logs: { type: 'host.directory', dependsOn: ['motd'], spec: { path: 'logs' } },
  },
};
const forjar = {
  version: '1.0',
  name: 'site',
  machines: { web: { hostname: 'web', addr: 'web.example.com' } },
  resources: { motd: { type: 'file', machine: 'web', path: '/etc/motd', content: 'welcome' } },
};
const template = {
  Resources: { Motd: { Type: 'AWS::SSM::Parameter', Properties: { Type: 'String', Value: 'welcome' } } },
};
export const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'motd' }, data: { text: 'welcome' } };
const identity = { kind: 'identity', name: 'api', gvc: 'prod', description: 'welcome', tags: { team: 'web' } };
const claim = {
  kind: 'ComponentClaim',
  name: 'api',
  owner: 'group:nobody',
  providers: {
    github: {
      name: 'api',
      org: 'acme',
      visibility: 'private',
      description: 'welcome',
      branchStrategy: { name: 'none' },
    },
  },
};
const assembly = {
  version: '36.0.0',
  artifacts: {
    welcome: {
      type: 'aws:cloudformation:stack',
      environment: 'aws://123456789012/us-east-1',
      properties: { templateFile: 'app.template.json' },
    },
  },
};
const onInventory = (file: string) => ({
  entry: 'trueup.yaml',
  beside: {
    'trueup.yaml': `version: 1\ninventory: ${file}\nresources:\n  a: { type: host.file, target: web1, spec: { path: /a } }\n`,
  },
});

export const SAMPLES: Record<string, Sample> = {
  'trueup.yaml': { file: 'trueup.yaml', value: stack, field: ['content'] },
  'a stack file by another name': { file: 'site.yaml', value: stack, field: ['content'] },
  "trueup's inventory": {
    ...onInventory('hosts.yaml'),
    file: 'hosts.yaml',
    value: { defaults: { user: 'welcome' }, hosts: { web1: { port: 2222 }, web2: {} } },
  },
  "Ansible's inventory, with no ending to its name": {
    ...onInventory('hosts'),
    file: 'hosts',
    value: { all: { vars: { ansible_user: 'welcome' }, hosts: { web1: { ansible_port: 2222 } } } },
  },
  'forjar.yaml': { file: 'forjar.yaml', value: forjar, field: ['content'] },
  "forjar's config by another name": { file: 'site.yaml', value: forjar, field: ['content'] },
  'a manifest': { file: 'app.yaml', value: manifest, field: ['data', 'text'] },
  'a folder of manifests': { file: 'app/a.yaml', entry: 'app', value: manifest, field: ['data', 'text'] },
  'a CloudFormation template': { file: 'app.yaml', value: template, field: ['Value'] },
  'a .template file': { file: 'app.template', value: template, field: ['Value'] },
  "a CDK assembly's manifest": {
    file: 'out/manifest.json',
    entry: 'out',
    value: assembly,
    beside: { 'out/app.template.json': JSON.stringify(template) },
  },
  'cdk.json': {
    file: 'cdk.json',
    entry: '.',
    value: { app: 'out', context: { a: 1 } },
    beside: { 'out/manifest.json': JSON.stringify(assembly), 'out/app.template.json': JSON.stringify(template) },
  },
  "Control Plane's manifest": { file: 'app.yaml', value: identity, field: ['description'] },
  "a folder of Control Plane's": { file: 'app/a.yaml', entry: 'app', value: identity, field: ['description'] },
  'a claim': { file: 'api.yaml', value: claim, field: ['description'] },
  'a folder of claims': { file: 'claims/api.yaml', entry: 'claims', value: claim, field: ['description'] },
};
