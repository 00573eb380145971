import type { Fault, Inspected } from '../../../model/rule.ts';
import { isMap, type PlainMap } from '../../../model/value.ts';
import { isUnpinned, UNPINNED } from '../../../support/lint/images.ts';
import { listAt, mapAt, textAt } from '../../../support/pick.ts';
import { thousandthsOf } from '../../../support/quantity.ts';
import {
  amountAt,
  containersOf,
  declared,
  homeOf,
  inContainers,
  lacks,
  optionsOf,
  type Part,
  type Rule,
  typeIn,
  WORKLOAD,
} from './parts.ts';

const MEBIBYTE = 1024 * 1024;
const HANDLERS = ['exec', 'grpc', 'tcpSocket', 'httpGet'];

const PORTS = ['spec.containers.port', 'spec.containers.ports.number'];

const inOptions = (...fields: string[]): string[] =>
  fields.flatMap((field) => [`spec.defaultOptions.${field}`, `spec.localOptions.${field}`]);

/** In either spelling. */
function portsOf({ spec }: Inspected): Part[] {
  const single = containersOf(spec).flatMap(([{ port, ports }, path]): Part[] =>
    port === undefined || listAt(ports).length > 0 ? [] : [[{ number: port }, [...path, 'port']]],
  );
  return [...single, ...inContainers(spec, 'ports')];
}

function* sizeFaults([{ cpu = '50m', memory = '128Mi' }, path]: Part, mostPerCore: number): Iterable<Fault> {
  for (const [key, amount] of Object.entries({ cpu, memory }))
    if (typeof amount !== 'object' && thousandthsOf(amount) === undefined)
      // The server may know more units.
      yield {
        path: [...path, key],
        message: `"${key}" is no amount, such as 250m or 512Mi`,
        isDoubtful: /^\d/.test(String(amount)),
      };
  const [millicores, mebibytes] = [Number(thousandthsOf(cpu)), Number(thousandthsOf(memory)) / 1000 / MEBIBYTE];
  if (millicores < 25) yield { path: [...path, 'cpu'], message: 'a container needs at least 25m of CPU' };
  if (mebibytes < 32) yield { path: [...path, 'memory'], message: 'a container needs at least 32Mi of memory' };
  if (millicores >= 25 && mebibytes / millicores > mostPerCore)
    yield { path: [...path, 'memory'], message: `a container may have at most ${mostPerCore}Mi for each millicore` };
}

function zeroFault(resource: Inspected, { metric }: PlainMap): Omit<Fault, 'path'> | undefined {
  const type = typeIn(resource.spec);
  if (type === 'serverless')
    return metric === undefined || metric === 'rps' || metric === 'concurrency'
      ? undefined
      : { message: 'a serverless workload wakes from zero only by the metric rps or concurrency' };
  const gvc = declared(resource, { kind: 'gvc', name: homeOf(resource) ?? '' });
  if (gvc && !lacks(gvc, ['spec.keda.enabled']) && mapAt(gvc, 'spec', 'keda').enabled !== true)
    return { message: 'it scales to zero, and its GVC has not enabled KEDA' };
  return metric === 'keda' ? undefined : { message: 'only KEDA wakes this type from zero', isDoubtful: true };
}

