import { relative } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { type Capture, proveCapture } from '../../capture/capture.ts';
import type { FileEdit } from '../../capture/edits.ts';
import type { Loader } from '../../capture/proof.ts';
import { type View, viewOf } from '../../capture/view.ts';
import { type CaptureOptions, type Refusal, refuse, type Want } from '../../capture/wants.ts';
import type { Checkout } from '../../git/checkout.ts';
import { filesAtCommit } from '../../git/commit-files.ts';
import type { FileChange } from '../../git/import-stream.ts';
import { chunksOf } from '../../model/bytes.ts';
import type { Context } from '../../model/context.ts';
import { fail, UserError } from '../../model/diagnostic.ts';
import type { TargetDeclaration } from '../../model/format.ts';
import { cached } from '../../support/collections.ts';
import { loadStack } from '../load.ts';
import type { Workbench } from '../workbench.ts';
import { type Captured, digestIn, type Edit } from './edits.ts';

/** A commit, and what messages call it. */
export interface Revision {
  readonly hash: string;
  readonly name: string;
  /** It is what the user has checked out or staged. */
  readonly isLocal?: boolean | undefined;
}

export interface Replayed {
  /** Those that the changes make. */
  readonly made: readonly Edit[];
  readonly refusals: readonly Refusal[];
  readonly changes: readonly FileChange[];
}

interface Opened {
  readonly context: Context;
  readonly loader: Loader;
  readonly view: View;
}

const BUILDERS = new Set(['kustomize', 'kubectl']);

/** Makes a capture's edits on other commits than the working tree. Each is proven there again, so no text is merged. */
export class Replayer {
  readonly #bench: Workbench;
  readonly #checkout: Checkout;
  readonly #capture: Capture;
  readonly #options: CaptureOptions;
  readonly #opened = new Map<string, Promise<Opened>>();

  constructor(bench: Workbench, checkout: Checkout, capture: Capture, options: CaptureOptions) {
    this.#bench = bench;
    this.#checkout = checkout;
    this.#capture = capture;
    this.#options = options;
  }

  async holds(revision: Revision, edit: Edit): Promise<boolean> {
    return digestIn((await this.#open(revision)).view, edit, this.#bench.keys.cipher) === edit.digest;
  }

  /** A field is overwritten only if it is as in the working tree, or `isOwn` knows its digest. */
  async replay(
    revision: Revision,
    captured: readonly Captured[],
    isOwn?: (edit: Edit, digest: string) => boolean,
  ): Promise<Replayed> {
    if (captured.length === 0) return { made: [], refusals: [], changes: [] };
    const { plan, views } = this.#capture;
    const { context, loader, view } = await this.#open(revision);
    const { cipher } = this.#bench.keys;
    const refusals: Refusal[] = [];
    const wants = new Map<Want, Edit>();
    for (const { edit, want } of captured) {
      const [found, resource] = [digestIn(view, edit, cipher), view.resources.get(edit.key)?.resource];
      if (found === edit.digest) continue;
      if (resource === undefined)
        refusals.push(refuse(want, `${revision.name} does not declare it`, 'Its declaration has to be there first.'));
      else if (found !== digestIn(views?.[0] as View, edit, cipher) && !isOwn?.(edit, found)) {
        refusals.push(
          refuse(
            want,
            `${revision.name} has another value for it than the working tree`,
            'Bring the two into line, and capture again.',
          ),
        );
      } else
        wants.set({ ...want, resource, change: { ...want.change, address: resource.declaration.address.text } }, edit);
    }
    const proven = await proveCapture(
      { ...plan, stack: view.stack },
      { wants: [...wants.keys()], refusals: [] },
      loader,
      context,
      this.#options,
    );
    const changes: FileChange[] = [];
    for (const file of proven.files) changes.push(await this.#changeOf(revision, file));
    const unproven = proven.refusals.map((refusal) => ({
      ...refusal,
      reason: `in ${revision.name}, ${refusal.reason}`,
    }));
    return {
      made: proven.captured.map((want) => wants.get(want) as Edit),
      refusals: [...refusals, ...unproven],
      changes,
    };
  }

  async #changeOf({ hash, name }: Revision, { file, after }: FileEdit): Promise<FileChange> {
    const { root, repository } = this.#checkout;
    const path = relative(root, file);
    const [mode] = (path.startsWith('../') ? '' : await repository.git(['ls-tree', hash, '--', path])).split(' ');
    if (!mode?.startsWith('100'))
      fail(
        `an edit belongs in ${file}, which is not a file of ${name}`,
        'Nothing was changed. Capture without committing.',
      );
    if (after === null) return { path };
    // With its path, Git converts line ends and runs filters as `git add` would.
    const input = await buffer(Readable.from(chunksOf(after)));
    return { path, mode, blob: await repository.git(['hash-object', '-w', '--stdin', `--path=${path}`], { input }) };
  }

  #open({ hash, name, isLocal }: Revision): Promise<Opened> {
    return cached(this.#opened, hash, async () => {
      const { request, location, catalog, lookUps, stack } = this.#bench;
      const own = request.context;
      // Anybody may have pushed to another, so that starts no program of its choosing and reaches no target of its own.
      const isOurs = isLocal ?? (await this.#checkout.repository.git(['diff', '--name-only', hash, '--'])) === '';
      const spawn: Context['spawn'] = (command, ...rest) =>
        isOurs || BUILDERS.has(command)
          ? own.spawn(command, ...rest)
          : fail(
              'it is not run for a commit that is not checked out',
              "Capture with --commit, and push that. If this is the branch of the stack's pull request, merge or close that first.",
            );
      const context = { ...own, spawn, files: await filesAtCommit(own, location.root, hash) };
      // The working tree's plug-ins are loaded already.
      const registry = isOurs ? request.registry : { ...request.registry, use: async (): Promise<void> => {} };
      const known = new Map(stack.source.targets.map((target) => [target.name, target]));
      const ours = (target: TargetDeclaration): TargetDeclaration =>
        known.get(target.name) ??
        (isOurs ? target : fail(`the working tree has no target ${target.name}`, 'Pull first.'));
      const ofKnown: typeof lookUps = lookUps && {
        ...lookUps,
        factsOf: (target) => lookUps.factsOf(ours(target)),
        linkTo: (target) => lookUps.linkTo(ours(target)),
      };
      const load: Loader['load'] = (files, environment) =>
        loadStack({ ...request, context, registry, environment }, location, catalog, {
          files,
          secrets: 'optional',
          lookUps: environment === request.environment ? ofKnown : undefined,
        });
      const loaded = await load(context.files, request.environment).catch((error: unknown) => {
        if (!(error instanceof UserError)) throw error;
        throw new UserError(error.diagnostics.map((found) => ({ ...found, message: `in ${name}: ${found.message}` })));
      });
      return {
        context,
        loader: { environment: request.environment, load },
        view: viewOf(loaded, this.#capture.plan.outputs),
      };
    });
  }
}
