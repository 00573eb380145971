import { join } from 'node:path';
import { LOCAL_TARGET } from '../../model/address.ts';
import { type Diagnostic, fail, problem } from '../../model/diagnostic.ts';
import type { LoadRequest, Source, TargetDeclaration } from '../../model/format.ts';
import type { PlainMap, ValueMap } from '../../model/value.ts';
import { refuseIfConfined } from '../../support/confinement.ts';
import { Account } from '../cloudformation/account.ts';
import { gathered, inheritedTargets, ownTarget, parameterNames, strangeParameters } from '../cloudformation/load.ts';
import { type Gathered, sourceOf } from '../cloudformation/source.ts';
import type { StackSource } from '../cloudformation/stack.ts';
import { Template } from '../cloudformation/template.ts';
import { readApp, type Synthesized, synthesize } from './app.ts';
import { type Assembly, readAssembly, type StackArtifact } from './assembly.ts';
import { placeAssets } from './assets.ts';
import { proposer } from './proposer.ts';

export async function load(request: LoadRequest): Promise<Source> {
  return sourceOf(request, await gathered(() => gather(request)));
}

const defined = (settings: Readonly<Record<string, string | undefined>>): PlainMap =>
  Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)) as PlainMap;

/** `Prod/Api` is `Prod.Api`: the name of a stack's own target or, under an include that has targets, of its scope. */
function labelOf({ path }: StackArtifact): string {
  const label = path
    .replaceAll('/', '.')
    .replace(/[^\w.-]/g, '_')
    .replace(/^\W/, '_$&');
  return label === LOCAL_TARGET ? `${label}_` : label;
}

async function gather(request: LoadRequest): Promise<Gathered> {
  const { path, context, parent, params, noteNeed, options: { cdkContext } = {} } = request;
  const config = join(path, 'cdk.json');
  const isApp = (await context.files.kind(config)) === 'file';
  if (isApp) refuseIfConfined(context, 'run a CDK app', () => ({ file: config, line: 1, column: 1 }));
  const app = isApp ? { ...(await readApp(path, context, cdkContext ?? {})), savesNothing: !!noteNeed } : undefined;
  if (app && noteNeed) for (const need of await (await import('./needs.ts')).appNeeds(app, context)) noteNeed(need);
  if (!app && cdkContext)
    fail('an assembly is synthesized already, so context cannot change it', "Give the app's folder instead.");
  const inherited = await Promise.all((await inheritedTargets(request)).map((target) => Account.of(target, request)));
  const home = (): Promise<Account> =>
    Account.of(ownTarget('aws', config, defined({ profile: app?.profile })), request);
  const first = app && (inherited[0] ?? (await home()));
  const { assembly, files }: Synthesized =
    app && first
      ? await synthesize(app, first, context)
      : { assembly: await readAssembly(path, context.files), files: context.files };
  if (assembly.missing.length > 0) return { stacks: [], targets: [], diagnostics: unresolved(assembly, first) };
  if (assembly.stacks.length === 0)
    fail('the app has no stack', 'To delete all that it had, use `trueup destroy` with the app as it was.');
  const labels = assembly.stacks.map(labelOf);
  const twice = labels.find((label, index) => labels.indexOf(label) !== index);
  if (twice) fail(`two stacks would both be called ${twice}`, 'Give one of them another id.');

  const propose =
    app && first && files !== context.files ? proposer(app, first, { assembly, files }, context) : undefined;
  const targets: TargetDeclaration[] = [];
  const after = new Map<string, StackSource[]>();
  async function stackOf(artifact: StackArtifact): Promise<StackSource> {
    const { stackName: name, templateFile, account: id, region } = artifact;
    const own = ownTarget(labelOf(artifact), templateFile, defined({ account: id, region, profile: app?.profile }));
    if (inherited.length === 0) targets.push(own);
    const account = inherited.length === 0 ? await Account.of(own, request) : chosenFor(artifact, inherited);
    const { assets, respell } = await placeAssets(artifact.assets, account);
    const text = async (file: string): Promise<string> => respell(await files.text(file));
    const template = new Template(templateFile, await text(templateFile));
    const given = parameterNames(template).map((key) => [
      key,
      params[`${name}:${key}`] ?? params[key] ?? artifact.parameters?.[key],
    ]);
    const cdkdBucket = (app?.context.cdkd as { stateBucket?: string } | undefined)?.stateBucket;
    after.set(templateFile, []);
    return {
      name,
      template,
      account,
      scope: [...(parent?.scope ?? []), ...(inherited.length === 0 ? [] : [labelOf(artifact)])],
      params: Object.fromEntries(given.filter(([, value]) => value !== undefined)) as ValueMap,
      files: { text },
      tags: artifact.tags,
      resistsDestroy: artifact.terminationProtection,
      after: after.get(templateFile),
      app: {
        assets,
        templates: artifact.templates,
        cdkdBucket,
        propose,
        constructOf: (logicalId) => artifact.constructs.get(logicalId),
      },
    };
  }
  const stacks = await Promise.all(assembly.stacks.map(stackOf));
  for (const artifact of assembly.stacks)
    after.get(artifact.templateFile)?.push(...stacks.filter(({ template }) => artifact.after.includes(template.file)));

  const known = stacks.flatMap(({ name, template }) =>
    parameterNames(template).flatMap((key) => [key, `${name}:${key}`]),
  );
  const strange = strangeParameters(Object.keys(params), known).map((found) => ({
    ...found,
    hint: `${found.hint} For the app's context, use -c.`,
  }));
  return { stacks, targets, diagnostics: [...assembly.diagnostics, ...strange] };
}

/** The first of an include's targets that is in the stack's account and region. */
function chosenFor({ path, account, region }: StackArtifact, accounts: readonly Account[]): Account {
  const fits = (wanted: string | undefined, actual: string | undefined): boolean =>
    !wanted || !actual || wanted === actual;
  return (
    accounts.find((each) => fits(account, each.id) && fits(region, each.region)) ??
    fail(
      `stack ${path} is for ${[account, region].filter(Boolean).join(' in ')}, and no target of the include leads there`,
      'Add one that does.',
    )
  );
}

/** The assembly then holds made-up values, so nothing of it may be used. */
function unresolved({ missing }: Assembly, account: Account | undefined): Diagnostic[] {
  const hint =
    account === undefined
      ? "Give the app's folder, so that trueup can look it up and synthesize again."
      : account.aws
        ? 'The app asks for it again though it has been given. Correct the look-up.'
        : (account.obstacle?.detail.replace(/^./, (letter) => letter.toUpperCase()).concat('.') ??
          '`trueup plan` looks it up, and saves it in cdk.context.json.');
  return [...new Set(missing.map(({ key }) => key))].map((key) => problem(`the look-up ${key} is unresolved`, hint));
}
