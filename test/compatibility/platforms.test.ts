/** Hosts have theirs in `stored.test.ts`, and Kubernetes in `test/kubernetes/compatibility.test.ts`. */
import { describe, it, vi } from 'vitest';
import { offlineTofu } from '../../scripts/tofu-bed.js';
import { describeOnAws, templateText } from '../aws/bed.ts';
import { parameter } from '../aws/templates.ts';
import { startCpln } from '../cpln/project.ts';
import { describeWithGitHub, startGitHub } from '../github/project.ts';
import type { Json } from '../github/stand-in/description.ts';
import { scratchFolder } from '../scratch.ts';
import { newBucket } from '../state/s3-bed.ts';
import { describeWithTofu, TofuProject } from '../terraform/bed.ts';
import { itKeepsSamples } from './platforms.ts';
import { Answers, expectKept } from './promise.ts';

vi.mock('node:os', async (original) => ({ ...(await original<object>()), hostname: () => 'example' }));

describeOnAws('AWS', (bed) => {
  const all = async () => (await bed.aws.ssm('GetParametersByPath', { Path: '/sample' })).Parameters ?? [];
  const tagsOf = async (ResourceId: string) =>
    (await bed.aws.ssm('ListTagsForResource', { ResourceType: 'Parameter', ResourceId })).TagList;

  itKeepsSamples('aws', () => ({
    env: bed.env,
    target: { type: 'aws' },
    resumes: true,
    entry: (name, Value) => ({ type: 'AWS::SSM::Parameter', spec: { Name: `/sample/${name}`, Type: 'String', Value } }),
    values: async () => Object.fromEntries((await all()).map(({ Name, Value }) => [Name!.split('/')[2], Value])),
    live: {
      dump: async () =>
        Promise.all(
          (await all()).map(async ({ Name, Type, Value }) => ({ Name, Type, Value, Tags: await tagsOf(Name!) })),
        ),
      restore: (objects) => Promise.all(objects.map((each: Json) => bed.aws.ssm('PutParameter', each))),
      edit: (name, Value) =>
        bed.aws.ssm('PutParameter', { Name: `/sample/${name}`, Type: 'String', Value, Overwrite: true }),
    },
  }));

  it('keeps the JSON of the commands that need it', async () => {
    const [answers, template] = [new Answers(), { Seen: parameter('one', { Name: '/seen' }) }];
    await bed.aws.cloudFormation('CreateStack', { StackName: 'app', TemplateBody: templateText(template) });
    const project = bed.template(template);
    await answers.run(project, 'import --from-cloudformation --yes');
    const { bucket } = await newBucket(bed);
    const { status, stdout } = await project.must('state', 'migrate', 'local', `s3://${bucket}/shop`, '--json');
    answers.note('state migrate', { exit: status, stdout: JSON.parse(stdout) });
    expectKept('json-on-aws', { roots: answers.roots });
  });
});

describe('Control Plane', () => {
  itKeepsSamples('cpln', async () => {
    const { cpln, env } = await startCpln();
    const { store } = cpln;
    const own = () => [...store.objects].filter(([, { kind }]) => kind === 'gvc');
    return {
      env,
      target: { type: 'cpln' },
      entry: (name, description) => ({ type: 'cpln.gvc', spec: { name, description } }),
      values: () => Object.fromEntries(own().map(([, { name, description }]) => [name, description])),
      live: {
        dump: own,
        restore: (objects) => objects.map(([path, object]: Json) => store.objects.set(path, object)),
        edit: (name, value) => store.edit(`gvc ${name}`, (object) => (object.description = value)),
      },
    };
  });
});

describeWithGitHub('GitHub', () => {
  itKeepsSamples('github', async () => {
    const { github, env } = await startGitHub();
    const { variables } = github.org;
    return {
      env,
      target: { type: 'github', org: 'acme' },
      resumes: true,
      entry: (name, value) => ({
        type: 'github.variable',
        spec: { name: name.toUpperCase(), value, visibility: 'all' },
      }),
      values: () => Object.fromEntries(Array.from(variables, ([name, { value }]) => [name.toLowerCase(), value])),
      live: {
        dump: () => ({ id: github.org.id, variables: [...variables] }),
        restore(stored) {
          Object.assign(github.org, { id: stored.id });
          for (const [name, variable] of stored.variables) variables.set(name, variable);
        },
        edit: (name, value) => (variables.get(name).value = value),
      },
    };
  });
});

describeWithTofu('Terraform', () => {
  const inline = 'variable "text" {}\nresource "terraform_data" "it" { input = var.text }\n';

  itKeepsSamples('terraform', () => ({
    env: offlineTofu(scratchFolder()),
    resumes: true,
    entry: (_, text) => ({ type: 'terraform.workspace', spec: { inline, values: { text } } }),
    async values(project) {
      const values: Record<string, string> = {};
      for (const { address } of (await project.json<Json>('state', 'list')).records) {
        await project.must('state', 'export', address, `${address}.tfstate`);
        values[address] = JSON.parse(
          project.read(`${address}.tfstate`),
        ).resources[0].instances[0].attributes.input.value;
      }
      return values;
    },
  }));

  it('keeps the JSON of the commands that need it', async () => {
    const [answers, project] = [
      new Answers(),
      new TofuProject().declare({ it: { spec: { inline, values: { text: 'one' } } } }),
    ];
    for (const line of ['apply --yes', 'state export it it.tfstate']) await answers.run(project, line);
    expectKept('json-on-terraform', { roots: answers.roots });
  });
});
