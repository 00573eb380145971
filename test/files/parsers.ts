/** The parsers and splicers that trueup has of its own, each with a sound input and the words that mean something to it. */
import assert from 'node:assert/strict';
import { Script } from 'node:vm';
import { parseExpression, partsOf as forjarParts } from '../../src/formats/forjar/templates/syntax.ts';
import { partsOf as documentsOf } from '../../src/formats/manifests/parts.ts';
import { Groups } from '../../src/formats/stack/inventory/groups.ts';
import { HostNames, splitPort } from '../../src/formats/stack/inventory/host-names.ts';
import { readIni } from '../../src/formats/stack/inventory/ini.ts';
import { readSshArguments } from '../../src/formats/stack/inventory/ssh-arguments.ts';
import { iniValue } from '../../src/formats/stack/inventory/words.ts';
import { parseRepositoryUrl } from '../../src/git/url.ts';
import { inLiquid, isGoTemplate } from '../../src/mirror/messages/go-syntax.ts';
import { parseAddress, selectorText } from '../../src/model/address.ts';
import { isError } from '../../src/model/diagnostic.ts';
import { formatPath, parsePath, valueAt } from '../../src/model/field-path.ts';
import type { Edit, Splice } from '../../src/model/format.ts';
import { isMap } from '../../src/model/value.ts';
import { parseTable } from '../../src/platforms/host/accounts/cron-jobs.ts';
import { keysIn } from '../../src/platforms/host/accounts/public-key.ts';
import { fullImage, parsePorts, parseVolume, splitWords } from '../../src/platforms/host/software/container/syntax.ts';
import { entriesIn, withEntry } from '../../src/platforms/host/system/mount/fstab.ts';
import { holdsPassword } from '../../src/platforms/host/system/mount/options.ts';
import { storedIn, withStored } from '../../src/platforms/host/system/sysctl/keys.ts';
import { encodeFlush, encodeSnapshot, parseJournal } from '../../src/state/local/journal-format.ts';
import { pack, readHead } from '../../src/state/shared/format.ts';
import type { Shelf } from '../../src/state/shared/shelf.ts';
import { Module } from '../../src/support/code/module.ts';
import { added, entriesOf, removed } from '../../src/support/code/splices.ts';
import { scanTemplate } from '../../src/support/expressions/scan.ts';
import { escapeTemplate } from '../../src/support/retemplate.ts';
import { concealValues, keysNamed } from '../../src/support/secret-text.ts';
import { applySplices } from '../../src/support/splice.ts';
import { YamlFile } from '../../src/support/yaml/document.ts';
import { readYaml, type YamlOptions } from '../../src/support/yaml/read.ts';
import { FORMATS } from '../../src/workflows/registry.ts';
import { settingsAt } from '../../src/workflows/stores/address.ts';

export interface Parser {
  readonly sound: string;
  readonly words: readonly string[];
  /** Asserts what must hold for any text. It may throw a `UserError`. */
  readonly run: (text: string) => unknown;
}

const words = (text: string) => [...text.split(' '), ' ', '\t', '\n', '\r', '"', "'", '\\', 'a', '1'];
const joined = (parts: readonly { source: string }[]) => parts.map(({ source }) => source).join('');

const YAML_WORDS = [...words(': - ? [ ] { } , # &x *x << | > |+ ! !!str --- ... % \u00A0 \uFEFF'), ': ', '- ', '\n  '];

function spliceYaml(text: string, options: YamlOptions) {
  const { documents, diagnostics } = readYaml('a.yaml', text, options);
  if (diagnostics.some(isError) || !isMap(documents[0])) return;
  const file = new YamlFile('a.yaml', text, options);
  for (const [key, value] of [
    ['a', 'two\nlines\n'],
    ['new', { b: [1] }],
    ['c', undefined],
  ] as const) {
    const [splices] = value === undefined ? file.remove([key]) : file.set([key], value);
    if (splices === undefined) continue;
    const edited = readYaml('a.yaml', applySplices(text, splices), options);
    assert.deepEqual(edited.diagnostics.filter(isError), []);
    assert.deepEqual(valueAt(edited.documents[0], [key]), value);
  }
}

function objectIn(text: string) {
  const module = new Module('a.ts', text);
  const node = module.nodes.find(({ type }) => type === 'ObjectExpression');
  return node && { module, node, sources: entriesOf(node).map((entry) => module.sourceOf(entry)) };
}

