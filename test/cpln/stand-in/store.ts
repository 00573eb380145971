/** What the stand-in for Control Plane knows, and what it makes of a manifest. */
import { randomUUID } from 'node:crypto';
import type { Json } from '../../github/stand-in/description.ts';
import { refuse } from '../../github/stand-in/model.ts';
import { faultIn } from './schemas.ts';

export const IN_GVC = ['workload', 'identity', 'volumeset', 'dbcluster'];

/** The points that the vendor leaves open. */
export interface Reading {
  /** `//workload/api` means the same GVC. Otherwise it is refused. */
  readonly resolvesShortLinks: boolean;
  /** A POST of a name that is taken gives 409. Otherwise it overwrites. */
  readonly refusesNamesakes: boolean;
  /** A plain list in a PATCH replaces the old one. Otherwise it is appended. */
  readonly replacesLists: boolean;
  /** A stale version gives 409. Otherwise it is ignored. */
  readonly checksVersions: boolean;
  /** A GVC takes its contents along. Otherwise it is refused. */
  readonly cascades: boolean;
}

const reading = (is: boolean): Reading => ({
  resolvesShortLinks: is,
  refusesNamesakes: is,
  replacesLists: is,
  checksVersions: is,
  cascades: is,
});

export const READINGS = { inferred: reading(true), opposite: reading(false) };

const isMap = (value: Json) => typeof value === 'object' && value !== null && !Array.isArray(value);

function filled(value: Json, defaults: Json): Json {
  const parts = Object.entries(defaults).map(([key, usual]) => [
    key,
    isMap(usual) ? filled(value?.[key], usual) : (value?.[key] ?? usual),
  ]);
  return { ...value, ...Object.fromEntries(parts) };
}

function withDefaults(spec: Json = {}): Json {
  const { type = 'serverless', containers = [], job, defaultOptions } = spec;
  const metric = defaultOptions?.autoscaling?.multi
    ? undefined
    : (({ serverless: 'concurrency', stateful: 'cpu' } as Json)[type] ?? 'disabled');
  const probe = (given: Json, initialDelaySeconds: number) =>
    given &&
    filled(given, {
      initialDelaySeconds,
      periodSeconds: 10,
      timeoutSeconds: 1,
      successThreshold: 1,
      failureThreshold: 3,
    });
  const scaling = { metric, target: 95, minScale: 1, maxScale: 5, scaleToZeroDelay: 300, maxConcurrency: 0 };
  const capacityAI = type !== 'stateful' && defaultOptions?.autoscaling?.metric !== 'cpu';
  return {
    ...filled(spec, {
      type,
      supportDynamicTags: false,
      defaultOptions: { autoscaling: scaling, capacityAI, timeoutSeconds: 5, debug: false, suspend: false },
      firewallConfig: {
        external: { inboundAllowCIDR: [], outboundAllowCIDR: [] },
        internal: { inboundAllowType: 'none' },
      },
    }),
    job: job && filled(job, { concurrencyPolicy: 'Forbid', historyLimit: 5, restartPolicy: 'Never' }),
    containers: containers.map(({ args, ...container }: Json) => ({
      ...filled(container, { cpu: '50m', memory: '128Mi', inheritEnv: false }),
      args: args?.length ? args : undefined,
      env: container.env?.toSorted((a: Json, b: Json) => a.name.localeCompare(b.name)),
      ports: container.ports?.map((port: Json) => filled(port, { protocol: 'http' })),
      volumes: container.volumes?.map((volume: Json) => filled(volume, { recoveryPolicy: 'retain' })),
      readinessProbe: probe(container.readinessProbe, 10),
      livenessProbe: probe(container.livenessProbe, 60),
    })),
  };
}

export class Store {
  /** By path. A secret has its `data` here. */
  readonly objects = new Map<string, Json>();
  readonly events: Json[] = [];
  reading: Reading = READINGS.inferred;
  /** More that the server fills in, of which trueup knows nothing. */
  surprise: (object: Json) => void = () => {};
  isChecked = true;
  #clock = Date.parse('2026-01-01T00:00:00Z');

  /** By a short name, such as `workload prod/api`. */
  static pathOf(identity: string) {
    const [kind = '', rest = ''] = identity.split(' ');
    return IN_GVC.includes(kind) ? `/org/acme/gvc/${rest.replace('/', `/${kind}/`)}` : `/org/acme/${kind}/${rest}`;
  }

