import type { PlainMap } from '../../../model/value.ts';
import { route } from '../client/route.ts';
import { writeEntries } from '../edit.ts';
import { fold } from '../names.ts';
import { type Part, pathOf, readNamed } from './part.ts';

interface Label {
  readonly name: string;
  readonly color: string;
  readonly description: string | null;
}

export const labels: Part = {
  key: 'labels',
  async read(look, repository, scope) {
    const found = await readNamed(
      scope.names('labels'),
      () => look.list<Label>(`${pathOf(repository)}/labels`),
      ({ color, description }) => ({ color: fold(color), description: description ?? '' }),
    );
    return { value: { labels: found } };
  },
  write(repository, edit) {
    const { api } = edit;
    const place = (name: string): string => pathOf(repository) + route`/labels/${name}`;
    return writeEntries<PlainMap>(edit, 'labels', {
      put: (name, label, old) =>
        old
          ? api.send('PATCH', place(name), label)
          : api.send('POST', `${pathOf(repository)}/labels`, { name, ...label }),
      remove: (name) => api.send('DELETE', place(name)),
    });
  },
};
