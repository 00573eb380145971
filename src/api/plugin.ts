/** `import type … from 'trueup/plugin'`: the contracts. What a plug-in needs at run time comes in its `Toolkit`. */
export type { Address } from '../model/address.ts';
export type { Bytes, Content } from '../model/bytes.ts';
export type { Context, SourceFiles } from '../model/context.ts';
export type { Diagnostic, Origin } from '../model/diagnostic.ts';
export type { FieldPath } from '../model/field-path.ts';
export type {
  Declaration,
  Edit,
  EditRequest,
  Format,
  LoadRequest,
  Proposal,
  Site,
  Source,
  TargetDeclaration,
} from '../model/format.ts';
export type { Need } from '../model/need.ts';
export type {
  Connection,
  Inquiry,
  Platform,
  Sighting,
  Target,
  Watch,
  WatchedObject,
  Watching,
  WatchListener,
} from '../model/platform.ts';
export type { Contribution, Plugin, Toolkit } from '../model/plugin.ts';
export type {
  Absent,
  CreateRequest,
  DeleteRequest,
  FieldTraits,
  Handle,
  NotObserved,
  ObjectType,
  Observation,
  Operation,
  Present,
  Probe,
  Ran,
  ReadRequest,
  ResourceType,
  Setting,
  TaskType,
  UpdateRequest,
  Written,
} from '../model/resource-type.ts';
export type { Deferred, Plain, PlainMap, Secret, Value, ValueMap } from '../model/value.ts';
