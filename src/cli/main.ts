import { CommanderError } from 'commander';
import { messageOf, problem, UserError } from '../model/diagnostic.ts';
import type { Flags } from './flags.ts';
import { type Handler, Invocation } from './invocation.ts';
import { buildProgram } from './program.ts';
import type { World } from './world.ts';

/** Runs one command line, and returns its exit status. */
export async function main(args: readonly string[], world: World): Promise<number> {
  let status = 0;
  const program = buildProgram(world, async (load, flags, operands) => {
    status = await invoke(world, load, flags, operands);
  });
  try {
    await program.parseAsync(args, { from: 'user' });
    return status;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    // The parser may have stopped short of the flag.
    if (error.exitCode !== 0 && args.includes('--json-errors')) {
      const message = error.code === 'commander.help' ? 'a command is needed' : error.message.replace(/^error: /, '');
      new Invocation(world, {}).terminal.printErrors([problem(message)]);
    }
    return error.exitCode;
  }
}

async function invoke(
  world: World,
  load: () => Promise<Handler>,
  flags: Flags,
  operands: readonly string[],
): Promise<number> {
  const invocation = new Invocation(world, flags);
  const { terminal } = invocation;
  try {
    await invocation.checkDirectory();
    return await (await load())(invocation, ...operands);
  } catch (error) {
    terminal.status('');
    const trace = world.env['TRUEUP_DEBUG'] && error instanceof Error ? error.stack : undefined;
    const fault = problem(
      trace ?? messageOf(error),
      'This is a fault in trueup or a plug-in. TRUEUP_DEBUG=1 shows where.',
    );
    const diagnostics = error instanceof UserError ? error.diagnostics : [fault];
    terminal.report(diagnostics);
    if (flags.jsonErrors) terminal.printErrors(diagnostics);
    return 1;
  }
}
