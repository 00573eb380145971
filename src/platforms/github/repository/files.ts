import { type Api, unless } from '../client/api.ts';
import { route } from '../client/route.ts';
import { type Edit, touches, writeEntries } from '../edit.ts';
import { CODEOWNERS, rulesText } from './codeowners.ts';
import { type Part, pathOf, type Repository, readEntries } from './part.ts';

interface File {
  readonly sha: string;
  readonly text: string;
}

const placeOf = (repository: Repository, path: string): string =>
  pathOf(repository) + route`/contents/${path.split('/')}`;

/** On the default branch. */
async function fileAt(reader: Pick<Api, 'get'>, repository: Repository, path: string): Promise<File | undefined> {
  type Entry = { type?: string; path?: string; encoding?: string; sha: string; content: string };
  const entry = await reader.get<Entry>(placeOf(repository, path)).catch(unless(404));
  if (entry === undefined) return undefined;
  // For a link, GitHub gives the file that it leads to.
  if (entry.type !== 'file' || entry.path !== path) throw new Error(`its ${path} is not a plain file`);
  if (entry.encoding !== 'base64') throw new Error(`its ${path} is larger than the 1 MB that GitHub hands out`);
  return { sha: entry.sha, text: Buffer.from(entry.content, 'base64').toString() };
}

/** GitHub refuses it if the file has changed meanwhile, or if the branch's protection is against it. */
async function commit(
  { api }: Edit,
  repository: Repository,
  path: string,
  text: string | undefined,
  same: (text: string) => string = String,
): Promise<void> {
  const old = await fileAt(api, repository, path);
  if ((old && same(old.text)) === (text === undefined ? text : same(text))) return;
  const message = `${text === undefined ? 'Remove' : old ? 'Update' : 'Add'} ${path}`;
  const content = text === undefined ? undefined : Buffer.from(text).toString('base64');
  await api.send(text === undefined ? 'DELETE' : 'PUT', placeOf(repository, path), {
    message,
    content,
    sha: old?.sha,
    branch: repository.default_branch,
  });
}

export const files: Part = {
  key: 'files',
  async read(look, repository, scope) {
    // A file that has become "codeowners" is not to be removed.
    const names = scope.names('files', String).filter((path) => path !== CODEOWNERS || !scope.declares('codeowners'));
    return { value: { files: await readEntries(names, async (path) => (await fileAt(look, repository, path))?.text) } };
  },
  write(repository, edit) {
    // Another default branch has other files.
    const anew = edit.settings.defaultBranch ? { ...edit, live: {}, changed: [['files']] } : undefined;
    const entries = {
      same: String,
      put: (path: string, text: string) => commit(edit, repository, path, text),
      remove: (path: string) => commit(edit, repository, path, undefined),
    };
    return writeEntries(edit, 'files', entries).then(() => anew && writeEntries(anew, 'files', entries));
  },
};

/** The file stays when the field leaves the source. */
export const codeowners: Part = {
  key: 'codeowners',
  async read(look, repository, scope) {
    const file = scope.declares('codeowners') ? await fileAt(look, repository, CODEOWNERS) : undefined;
    return { value: file && { codeowners: file.text } };
  },
  async write(repository, edit) {
    const text = edit.wanted.codeowners;
    if (typeof text === 'string' && (touches(edit, 'codeowners') || edit.settings.defaultBranch))
      await commit(edit, repository, CODEOWNERS, text, rulesText);
  },
};