function spliceCode(text: string) {
  try {
    new Script(text).createCachedData();
  } catch {
    return;
  }
  const place = objectIn(text);
  if (place === undefined) return;
  const after = (edits: readonly Edit[] = []) => objectIn(applySplices(text, edits as Splice[]))?.sources;
  assert.deepEqual(after(added(place, () => 'z: 0')[0]), [...place.sources, 'z: 0']);
  const last = entriesOf(place.node).slice(-1);
  if (last.length > 0) assert.deepEqual(after(removed(place, last)), place.sources.slice(0, -1));
}

const formats = await Promise.all(FORMATS.map(({ load }) => load()));
const ENTRIES = ['{"n":1}', '{"n":2}', '{"n":3}'];

export const PARSERS: Record<string, Parser> = {
  YAML: {
    sound: 'a: one # why\nb:\n  - x: "1"\n    y: |\n      text\nc: { d: [1, 2] }\n',
    words: YAML_WORDS,
    run: (text) => spliceYaml(text, {}),
  },
  'loosely indented YAML': {
    sound: 'a: "one\ntwo"\nb:\n  x: [\n1,\n  ]\nc: {\nd: 1\n}\n',
    words: YAML_WORDS,
    run: (text) => spliceYaml(text, { looseIndentation: true }),
  },
  'the documents of a file': { sound: 'a: 1\n--- # b\nb: 2\n', words: YAML_WORDS, run: documentsOf },
  'telling formats apart': {
    sound: 'Resources:\n  a: 1\n{"kind": "gvc", "version": "1.0"}\n',
    words: words('{ [ - : kind "kind": "apiVersion": apiVersion version Resources metadata gvc UserClaim ---'),
    run(text) {
      const files = { text: async () => text, content: async () => text, list: async () => [] };
      return Promise.all(formats.map((format) => format.detect('/a.yaml', { ...files, kind: async () => 'file' })));
    },
  },
  templates: {
    sound: 'a ${{ b + "}}" }} $${{ c }} ${{ {"d": 1}.d }}',
    words: words(`$ { } \${{ }} """ ''' \\" \\'`),
    run(text) {
      assert.equal(joined(scanTemplate(text)), text);
      const escaped = scanTemplate(escapeTemplate(text));
      assert.equal(escaped.map((part) => (part.kind === 'literal' ? part.text : '\0')).join(''), text);
    },
  },
  "forjar's templates": {
    sound: 'a {{ upper(replace(params.b, "c", \'d\')) }} {{params.port_{{item}}}}',
    words: words('{{ }} { } ( ) , f( item inputs. params.a'),
    run(text) {
      const parts = forjarParts(text);
      assert.equal(joined(parts), text);
      for (const { inner } of parts) if (inner !== undefined) parseExpression(inner);
    },
  },
  'INI inventories': {
    sound: '[web]\nweb[01:03]:22 a=1 b="c d" # e\n[all:children]\nweb\n[web:vars]\nf=[1, "g"]\n',
    words: words('[ ] : = # ; , { } [1:2] [a:c] :vars :children'),
    run: (text) => readIni('hosts', text, new Groups(new HostNames())),
  },
  'values in INI': { sound: '[1, "a", {"b": 2}] # c', words: words('[ ] { } ( ) : , # - . True {1 1,'), run: iniValue },
  'host ranges': {
    sound: 'web[01:20:2]-[a:c]:22',
    words: words('[ ] : 0 9 [1:1] [0:9] [a:a] :: .'),
    run: (text) => new HostNames().mention(splitPort(text).pattern, () => ({ file: 'hosts', line: 1, column: 1 })),
  },
  'arguments of ssh': {
    sound: '-o ProxyCommand="ssh -W %h:%p -l a b" -p 22',
    words: words('-o -W %h:%p = ssh -l ProxyCommand='),
    run: readSshArguments,
  },
  addresses: {
    sound: 'a/b["c]"]@d',
    words: words('/ [ ] @ : . a/ \\" é \0'),
    run(text) {
      const parts = parseAddress(text);
      if (parts) assert.deepEqual(parseAddress(selectorText(parts)), parts);
    },
  },
  'field paths': {
    sound: 'a[name=b,port="8 0"].c[0]["d.e"]',
    words: words('. [ ] = , a= a=b =ab \\" -'),
    run(text) {
      const path = parsePath(text);
      if (path) assert.deepEqual(parsePath(formatPath(path)), path);
    },
  },
  'repository URLs': {
    sound: 'https://me:hunter2@example.com:8443/a/b.git',
    words: words(': / @ // .git % # ? [ ] ssh://'),
    run: (text) => parseRepositoryUrl(text, '/nowhere'),
  },
  'repositories as scp names them': {
    sound: 'git@example.com:a/b.git',
    words: words(': / @ .git [ ]'),
    run: (text) => parseRepositoryUrl(text, '/nowhere'),
  },
  'the URLs of states': { sound: 's3://bucket/a?region=b', words: words(': / ? # & = %'), run: settingsAt },
  journals: {
    sound: [...encodeSnapshot(ENTRIES.slice(0, 2)), encodeFlush(ENTRIES.slice(2), 4)].map(({ text }) => text).join(''),
    words: words('[ ] , { } ["0123abcd", \0'),
    run(text) {
      const found = parseJournal(Buffer.from(text), 'journal').entries.map((entry) => JSON.stringify(entry));
      assert.deepEqual(found, ENTRIES.slice(0, found.length));
    },
  },
  'the heads of shared states': {
    sound: '{"format":"trueup-shared-state","version":1,"head":{"stamp":"a","fence":1,"pieces":["1-1"],"tail":""}}',
    words: words('[ ] , { } : null'),
    async run(text) {
      const fetched = { data: pack(Buffer.from(text)), version: '1', ageMs: 0 };
      const found = await readHead({ location: 'here', readHead: async () => fetched } as unknown as Shelf);
      assert.ok(Array.isArray(found?.head.pieces) && typeof found.head.tail === 'string');
    },
  },
  crontabs: {
    sound: 'A=b\n# trueup: c\n*/5 1-2 * jan mon run it\n\n# @daily d\n',
    words: [...words('# * , - / ~ @'), '# trueup: c\n', '* * * * * a\n'],
    run: parseTable,
  },
  authorized_keys: {
    sound: 'command="a \\" b",no-pty ssh-ed25519 AAAAAWEAAAABYg== c\n',
    words: words('ssh- = , # A \\"'),
    run: (text) => keysIn(text.split('\n')),
  },
  fstab: {
    sound: '# a\n//b:c@d /e\\040f ext4 ro 0 2\n/g /mnt\n',
    words: words('/ # \\040 .. // : @'),
    run(text) {
      holdsPassword(text);
      // A line break after it would make it part of the ending.
      if (text.endsWith('\r')) return;
      const entry = { source: 'a b', fstype: 'xfs', options: 'ro' };
      assert.deepEqual(entriesIn(withEntry(text, '/mnt', entry)), entriesIn(text).set('/mnt', entry));
    },
  },
  'sysctl.conf': {
    sound: '; a\n-net/b = 1 2\nvm.c=3\n',
    words: words('= - # ; . /'),
    run: (text) => assert.deepEqual(storedIn(withStored(text, 'vm.c', '4')), storedIn(text).set('vm.c', '4')),
  },
  "a container's ports, volumes, image and command": {
    sound: '127.0.0.1:80-81:80-81/tcp',
    words: words(': / @ - . [ ] ,'),
    run: (text) => [parsePorts(text), parseVolume(text), fullImage(text), splitWords(text)],
  },
  'the values of Secrets': {
    sound: 'data:\n  a: b\nkind: Secret\n',
    words: YAML_WORDS,
    run: (text) => assert.equal(concealValues(text, keysNamed('data')).split('\n').length, text.split('\n').length),
  },
  "Go's templates, in a mirror's messages": {
    sound: '{{- if eq .A "b" }}{{ range $c := .D }}{{ $c }}{{ end }}{{ end -}}',
    words: words('{{ }} - . $ ( ) := {% %} raw'),
    run: (text) => isGoTemplate(text) && inLiquid(text),
  },
  code: {
    sound: 'make({\n  a: 1, // one\n  b: [2] /* two */,\n  c: 3\n});\n',
    words: [...words(', /* */ /*,*/ ( ) // d:4,'), '// ,\n', '\r\n'],
    run: spliceCode,
  },
};
