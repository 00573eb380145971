/** Callers may have no type checker, and a misspelt `only` must not apply everything. */
import * as z from 'zod';
import { problem } from '../model/diagnostic.ts';
import { ON_DRIFT, ON_REMOVE, POLICIES } from '../model/lifecycle.ts';
import type { RunOptions } from '../model/options.ts';
import type { Value } from '../model/value.ts';
import { schemaProblems } from '../support/schema-problems.ts';
import { TrueupError } from './error.ts';
import type { ApplyOptions, CaptureOptions, DriftOptions, PlanOptions, StackOptions } from './types.ts';

/** It has every key of the options, so that the two cannot part. */
type Shape<Options> = Readonly<Record<keyof Options, z.ZodType>>;

const text = z.string().min(1);
const texts = z.array(text);
const flag = z.boolean();
const prefer = z.enum(['source', 'live']);
const approve = z.custom(
  (value) => ['boolean', 'function'].includes(typeof value),
  'must be true, false or a function',
);

const RUN: Shape<RunOptions> = {
  stackName: text,
  cdkContext: z.record(z.string(), z.unknown()),
  org: text,
  gvc: text,
  allowUnsupportedProperties: texts,
  allowUnsupportedTypes: texts,
  replaceOn: texts,
  forceStatefulRecreation: flag,
};

const STACK: Shape<StackOptions> = {
  ...RUN,
  directory: text,
  file: text,
  format: text,
  environment: text,
  state: text,
  params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  variables: z.custom((value) => typeof value === 'object' && value !== null, 'must be an object'),
  onDrift: z.enum(ON_DRIFT),
  onRemove: z.enum(ON_REMOVE),
  policy: z.enum(POLICIES),
  only: texts.min(1),
  exclude: texts,
  tags: texts.min(1),
  targets: texts.min(1),
  parallel: z.int().min(1),
  signal: z.custom((value) => value instanceof AbortSignal, 'must be an AbortSignal'),
  onEvent: z.custom((value) => typeof value === 'function', 'must be a function'),
};

const DRIFT: Shape<DriftOptions> = { ...STACK, baseline: text, retarget: flag, owned: flag };
const CHOICES = { destroy: flag, prefer, allowDelete: flag, adopt: flag, retarget: flag, owned: flag };
const PLAN: Shape<PlanOptions> = { ...DRIFT, ...CHOICES, offline: flag };
const APPLY: Shape<ApplyOptions> = {
  ...STACK,
  ...CHOICES,
  approve,
  allowStale: flag,
  wait: flag,
  timeoutMs: z.int32().min(1),
};
const CAPTURE: Shape<CaptureOptions> = {
  ...DRIFT,
  approve,
  allowStale: flag,
  dryRun: flag,
  prefer,
  prune: flag,
  from: text,
  perTarget: flag,
  fromHistory: z.int().min(1),
  allEnvironments: flag,
  allowSensitive: flag,
  allowOverride: flag,
};

const SHAPES = { load: STACK, drift: DRIFT, plan: PLAN, apply: APPLY, capture: CAPTURE };
export type CallName = 'load' | 'drift' | 'plan' | 'apply' | 'capture';

const CONFLICTS = [
  ['from', 'perTarget'],
  ['fromHistory', 'baseline'],
  ['fromHistory', 'prune'],
  ['fromHistory', 'prefer'],
] as const;

export function checkOptions(name: CallName, options: unknown): void {
  const schema = z.strictObject(SHAPES[name]).partial();
  const problems = schemaProblems(schema, options as Value, `the argument of ${name}()`);
  if (problems.length > 0) throw new TrueupError(problems.map(({ message, hint }) => problem(message, hint)));

  const given = options as Readonly<Record<string, unknown>>;
  const writes = name === 'apply' || (name === 'capture' && !given.dryRun);
  if (writes && given.approve === undefined)
    throw new TrueupError([problem(`${name}() needs "approve"`, 'Give true, or a function that decides.')]);
  const conflict = CONFLICTS.find((keys) => keys.every((key) => given[key]));
  if (conflict) throw new TrueupError([problem(`"${conflict[0]}" cannot go with "${conflict[1]}"`, 'Leave one out.')]);
}

export function runOptionsIn(options: RunOptions): RunOptions {
  return Object.fromEntries(Object.entries(options).filter(([key]) => Object.hasOwn(RUN, key)));
}
