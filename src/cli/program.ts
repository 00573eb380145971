import { Argument, Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { COMMANDS, type CommandEntry } from './catalogue.ts';
import { commonFlags, type Flags, ownFlag } from './flags.ts';
import type { Handler } from './invocation.ts';
import type { World } from './world.ts';

export type Dispatch = (load: () => Promise<Handler>, flags: Flags, operands: readonly string[]) => Promise<void>;

const FIRST_STEPS: CommandEntry['examples'] = [
  ['init', 'start a trueup.yaml'],
  ['apply', 'make the world match it'],
  ['drift', 'see what somebody changed live'],
  ['capture', 'write that into trueup.yaml'],
];

export function buildProgram({ stdout, stderr }: World, dispatch: Dispatch): Command {
  const program = new Command('trueup')
    .description(manifest.description)
    .version(manifest.version)
    .exitOverride()
    .showHelpAfterError('`trueup --help` and `trueup COMMAND --help` show what there is.')
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => [command.name(), ...command.usage().split(' ').slice(1)].join(' '),
    })
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .addHelpText('after', examplesText(FIRST_STEPS));
  for (const option of commonFlags()) program.addOption(option);

  for (const [heading, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const { usage, summary, flags = [], examples, load } of entries) {
      const command = usage.startsWith('state ')
        ? stateGroup(program).command(usage.slice('state '.length))
        : program.command(usage);
      for (const name of flags) command.addOption(ownFlag(name));
      command
        .description(summary)
        .addHelpText('after', examplesText(examples))
        .action(() => dispatch(load, command.optsWithGlobals(), command.args));
    }
  }

  program
    .commandsGroup('Other:')
    .command('completion')
    .description("print a shell's completion script")
    .addArgument(new Argument('<SHELL>').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', examplesText([['completion bash >> ~/.bashrc', 'likewise for zsh and fish']]))
    .action(
      async (shell: string) => void stdout.write((await import('./completion.ts')).completionScript(program, shell)),
    );
  return program.helpCommand('help [COMMAND]', "show a command's flags and examples");
}

function stateGroup(program: Command): Command {
  return (
    program.commands.find((command) => command.name() === 'state') ??
    program.command('state').description('list, show, forget or move records, or change the key')
  );
}

function examplesText(examples: CommandEntry['examples']): string {
  const width = Math.max(...examples.map(([line]) => line.length));
  return ['\nExamples:', ...examples.map(([line, purpose]) => `  trueup ${line.padEnd(width)}  # ${purpose}`)].join(
    '\n',
  );
}
