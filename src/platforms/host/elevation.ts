import * as z from 'zod';
import { notObserved } from '../../model/platform.ts';
import type { NotObserved, ObjectType, Present, ResourceType, TaskType, Written } from '../../model/resource-type.ts';
import type { ValueMap } from '../../model/value.ts';
import type { Host } from './host.ts';

const sudoSchema = z.boolean().optional().describe('Read and change it as root, through `sudo -n`.');

/** Gives a type the field `sudo`. Its schema is an object's, which may be lazy. */
export function withSudo(type: ResourceType<Host>): ResourceType<Host> {
  let schema: z.ZodType | undefined;
  const elevated = type.kind === 'task' ? elevatedTask(type) : elevatedObject(type);
  return Object.defineProperty(elevated, 'schema', { get: () => (schema ??= extended(type.schema)) });
}

function extended(schema: z.ZodType): z.ZodType {
  const own = (schema instanceof z.ZodLazy ? schema.unwrap() : schema) as z.ZodObject;
  return own.safeExtend({ sudo: sudoSchema });
}

function actingAs(host: Host, { sudo }: ValueMap): Promise<Host> | Host {
  return sudo === true ? host.asRoot() : host;
}

/** One call for the items that go through `sudo` and one for the others, with the results in the items' order. */
async function askApart<Item, Result>(
  host: Host,
  items: readonly Item[],
  needsRoot: (item: Item) => boolean,
  ask: (host: Host, items: readonly Item[]) => Promise<readonly Result[]>,
): Promise<readonly (Result | NotObserved)[]> {
  const elevated = new Set(items.filter(needsRoot));
  if (elevated.size === 0) return ask(host, items);
  const others = items.filter((item) => !elevated.has(item));
  const [asRoot, asUser] = await Promise.all([
    host.asRoot().then(
      (root) => ask(root, [...elevated]),
      (error: unknown) => Array.from(elevated, () => notObserved(error)),
    ),
    others.length === 0 ? [] : ask(host, others),
  ]);
  let [nextAsRoot, nextAsUser] = [0, 0];
  return items.map((item) => (elevated.has(item) ? asRoot[nextAsRoot++] : asUser[nextAsUser++]) as Result);
}

function elevatedTask(type: TaskType<Host>): TaskType<Host> {
  return {
    ...type,
    traits: (path) => (path[0] === 'sudo' ? { directive: true } : type.traits?.(path)),
    probe: (host, specs) =>
      askApart(
        host,
        specs,
        ({ sudo }) => sudo === true,
        (as, some) => type.probe(as, some),
      ),
    run: async (host, spec, operation) => type.run(await actingAs(host, spec), spec, operation),
  };
}

/** Reads report `sudo` as it is declared. So it never drifts, and the record has it when the declaration has gone. */
function elevatedObject(type: ObjectType<Host>): ObjectType<Host> {
  const echoing = <Seen extends Present | Written>(seen: Seen, sudo: unknown): Seen =>
    typeof sudo === 'boolean' ? { ...seen, value: { ...seen.value, sudo } } : seen;
  return {
    ...type,
    async read(host, requests, stack) {
      const asked = new Map(
        requests.map((request) => [request, (request.spec ?? request.absentSpec ?? request.recorded()).sudo]),
      );
      const read = (as: Host, some: typeof requests): ReturnType<typeof type.read> => type.read(as, some, stack);
      const results = await askApart(host, requests, (request) => asked.get(request) === true, read);
      const sudos = [...asked.values()];
      return results.map((result, index) => (result.status === 'present' ? echoing(result, sudos[index]) : result));
    },
    create: async (host, request, operation) =>
      echoing(await type.create(await actingAs(host, request.spec), request, operation), request.spec.sudo),
    update: async (host, request, operation) =>
      echoing(await type.update(await actingAs(host, request.spec), request, operation), request.spec.sudo),
    delete: async (host, request, operation) =>
      type.delete(await actingAs(host, request.live.value), request, operation),
  };
}
