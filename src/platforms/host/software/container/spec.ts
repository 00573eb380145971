import * as z from 'zod';
import { InvalidSpec, type Setting } from '../../../../model/resource-type.ts';
import { isList, isMap, mapValues, type Value, type ValueMap } from '../../../../model/value.ts';
import { textWithoutNul } from '../../schemas.ts';
import { parsePorts, parseVolume, splitWords } from './syntax.ts';

export type Runtime = 'docker' | 'podman';

/** A prepared spec with nothing unknown. */
export type Container = {
  readonly name: string;
  readonly image: string;
  readonly runtime?: Runtime;
  readonly command?: string | readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly labels?: Readonly<Record<string, string>>;
  readonly ports?: readonly string[];
  readonly volumes?: readonly string[];
  readonly restart?: string;
  readonly network?: string;
  readonly user?: string;
  readonly running: boolean;
};

export const CONTAINER_NAME: RegExp = /^[A-Za-z\d][\w.-]*$/;

export const containerSchema: z.ZodType = z.lazy(() => {
  const word = z.string().regex(/^[^-\s\p{Cc}][^\s\p{Cc}]*$/u, 'must be one word');
  const scalar = z.union([textWithoutNul, z.number(), z.boolean()]);
  const pairs = z.record(z.string().regex(/^[^-#=*\s\p{Cc}][^=*\s\p{Cc}]*$/u), scalar, {
    error: ({ code }) => (code === 'invalid_key' ? 'must be named with one word that has no "="' : undefined),
  });
  const commandText = textWithoutNul.refine(
    (text) => splitWords(text) !== undefined,
    'has an unclosed quote, or shell syntax that nothing would run: write a list, such as [sh, -c, "..."]',
  );
  const port = z
    .union([z.string(), z.number()])
    .refine((text) => parsePorts(String(text)) !== undefined, 'must be [[ADDRESS:]HOST_PORT:]PORT[/PROTOCOL]');
  const volume = textWithoutNul.refine(
    (text) => parseVolume(text) !== undefined,
    'must be [SOURCE:]/PATH[:OPTIONS], where SOURCE is an absolute path or the name of a volume',
  );
  return z.strictObject({
    name: z.string().regex(CONTAINER_NAME, 'must be letters, digits, "_", "." and "-"').describe('Its name.'),
    image: word.optional().describe('Needed unless it is absent. It is pulled if the host lacks it.'),
    runtime: z.enum(['docker', 'podman']).optional().describe('Left out, docker if the host has it, or else podman.'),
    command: z
      .union([commandText, z.array(scalar)])
      .optional()
      .describe('The arguments after the image. Text is split into words as by a shell, with no expansion.'),
    env: pairs.optional().describe('Variables. The place for secrets: they are in no argument list.'),
    ports: z.array(port).optional().describe('As for `-p`, such as `"8080:80"` or `"127.0.0.1:53:53/udp"`.'),
    volumes: z.array(volume).optional().describe('As for `-v`, such as `data:/var/lib/app` or `/etc/app:/etc/app:ro`.'),
    restart: z
      .string()
      .regex(
        /^(?:no|always|unless-stopped|on-failure(?::\d+)?)$/,
        'must be no, always, unless-stopped or on-failure[:N]',
      )
      .optional()
      .describe('`no`, `always`, `unless-stopped`, `on-failure` or `on-failure:N`.'),
    network: word.optional().describe('As for `--network`, such as `host` or the name of a network that exists.'),
    user: z
      .union([word, z.int().min(0)])
      .optional()
      .describe('As for `--user`.'),
    labels: pairs.optional().describe('Labels of the container.'),
    running: z.boolean().optional().describe('True if left out. The one field that is changed in place.'),
  });
});

export function prepareContainer(spec: ValueMap, { absent }: Setting): ValueMap {
  if (!absent && spec.image === undefined)
    throw new InvalidSpec([], '"image" is missing', 'Name the image, such as registry.example.com/nginx:1.27.');
  return { running: true, ...mapValues(spec, (value, field) => (field === 'running' ? value : asText(value))) };
}

function asText(value: Value): Value {
  if (isList(value)) return value.map(asText);
  if (isMap(value)) return mapValues(value, asText);
  return typeof value === 'object' ? value : String(value);
}
