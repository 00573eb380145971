import type { ZodType } from 'zod';
import { type Diagnostic, warning } from '../../../model/diagnostic.ts';
import type { Plain } from '../../../model/value.ts';
import { schemaProblems } from '../../../support/schema-problems.ts';
import { VAULTED } from './data-file.ts';
import type { Variable, Variables } from './groups.ts';
import type { Refusal } from './host.ts';
import { isJinja } from './labels.ts';
import { readSshArguments } from './ssh-arguments.ts';

/** Of the names for one setting, the first that is set wins, as in Ansible. */
const SSH_SETTINGS = {
  address: ['ansible_ssh_host', 'ansible_host'],
  port: ['ansible_ssh_port', 'ansible_port'],
  user: ['ansible_ssh_user', 'ansible_user'],
  identityFile: ['ansible_ssh_private_key_file', 'ansible_private_key_file'],
};
const SSH_ARGUMENTS = ['ansible_ssh_args', 'ansible_ssh_common_args', 'ansible_ssh_extra_args'];
const HOST_KEY_CHECKING = ['ansible_ssh_host_key_checking', 'ansible_host_key_checking'];

const USE_A_KEY = 'Log in with a key file or an agent.';
const USE_CONFIG = 'Say it in your SSH configuration.';
const USE_SUDO = 'trueup becomes root, through a sudo that asks for no password.';
const KEYS_ARE_CHECKED = 'Keep the key of each host in the known_hosts file that your SSH configuration names.';

/** Variables that have no setting, with the values that do no harm. */
interface Unsupported {
  readonly names: RegExp;
  readonly harmless?: RegExp;
  readonly setting: string;
  readonly hint: string;
}

const UNSUPPORTED_LOGINS: readonly Unsupported[] = [
  {
    names: /^ansible_(?:ssh_)?(?:pass|password|private_key(?:_passphrase)?)$/,
    setting: 'identityFile',
    hint: USE_A_KEY,
  },
  { names: /^ansible_ssh_(?:executable|pkcs11_provider)$/, harmless: /^ssh$/, setting: 'sshConfig', hint: USE_CONFIG },
];
const UNSUPPORTED_ELEVATIONS: readonly Unsupported[] = [
  { names: /^ansible_(?:become|sudo|su)_(?:pass|password|flags)$/, setting: 'sudo', hint: USE_SUDO },
  { names: /^ansible_(?:become|sudo)_user$/, harmless: /^root$/, setting: 'sudo', hint: USE_SUDO },
  { names: /^ansible_(?:become|sudo)_(?:method|exe)$/, harmless: /(?:^|[./])sudo$/, setting: 'sudo', hint: USE_SUDO },
  { names: /^ansible_su$/, harmless: /^(?:false|no)$/i, setting: 'sudo', hint: USE_SUDO },
];

const YES = /^(?:y|yes|on|1|true|t)$/i;
const NO = /^(?:n|no|off|0|false|f)$/i;

/** What Ansible's connection variables come to for one host. */
export class ConnectionVariables {
  /** Each with the variable that gave it. */
  readonly settings: Map<string, Variable> = new Map();
  readonly refusals: Refusal[] = [];
  readonly warnings: Diagnostic[] = [];
  readonly #variables: Variables;
  readonly #schema: ZodType;

  /** `schema` is that of a host target. */
  constructor(variables: Variables, schema: ZodType) {
    this.#variables = variables;
    this.#schema = schema;
    this.#readConnection();
    if (!this.settings.has('connection')) this.#readLogin();
    const become = this.#first(['ansible_become', 'ansible_sudo'], 'sudo');
    if (become) this.#set('sudo', YES.test(become.text) || (NO.test(become.text) ? false : become.text), become);
    this.#refuseAmong(UNSUPPORTED_ELEVATIONS);
  }

  #readConnection(): void {
    const found = this.#first(['ansible_connection'], 'connection');
    const kind = found?.text.replace(/^ansible\.(?:builtin|legacy)\./, '');
    if (found === undefined || /^(?:ssh|smart|paramiko(?:_ssh)?)$/.test(kind ?? '')) return;
    if (kind === 'local') this.#set('connection', kind, found);
    else this.#refuse('connection', found, 'is neither ssh nor local', 'trueup has no other way to reach a host.');
  }

  #readLogin(): void {
    for (const [setting, names] of Object.entries(SSH_SETTINGS)) {
      const found = this.#first(names, setting);
      if (found) this.#set(setting, found.text, found);
    }
    for (const name of SSH_ARGUMENTS) {
      const found = this.#first([name], 'sshConfig');
      if (found === undefined) continue;
      const { settings, overruled, refused } = readSshArguments(found.text);
      for (const [setting, value] of settings) this.#set(setting, value, found);
      for (const option of overruled) this.#overrule(`${option} in ${name}`, found);
      if (refused !== undefined) this.#refuse('sshConfig', found, `has ${refused}, which is not supported`, USE_CONFIG);
    }
    for (const name of HOST_KEY_CHECKING) {
      const variable = this.#variables.get(name);
      if (variable && typeof variable.value !== 'object' && NO.test(String(variable.value)))
        this.#overrule(name, variable);
    }
    this.#refuseAmong(UNSUPPORTED_LOGINS);
  }

  /** The first of these variables that is set, unless its value cannot be known. */
  #first(names: readonly string[], setting: string): Found | undefined {
    for (const name of names) {
      const { value = null, locate } = this.#variables.get(name) ?? {};
      if (value === null || value === '' || locate === undefined) continue;
      const plain = typeof value === 'object' || isJinja(value) ? undefined : String(value);
      if (plain !== undefined) return { name, text: plain, locate };
      const what = value === VAULTED ? 'is encrypted' : isJinja(value) ? 'is a Jinja template' : 'is not text';
      this.#refuse(setting, { name, locate }, what, 'Write the value out.');
      break;
    }
    return undefined;
  }

  #set(setting: string, given: Plain, found: Found): void {
    const value = setting === 'port' && typeof given === 'string' && /^\d+$/.test(given) ? Number(given) : given;
    const [flaw] = schemaProblems(this.#schema, { [setting]: value }, 'a host');
    const earlier = this.settings.get(setting)?.value ?? value;
    if (flaw !== undefined) this.#refuse(setting, found, `does not fit: ${flaw.message}`, 'Correct the value.');
    else if (earlier !== value) this.#refuse(setting, found, `gives a second "${setting}"`, 'Keep one of the two.');
    else this.settings.set(setting, { value, locate: found.locate });
  }

  #refuseAmong(unsupported: readonly Unsupported[]): void {
    for (const [name, { value, locate }] of this.#variables) {
      const entry = name.startsWith('ansible_') ? unsupported.find(({ names }) => names.test(name)) : undefined;
      if (entry === undefined || value === null || value === '') continue;
      if (typeof value !== 'object' && entry.harmless?.test(String(value))) continue;
      this.#refuse(entry.setting, { name, locate }, 'is not supported', entry.hint);
    }
  }

  #refuse(setting: string, { name, locate }: Omit<Found, 'text'>, why: string, advice: string): void {
    const hint = `${advice} Then remove the variable, or give the host "${setting}" under "targets".`;
    this.refusals.push({ setting, message: `${name} ${why}`, hint, locate });
  }

  #overrule(what: string, { locate }: Pick<Variable, 'locate'>): void {
    this.warnings.push(warning(`${what} is passed over: host keys are always checked`, KEYS_ARE_CHECKED, locate()));
  }
}

interface Found extends Pick<Variable, 'locate'> {
  readonly name: string;
  readonly text: string;
}
