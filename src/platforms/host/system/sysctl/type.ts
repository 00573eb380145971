import * as z from 'zod';
import { InvalidSpec, type ObjectType } from '../../../../model/resource-type.ts';
import type { Host } from '../../host.ts';
import { pathFrom } from '../../paths.ts';
import { traitsOf } from '../requests.ts';
import { DEFAULT_FILE, dottedName, isKeyName } from './keys.ts';
import { read } from './read.ts';
import { create, remove, update } from './write.ts';

export const sysctlType: ObjectType<Host> = {
  kind: 'object',
  name: 'host.sysctl',
  description: `A kernel parameter: the value that is running, and the line that sets it at boot.

Deleting it removes the line and puts back the value that was running before, unless somebody has set another since.`,
  example: `name: net.core.somaxconn
value: 8192`,
  schema: z.lazy(() =>
    z.strictObject({
      name: z
        .string()
        .refine(isKeyName, "must be a kernel parameter's name, such as net.ipv4.ip_forward")
        .describe('With dots, or with slashes where a part holds a dot: `net/ipv4/conf/eth0.100/rp_filter`.'),
      value: z
        .union(
          [z.number(), z.bigint(), z.string().regex(/^[^\0]*$/, 'must not hold a NUL character')],
          'must be a number or text',
        )
        .optional()
        .describe('As the kernel spells it. Any white space counts as one space. Needed unless `absent: true`.'),
      file: z
        .string()
        .regex(/^\/[^\0]*[^\0/]$/, 'must be the absolute path of a file')
        .optional()
        .describe(`Where the line is kept. \`${DEFAULT_FILE}\` by default.`),
    }),
  ),
  outputs: {},
  // Writes that are under way together share one edit of the file.
  parallelism: 64,
  identity: { fields: [['name']], of: ({ name }) => identityOf(name as string) },
  traits: traitsOf({ file: { exposed: true } }),
  prepare(spec, { absent }) {
    const { name = null, file = DEFAULT_FILE } = spec;
    if (spec.value === undefined && !absent)
      throw new InvalidSpec(['value'], 'a kernel parameter needs "value"', 'Add the value to set.');
    return {
      ...spec,
      name: typeof name === 'string' ? dottedName(name) : name,
      file: typeof file === 'string' ? pathFrom('/', file) : file,
    };
  },
  read,
  create,
  update,
  delete: remove,
};

export function identityOf(name: string): string {
  return `sysctl ${name}`;
}
