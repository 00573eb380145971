/** The credentials that a source has outside its resources: in params, parameters and targets. */
import type { SourceFiles } from '../model/context.ts';
import type { Origin } from '../model/diagnostic.ts';
import { type FieldPath, formatPath } from '../model/field-path.ts';
import type { TargetDeclaration } from '../model/format.ts';
import { mapValues, type Plain } from '../model/value.ts';
import { isStandIn } from '../support/lint/credential-signs.ts';
import { literalCredentials } from '../support/lint/credentials.ts';
import { mapAt } from '../support/pick.ts';
import { YamlFile } from '../support/yaml/document.ts';
import type { YamlOptions } from '../support/yaml/options.ts';
import { readYaml } from '../support/yaml/read.ts';

export interface Input {
  /** Such as `params.password`. */
  readonly label: string;
  readonly path: FieldPath;
  locate(path: FieldPath): Origin;
}

const HAS_INPUTS = /^[\s{"']{0,8}(?:params|Parameters)["']?\s*:|[{,]\s?"(?:params|Parameters)"\s*:/m;
/** The file has been loaded, so whatever it has is allowed there. */
const LENIENT: YamlOptions = { looseIndentation: true, lastKeyWins: true, localTag: () => null };

const isLiteral = (value: unknown): boolean => typeof value === 'string' && !isStandIn(value);

export async function credentialsInParams(file: string, files: SourceFiles): Promise<Input[]> {
  const text = /\.(?:ya?ml|json|template)$/i.test(file) ? await files.text(file).catch(() => '') : '';
  if (!HAS_INPUTS.test(text)) return [];
  const top = mapAt(readYaml(file, text, LENIENT).documents[0]);
  const parameters = mapAt(top.Parameters);
  const isHidden = (entry: Plain): boolean => [true, 'true', 'True'].includes(mapAt(entry).NoEcho as string);
  const inputs = {
    params: mapAt(top.params),
    environments: mapValues(mapAt(top.environments), (each) => ({ params: mapAt(each, 'params') })),
    Parameters: mapValues(parameters, (each) => ({ Default: isHidden(each) ? null : (mapAt(each).Default ?? null) })),
  };
  const hidden = Object.entries(parameters).filter(([, each]) => isHidden(each) && isLiteral(mapAt(each).Default));
  const yaml = new YamlFile(file, text, LENIENT);
  return [
    ...literalCredentials(inputs).map(({ path }) => path),
    ...hidden.map(([name]) => ['Parameters', name, 'Default']),
  ].map((path) => ({ label: formatPath(path), path, locate: (at) => yaml.locate(at) }));
}

/** `secretSettings` hold a credential whatever they look like. */
export function credentialsInTarget(target: TargetDeclaration, secretSettings: readonly string[] = []): Input[] {
  const { name, settings } = target;
  const paths = [
    ...secretSettings.filter((key) => isLiteral(settings[key])).map((key) => [key]),
    ...literalCredentials(settings).map(({ path }) => path),
  ];
  return paths.map((path) => ({ label: formatPath(['targets', name]), path, locate: (at) => target.locate(at) }));
}
