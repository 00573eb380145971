/** What an object's `managedFields` say of who wrote to it last. Their times are whole seconds. */
import type { PlainMap } from '../../model/value.ts';
import { deployerOf, deployerText, managerName, STACK_PREFIX } from '../../platforms/kubernetes/managers.ts';
import { listAt, textAt } from '../../support/pick.ts';

export const APPLIER_TOOLS = ['flux', 'argocd', 'helm', 'trueup'] as const;

/** A tool that applies the folder to the cluster, such as one Flux Kustomization or one Argo CD Application. */
export interface Applier {
  readonly tool: (typeof APPLIER_TOOLS)[number];
  /** `NAME` or `NAMESPACE/NAME`. */
  readonly name: string;
  /** It runs in this process, and takes turns with the mirror. */
  readonly isGated?: boolean | undefined;
}

export interface Writer {
  readonly manager: string;
  readonly operation: string | undefined;
  readonly subresource: string | undefined;
  readonly time: string | undefined;
}

const TOOLS = {
  flux: { name: 'Flux', managers: /^(?:kustomize|helm)-controller$/ },
  argocd: { name: 'Argo CD', managers: /^argocd-(?:application-)?controller$/ },
  helm: { name: 'Helm', managers: /^helm$/ },
};

export function writersOf(object: PlainMap): Writer[] {
  return listAt(object, 'metadata', 'managedFields').map((entry) => ({
    manager: textAt(entry, 'manager') ?? '',
    operation: textAt(entry, 'operation'),
    subresource: textAt(entry, 'subresource'),
    time: textAt(entry, 'time'),
  }));
}

/** Who made one write. Undefined if no time has advanced, as when it only took a field away. */
export function writerBetween(before: readonly Writer[], after: readonly Writer[]): Writer | undefined {
  const isSame = (a: Writer, b: Writer): boolean =>
    a.manager === b.manager && a.operation === b.operation && a.subresource === b.subresource && a.time === b.time;
  const [advanced, ...others] = after.filter(
    (writer) => writer.time !== undefined && !before.some((old) => isSame(old, writer)),
  );
  return others.every(({ manager }) => manager === advanced?.manager) ? advanced : undefined;
}

export function isOwnWrite({ tool, name }: Applier, { manager, subresource }: Writer): boolean {
  return (
    subresource === undefined &&
    (tool === 'trueup' ? manager === managerName(name) : TOOLS[tool].managers.test(manager))
  );
}

/** For an object whose earlier state is not known. A tie with anybody else, or a scaling, which has no time, is an edit. */
export function wroteLast(applier: Applier, writers: readonly Writer[]): boolean {
  const direct = writers.filter(({ subresource }) => subresource === undefined);
  const newest = direct.reduce((latest, { time = '' }) => (time > latest ? time : latest), '');
  const last = direct.filter(({ time }) => time === newest);
  return last.length > 0 && last.every((writer) => isOwnWrite(applier, writer)) && !isScaled(writers);
}

export function isScaled(writers: readonly Writer[]): boolean {
  return writers.some(({ subresource }) => subresource === 'scale');
}

/** Another applier that has marked the object as its own. */
export function rivalOf(applier: Applier, object: PlainMap): string | undefined {
  const deployer = deployerOf(object);
  if (deployer !== undefined) {
    const { tool, namespace, name } = deployer;
    const isNamed = name === undefined || applier.name === name || applier.name === `${namespace}/${name}`;
    return applier.tool !== 'trueup' && TOOLS[applier.tool].name === tool && isNamed
      ? undefined
      : deployerText(deployer);
  }
  const stack = writersOf(object).find(
    (writer) => writer.manager.startsWith(STACK_PREFIX) && !isOwnWrite(applier, writer),
  );
  return stack && `the stack "${stack.manager.slice(STACK_PREFIX.length)}"`;
}
