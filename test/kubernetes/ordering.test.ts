import { expect, it } from 'vitest';
import {
  configMap,
  ManifestProject,
  manifest,
  namespaceNamed,
  podSpec,
  widget,
  widgetCrd,
  widgets,
} from './declaring.ts';

const SIZE = { size: { type: 'integer' } };

it.each([[[]], [['--no-wait']]])('makes a namespace and a CRD before what needs them (%j)', async (flags) => {
  const project = new ManifestProject();
  const space = `${project.namespace}-new`;
  project.declare(
    widget(project, `${space}/one`),
    configMap(`${space}/app`),
    widgetCrd(project),
    namespaceNamed(space),
  );
  expect((await project.steps()).map((step) => step.split(' ')[0])).toEqual(Array(4).fill('create'));
  await project.apply(...flags);
  expect(await project.exists(widgets(project), 'one', '-n', space)).toBe(true);
  expect(await project.steps()).toEqual([]);
});

it('makes a pod in a new namespace, which has no service account at first', async () => {
  const project = new ManifestProject();
  const space = `${project.namespace}-new`;
  await project.deploy(manifest('v1', 'Pod', `${space}/one`, { spec: podSpec() }), namespaceNamed(space));
  expect(await project.steps()).toEqual([]);
});

it('changes a CRD together with the resources that use the change', async () => {
  const project = new ManifestProject();
  const coloured = { ...SIZE, colour: { type: 'string' } };
  const red = { size: 1, colour: 'red' };
  const expectBoth = async (spec: object) => {
    for (const name of ['one', 'two']) expect((await project.get(widgets(project), name)).spec).toEqual(spec);
    expect(await project.steps()).toEqual([]);
  };
  await project.deploy(widget(project, 'one'), widgetCrd(project));

  await project.deploy(widget(project, 'one', red), widget(project, 'two', red), widgetCrd(project, coloured));
  await expectBoth(red);

  const inV2 = (spec: typeof red | { size: number }) => ['one', 'two'].map((name) => widget(project, name, spec, 'v2'));
  await project.deploy(...inV2({ ...red, size: 2 }), widgetCrd(project, coloured, ['v1', 'v2']));
  await expectBoth({ ...red, size: 2 });

  await project.deploy(...inV2({ size: 3 }), widgetCrd(project, SIZE, ['v1', 'v2']));
  await expectBoth({ size: 3 });
});

it('says what is missing when nothing declares the namespace or the CRD', async () => {
  const project = new ManifestProject();
  project.declare(widget(project, 'one'), configMap(`${project.namespace}-missing/app`));
  const { status, output } = await project.run('apply', '--yes');
  expect(status).toBe(1);
  expect(output).toContain('declare its CRD, or install that first');
  expect(output).toContain(`the namespace ${project.namespace}-missing does not exist; declare it, or create it first`);
});
