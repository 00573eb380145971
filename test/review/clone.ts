import { Project } from '../project.ts';
import { GIT_ENV, git, pushAsColleague } from '../git/remote.ts';

export const STACK = `version: 1
name: web
resources:
  # The first.
  a:
    type: host.file
    spec: { path: live/a, content: one }
  b:
    type: host.file
    spec: { path: live/b, content: one }
  c:
    type: host.file
    spec: { path: live/c, content: one }
`;

/** The stack with other contents, by id. */
export function stackWith(contents: Record<string, string>) {
  return Object.entries(contents).reduce(
    (text, [id, content]) => text.replace(`${id}, content: one`, `${id}, content: ${content}`),
    STACK,
  );
}

/** A user's clone of a stack of three files, which has been applied. */
export class Clone extends Project {
  static async of(url: string, files: Record<string, string> = {}) {
    pushAsColleague(url, { 'trueup.yaml': STACK, '.gitignore': 'live\n', notes: 'one\n', ...files });
    const clone = new Clone();
    Object.assign(clone.env, GIT_ENV);
    clone.git('clone', '--quiet', url, '.');
    clone.git('config', 'user.name', 'User');
    clone.git('config', 'user.email', 'user@example.com');
    await clone.apply();
    return clone;
  }

  git(...args: string[]) {
    return git(this.folder, ...args);
  }

  /** Edits the live files, by id. */
  hotfix(contents: Record<string, string>) {
    for (const [id, content] of Object.entries(contents)) this.write(`live/${id}`, content);
  }

  /** The stack file at a revision. */
  stackAt(revision: string) {
    return `${this.git('show', `${revision}:trueup.yaml`)}\n`;
  }
}
