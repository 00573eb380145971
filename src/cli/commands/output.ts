import { storedOutputs } from '../../engine/stack-outputs.ts';
import { didYouMean, fail } from '../../model/diagnostic.ts';
import { MASK } from '../../model/secrets.ts';
import type { Plain } from '../../model/value.ts';
import { printable } from '../../report/text.ts';
import type { Invocation } from '../invocation.ts';
import { withState } from './with-state.ts';

export function output(invocation: Invocation, name?: string): Promise<number> {
  const { flags, terminal } = invocation;
  return withState(invocation, undefined, ({ state, cipher }) => {
    const outputs = storedOutputs(state, cipher);
    const asText = (value: Plain): string => (typeof value === 'string' ? value : JSON.stringify(value));
    if (name === undefined) {
      const shown = [...outputs].map(
        ([key, { value, secret }]) => [key, secret && !flags.reveal ? MASK : value] as const,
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
    invocation.result(found.value, () => [asText(found.value)]);
    return 0;
  });
}
