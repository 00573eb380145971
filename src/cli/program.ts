import { Argument, Command, type Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { didYouMean } from '../model/diagnostic.ts';
import { COMMANDS, type CommandEntry } from './catalogue.ts';
import { type Flags, SELECTORS } from './flags.ts';
import type { Handler } from './invocation.ts';
import { awsFlags, commonFlags, ownFlag } from './options.ts';
import type { World } from './world.ts';

export type Dispatch = (load: () => Promise<Handler>, flags: Flags, operands: readonly string[]) => Promise<void>;

const FIRST_STEPS: CommandEntry['examples'] = [
  ['init', 'start a trueup.yaml'],
  ['apply', 'make the world match it'],
  ['drift', 'see what somebody changed live'],
  ['capture', 'write that into trueup.yaml'],
];

const STATE_EXAMPLES: CommandEntry['examples'] = [
  ['state list', 'what the state remembers'],
  ['state show app-config', 'one record, field by field'],
];

const COMPLETION_EXAMPLES: CommandEntry['examples'] = [
  ['completion bash > ~/.trueup.bash', 'source that in ~/.bashrc; likewise for zsh'],
  ['completion fish | source', 'as a line of config.fish'],
];

const OPERAND_HINT = "A stack's file or folder goes after -f, and a resource after --only.\n";

export function buildProgram({ stdout, stderr }: World, dispatch: Dispatch): Command {
  const program: Command = new Command('trueup')
    .description(manifest.description)
    .version(manifest.version, undefined, 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .exitOverride()
    .showHelpAfterError('`trueup --help` and `trueup COMMAND --help` show what there is.')
    .configureHelp({
      showGlobalOptions: true,
      // Aligned to the longest flag, descriptions would have too little room to be wrapped at 80 columns.
      padWidth: () => 26,
      // `mirror` has flags of its own, which its subcommands do not take.
      visibleGlobalOptions: ({ parent }): Option[] => (parent ? [...program.options] : []),
      subcommandTerm: (command) => [command.name(), ...command.usage().split(' ').slice(1)].join(' '),
    })
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError: (text, write) => write(text.startsWith('error: too many arguments') ? text + OPERAND_HINT : text),
      getOutHelpWidth: () => stdout.columns || 80,
      getErrHelpWidth: () => stderr.columns || 80,
    })
    .addHelpText('after', examplesText(FIRST_STEPS));
  for (const option of commonFlags()) program.addOption(option);
  for (const option of awsFlags()) program.addOption(option.helpGroup('For AWS:'));

  for (const [heading, entries] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const entry of entries) {
      const {
        usage,
        summary,
        flags = [],
        descriptions,
        conflicts,
        takesNoSelectors,
        takesTarget,
        examples,
        load,
      } = entry;
      const [, group, own = usage] = /^(state|mirror) (.+)/.exec(usage) ?? [];
      const command = (group === undefined ? program : groupNamed(program, group)).command(own);
      for (const name of flags) command.addOption(ownFlag(name, descriptions?.[name], conflicts?.[name]));
      command
        .description(summary)
        .addHelpText('after', examplesText(examples))
        .action(() => {
          const given = command.optsWithGlobals<Flags>();
          const selectors = SELECTORS.filter((name) => !(takesTarget && name === 'target'));
          const refused = takesNoSelectors && selectors.find((name) => given[name] !== undefined);
          if (refused) command.error(`error: '${command.name()}' is about the whole stack, and takes no --${refused}`);
          return dispatch(load, given, command.args);
        });
    }
  }

  program
    .commandsGroup('Other:')
    .command('completion')
    .description("print a shell's completion script")
    .addArgument(new Argument('<SHELL>').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', examplesText(COMPLETION_EXAMPLES))
    .action(
      async (shell: string) => void stdout.write((await import('./completion.ts')).completionScript(program, shell)),
    );
  program
    .command('help [COMMAND...]')
    .description("show a command's flags and examples")
    .addHelpText('after', examplesText([['help state move', 'the same as `trueup state move --help`']]))
    .action((words: string[]) => words.reduce(subcommand, program).help());
  return program;
}

function subcommand(parent: Command, word: string): Command {
  const names = parent.commands.map((command) => command.name());
  return (
    parent.commands[names.indexOf(word)] ??
    parent.error([`error: unknown command '${word}'`, didYouMean(word, names)].filter(Boolean).join('\n'))
  );
}

/** `state` alone is no command of its own. */
function groupNamed(program: Command, name: string): Command {
  return (
    program.commands.find((command) => command.name() === name)?.helpCommand(false) ??
    program
      .command('state')
      .description('list, show, forget, move or export records; change the key or the store')
      .helpCommand(false)
      .addHelpText('after', examplesText(STATE_EXAMPLES))
  );
}

function examplesText(examples: CommandEntry['examples']): string {
  const width = Math.max(...examples.map(([line]) => line.length));
  return ['\nExamples:', ...examples.map(([line, purpose]) => `  trueup ${line.padEnd(width)}  # ${purpose}`)].join(
    '\n',
  );
}
