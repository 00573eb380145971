import type { Command, Option } from 'commander';

interface Node {
  /** The command's words after `trueup`, with a space before each. */
  readonly path: string;
  readonly command: Command;
}

/** The script is made from the program itself, so that it cannot fall behind. */
export function completionScript(program: Command, shell: string): string {
  const nodes = [...nodesOf(program, '')];
  const lines = shell === 'fish' ? fishLines(nodes) : bashLines(nodes);
  const prelude =
    shell === 'zsh'
      ? [
          '(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }',
          'autoload -Uz bashcompinit && bashcompinit',
        ]
      : [];
  return `${[...prelude, ...lines].join('\n')}\n`;
}

function* nodesOf(command: Command, path: string): Generator<Node> {
  yield { path, command };
  for (const child of command.commands) yield* nodesOf(child, `${path} ${child.name()}`);
}

function operandsOf(command: Command): string[] {
  const { commands, registeredArguments } = (command.name() === 'help' && command.parent) || command;
  return [
    ...commands.map((child) => child.name()),
    ...registeredArguments.flatMap(({ argChoices = [] }) => argChoices),
  ];
}

function flagsOf(command: Command | null): Option[] {
  return command ? [...command.options, ...flagsOf(command.parent)] : [];
}

function bashLines(nodes: readonly Node[]): string[] {
  const valued = new Map(
    nodes.flatMap(({ command }) =>
      command.options.filter(({ required }) => required).map((option) => [option.long, option] as const),
    ),
  );
  const namesOf = ({ short, long }: Option): string => [short, long].filter(Boolean).join('|');
  return [
    '_trueup() {',
    '  local current=${COMP_WORDS[COMP_CWORD]} at= offered index',
    '  for ((index = 1; index < COMP_CWORD; index++)); do',
    '    case "$at ${COMP_WORDS[index]}" in',
    `      ${nodes
      .slice(1)
      .map(({ path }) => `'${path}'`)
      .join('|')}) at="$at \${COMP_WORDS[index]}" ;;`,
    '    esac',
    '  done',
    '  case $at in',
    ...nodes.map(({ path, command }) => {
      const flags = [...flagsOf(command).map(({ long }) => long), '--help'];
      return `    '${path}') [[ $current == -* ]] && offered='${flags.join(' ')}' || offered='${operandsOf(command).join(' ')}' ;;`;
    }),
    '  esac',
    '  case ${COMP_WORDS[COMP_CWORD-1]} in',
    ...[...valued.values()].map(
      (option) => `    ${namesOf(option)}) offered='${option.argChoices?.join(' ') ?? ''}' ;;`,
    ),
    '  esac',
    '  COMPREPLY=($(compgen -W "$offered" -- "$current"))',
    '}',
    'complete -o default -F _trueup trueup',
  ];
}

function fishLines(nodes: readonly Node[]): string[] {
  const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;
  return nodes.flatMap(({ path, command }) => {
    const inside = path
      .split(' ')
      .slice(1)
      .map((word) => `__fish_seen_subcommand_from ${word}`);
    const when = (tests: readonly string[]): string =>
      `complete -c trueup${tests.length > 0 ? ` -n ${quoted(tests.join('; and '))}` : ''}`;
    const operands = operandsOf(command).filter((word) => word !== command.name());
    const describe = (word: string): string =>
      command.commands.find((child) => child.name() === word)?.description() ?? '';
    return [
      ...operands.map(
        (word) =>
          `${when([...inside, `not __fish_seen_subcommand_from ${operands.join(' ')}`])} -f -a ${word} -d ${quoted(describe(word))}`,
      ),
      ...command.options.map(({ short, long = '', required, argChoices, description }) => {
        const value = argChoices ? ` -x -a ${quoted(argChoices.join(' '))}` : required ? ' -r' : '';
        return `${when(inside)} ${short ? `-s ${short.slice(1)} ` : ''}-l ${long.slice(2)}${value} -d ${quoted(description)}`;
      }),
    ];
  });
}
