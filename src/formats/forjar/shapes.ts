import { SEVERITIES } from '../../model/rule.ts';

/** What a key holds. A list of words is the choice that it has. */
export type Kind = 'text' | 'flag' | 'number' | 'texts' | 'map' | 'list' | 'any' | readonly string[];

export interface Shape {
  readonly keys: Readonly<Record<string, Kind>>;
  readonly required: readonly string[];
}

/** Each kind's keys are given in one text, with spaces between them. A `!` after a key makes it required. */
function shape(byKind: Partial<Record<Kind & string, string>>, choices: Record<string, readonly string[]> = {}): Shape {
  const marked = [
    ...Object.entries(byKind).flatMap(([kind, keys = '']) =>
      keys.split(/\s+/).map((key) => [key, kind as Kind] as const),
    ),
    ...Object.entries(choices),
  ];
  return {
    keys: Object.fromEntries(marked.map(([key, kind]) => [key.replace('!', ''), kind])),
    required: marked.filter(([key]) => key.endsWith('!')).map(([key]) => key.slice(0, -1)),
  };
}

export const ARCHITECTURES: readonly string[] = ['x86_64', 'aarch64', 'armv7l', 'riscv64', 's390x', 'ppc64le'];

/** The keys of a resource that name others. */
export const LINK_KEYS = ['depends_on', 'triggers', 'restart_on'] as const;

export const CONFIG: Shape = shape({
  text: 'version! name! description',
  map: 'machines resources params policy outputs data checks secrets environments',
  list: 'policies moved',
  texts: 'includes',
  any: 'dist',
});

export const INCLUDED_CONFIG: Shape = { keys: CONFIG.keys, required: [] };

export const MACHINE: Shape = shape({
  text: 'hostname! addr! user ssh_key arch transport',
  texts: 'roles allowed_operators',
  number: 'cost',
  any: 'container pepita',
});

export const RESOURCE: Shape = shape({
  text: `type! state resource_group when pre_apply post_apply name path content source target owner group mode provider
    version command working_dir completion_check task_mode port protocol action from schedule shell home fstype options
    recipe image restart repo binary tag asset_pattern install_dir format quantization checksum cache_dir build_machine`,
  texts: `machine depends_on tags arch for_each triggers packages task_inputs output_artifacts restart_on groups
    ssh_authorized_keys ports environment volumes`,
  flag: 'sudo phony sensitive enabled system_user cache',
  number: 'count timeout uid',
  map: 'lifecycle inputs',
  list: 'stages',
  any: `quality_gate health_check restart_policy restart_delay gpu_device gather scatter ambient_inputs
    output_equivalence driver_version gpu_backend cuda_version rocm_version devices persistence_mode compute_mode
    gpu_memory_limit_mb chroot_dir namespace_uid namespace_gid seccomp netns cpuset memory_limit overlay_lower
    overlay_upper overlay_work overlay_merged`,
});

export const LIFECYCLE: Shape = shape({ flag: 'prevent_destroy create_before_destroy', texts: 'ignore_drift' });
export const STAGE: Shape = shape({ text: 'name command', texts: 'inputs outputs', flag: 'gate' });

export const POLICY: Shape = shape(
  {
    flag: 'tripwire lock_file parallel_machines parallel_resources',
    number: 'serial max_fail_percentage ssh_retries convergence_budget snapshot_generations',
    text: 'pre_apply post_apply security_gate',
    texts: 'deny_paths',
    map: 'notify',
    any: 'logs',
  },
  { failure: ['stop_on_first', 'continue_independent'] },
);

export const NOTIFY: Shape = shape({ text: 'on_success on_failure on_drift' });
export const CHECK: Shape = shape({ text: 'machine command! description', number: 'expect_exit' });
export const OUTPUT: Shape = shape({ text: 'value! description' });
export const MOVE: Shape = shape({ text: 'from! to!' });
export const ENVIRONMENT: Shape = shape({ text: 'description', map: 'params machines', any: 'promotion' });
export const MACHINE_OVERRIDE: Shape = shape({ text: 'addr' });

export const RULE: Shape = shape(
  {
    text: 'message! id resource_type tag field condition_field condition_value remediation',
    number: 'min_count max_count',
    any: 'compliance',
  },
  { 'type!': ['require', 'deny', 'warn', 'assert', 'limit'], severity: SEVERITIES },
);

export const DATA: Shape = shape(
  { text: 'value default state_dir config max_staleness', texts: 'outputs' },
  { 'type!': ['file', 'command', 'dns', 'forjar-state'] },
);

export const SECRETS: Shape = shape(
  { text: 'path file', flag: 'ephemeral' },
  { provider: ['env', 'file', 'sops', 'op', 'age'] },
);

export const RECIPE_FILE: Shape = shape({ map: 'recipe! resources' });
export const RECIPE: Shape = shape({ text: 'name! version description', map: 'inputs', any: 'requires' });
export const INPUT: Shape = shape(
  { text: 'default description min max', texts: 'choices' },
  { 'type!': ['string', 'int', 'bool', 'path', 'enum'] },
);
