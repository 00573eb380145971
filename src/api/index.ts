/** `import … from 'trueup'`. All that is exported here is promised. */
export type { Diagnostic, Origin } from '../model/diagnostic.ts';
export type {
  AppliedChangeDocument,
  ApplyDocument,
  CaptureDocument,
  ChangeDocument,
  FieldDocument,
  Finding,
  PlanDocument,
  StackDocument,
} from '../model/documents.ts';
export type { Action, Reason } from '../model/verdict.ts';
export { apply, capture, drift, load, plan } from './calls.ts';
export { TrueupError } from './error.ts';
export type {
  ApplyOptions,
  Approval,
  CaptureOptions,
  CaptureResult,
  DriftOptions,
  PlanOptions,
  RunEvent,
  StackOptions,
} from './types.ts';
