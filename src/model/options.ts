import type { PlainMap } from './value.ts';

/** What a run says to the formats and platforms that ask for it. A saved plan keeps it. */
export interface RunOptions {
  /** The name of the stack that a template makes. */
  readonly stackName?: string | undefined;
  /** For a CDK app. */
  readonly cdkContext?: PlainMap | undefined;
  /** Of Control Plane manifests. For claims: an organisation to have a target for, though no claim names it yet. */
  readonly org?: string | undefined;
  /** Of Control Plane manifests. One that names another is an error. */
  readonly gvc?: string | undefined;
  /** Each is `Type:Property`. They may be left out of what is sent. */
  readonly allowUnsupportedProperties?: readonly string[] | undefined;
  /** They are tried, though they are not known to work. */
  readonly allowUnsupportedTypes?: readonly string[] | undefined;
  /** Each is `Type:Property`. A change to it replaces the object. */
  readonly replaceOn?: readonly string[] | undefined;
  /** What holds data may be replaced. */
  readonly forceStatefulRecreation?: boolean | undefined;
}
