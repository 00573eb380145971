/** Jobs that keep a whole host's worth of resources, on the disposable hosts of `test/beds/with-hosts`. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ANSIBLE_INVENTORY, installAnsible } from '../scripts/ansible.js';
import { configFiles, folderWith } from './files.js';
import { check, execute, once, timed } from './measure.js';
import { HOST_BED } from './ssh.js';
import { APPLY, PLAN } from './trueup.js';

const sshConfig = process.env.HOSTS_SSH_CONFIG;
const ssh = (host, script) => ['ssh', '-n', '-F', sshConfig, host, script];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const PACKAGES = 'cron curl dbus locales nftables openssh-server procps python3 sudo ufw unzip xz-utils'.split(' ');
const UNIT = '[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n';

/** Each is a type and a spec, and then the module of ansible-core and the arguments that mean the same. */
const file = (path, content) => [
  'file',
  { path, content, mode: '0644' },
  'copy',
  { dest: path, content, mode: '0644' },
];
const RESOURCES = [
  ...PACKAGES.map((name) => ['package', { name }, 'apt', { name }]),
  ...times(5, (n) => ['group', { name: `team${n}` }, 'group', { name: `team${n}` }]),
  ...times(5, (n) => {
    const user = { name: `app${n}`, groups: [`team${n}`], shell: '/bin/sh' };
    return ['user', user, 'user', user];
  }),
  ...times(20, (n) => {
    const folder = { path: `/srv/mixed/${n}`, owner: `app${n % 5}`, mode: '0750' };
    return ['directory', folder, 'file', { ...folder, state: 'directory' }];
  }),
  ...configFiles(108).map(({ name, content }, n) => file(`/srv/mixed/${n % 20}/${name}`, content)),
  ...times(10, (n) => {
    const [path, target] = [`/srv/mixed/current-${n}`, `/srv/mixed/${n}`];
    return ['symlink', { path, target }, 'file', { path, src: target, state: 'link' }];
  }),
  ...times(10, (n) => file(`/etc/systemd/system/app${n}.service`, UNIT)),
  ...times(10, (n) => {
    const unit = { name: `app${n}`, enabled: true };
    return ['service', { ...unit, running: true }, 'systemd_service', { ...unit, state: 'started' }];
  }),
  ...times(10, (n) => {
    const [job, command] = [{ name: `job${n}`, user: `app${n % 5}` }, `/bin/true ${n}`];
    return [
      'cron',
      { ...job, schedule: '@yearly', command },
      'cron',
      { ...job, special_time: 'yearly', job: `${command} too` },
    ];
  }),
  ...times(10, (n) => {
    const line = { path: '/etc/services', line: `app${n} ${20_000 + n}/tcp` };
    return ['line', line, 'lineinfile', line];
  }),
];

export const HOST_BED_AND_ANSIBLE = {
  name: `${HOST_BED.name}, and ansible-core`,
  hosts: 1,
  install: () => HOST_BED.install() && installAnsible(),
};

export const TEN_HOSTS = { ...HOST_BED, hosts: 10 };

function stackOn(hosts) {
  return once(() => {
    check(RESOURCES.length === 200, `the stack has ${RESOURCES.length} resources`);
    const targets = Object.fromEntries(hosts.map((address) => [address, { type: 'host', sshConfig }]));
    const entries = RESOURCES.map(
      ([type, spec], n) =>
        `  ${type}-${n}:\n    type: host.${type}\n    target: [${hosts}]\n    spec: ${JSON.stringify(spec)}\n`,
    );
    const cwd = folderWith(
      'trueup.yaml',
      `version: 1\ntargets: ${JSON.stringify(targets)}\nresources:\n${entries.join('')}`,
    );
    execute(APPLY, { cwd });
    // A plan that did not read the hosts would be empty too.
    execute(ssh(hosts.at(-1), 'systemctl stop app9'));
    execute(PLAN, { cwd, expectedStatus: 2 });
    execute(APPLY, { cwd });
    return cwd;
  });
}

const TEN = times(10, (n) => `host${n + 1}`);
const [onOne, onTen] = [stackOn(['host1']), stackOn(TEN)];

export const planOfOne = () => timed(PLAN, { cwd: onOne() });
export const planOfTen = () => timed(PLAN, { cwd: onTen() });
export const bareLogin = () => timed(ssh('host1', 'true'));

export function tenLoginsAndOnePlan() {
  const script = 'config=$1; shift; printf "%s\\n" "$@" | xargs -P 10 -I {} ssh -n -F "$config" {} true';
  const [logins, plan] = [timed(['sh', '-c', script, 'sh', sshConfig, ...TEN]), planOfOne()];
  return { seconds: logins.seconds + plan.seconds, megabytes: plan.megabytes };
}

const ANSIBLE_SETTINGS = `[defaults]
interpreter_python = /usr/bin/python3
local_tmp = tmp
[ssh_connection]
pipelining = true
control_path_dir = sockets
ssh_args = -F ${sshConfig} -o ControlMaster=auto -o ControlPersist=10s
`;

export function ansibleRun() {
  onOne();
  const cwd = folderWith('ansible.cfg', ANSIBLE_SETTINGS);
  const playing = (resources) => {
    const tasks = resources.map(([, , module, args]) => ({ [`ansible.builtin.${module}`]: args }));
    writeFileSync(join(cwd, 'play.json'), JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]));
    return [join(ANSIBLE_INVENTORY, '../ansible-playbook'), '-i', 'host1,', 'play.json'];
  };
  const options = { cwd, env: { ...process.env, LC_ALL: 'C.UTF-8', ANSIBLE_HOME: cwd } };
  // It knows its cron jobs by a mark of its own, so it keeps its own copies.
  execute(playing(RESOURCES.filter(([type]) => type === 'cron')), options);
  const sample = timed(playing(RESOURCES), options);
  check(/ok=200 +changed=0 /.test(sample.output), 'Ansible did not find all 200 as they should be');
  return sample;
}
