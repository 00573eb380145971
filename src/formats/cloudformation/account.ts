import { fail, messageOf, UserError } from '../../model/diagnostic.ts';
import type { LoadRequest, Obstacle, TargetDeclaration } from '../../model/format.ts';
import { notObserved } from '../../model/platform.ts';
import { UNKNOWN, type Unknown } from '../../model/value.ts';
import type { Aws } from '../../platforms/aws/client/aws.ts';
import { type AwsSettings, statedRegion } from '../../platforms/aws/client/settings.ts';
import type { Answers } from './answers.ts';

/** Where a stack goes, as far as that can be known: offline, or with no credentials, much of it is `UNKNOWN`. */
export class Account {
  readonly target: TargetDeclaration;
  readonly aws: Aws | undefined;
  /** Why it could not be reached. */
  readonly obstacle: Obstacle | undefined;
  readonly region: string | undefined;
  readonly id: string | undefined;

  private constructor(target: TargetDeclaration, request: LoadRequest, aws?: Aws, obstacle?: Obstacle) {
    const { account, region } = target.settings;
    const stated: AwsSettings = typeof region === 'string' ? { region } : {};
    this.target = target;
    this.aws = aws;
    this.obstacle = obstacle;
    this.region =
      aws?.region ?? (region === undefined || stated.region ? statedRegion(stated, request.context.env) : undefined);
    this.id = aws?.account ?? (typeof account === 'string' ? account : undefined);
  }

  static async of(target: TargetDeclaration, request: LoadRequest): Promise<Account> {
    if (target.platform !== 'aws')
      fail(
        `"${target.name}" is a ${target.platform} target, and a template needs one of type aws`,
        'Give the include another target.',
      );
    try {
      return new Account(target, request, (await request.linkTo?.(target)) as Aws | undefined);
    } catch (error) {
      if (error instanceof UserError) throw error;
      const { reason, detail } = notObserved(error);
      return new Account(target, request, undefined, { reason, detail });
    }
  }

  /** Asked once a run, however often the source is loaded. `what` ends the sentence "cannot look up". */
  lookUp<T>(answers: Answers, what: string, fetch: (aws: Aws) => Promise<T>): T | Unknown {
    const { aws } = this;
    if (aws === undefined) return UNKNOWN;
    const refuse = (error: unknown): never => {
      if (error instanceof UserError) throw error;
      return fail(
        `cannot look up ${what}: ${messageOf(error)}`,
        'Check that it exists, and that these credentials may read it.',
      );
    };
    return answers.ask(`${aws.pin} ${what}`, () => aws.once(what, () => fetch(aws)).catch(refuse));
  }
}
