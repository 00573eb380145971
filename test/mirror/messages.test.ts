import { describe, expect, it } from 'vitest';
import type { Attribution } from '../../src/git/identity.ts';
import { templateProblem } from '../../src/mirror/messages/check.ts';
import { openMessages, type Templates } from '../../src/mirror/messages/messages.ts';
import type { LiveChange } from '../../src/mirror/model.ts';
import {
  CONFIG_MAPS,
  created,
  DEPLOYMENTS,
  deleted,
  mirrored,
  NAMESPACES,
  SECRETS,
  snapshot,
  updated,
} from './changes.ts';

const ALICE: Attribution = { outcome: 'resolved', user: 'alice', name: 'Alice A.' };
const api = mirrored(DEPLOYMENTS, 'api', {}, { team: 'web', tier: 'b' });
const settings = mirrored(CONFIG_MAPS, 'settings', {}, { team: 'web', tier: 'a' });

async function open(templates: Templates = {}) {
  const failures: string[] = [];
  const messages = await openMessages('prod', templates, (name, reason) => failures.push(`${name}: ${reason}`));
  const live = (changes: LiveChange[], request?: string, author: Attribution = ALICE) =>
    messages.live({ changes, author, request });
  return { failures, live, resync: messages.resync.bind(messages) };
}

describe('the default messages', () => {
  it('list the objects of a live commit', async () => {
    const { live } = await open({ live: ' \n' });

    expect(live([updated(api)])).toBe('chore: sync 1 resource\n\n- [UPDATE] apps/v1/deployments/shop/api');
    expect(live([deleted(settings), created(mirrored(NAMESPACES, 'shop'))])).toBe(
      'chore: sync 2 resources\n\n- [DELETE] v1/configmaps/shop/settings\n- [CREATE] v1/namespaces/_cluster/shop',
    );
  });

  it('say of a resync only what all its lists share', async () => {
    const { resync } = await open();
    const secrets = snapshot(SECRETS, [mirrored(SECRETS, 'a'), mirrored(SECRETS, 'b')]);

    expect(resync([secrets])).toBe('chore: reconcile 2 secrets in shop (last resourceVersion: 1331)');
    expect(resync([secrets, snapshot(DEPLOYMENTS, [api], '1400')])).toBe('chore: reconcile 3 resources in shop');
    expect(resync([snapshot(NAMESPACES, [])])).toBe('chore: reconcile 0 namespaces');
  });

  it('give a name no line of its own', async () => {
    const { live } = await open();

    expect(live([created(mirrored(CONFIG_MAPS, 'a\n\nSigned-off-by: boss'))]).split('\n')).toHaveLength(3);
  });

  it("are a request's own text", async () => {
    const { live } = await open({ live: 'not this' });

    expect(live([updated(api)], '# {{ Count }}\n\nas typed')).toBe('# {{ Count }}\n\nas typed');
  });
});

describe('a template', () => {
  it('sees the window', async () => {
    const { live } = await open({
      live: '{{ Author }}|{{ GitTarget }}|{{ Count }}|{{ Operations.UPDATE }}{{ Operations.CREATE }}|{{ RequestMessage }}',
    });

    expect(live([updated(api), deleted(settings)])).toBe('alice|prod|2|10|');
    expect(live([updated(api)], undefined, { outcome: 'unresolved' })).toBe('|prod|1|10|');
  });

  it('sees each resource, and of a deleted one no kind or label', async () => {
    const fields =
      'Operation APIVersion Group Version Resource Kind Namespace Name Labels.size ResourceVersion Generation';
    const line = fields.replace(/\S+/g, '{{ r.$& }}');
    const { live } = await open({ live: `{% for r in Resources %}{{ r }}: ${line}\n{% endfor %}` });

    expect(live([updated({ ...api, generation: 3 }), deleted(settings)]).split('\n')).toEqual([
      'apps/v1/deployments/shop/api: UPDATE apps/v1 apps v1 deployments Deployment shop api 2 42 3',
      'v1/configmaps/shop/settings: DELETE v1  v1 configmaps  shop settings 0 42 0',
      '',
    ]);
  });

  it('reads labels', async () => {
    const { live } = await open({
      live: '{{ Resources[0] | Label: "tier" }}{{ Resources[0] | Label: "constructor" }}/{{ Resources | LabelValues: "tier" | join: "," }}/{{ Resources | LabelValue: "team" }}/{{ Resources | LabelValue: "tier" }}',
    });

    expect(live([updated(api), updated(settings), updated(api)])).toBe('b/a,b/web/');
    expect(live([updated(api), deleted(settings)])).toBe('b/b//');
    expect(live([updated(api), updated(mirrored(CONFIG_MAPS, 'bare'))])).toBe('b/b//');
  });

  it('sees a resync', async () => {
    const reconcile = 'Count GitTarget Group Version Resource APIVersion Namespace ResourceVersion'.replace(
      /\w+/g,
      '{{$&}}',
    );
    const { resync } = await open({ reconcile });

    expect(resync([snapshot(DEPLOYMENTS, [api])])).toBe('1 prod apps v1 deployments apps/v1 shop 1331');
    expect(resync([snapshot(DEPLOYMENTS, [])])).toBe('0 prod apps v1 deployments apps/v1 shop ');
  });

  it('never runs a value', async () => {
    const { live } = await open({ request: '{{ RequestMessage }} {{ Author }} {{ Resources[0].Name }}' });
    const author = { ...ALICE, user: '{{ 1 | plus: 1 }}' };

    expect(live([created(mirrored(CONFIG_MAPS, '{{Count}}'))], '{% include "x" %}', author)).toBe(
      '{% include "x" %} {{ 1 | plus: 1 }} {{Count}}',
    );
  });

  it.each([
    ['a missing key', '{{ Resources[0].Labels.owner }}', 'undefined variable'],
    ['a blank message', '{{ "" }}', 'blank'],
    ['a huge range', '{% for i in (1..1000000000) %}x{% endfor %}', 'limit'],
    ['a huge message', `{% for i in (1..200) %}${'x'.repeat(10_000)}{% endfor %}`, 'longer than 1 MiB'],
  ])('with %s gives way to the plain message, and is reported', async (_name, text, reason) => {
    const { live, failures } = await open({ live: text, request: text });

    expect(live([updated(api)])).toMatch(/^chore: sync 1 resource\n/);
    expect(live([updated(api)], 'as typed')).toBe('as typed');
    expect(failures).toEqual([
      expect.stringMatching(`^live: .*${reason}`),
      expect.stringMatching(`^request: .*${reason}`),
    ]);
  });
});

