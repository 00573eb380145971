import { type FieldPath, formatPath } from '../../model/field-path.ts';
import { asMap, isList, type Plain, type PlainMap } from '../../model/value.ts';
import { asText } from '../../platforms/github/spec.ts';
import { OBJECT_TYPE } from '../../platforms/kubernetes/names.ts';
import { type Claim, normalised } from './claim.ts';
import { defined, type Drafting } from './drafting.ts';
import { type Change, placing } from './site.ts';

export function declareSecrets(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const at = (...inner: FieldPath): FieldPath => [...claim.blockPath, ...inner];
  const [target, name] = [drafting.cluster(claim), normalised(claim.name)];
  const { name: storeName, kind = 'SecretStore' } = asMap(block.secretStore);
  const store = { name: storeName as string, kind };
  const pushed = claim.maps(at('pushSecrets'));

  if (block.externalSecrets) {
    const data = claim.maps(at('externalSecrets', 'secrets')).map(({ secretName, remoteRef = secretName }) => ({
      secretKey: secretName as string,
      remoteRef: { key: remoteRef as string },
    }));
    const { refreshInterval = '8760h' } = asMap(block.externalSecrets);
    const spec = {
      refreshInterval: inHours(refreshInterval),
      secretStoreRef: store,
      target: { name, creationPolicy: 'Owner', deletionPolicy: 'Delete' },
      data,
    };
    drafting.declare(claim, {
      target,
      type: OBJECT_TYPE,
      spec: { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', metadata: { name }, spec },
      extent: pushed.length > 0 ? at('externalSecrets') : [],
      place: placing(() => ({
        'spec.refreshInterval': at('externalSecrets', 'refreshInterval'),
        'spec.secretStoreRef': at('secretStore'),
      })),
      rewrite(path, value) {
        if (formatPath(path) !== 'spec.data' || !isList(value)) return undefined;
        const secrets = value
          .map(asMap)
          .map(({ secretKey, remoteRef }) => defined({ secretName: secretKey, remoteRef: asMap(remoteRef).key }));
        return [[[at('externalSecrets', 'secrets'), secrets]]];
      },
    });
  }

  for (const [index, entry] of pushed.entries()) {
    const { secretName, refreshInterval = '5m', updatePolicy = 'Replace', deletionPolicy = 'None', template } = entry;
    const {
      name: generator,
      kind: generatorKind = 'Password',
      apiVersion = 'generators.external-secrets.io/v1alpha1',
      outputKey = 'password',
      conversionStrategy = entry.conversionStrategy ?? 'None',
    } = asMap(entry.generator);
    const spec = defined<Plain>({
      refreshInterval: inHours(refreshInterval),
      updatePolicy,
      deletionPolicy,
      secretStoreRefs: [store],
      selector: { generatorRef: { apiVersion, kind: generatorKind, name: generator as string } },
      data: entry.data ?? [
        { conversionStrategy, match: { secretKey: outputKey, remoteRef: { remoteKey: secretName as string } } },
      ],
      template,
    });
    const [extent, key] = [at('pushSecrets', index), normalised(`${secretName as string}-${claim.name}`)];
    drafting.declare(claim, {
      id: 'PushSecret',
      key,
      target,
      type: OBJECT_TYPE,
      spec: { apiVersion: 'external-secrets.io/v1alpha1', kind: 'PushSecret', metadata: { name: key }, spec },
      extent,
      place: placing(() =>
        Object.fromEntries(
          ['refreshInterval', 'updatePolicy', 'deletionPolicy', 'template', 'data'].map((field) => [
            `spec.${field}`,
            [...extent, field],
          ]),
        ),
      ),
    });
  }
}

const HOURS_IN: Readonly<Record<string, number>> = { d: 24, w: 168, y: 8760 };

/** Claims count in days and years too, and the operator's durations end at hours. */
function inHours(interval: Plain): Plain {
  const [, amount, unit = ''] = (typeof interval === 'string' && /^(\d+)([dwy])$/.exec(interval)) || [];
  return amount === undefined ? interval : `${Number(amount) * (HOURS_IN[unit] ?? 0)}h`;
}

export const ARGO_NAMESPACE = 'argocdNamespace';

export function declareApplication(drafting: Drafting, claim: Claim, block: PlainMap): void {
  const at = (...inner: FieldPath): FieldPath => [...claim.blockPath, ...inner];
  const values = claim.maps(at('values'));
  const refOf = (index: number): string => `values${String.fromCodePoint(97 + (index % 26)).repeat(1 + index / 26)}`;
  const valueFiles = values.flatMap(({ paths }, index) =>
    (paths as string[]).map((path) => `$${refOf(index)}/${path.replace(/^\/+/, '')}`),
  );
  const { name: chart, version, source, oci } = asMap(block.chart);
  const helm = defined<Plain>({
    valueFiles: valueFiles.length > 0 ? valueFiles : undefined,
    passCredentials: oci || undefined,
  });
  const sources = [
    ...(chart
      ? [
          {
            chart,
            repoURL: source as string,
            targetRevision: asText(version as Plain) as string,
            ...(Object.keys(helm).length > 0 && { helm }),
          },
        ]
      : []),
    ...values.map(({ source: repoURL, revision }, index) => ({
      repoURL: repoURL as string,
      targetRevision: asText(revision as Plain) as string,
      ref: refOf(index),
    })),
  ];
  const project = block.project === undefined && claim.data.project !== undefined ? ['project'] : at('project');
  const metadata = {
    name: normalised(block.name as string),
    namespace: drafting.request.params[ARGO_NAMESPACE] ?? 'argocd',
  };
  drafting.declare(claim, {
    target: drafting.cluster(claim),
    type: OBJECT_TYPE,
    spec: {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata,
      spec: { project: claim.at(project) ?? 'default', sources, destination: block.destination ?? {} },
    },
    extent: [],
    place: placing(() => ({ 'spec.project': project, 'spec.destination': at('destination') })),
    rewrite(path, live) {
      if (formatPath(path) !== 'spec.sources' || !isList(live)) return undefined;
      const places = [
        ...(chart ? [[at('chart'), 'version'] as const] : []),
        ...values.map((_, index) => [at('values', index), 'revision'] as const),
      ];
      const changes = places.flatMap(([place, revision], index): Change[] => {
        const [now, was] = [asMap(live[index]), asMap(sources[index])];
        const keys = Object.entries({ chart: 'name', repoURL: 'source', targetRevision: revision });
        return keys.filter(([key]) => now[key] !== was[key]).map(([key, own]) => [[...place, own], now[key]]);
      });
      return [changes];
    },
  });
}
