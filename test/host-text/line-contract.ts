import type { PlainMap } from '../../src/model/value.ts';
import { lineType } from '../../src/platforms/host/text/line.ts';
import type { NewSite } from '../conformance/host/site.ts';
import { describeObjectType } from '../conformance/type.ts';

export function describeLineType(where: string, newSite: NewSite) {
  const shapes: Record<string, PlainMap[]> = {
    line: [{ line: 'a = 1', match: '^a =' }, { line: 'a = 2' }, { line: `"b" in 'c' %s \\` }],
    block: [
      { name: 'a', block: 'a = 1\n\nz' },
      { block: '', comment: '//' },
      { name: 'a b', block: 'b\n' },
    ],
  };
  for (const [shape, [fields, changes, other]] of Object.entries(shapes)) {
    describeObjectType(`host.line with a ${shape} ${where}`, lineType, async () => {
      const { folder, sh, ...site } = await newSite();
      const common = { path: `${folder}/it's a file`, create: true };
      return {
        ...site,
        spec: { ...common, ...fields },
        changedSpec: { ...common, ...fields, ...changes },
        otherSpec: { ...common, ...other },
        tamper: () => sh('sed -i "s/a = 1/a = 9/" it*'),
      };
    });
  }
}
