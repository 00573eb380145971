/** The part of `trueup/stack`'s types that no schema gives. It names types that are generated beside it. */
export const CORE: string = `/** A value that trueup works out later. It may stand for a whole field, or inside a template literal. */
export interface Ref<T = any> {
  readonly '~trueup': T;
  /** A key of this map, or an item of this list. */
  at<K extends keyof T & (string | number)>(key: K): Ref<NonNullable<T[K]>>;
  /** Text that stands for the value in a longer string. */
  toString(): string;
}

export type In<T> = T | Ref<T>;
export type Json = string | number | boolean | null | Ref | readonly Json[] | Fields;
/** Only \`any\` lets in a value whose type is an interface. */
type Fields = { readonly [key: string]: any };
export type List<T> = readonly T[] | Ref<readonly unknown[]>;
export type Dictionary<T> = ([Fields] extends [T] ? Fields : { readonly [key: string]: T | undefined }) | Ref<object>;
type Text = In<string>;
type Count = In<number>;
type Flag = In<boolean>;
type Or<T> = T | Ref<object>;

export interface Target {
  readonly '~trueup': 'target';
}

/** What \`dependsOn\` and \`triggers\` take, besides addresses. */
export interface Declared {
  readonly '~trueup': 'declared';
}

export interface Resource<Outputs = AnyOutputs> extends Declared {
  readonly outputs: Outputs;
  /** One item of its \`forEach\`. */
  item(key: string | number): Resource<Outputs>;
  /** Its instance on one of several targets. */
  on(target: Target | string): Resource<Outputs>;
}

export interface Include extends Declared {
  readonly outputs: AnyOutputs;
}

export type AnyOutputs = { readonly [name: string]: Ref };
type Placement = Target | Text | List<Target | Text> | { readonly labels: Dictionary<Json> };
type Order = Declared | Text | List<Declared | Text>;

export interface Options<Spec = Dictionary<Json>> extends ResourceKeys {
  /** Per target name, a partial spec laid over the common one. Null removes a key. */
  readonly overrides?: { readonly [target: string]: Override<Spec> };
}
type Override<T> = T extends Ref | readonly unknown[] ? T : T extends object ? { readonly [K in keyof T]?: Override<T[K]> | null } : T;

export type Constructor<Spec, Outputs> = (id: string, spec: Spec, options?: Options<Spec>) => Resource<Outputs>;

/** Any type, by its name, with a spec that is checked when the stack loads. */
export function resource(type: string, id: string, spec?: Dictionary<Json>, options?: Options): Resource;
/** Another file or folder, in any format. */
export function include(id: string, entry: IncludeKeys): Include;
/** Declares params with their defaults. One that is null must be given. */
export function params<T extends Fields>(defaults: T): { readonly [K in keyof T]: ParamRef<T[K]> };
type ParamRef<T> = [T] extends [null] ? Ref : [T] extends [Ref] ? T : [T] extends [boolean] ? Ref<boolean> : Ref<T>;
/** Declares values that are never shown or stored in clear. The program does not see them. */
export function secrets<Name extends string>(sources: Record<Name, SecretSource>): Record<Name, Ref<string>>;
/** Declares the places where resources live. */
export function targets<Name extends string>(settings: Record<Name, TargetSettings>): Record<Name, Target>;
/** Values for "trueup output", or for the file that includes this one. */
export function outputs(values: Fields): void;
/** The other top-level keys of a stack file. */
export function stack(settings: StackSettings): void;
/** A CEL expression, without the braces around it. A reference may stand in it. */
export function expression<T = any>(cel: string): Ref<T>;
/** The item of a resource that has \`forEach\`. */
export const each: { readonly key: Ref; readonly value: Ref };`;
