import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isMain, ROOT } from './project.js';

/** The folders of `src/`. A row imports the rows above it, and its own without cycles. */
const ROWS = [
  ['model'],
  ['support'],
  ['platforms'],
  ['formats'],
  ['engine', 'capture', 'rules', 'state', 'git', 'report'],
  ['workflows'],
  ['mirror', 'controller', 'cli', 'api', 'conformance'],
];

/** Each folder inside one of these is a part of its own. */
const PLUG_INS = new Set(['platforms', 'formats']);

/** These know platforms and formats by their contracts alone. */
const GENERIC = new Set(['engine', 'capture', 'rules']);

/** Static, dynamic and type-only imports and re-exports of a relative path. */
const IMPORT = /\b(?:from|import)\s*\(?\s*['"](\.\.?\/[^'"]+)['"]/g;

/**
 * Every breach of the import rule, as `file:line: what is wrong`. Unit tests may import anything.
 * @param {string} source The `src` folder.
 */
export function importProblems(source) {
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file) && !/\.(test|d)\.ts$/.test(file))
    .sort();
  const strays = files.filter((file) => rowOf(file) < 0);
  const imports = files.filter((file) => rowOf(file) >= 0).flatMap((file) => importsOf(source, file));
  return [
    ...strays.map((file) => `src/${file}:1: its folder is in no row of scripts/import-rule.js`),
    ...imports.flatMap((edge) => breachOf(edge) ?? []),
    ...cyclesIn(imports.filter(({ from, to }) => rowOf(from) === rowOf(to) && from !== to)),
  ];
}

function importsOf(source, file) {
  const text = readFileSync(join(source, file), 'utf8');
  return [...text.matchAll(IMPORT)]
    .map((match) => ({ line: text.slice(0, match.index).split('\n').length, path: posix.join(file, '..', match[1]) }))
    .filter(({ path }) => path !== '../package.json')
    .map(({ line, path }) => ({ place: `src/${file}:${line}`, from: partOf(file), to: partOf(path), path }));
}

function breachOf({ place, from, to, path }) {
  if (rowOf(to) < 0) return `${place}: ${from} imports ${posix.join('src', path)}, which is in no row`;
  if (rowOf(to) > rowOf(from)) return `${place}: ${from} imports ${to}, which is in a row below it`;
  if (GENERIC.has(from) && PLUG_INS.has(folderOf(to))) {
    return `${place}: ${from} imports ${to}, but may know it only through its contract`;
  }
  return undefined;
}

function cyclesIn(imports) {
  const cycles = new Map();
  const finished = new Set();
  function visit(trail) {
    const part = trail.at(-1);
    if (finished.has(part)) return;
    for (const { place, to } of imports.filter(({ from }) => from === part)) {
      if (trail.includes(to)) cycles.set([...trail.slice(trail.indexOf(to)), to].join(' -> '), place);
      else visit([...trail, to]);
    }
    finished.add(part);
  }
  for (const { from } of imports) visit([from]);
  return [...cycles].map(([cycle, place]) => `${place}: this import closes the cycle ${cycle}`);
}

function folderOf(path) {
  return path.split('/')[0];
}

function rowOf(path) {
  return ROWS.findIndex((row) => row.includes(folderOf(path)));
}

function partOf(path) {
  const [folder, inner, ...rest] = path.split('/');
  return PLUG_INS.has(folder) && rest.length > 0 ? `${folder}/${inner}` : folder;
}

if (isMain(import.meta)) {
  const problems = importProblems(process.argv[2] ?? join(ROOT, 'src'));
  console.log(problems.join('\n') || 'The import rule holds.');
  process.exitCode = problems.length > 0 ? 1 : 0;
}