const rules: readonly Omit<Rule, 'types'>[] = [
  {
    id: 'cpln/serverless-port',
    severity: 'error',
    summary: 'a serverless workload needs exactly one HTTP or HTTP/2 port',
    hint: 'Give it one such port, or make it a standard workload.',
    needs: ['spec.type', ...PORTS],
    *check(resource) {
      if (typeIn(resource.spec) !== 'serverless' || containersOf(resource.spec).length === 0) return;
      const [first, second] = portsOf(resource);
      if (first === undefined || second) yield { path: second?.[1] ?? ['spec', 'containers'] };
      // The vendor's own samples have one.
      else if (first[0].protocol === 'tcp')
        yield {
          path: [...first[1], 'protocol'],
          message: 'the port of a serverless workload has to speak HTTP, and this one is tcp',
          isDoubtful: true,
        };
    },
  },
  {
    id: 'cpln/cron-job',
    severity: 'error',
    summary: 'a cron workload has a schedule and no port, and no other has a job',
    hint: 'Correct its "job", or its type.',
    needs: ['spec.type', 'spec.job'],
    *check(resource) {
      const { job } = mapAt(resource.spec.spec);
      if (typeIn(resource.spec) !== 'cron') {
        if (job !== undefined) yield { path: ['spec', 'job'], message: 'only a cron workload has a job' };
        return;
      }
      if (!mapAt(job).schedule)
        yield { path: ['spec', job ? 'job' : 'type'], message: 'a cron workload needs "job.schedule"' };
      for (const [, path] of portsOf(resource)) yield { path, message: 'a cron workload has no ports' };
    },
  },
  {
    id: 'cpln/port-clash',
    severity: 'error',
    summary: 'this port is declared twice',
    hint: 'Use "ports" alone, with each number once in the workload.',
    needs: PORTS,
    *check(resource) {
      for (const [{ port, ports }, path] of containersOf(resource.spec))
        if (port !== undefined && listAt(ports).length > 0)
          yield { path: [...path, 'port'], message: '"port" cannot go with "ports"' };
      const seen = new Set<number>();
      for (const [{ number }, path] of portsOf(resource)) {
        if (seen.has(Number(number)) && number !== undefined) yield { path };
        seen.add(Number(number));
      }
    },
  },
  {
    id: 'cpln/container-size',
    severity: 'error',
    summary: "a container's CPU or memory is out of bounds",
    hint: 'Change "cpu" or "memory". The tag cpln/relaxMemoryToCpuRatio allows 32Mi for each millicore.',
    needs: ['tags'],
    *check({ spec }) {
      const { 'cpln/relaxMemoryToCpuRatio': relaxed = false } = mapAt(spec.tags);
      for (const container of containersOf(spec))
        yield* sizeFaults(container, relaxed === false || relaxed === 'false' ? 8 : 32);
    },
  },
  {
    id: 'cpln/probe-handler',
    severity: 'error',
    summary: 'a probe needs exactly one of exec, grpc, tcpSocket and httpGet',
    hint: 'Keep one, or add one.',
    *check({ spec }) {
      for (const [container, path] of containersOf(spec))
        for (const probe of ['readinessProbe', 'livenessProbe'].filter((key) => isMap(container[key])))
          if (HANDLERS.filter((key) => key in mapAt(container[probe])).length !== 1) yield { path: [...path, probe] };
    },
  },
  {
    id: 'cpln/autoscaling',
    severity: 'error',
    summary: 'its autoscaling contradicts itself',
    hint: 'Use either "metric" with "target", or "multi". For CPU and memory, a target is a percentage.',
    *check({ spec }) {
      for (const [options, outer] of optionsOf(spec)) {
        const [scaling, path] = [mapAt(options.autoscaling), [...outer, 'autoscaling']];
        const multi = listAt(scaling.multi).map((each, index): Part => [mapAt(each), [...path, 'multi', index]]);
        for (const key of ['metric', 'target'].filter((each) => multi.length > 0 && each in scaling))
          yield { path: [...path, key], message: `"${key}" cannot go with "multi"` };
        for (const [{ metric, target }, at] of [[scaling, path] as Part, ...multi])
          if ((metric === 'cpu' || metric === 'memory') && Number(target) > 100)
            yield { path: [...at, 'target'], message: 'a target for CPU or memory is at most 100' };
      }
    },
  },
  {
    id: 'cpln/scale-to-zero',
    severity: 'error',
    summary: 'nothing would wake it from zero replicas',
    hint: 'Raise "minScale". Or scale by rps or concurrency if it is serverless, and else by KEDA.',
    needs: ['spec.type', ...inOptions('suspend', 'autoscaling.metric', 'autoscaling.maxScale')],
    *check(resource) {
      for (const [options, path] of typeIn(resource.spec) === 'cron' ? [] : optionsOf(resource.spec)) {
        const scaling = mapAt(options.autoscaling);
        const isIdle = options.suspend === true || amountAt(scaling, 'maxScale') === 0;
        const fault = amountAt(scaling, 'minScale') === 0 && !isIdle && zeroFault(resource, scaling);
        if (fault) yield { ...fault, path: [...path, 'autoscaling', 'minScale'] };
      }
    },
  },
  {
    id: 'cpln/capacity-ai',
    severity: 'error',
    summary: 'Capacity AI cannot go with scaling by CPU or by several metrics, or with a GPU',
    hint: 'Set "capacityAI: false".',
    needs: ['spec.containers.gpu', ...inOptions('capacityAI')],
    *check({ spec }) {
      const hasGpu = containersOf(spec).some(([{ gpu }]) => gpu);
      for (const [{ capacityAI, autoscaling }, path] of optionsOf(spec)) {
        const clashes = hasGpu || textAt(autoscaling, 'metric') === 'cpu' || listAt(autoscaling, 'multi').length > 0;
        // Where it is only on by default, the server may switch it off itself.
        if (clashes && capacityAI !== false)
          yield { path: [...path, 'capacityAI'], isDoubtful: capacityAI === undefined };
      }
    },
  },
  {
    id: 'cpln/unpinned-image',
    ...UNPINNED,
    check: ({ spec }) =>
      containersOf(spec).flatMap(([{ image }, path]) => (isUnpinned(image) ? { path: [...path, 'image'] } : [])),
  },
  {
    id: 'cpln/image-form',
    severity: 'error',
    summary: 'an image names a host that has to be left out',
    hint: "Write NAME:TAG for Docker Hub, and //image/NAME:TAG for the org's own.",
    *check({ spec, settings }) {
      for (const [container, at] of containersOf(spec)) {
        const [image = '', path] = [textAt(container, 'image'), [...at, 'image']];
        const org = /^([\w-]+)\.registry\.cpln\.io\//.exec(image)?.[1];
        if (/^(?:index\.|registry-1\.)?docker\.io\//.test(image))
          yield { path, message: 'an image of Docker Hub must not name the host docker.io' };
        else if (org !== undefined && org === (settings.org ?? org))
          yield {
            path,
            message: "an image of the org's own has to be a link, and not name the registry",
            isDoubtful: settings.org === undefined,
          };
      }
    },
  },
];

export const WORKLOAD_RULES: readonly Rule[] = rules.map((rule) => ({ ...rule, types: WORKLOAD }));
