import { afterAll, beforeAll, beforeEach, describe } from 'vitest';
import { MOTO_SERVER, QUICK_SYNTHESIS, sharedMoto } from '../../scripts/aws-bed.js';
import { offlineAws } from '../../scripts/project.js';
import type { PlainMap } from '../../src/model/value.ts';
import { type Aws, connectAws } from '../../src/platforms/aws/client/aws.ts';
import { createContext } from '../../src/support/context.ts';
import { lacksFile } from '../needs.ts';
import { Project } from '../project.ts';
import { CloudControl } from './cloud-control.ts';
import { dlmStandIn } from './dlm.ts';
import { type Call, DROP, type Hook, refusal, startProxy } from './proxy.js';

export const ACCOUNT = '123456789012';
export const REGION = 'us-west-2';

export const isWrite = (call: string) => !/^\S+ (?:Get|List|Describe|Lookup|Assume|GET|HEAD)/.test(call);

/** A fresh account of moto's for each test, behind the proxy. */
export class Bed {
  /** Straight to moto, for what a person does. */
  aws!: Aws;
  control!: CloudControl;
  proxy!: Awaited<ReturnType<typeof startProxy>>;
  moto!: Awaited<ReturnType<typeof sharedMoto>>;

  get env() {
    return offlineAws(this.proxy.url);
  }

  async reset() {
    await this.moto.reset();
    this.control = new CloudControl();
    this.proxy.hooks = [this.control.hook, dlmStandIn()];
    this.proxy.calls = [];
  }

  project(files: Record<string, string> = {}, ...flags: string[]) {
    return new AwsProject(files, this.env, flags);
  }

  /** A project whose commands are about one template. An object is its `Resources`. */
  template(template: string | object, ...flags: string[]) {
    const file = typeof template === 'string' ? 'app.yaml' : 'app.json';
    return this.project(
      { [file]: typeof template === 'string' ? template : templateText(template) },
      '-f',
      file,
      ...flags,
    );
  }

  /** The names of the calls that trueup makes in `work`. */
  async callsOf(work: () => Promise<unknown>) {
    const from = this.proxy.calls.length;
    await work();
    return this.proxy.calls.slice(from).map(({ name }): string => name);
  }

  async writesOf(work: () => Promise<unknown>) {
    return (await this.callsOf(work)).filter(isWrite);
  }

  /** Has `hook` deal with the next `times` calls whose names match. Gives a way to take it off. */
  on(name: RegExp, hook: Hook, times = Number.POSITIVE_INFINITY) {
    let left = times;
    this.proxy.hooks.unshift((call, next) => (name.test(call.name) && left-- > 0 ? hook(call, next) : next()));
    return () => void (left = 0);
  }

  refuse(name: RegExp, code: string, message?: string, times?: number, status?: number) {
    return this.on(name, (call) => refusal(call, code, message, status), times);
  }

  /** The call takes effect, and its reply never comes. */
  loseReply(name: RegExp, times = 1) {
    return this.on(name, (_, next) => next().then(() => DROP), times);
  }

  /** Gives each database of the Cloud Control stand-in a twin in moto, of which snapshots can be taken. */
  backDatabases() {
    const named = ({ DBInstanceIdentifier }: PlainMap) => ({ DBInstanceIdentifier });
    this.control.behaviours['AWS::RDS::DBInstance'] = {
      created: (model) =>
        this.aws
          .rds('CreateDBInstance', {
            ...named(model),
            Engine: 'mysql',
            DBInstanceClass: 'db.t3.micro',
            AllocatedStorage: 20,
          })
          .then(() => model),
      deleted: (model) => this.aws.rds('DeleteDBInstance', { ...named(model), SkipFinalSnapshot: true }),
    };
  }

  /** Edits the text of the replies. */
  rewrite(name: RegExp, edit: (body: string, call: Call) => string, times?: number) {
    return this.on(
      name,
      async (call, next) => {
        const reply = await next();
        if (reply === DROP) return reply;
        return {
          status: reply.status,
          body: edit(String(reply.body), call),
          headers: { 'content-type': (reply.headers as Record<string, string>)['content-type'] },
        };
      },
      times,
    );
  }
}

export const templateText = (template: object) =>
  JSON.stringify('Resources' in template ? template : { Resources: template }, undefined, 2);

export class AwsProject extends Project {
  readonly flags: string[];

  constructor(files: Record<string, string>, env: Record<string, string>, flags: string[]) {
    super(files);
    Object.assign(this.env, QUICK_SYNTHESIS, env);
    this.flags = flags;
  }

  override run(...args: string[]) {
    return super.run(...args, ...this.flags);
  }

  /** Puts another template in the place of `app.json`. */
  declare(template: object) {
    this.write('app.json', templateText(template));
  }

  destroy(...args: string[]) {
    return this.must('destroy', '--yes', ...args);
  }

  /** The id that the state has for a resource. */
  async idOf(address: string): Promise<string> {
    const { resources } = await this.json<{ resources: { address: string; id: string }[] }>(
      'status',
      '--only',
      address,
    );
    return resources[0]!.id;
  }

  async output(name: string) {
    return (await this.must('output', name)).stdout.trim();
  }

  /** Each drifted field as `address path`, and each other finding as `address drift`. */
  async drift(...args: string[]) {
    const { changes } = await this.json('drift', ...args);
    return changes.flatMap(({ address, drift, fields, detail }) =>
      drift === 'edited'
        ? fields.map(({ path }) => `${address.split('@')[0]} ${path}`)
        : `${address.split('@')[0]} ${drift ?? detail}`,
    );
  }
}

/** A suite that has moto to itself while it runs. */
export function describeOnAws(name: string, suite: (bed: Bed) => void) {
  describe.skipIf(lacksFile(MOTO_SERVER, 'moto'))(name, () => {
    const bed = new Bed();
    beforeAll(async () => {
      bed.moto = await sharedMoto();
      bed.proxy = await startProxy(bed.moto.url);
      bed.aws = await connectAws({ settings: {} }, createContext({ cwd: '/', env: offlineAws(bed.moto.url) }));
    });
    beforeEach(() => bed.reset());
    afterAll(() => bed.proxy?.stop());
    suite(bed);
  });
}
