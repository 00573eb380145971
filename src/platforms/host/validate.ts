import type * as z from 'zod';
import { Untouched } from '../../model/resource-type.ts';
import { describeFailure } from './command.ts';
import type { Host } from './host.ts';
import { textWithoutNul } from './schemas.ts';

const VALIDATE_TIMEOUT_SECONDS = 300;
const PLACEHOLDER = /%%s|'%s'|"%s"|%s/g;

export const validateSchema = (): z.ZodType =>
  textWithoutNul
    .refine((command) => command.replaceAll('%%s', '').includes('%s'), 'must hold %s, where the new file goes')
    .optional()
    .describe(
      'A shell command that must accept new content before it is put in place. `%s` stands for the new file, ' +
        'which has its real name in a private folder; `%%s` is a literal `%s`.',
    );

export async function runValidate(host: Host, validate: string, staged: string): Promise<void> {
  // The path travels in a variable, so it stays text whatever quotes stand around the placeholder.
  const script = validate.replaceAll(PLACEHOLDER, (found) => (found === '%%s' ? '%s' : '"$TRUEUP_FILE"'));
  const command = { script, env: { TRUEUP_FILE: staged }, timeout: VALIDATE_TIMEOUT_SECONDS };
  const ended = await host.run(command);
  if (ended.status !== 0) throw new Untouched(describeFailure('"validate"', command, ended));
}
