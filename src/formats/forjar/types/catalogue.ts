import { member } from '../../../model/value.ts';
import type { Entry } from '../entry.ts';
import { choose, type Report } from '../report.ts';
import { LIFECYCLE, RESOURCE, STAGE } from '../shapes.ts';
import { file } from './file.ts';
import { build, docker, githubRelease, model } from './software.ts';
import { cron, mount, network, packages, service, user } from './system.ts';
import { task } from './task.ts';
import type { Translation } from './translation.ts';

const TRANSLATIONS: Readonly<Record<string, Translation>> = {
  file,
  package: packages,
  task,
  network,
  cron,
  service,
  user,
  mount,
  docker,
  github_release: githubRelease,
  model,
  build,
};

/** forjar has these, and trueup has nothing like them. */
const REFUSED_TYPES = [
  'gpu',
  'pepita',
  'wasm_bundle',
  'image',
  'overlay_interface',
  'disk_budget',
  'backup_sync',
  'nas_archive',
  'cloud_instance',
  's3_bucket',
  'github_runner',
  'ec2_spot_seat',
  'bootable_media',
];

const PLACING = [
  'type',
  'name',
  'machine',
  'depends_on',
  'tags',
  'resource_group',
  'arch',
  'when',
  'count',
  'for_each',
];
const COMMON = ['state', 'triggers', 'lifecycle', 'pre_apply', 'post_apply', 'sudo', 'sensitive', 'phony'];
const RECIPE_KEYS = [...PLACING, 'recipe', 'inputs'];

export function translationOf(entry: Entry): Translation | undefined {
  return member(TRANSLATIONS, entry.at('type').text ?? '');
}

/** The keys whose templates are filled in. `when` waits for a machine. */
export function keysOf(entry: Entry): string[] {
  const own = translationOf(entry)?.keys ?? entry.members.map(({ name }) => name);
  return [...new Set([...PLACING, ...COMMON, ...own])].filter((key) => key !== 'when');
}

/** Reports all that is wrong with a resource as it is written, and tells whether it can be read. */
export function checkResource(entry: Entry, report: Report): boolean {
  const type = entry.at('type').text ?? '';
  const subject = `resource "${entry.name}"`;
  const options = { takesTemplates: true };
  const isRefused = REFUSED_TYPES.includes(type);
  // The keys of the types that are refused are not all known, and do not matter.
  const others = isRefused && Object.fromEntries(entry.members.map(({ name }) => [name, 'any'] as const));
  const checks = [
    report.check(entry, others ? { ...RESOURCE, keys: { ...others, ...RESOURCE.keys } } : RESOURCE, subject, options),
    report.check(entry.at('lifecycle'), LIFECYCLE, '"lifecycle"', options),
    ...entry.at('stages').items.map((stage) => report.check(stage, STAGE, 'a stage', options)),
  ];
  if (isRefused || type === '') return !checks.includes(false);

  const translation = translationOf(entry);
  if (translation === undefined && type !== 'recipe') {
    const known = [...Object.keys(TRANSLATIONS), 'recipe'];
    const hint = choose(type, [...known, ...REFUSED_TYPES], `Use one of: ${known.join(', ')}.`);
    report.error(entry.at('type'), `there is no type "${type}"`, hint);
    return false;
  }
  const used = translation ? [...PLACING, ...COMMON, ...translation.keys] : RECIPE_KEYS;
  for (const field of entry.members) {
    if (!field.isSet || field.written === false || used.includes(field.name)) continue;
    if (!Object.hasOwn(RESOURCE.keys, field.name)) continue;
    report.warn(field, `"${field.name}" has no effect on a resource of type ${type}`, 'Remove it.');
  }
  return !checks.includes(false);
}
