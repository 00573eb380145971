import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { globSync } from 'tinyglobby';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project.js';

const PAGES = globSync(['*.md', '{docs,examples,deploy}/**/*.md'], { cwd: ROOT, ignore: '**/node_modules/**' });

const CODE_BLOCK = /^ *(`{3,}).*\n[^]*?^ *\1$/gm;
const proseOf = (page: string): string => readFileSync(join(ROOT, page), 'utf8').replace(CODE_BLOCK, '');

/** As GitHub makes them of headings. */
function anchorsOf(page: string): string[] {
  return (proseOf(page).match(/(?<=^#+ ).+/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function relativeLinksOf(page: string) {
  const outsideCode = proseOf(page).replace(/(`+).+?\1/g, 'code');
  const links = outsideCode.match(/(?<=\]\()(?!\w+:)[^)\s]+/g) ?? [];
  return links.map((link) => {
    const [path, anchor] = link.split('#');
    return { page, link, anchor, file: path ? normalize(join(dirname(page), path)) : page };
  });
}

describe('the links of the docs', () => {
  it('lead to a file and a heading that exist', () => {
    const links = PAGES.flatMap(relativeLinksOf);

    const broken = links.filter(
      ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor && !anchorsOf(file).includes(anchor)),
    );

    expect(links).toContainEqual(expect.objectContaining({ file: 'docs/state.md', anchor: 'shared-state' }));
    expect(broken.map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
  });

  it("lead from the README to every page but those of lint's rules", () => {
    const linked = relativeLinksOf('README.md').map(({ file }) => file);

    expect(PAGES.filter((page) => /^docs\/(?!lint\/)/.test(page) && !linked.includes(page))).toEqual([]);
  });
});
