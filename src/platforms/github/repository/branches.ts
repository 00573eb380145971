import { Refusal, unless } from '../client/api.ts';
import { route } from '../client/route.ts';
import { type Edit, writeEntries } from '../edit.ts';
import { type Part, pathOf, type Repository, readEntries } from './part.ts';

interface Branch {
  readonly commit: { readonly sha: string };
}

/** The tree with nothing in it, which every repository knows. */
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export const branchPath = (repository: Repository, name: string): string =>
  pathOf(repository) + route`/branches/${name}`;

/** A branch that has been renamed answers with a redirect. */
const headOf = async ({ api }: Edit, repository: Repository, name: string): Promise<string | undefined> =>
  (await api.get<Branch>(branchPath(repository, name)).catch(unless(301, 404)))?.commit.sha;

async function makeBranch(edit: Edit, repository: Repository, name: string, sha: string): Promise<void> {
  await edit.api.send('POST', `${pathOf(repository)}/git/refs`, { ref: `refs/heads/${name}`, sha });
}

/** A repository with no commit takes its first branch for the default, so there is nothing to do for one. */
export async function setDefaultBranch(repository: Repository, name: string, edit: Edit): Promise<void> {
  const { api, isNew } = edit;
  const head = await headOf(edit, repository, repository.default_branch);
  if (head === undefined) return;
  if ((await headOf(edit, repository, name)) === undefined) {
    if (isNew) {
      await api.send('POST', `${branchPath(repository, repository.default_branch)}/rename`, { new_name: name });
      return;
    }
    await makeBranch(edit, repository, name, head);
  }
  await api.send('PATCH', pathOf(repository), { default_branch: name });
}

export const branches: Part = {
  key: 'branches',
  async read(look, repository, scope) {
    const listed = await look.list<{ name: string }>(`${pathOf(repository)}/branches`);
    const existing = new Set(listed.map(({ name }) => name));
    // One that leaves the source is not reported, and so is never deleted.
    const found = await readEntries(scope.declaredNames('branches'), async (name) =>
      existing.has(name) ? (scope.declared('branches', name) === 'orphan' ? 'orphan' : 'default') : undefined,
    );
    return { value: scope.declares('branches') ? { branches: found } : undefined };
  },
  write: (repository, edit) =>
    writeEntries(edit, 'branches', {
      same: String,
      async put(name, start) {
        if (await headOf(edit, repository, name)) return;
        const head = await headOf(edit, repository, repository.default_branch);
        if (head === undefined) throw new Error(`branch ${name} cannot be made before the first commit`);
        const root = { message: `Start ${name}`, tree: EMPTY_TREE, parents: [] };
        const orphan =
          start === 'orphan' &&
          (await edit.api.send<{ sha: string }>('POST', `${pathOf(repository)}/git/commits`, root));
        await makeBranch(edit, repository, name, orphan ? orphan.sha : head);
      },
      remove: async () => {},
    }),
};

/** Without the right to see a protection, the answer is a 404 too, in other words. */
export function unlessUnprotected(error: unknown): undefined {
  const isNone =
    error instanceof Refusal && (error.status === 301 || /^Branch not (?:protected|found)/i.test(error.said));
  if (!isNone) throw error;
  return undefined;
}
