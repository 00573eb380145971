import { storedOutputs } from '../../engine/stack-outputs.ts';
import { didYouMean, fail } from '../../model/diagnostic.ts';
import { MASK } from '../../model/secrets.ts';
import { show } from '../../report/shown.ts';
import { printable } from '../../report/text.ts';
import { stringifyJson } from '../../support/json.ts';
import type { Invocation } from '../invocation.ts';
import { withState } from './with-state.ts';

export function output(invocation: Invocation, name?: string): Promise<number> {
  const { flags, terminal, context } = invocation;
  return withState(invocation, undefined, ({ state, cipher }) => {
    const outputs = storedOutputs(state, cipher);
    const asText = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));
    if (name === undefined) {
      const shown = [...outputs].map(
        ([key, { value, secret }]) =>
          [key, flags.reveal ? value : secret ? MASK : show(value, key, context.secrets)] as const,
      );
      if (shown.length === 0) terminal.note(['There are no outputs. They are stored by `trueup apply`.']);
      invocation.result(Object.fromEntries(shown), () =>
        shown.map(([key, value]) => printable(`${key} = ${asText(value)}`)),
      );
      return 0;
    }
    const found =
      outputs.get(name) ??
      fail(`there is no output "${name}"`, didYouMean(name, outputs.keys()) ?? 'Outputs are stored by `trueup apply`.');
    // A script that got the mask would take it for the value.
    if (found.secret && !flags.reveal) fail(`output "${name}" is secret`, 'Give --reveal to print it in clear.');
    if (flags.json) terminal.printJson(found.value);
    else terminal.printBare(asText(found.value));
    return 0;
  });
}
