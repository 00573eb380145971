import { Unreachable } from '../../src/model/platform.ts';
import type { Handle } from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { Cloud } from '../toy/cloud.ts';
import { toyFormat } from '../toy/format.ts';
import { bundleType, jobType, type Link, machineType, noteType } from '../toy/platform.ts';
import { toyRegistry } from '../toy/project.ts';
import { describeFormat } from './format.ts';
import { describeObjectType, describeTaskType } from './type.ts';

function onNewCloud(edit: PlainMap) {
  const cloud = new Cloud();
  return {
    cloud,
    connect: (): Link => ({ cloud, account: cloud.main, close: async () => {} }),
    tamper: ({ id }: Handle) => cloud.main.edit(cloud.main.items.get(id!), edit),
    blind() {
      cloud.intercept = () => Promise.reject(new Unreachable('no-credentials', 'the token has expired'));
    },
  };
}

describeObjectType('toy.machine', machineType, () => ({
  ...onNewCloud({ size: 'huge' }),
  spec: { size: 'small', zone: 'a', password: 'first password' },
  changedSpec: { size: 'large', zone: 'a', password: 'second password' },
  otherSpec: { size: 'small' },
}));

describeObjectType('toy.note', noteType, () => ({
  ...onNewCloud({ text: 'edited' }),
  spec: { name: 'a', text: 'one' },
  changedSpec: { name: 'a', text: 'two' },
  otherSpec: { name: 'b' },
}));

describeObjectType('toy.bundle', bundleType, () => ({
  ...onNewCloud({ parts: ['edited'] }),
  spec: { name: 'a', parts: ['one'] },
  changedSpec: { name: 'a', parts: ['one', 'two'] },
  otherSpec: { name: 'b', parts: [] },
}));

describeTaskType('toy.job', jobType, () => {
  const { cloud, connect } = onNewCloud({});
  cloud.intercept = (call) => call === 'run job failing' && Promise.reject(new Error('it failed'));
  return { connect, spec: { name: 'working' }, failingSpec: { name: 'failing' }, runs: () => cloud.writes.length };
});

describeFormat('the toy format', {
  format: toyFormat,
  registry: toyRegistry(new Cloud()),
  files: {
    'site.toy':
      'machine web = "small"\nnote greeting = "hello"\nnote shout = upper "hello"\nnote where = output web address\n',
  },
  entry: 'site.toy',
  addresses: ['web@toy', 'greeting@toy', 'shout@toy', 'where@toy'],
  literal: { address: 'greeting@toy', path: ['text'], line: 2 },
  syntax: ['upper "hello"', 'output web address'],
  computed: { address: 'shout@toy', path: ['text'] },
  removable: 'shout@toy',
  broken: { text: 'note = "no name"\nnote fine = "yes"\nmachine\n', lines: [1, 3] },
});
