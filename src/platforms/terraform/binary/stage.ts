import { mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { join, parse, relative, resolve } from 'node:path';
import { sha256 } from '../../../model/bytes.ts';
import type { Environment } from '../../../model/context.ts';
import { canonical } from '../../../model/value.ts';
import { forOwnClone } from '../../../support/git-environment.ts';
import { homeOf } from '../../../support/home.ts';
import { stringifyJson } from '../../../support/json.ts';
import { isLocal, type Spec } from '../spec.ts';
import { declaresBackend, providerFiles } from './configuration.ts';
import { failureOf } from './events.ts';
import { checkedOut, gitSourceOf, withGitTokens } from './git-source.ts';
import { type Ended, runGuarded } from './process.ts';
import { addFile, shadowOf } from './shadow.ts';
import { type Binary, exists, type Workshop } from './workshop.ts';

/** What an `init` has come to, which spares the next. It is kept encrypted, as a backend's settings may be secret. */
export interface Initialised {
  /** The versions of the providers. */
  readonly lock?: string | undefined;
  readonly backend?: { readonly digest: string; readonly text: string } | undefined;
  /** Of a root module that names none: the one that was selected. */
  readonly workspace?: string | undefined;
}

const LOCK = '.terraform.lock.hcl';
const DEFAULT_WORKSPACE = 'default';
const INSTALLED = ['modules', 'providers'];
const IS_CONFIGURATION = /\.(?:tf|tofu)(?:\.json)?$/;

export const textIn = (path: string): Promise<string | undefined> => readFile(path, 'utf8').catch(() => undefined);

/** A workspace's module, set up for the binary to run in. */
export class Stage {
  readonly workshop: Workshop;
  readonly spec: Spec;
  /** For the plan, the values and the output. */
  readonly folder: string;
  cwd: string;
  initialised: Initialised;
  /** Changes with the module's own files. */
  configuration = '';
  /** What is selected in a root module's folder, or in the environment. */
  selectedWorkspace: string | undefined;
  readonly #binary: Binary;
  #env: Environment;

  private constructor(workshop: Workshop, spec: Spec, folder: string, binary: Binary, initialised: Initialised) {
    const { env } = workshop.context;
    // Only a root module is the one that the user's shell is set up for.
    const own = spec.root ? {} : { TF_DATA_DIR: undefined, TF_WORKSPACE: undefined };
    const quiet = { CHECKPOINT_DISABLE: '1', TF_IN_AUTOMATION: '1', TF_INPUT: '0' };
    const workspace = spec.workspace && { TF_WORKSPACE: spec.workspace };
    this.workshop = workshop;
    this.spec = spec;
    this.folder = folder;
    this.cwd = resolve(workshop.root, spec.root ?? folder);
    this.initialised = initialised;
    this.#binary = binary;
    this.#env = {
      TF_PLUGIN_CACHE_DIR: workshop.path('providers'),
      ...env,
      ...own,
      ...quiet,
      ...spec.env,
      ...workspace,
    };
  }

  static async set(workshop: Workshop, spec: Spec, initialised: Initialised): Promise<Stage> {
    const binary = await workshop.binary(spec.binary);
    const stage = new Stage(workshop, spec, await workshop.scratchFolder(), binary, initialised);
    if (spec.root === undefined) await stage.#build();
    else await stage.#enterRoot();
    return stage;
  }

  async #enterRoot(): Promise<void> {
    const { spec, cwd } = this;
    if (!(await exists(cwd))) throw new Error(`there is no folder ${spec.root}`);
    const { TF_WORKSPACE, TF_DATA_DIR = '.terraform' } = this.#env;
    this.selectedWorkspace = TF_WORKSPACE || (await textIn(resolve(cwd, TF_DATA_DIR, 'environment')))?.trim();
    const workspace = spec.workspace ?? this.initialised.workspace ?? this.selectedWorkspace ?? DEFAULT_WORKSPACE;
    this.initialised = { ...this.initialised, workspace };
    if (workspace !== DEFAULT_WORKSPACE || this.selectedWorkspace)
      this.#env = { ...this.#env, TF_WORKSPACE: workspace };
    if (spec.backend?.config === undefined) return;
    // The folder's own `init` may have been for another state.
    this.#env = { ...this.#env, TF_DATA_DIR: join(this.folder, 'data') };
    await this.initialiseAgain();
  }

  run(...args: string[]): Promise<Ended> {
    return this.workshop.undisturbed(() => this.#launch(args));
  }

  async #launch(args: readonly string[]): Promise<Ended> {
    const env = args[0] === 'init' || args[0] === 'get' ? await this.#fetchingEnv() : this.#env;
    return runGuarded(this.workshop.context, [this.#binary.path, ...args], { cwd: this.cwd, env, folder: this.folder });
  }

  /** Asked for anew each time, as an App's token lasts an hour. */
  #fetchingEnv(): Promise<Environment> {
    return withGitTokens(forOwnClone(this.#env), this.spec, this.workshop.context);
  }

  async must(command: string, ...args: string[]): Promise<string> {
    const ended = await this.run(command, '-no-color', ...args);
    if (ended.status !== 0) throw failureOf(command, ended);
    return ended.stdout;
  }

  /** For when the binary says that it needs this. It never moves a state. */
  async initialiseAgain(): Promise<void> {
    if (this.spec.root === undefined)
      for (const name of INSTALLED) await rm(join(this.cwd, '.terraform', name), { force: true });
    const flags = await this.#backendFlags();
    await this.#init(flags);
    if (this.spec.root === undefined)
      this.initialised = { ...this.initialised, lock: await textIn(join(this.cwd, LOCK)) };
  }

  #init(flags: readonly string[]): Promise<void> {
    return this.workshop.alone('providers', async () => {
      let ended = await this.#launch(['init', '-no-color', ...flags]);
      // The versions stay as they were for as long as the module allows them.
      if (ended.status !== 0 && !this.spec.root && /locked\s+provider/.test(failureOf('init', ended).message))
        ended = await this.#launch(['init', '-no-color', '-upgrade', ...flags]);
      if (ended.status !== 0) throw failureOf('init', ended);
    });
  }

  async #backendFlags(): Promise<string[]> {
    const { backend } = this.spec;
    if (backend?.config === undefined) return [];
    const path = backend.type === 'local' && { path: resolve(this.workshop.root, backend.config.path as string) };
    const file = join(this.folder, 'backend.json');
    await writeFile(file, stringifyJson({ ...backend.config, ...path }));
    return [`-backend-config=${file}`];
  }

  async #build(): Promise<void> {
    const { spec } = this;
    const [tree, module] = await this.#source();
    if (tree && !(await exists(join(tree, module))))
      throw new Error(`there is no module at ${spec.module}; even a destroy needs it`);
    if (tree && isLocal(spec.module ?? '') && !spec.backend && (await exists(join(tree, module, 'terraform.tfstate'))))
      throw new Error('its module has a state of its own; name the module by "root"');
    this.cwd = tree ? await shadowOf(tree, module, join(this.folder, 'tree')) : join(this.folder, 'tree');
    const files = { ...(spec.inline && { 'main.tf': spec.inline }), ...spec.files };
    for (const [path, text] of Object.entries(files))
      await addFile(this.folder, relative(this.folder, join(this.cwd, path)), text);

    const names = (await readdir(this.cwd)).filter((name) => IS_CONFIGURATION.test(name)).toSorted();
    const texts = await Promise.all(names.map((name) => readFile(join(this.cwd, name), 'utf8')));
    if (names.length === 0) throw new Error(`${spec.module} has no .tf file`);
    if (!spec.backend && texts.some(declaresBackend))
      throw new Error('its module has a backend of its own; name the module by "root", or give "backend"');
    const { 'trueup_override.tf.json': required } = providerFiles(spec);
    for (const [name, text] of Object.entries(providerFiles(spec))) await addFile(this.cwd, name, text);
    const lock = (tree && (await textIn(join(tree, module, LOCK)))) ?? this.initialised.lock;
    this.configuration = canonical([tree ?? '', module, texts, required, Object.keys(spec.providers ?? {})]);
    await this.#install(this.#binary.stamp + this.configuration, lock);
    if (spec.backend) await this.#attachBackend();
  }

  /** The folder that holds the module and all that it may refer to, and the module's path in it. */
  async #source(): Promise<[tree: string | undefined, module: string]> {
    const { workshop, spec } = this;
    const { module, version } = spec;
    if (module === undefined) return [undefined, ''];
    if (isLocal(module)) {
      const folder = resolve(workshop.root, module);
      const tree = homeOf(folder, parse(folder).root);
      return [tree, relative(tree, folder)];
    }
    const source = gitSourceOf(module);
    if (source) return [await checkedOut(workshop, source, await this.#fetchingEnv()), source.folder];

    // An address that names no one version is fetched anew each day.
    const day = /^\d+\.\d+\.\d+$/.test(version ?? '') ? '' : workshop.context.now().toISOString().slice(0, 10);
    const fetched = await workshop.cachedFolder('trees', canonical([module, version ?? '', day]), async (draft) => {
      await writeFile(join(draft, 'main.tf.json'), stringifyJson({ module: { it: { source: module, version } } }));
      this.cwd = draft;
      await this.must('get');
    });
    const tree = join(fetched, '.terraform/modules');
    const { Modules } = JSON.parse(await readFile(join(tree, 'modules.json'), 'utf8')) as {
      Modules: { Key: string; Dir: string }[];
    };
    return [tree, relative(tree, resolve(fetched, Modules.find(({ Key }) => Key === 'it')?.Dir ?? ''))];
  }

  /** Providers and child modules are installed once for all workspaces and runs that have the same configuration. */
  async #install(configuration: string, lock: string | undefined): Promise<void> {
    const data = join(this.cwd, '.terraform');
    const installedWith = (given: string | undefined): Promise<string> =>
      this.workshop.cachedFolder('installed', configuration + (given ?? ''), async (draft) => {
        if (given) await addFile(this.cwd, LOCK, given);
        await rm(data, { force: true });
        await symlink(draft, data);
        await this.#init(['-backend=false']);
        await writeFile(join(draft, LOCK), (await textIn(join(this.cwd, LOCK))) ?? '');
        await rm(data);
      });
    const lockIn = (folder: string): Promise<string> => readFile(join(folder, LOCK), 'utf8');
    const installed = await installedWith(lock);
    const text = await lockIn(installed);
    // The next run comes with that lock.
    if (text !== (lock ?? ''))
      await this.workshop.cachedFolder('installed', configuration + text, (draft) =>
        Promise.all([LOCK, ...INSTALLED].map((name) => symlink(join(installed, name), join(draft, name)))),
      );
    await addFile(this.cwd, LOCK, text);
    await mkdir(data);
    for (const name of INSTALLED)
      if (await exists(join(installed, name))) await symlink(join(installed, name), join(data, name));
    this.initialised = { ...this.initialised, lock: text };
  }

  async #attachBackend(): Promise<void> {
    const { backend, workspace } = this.spec;
    await addFile(
      this.cwd,
      'trueup_backend_override.tf.json',
      stringifyJson({ terraform: { backend: { [backend?.type ?? '']: {} } } }),
    );
    const digest = sha256(stringifyJson([this.#binary.stamp, this.workshop.root, backend, workspace]));
    const file = join(this.cwd, '.terraform/terraform.tfstate');
    if (this.initialised.backend?.digest === digest) return writeFile(file, this.initialised.backend.text);
    await this.must('init', '-get=false', ...(await this.#backendFlags()));
    this.initialised = { ...this.initialised, backend: { digest, text: await readFile(file, 'utf8') } };
  }
}
