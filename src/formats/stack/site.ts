import { type Origin, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import { inlineBytes } from '../../support/yaml/binary.ts';
import type { Module } from './module.ts';
import { proposalOf } from './propose/candidates.ts';
import { changeField, changeFieldOnTarget } from './propose/field.ts';
import { removeInstance } from './propose/remove.ts';
import type { Instance, Resource } from './resources.ts';
import { contentKeys, type Spec } from './spec.ts';

/** Where one instance of a resource is written. */
export class StackSite implements Site {
  readonly #module: Module;
  readonly #resource: Resource;
  readonly #instance: Instance;
  readonly #spec: Spec;

  constructor(module: Module, resource: Resource, instance: Instance, spec: Spec) {
    this.#module = module;
    this.#resource = resource;
    this.#instance = instance;
    this.#spec = spec;
  }

  locate(path: FieldPath): Origin {
    const { file } = this.#module;
    const resource = this.#resource;
    const [section, key, ...rest] = path;
    if (section !== 'spec' || key === undefined) return file.locate([...resource.path, ...path]);
    const isContent = typeof key === 'string' && contentKeys(resource).includes(key);
    const field = [(isContent && this.#spec.contentFile?.key) || key, ...rest];
    const overridden = [...resource.path, 'overrides', this.#instance.target, ...field];
    return file.locate(file.at(overridden) === undefined ? [...resource.path, 'spec', ...field] : overridden);
  }

  async propose(request: EditRequest): Promise<Proposal> {
    const resource = this.#resource;
    const subject = this.#instance;
    const scope = { module: this.#module, resource, subject, spec: this.#spec, outputs: request.outputs };
    const perTarget = request.perTarget && resource.instances.some(({ target }) => target !== subject.target);
    const proposal = await proposalOf(async () => {
      if (request.kind === 'remove') return removeInstance(scope, perTarget);
      const live = request.value === undefined ? undefined : await inlineBytes(request.value);
      return (perTarget ? changeFieldOnTarget : changeField)(scope, request.path, live);
    });
    if (proposal.candidates.length > 0 || proposal.refusal !== undefined) return proposal;
    const origin = this.locate(request.kind === 'field' ? ['spec', ...request.path] : []);
    return { candidates: [], refusal: problem('there is no way to write the change here', 'Edit it by hand.', origin) };
  }
}
