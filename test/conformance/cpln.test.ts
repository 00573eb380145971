import { load } from 'js-yaml';
import { cplnFormat } from '../../src/formats/cpln/format.ts';
import type { ObjectType } from '../../src/model/resource-type.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { KINDS, typeOf } from '../../src/platforms/cpln/kinds.ts';
import { cplnPlatform } from '../../src/platforms/cpln/platform.ts';
import { createContext } from '../../src/support/context.ts';
import { createRegistry } from '../../src/workflows/registry.ts';
import { startCpln } from '../cpln/project.ts';
import { Answer } from '../cpln/stand-in/server.ts';
import { READINGS } from '../cpln/stand-in/store.ts';
import { describeFormat } from './format.ts';
import { describeObjectType } from './type.ts';

// The others can only be edited, or never be deleted.
for (const [index, kind] of KINDS.filter(({ madeBy, staysAs }) => !madeBy && !staysAs).entries()) {
  const type = cplnPlatform.types.find(({ name }) => name === typeOf(kind)) as ObjectType;
  describeObjectType(type.name, type, async () => {
    const { cpln, env } = await startCpln(index % 2 === 0 ? READINGS.inferred : READINGS.opposite);
    if (kind.isInGvc) cpln.store.add('gvc prod');
    const spec = { ...(load(kind.example) as PlainMap), description: 'one' };
    const target = { name: 'org', settings: {}, folder: '/', root: '/', stack: 'sample' };
    return {
      connect: () => cplnPlatform.connect(target, createContext({ cwd: '/', env })),
      spec,
      changedSpec: { ...spec, description: 'two' },
      otherSpec: { ...spec, name: 'other' },
      tamper: ({ identity }) => cpln.store.edit(identity!, (object) => (object.description = 'three')),
      blind: () => (cpln.intercept = () => new Answer(404, 'Not Found')),
    };
  });
}

describeFormat('cpln', {
  format: cplnFormat,
  registry: createRegistry(),
  entry: 'app.yaml',
  files: { 'app.yaml': 'kind: group\nname: ops\n---\nkind: identity\nname: api\ngvc: prod\ndescription: welcome\n' },
  addresses: ['group[ops]@org', 'identity[prod/api]@org'],
  literal: { address: 'identity[prod/api]@org', path: ['description'], line: 7 },
  syntax: ['${{ params.a }}', '---\n', '*alias', '1.10'],
  removable: 'group[ops]@org',
  broken: { text: 'kind: gvc\n---\nname: a\nkind: gcv\n', lines: [1, 4] },
});
