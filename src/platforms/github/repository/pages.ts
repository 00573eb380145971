import { isMap, type PlainMap } from '../../../model/value.ts';
import { touches } from '../edit.ts';
import { type Part, pathOf } from './part.ts';

interface Site {
  readonly build_type?: string | null;
  readonly cname: string | null;
  readonly source?: PlainMap;
}

export const pages: Part = {
  key: 'pages',
  async read(look, repository, { spec }) {
    if (!repository.has_pages) return {};
    const { build_type, cname, source } = await look.get<Site>(`${pathOf(repository)}/pages`);
    const buildType = build_type ?? 'legacy';
    // A site that a workflow builds still names a branch, which means nothing.
    const hasSource = buildType === 'legacy' || (isMap(spec.pages) && spec.pages.source !== undefined);
    return { value: { pages: { buildType, cname: cname ?? '', ...(hasSource && source && { source }) } } };
  },
  async write(repository, edit) {
    const { api, wanted, live } = edit;
    const place = `${pathOf(repository)}/pages`;
    if (!touches(edit, 'pages')) return;
    if (!isMap(wanted.pages)) return api.send<void>('DELETE', place);
    const { buildType: build_type, cname, source } = wanted.pages;
    if (!live.pages) await api.send('POST', place, { build_type, source });
    if (live.pages || cname) await api.send('PUT', place, { build_type, source, cname: cname || null });
  },
};