describe('the check of a template', () => {
  it.each([
    '',
    '{% assign n = Count | plus: 1.5 %}{{ n }} {{ "a .b $c" }}',
    '{% for r in Resources %}{{ forloop.index }} {{ r.Name }}{% endfor %}',
    '{% raw %}{{ .Count }}{% endraw %}',
  ])('passes %j', (text) => {
    expect(templateProblem('live', text)).toBeUndefined();
  });

  it.each([
    ['{{ Cuont }}', 'Did you mean "Count"?'],
    ['x{% if Count > 99 %}{{ Namespace }}{% endif %}', '"Namespace", which is not one of its variables'],
    ['{% for r in Resources %}{{ r.Nmae }}{% endfor %}', 'undefined variable: r.Nmae'],
    ['{{ Resources[0].Labels.team }}', '| Label: "team"'],
    ['{{ Count | shout }}', 'undefined filter'],
    ['{% if Count %}', 'not closed'],
    ['{% include "package.json" %}', 'Failed to lookup'],
    ['x'.repeat(20_000), 'limit'],
  ])('refuses a mistake (%#)', (text, words) => {
    const { message, hint } = templateProblem('live', text) ?? {};

    expect(`${message} ${hint}`).toContain(words);
  });

  it.each([
    '{{ Revision }}',
    '{{ ["Revision"] }}',
    'x{% if Count > 99 %}{{ Revision }}{% endif %}',
    '{% assign name = "Revision" %}{{ [name] }}',
    '{{ .Revision }}',
    '{{ $.Revision }}',
    '{{ index . "Revision" }}',
  ])('names the successor of Revision in %s', (text) => {
    expect(templateProblem('reconcile', text)?.hint).toContain('ResourceVersion');
  });

  it.each([
    ['{{.Author}} made {{ len .Resources }}', '{{ Author }} made {{ Resources.size }}'],
    [
      'sync\n{{- range .Resources }}\n{{ . }} {{ .Label "team" }} {{ $.GitTarget }}{{ end }}',
      'sync\n{%- for item in Resources %}\n{{ item }} {{ item | Label: "team" }} {{ GitTarget }}{% endfor %}',
    ],
    [
      '{{ if eq .Count 1 }}one{{ else if .Author }}{{ .LabelValue "a" }}{{ else }}{{ index .Operations "CREATE" }}{{ end }}',
      '{% if Count == 1 %}one{% elsif Author != blank %}{{ Resources | LabelValue: "a" }}{% else %}{{ Operations["CREATE"] }}{% endif %}',
    ],
    ['x{{ with .Author }}{{ . }}{{ end }}', 'x{% if Author != blank %}{{ Author }}{% endif %}'],
  ])('shows the Liquid for the Go template %j', (go, liquid) => {
    expect(templateProblem('live', go)).toEqual({
      message: expect.stringContaining('Go template'),
      hint: `In Liquid:\n${liquid}`,
    });
    expect(templateProblem('live', liquid)).toBeUndefined();
  });
});
