import { type Origin, problem } from '../../model/diagnostic.ts';
import type { FieldPath } from '../../model/field-path.ts';
import type { EditRequest, Proposal, Site } from '../../model/format.ts';
import type { Module } from './module.ts';
import type { Instance } from './instances.ts';
import type { Resource } from './resources.ts';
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
    const proposal = await this.#propose(request);
    if (!this.#module.file.isProgram) return proposal;
    const { adviceFor } = await import('./typed/edit.ts');
    return { ...proposal, advice: adviceFor(request, this.#spec.value) };
  }

  async #propose(request: EditRequest): Promise<Proposal> {
    const { propose } = await import('./propose/propose.ts');
    const { outputs } = request;
    const scope = {
      module: this.#module,
      resource: this.#resource,
      subject: this.#instance,
      spec: this.#spec,
      outputs,
    };
    const proposal = await propose(scope, request);
    if (proposal.candidates.length > 0 || proposal.refusal !== undefined) return proposal;
    const origin = this.locate(request.kind === 'field' ? ['spec', ...request.path] : []);
    return { candidates: [], refusal: problem('there is no way to write the change here', 'Edit it by hand.', origin) };
  }
}
