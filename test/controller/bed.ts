import { setTimeout as sleep } from 'node:timers/promises';
import { dump } from 'js-yaml';
import { onTestFinished } from 'vitest';
import type { Controller, ControllerSettings, Request } from '../../src/controller/contract.ts';
import { createController } from '../../src/controller/controller.ts';
import { DEFAULT_SETTINGS, type StackDefinition } from '../../src/controller/definition.ts';
import type { ControllerEvent } from '../../src/controller/status.ts';
import { parseRepositoryUrl } from '../../src/git/url.ts';
import type { PlainMap } from '../../src/model/value.ts';
import { BareRemote, GIT_ENV } from '../git/remote.ts';
import { TEST_KEY } from '../project.ts';
import { scratchFolder } from '../scratch.ts';
import { Cloud } from '../toy/cloud.ts';
import { toyRegistry } from '../toy/project.ts';
import { DAY, ManualClock } from './clock.ts';

type Keys = Record<string, unknown>;
type Without<T, Key extends string> = T extends unknown ? Omit<T, Key> : never;

export const ENV = { ...GIT_ENV, TRUEUP_STATE_KEY: TEST_KEY };

/** A stack file whose resources may use the toy cloud. */
export function stackFile(resources: Keys, top: Keys = {}) {
  const stack = { version: 1, targets: { cloud: { type: 'toy', account: 'main' } }, ...top, resources };
  return dump(JSON.parse(JSON.stringify(stack)));
}

/** Polls come only when a test asks for them. */
export function gitSource(url: string, path = '.') {
  const place = { url: parseRepositoryUrl(url, '/'), branch: 'main', path };
  return { kind: 'git', ...place, pollMs: 1000 * DAY, credentials: () => ({}), credentialsKey: '' } as const;
}

export const folderSource = (folder: string) => ({ kind: 'folder', folder, pollMs: 1000 * DAY }) as const;

export function definitionOf(name: string, source: StackDefinition['source'], more: Partial<StackDefinition> = {}) {
  const request = { params: {}, defaults: {} };
  return { ...DEFAULT_SETTINGS, watch: false, name, version: '1', source, request, variables: () => ENV, ...more };
}

/** A controller in this process, on a clock that stands still, with the toy cloud. It stops when the test ends. */
export class Bed {
  readonly cloud = new Cloud();
  readonly folder = scratchFolder();
  readonly clock: ManualClock;
  readonly events: ControllerEvent[] = [];
  readonly #settings: Partial<ControllerSettings>;
  #remote: BareRemote | undefined;
  #since = 0;
  controller: Controller;

  constructor({ start, ...settings }: Partial<ControllerSettings> & { start?: string } = {}) {
    this.clock = new ManualClock(start);
    this.#settings = settings;
    this.controller = this.#create();
    onTestFinished(() => this.controller.stop());
  }

  /** With one stack, called `shop`, that has been applied from a remote. */
  static async serving(resources: Keys, more: Partial<StackDefinition> = {}, settings?: { start?: string }) {
    const bed = new Bed(settings);
    await bed.serve(resources, more);
    bed.cloud.calls.length = 0;
    return bed;
  }

  get remote() {
    this.#remote ??= new BareRemote();
    return this.#remote;
  }

  async serve(resources: Keys, more: Partial<StackDefinition> = {}) {
    this.remote.push({ 'trueup.yaml': stackFile(resources) });
    this.controller.set(definitionOf('shop', gitSource(this.remote.url), more));
    await this.settle();
  }

  /** Resolves once the controller has dealt with it. */
  async push(resources: Keys | string, top: Keys = {}) {
    const text = typeof resources === 'string' ? resources : stackFile(resources, top);
    const commit = this.remote.push({ 'trueup.yaml': text });
    await this.controller.poll();
    await this.settle();
    return commit;
  }

  async restart(definitions = this.controller.definitions()) {
    await this.controller.stop();
    this.controller = this.#create();
    for (const definition of definitions) this.controller.set(definition);
    await this.settle();
  }

  /** Until every stack has been heard of, and none is queued or running. */
  async settle() {
    const isHeard = (name: string) => this.events.slice(this.#since).some(({ stack }) => stack === name);
    do await sleep(1);
    while (this.controller.statuses().some(({ name, activity }) => activity !== 'idle' || !isHeard(name)));
  }

  async advance(ms: number) {
    await this.settle();
    await this.clock.advance(ms, () => this.settle());
  }

  async request(request: Without<Request, 'by'>, stack = 'shop') {
    const summary = await this.controller.request(stack, { ...request, by: 'test' });
    await this.settle();
    return summary;
  }

  status(stack = 'shop') {
    return this.controller.status(stack)!;
  }

  resource(id: string, stack = 'shop') {
    return this.controller.resources(stack).find(({ address }) => address.replace(/@.*/, '') === id)!;
  }

  /** The runs that have ended. */
  get runs() {
    return this.events.flatMap((event) => (event.type === 'ended' ? [{ stack: event.stack, ...event.run }] : []));
  }

  edit(name: string, change: PlainMap) {
    this.cloud.main.edit(this.cloud.main.named(name), change);
  }

  value(name: string) {
    return this.cloud.main.named(name)?.value;
  }

  #create() {
    const createRegistry = () => toyRegistry(this.cloud);
    const settings = { folder: this.folder, env: GIT_ENV, slots: 2, clock: this.clock, createRegistry };
    const controller = createController({ ...settings, ...this.#settings });
    this.#since = this.events.length;
    controller.subscribe((event) => this.events.push(event));
    return controller;
  }
}
