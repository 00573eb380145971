import type { FieldPath } from '../../model/field-path.ts';
import type { Module } from './module.ts';

export function environmentPath({ request }: Module): FieldPath {
  return ['environments', request.environment ?? '', 'targets'];
}

/** Where the file declares a target: at the top, in the chosen environment, or both. */
export function layersOf(module: Module, name: string): FieldPath[] {
  const paths = [
    ['targets', name],
    [...environmentPath(module), name],
  ];
  return paths.filter((path) => module.file.at(path) !== undefined);
}