  get(identity: string): Json {
    return this.objects.get(Store.pathOf(identity));
  }

  get names() {
    return [...this.objects.keys()]
      .map((path) =>
        path.replace(
          /^\/org\/acme\/(?:gvc\/([^/]+)\/(?=.+\/))?([^/]+)\//,
          (_, gvc, kind) => `${kind} ${gvc ? `${gvc}/` : ''}`,
        ),
      )
      .toSorted();
  }

  /** As a person would in the console. */
  add(identity: string, fields: Json = {}) {
    const path = Store.pathOf(identity);
    return this.save(
      path,
      { kind: identity.split(' ')[0], name: path.split('/').at(-1), ...fields },
      'ada@example.com',
    );
  }

  edit(identity: string, change: (object: Json) => unknown, by = 'ada@example.com') {
    const object = structuredClone(this.get(identity));
    change(object);
    return this.save(Store.pathOf(identity), object, by);
  }

  remove(identity: string) {
    this.objects.delete(Store.pathOf(identity));
  }

  #expanded(value: Json, gvc: string | undefined, key = ''): Json {
    if (Array.isArray(value)) {
      const items = value.map((item) => this.#expanded(item, gvc, key));
      return /Links$|^permissions$/.test(key) ? items.toSorted((a, b) => a.localeCompare(b)) : items;
    }
    if (isMap(value))
      return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, this.#expanded(part, gvc, name)]));
    if (typeof value !== 'string' || !value.startsWith('//') || key === 'value') return value;
    if (!gvc || !IN_GVC.includes(value.split('/')[2]!)) return `/org/acme${value.slice(1)}`;
    return this.reading.resolvesShortLinks ? `/org/acme/gvc/${gvc}${value.slice(1)}` : refuse(400, `${key} is no link`);
  }

  save(path: string, given: Json, by: string) {
    const [old, gvc] = [this.objects.get(path), /\/gvc\/([^/]+)\/./.exec(path)?.[1]];
    if (gvc && !this.objects.has(`/org/acme/gvc/${gvc}`)) refuse(404, `gvc ${gvc} does not exist`);
    const { kind, name, data } = given;
    const time = new Date((this.#clock += 60_000)).toISOString();
    const draft = {
      ...this.#expanded({ ...given, ...(kind === 'workload' && { spec: withDefaults(given.spec) }) }, gvc),
      data,
      description: given.description || name,
      tags: given.tags ?? {},
      id: old?.id ?? randomUUID(),
      version: (old?.version ?? -1) + 1,
      created: old?.created ?? time,
      lastModified: time,
      links: [{ rel: 'self', href: path }, ...(gvc ? [{ rel: 'gvc', href: `/org/acme/gvc/${gvc}` }] : [])],
      ...(['policy', 'group', 'serviceaccount'].includes(kind) && { origin: given.origin ?? 'default' }),
      ...(kind === 'workload' && { status: { endpoint: `https://${name}.${gvc}.example.com` } }),
    };
    this.surprise(draft);
    const object = JSON.parse(JSON.stringify(draft));
    for (const key of ['type', 'fileSystemType', 'performanceClass'])
      if (old?.spec?.[key] && old.spec[key] !== object.spec?.[key]) refuse(400, `${key} cannot be changed`);
    const fault = this.isChecked && faultIn(object, gvc);
    if (fault) refuse(400, fault);
    this.objects.set(path, object);
    const subject = { name: by.split('@')[0], ...(by.includes('@') && { email: by }) };
    const eventTime = new Date(this.#clock + 30).toISOString();
    this.events.push({
      eventTime,
      subject,
      action: { type: old ? 'edit' : 'create' },
      resource: { id: object.id, type: kind, name },
    });
    return object;
  }

  patched(old: Json, patch: Json): Json {
    const next = { ...old };
    for (const [key, value] of Object.entries<Json>(patch)) {
      if (key === '$drop') for (const name of value) delete next[name];
      else if (key.startsWith('$replace/')) next[key.slice('$replace/'.length)] = value;
      else if (key.startsWith('$')) refuse(400, `the stand-in does not play ${key}`);
      else if (value === null) delete next[key];
      else if (Array.isArray(value)) next[key] = this.reading.replacesLists ? value : [...(old[key] ?? []), ...value];
      else next[key] = isMap(value) ? this.patched(old[key] ?? {}, value) : value;
    }
    return next;
  }
}
