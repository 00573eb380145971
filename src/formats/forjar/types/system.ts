import { type Plain, UNKNOWN } from '../../../model/value.ts';
import { AS_ROOT, checkAbsolute, type Draft, listUnder, specOf, type Translation } from './translation.ts';

const PRESENCE = ['present', 'absent'];

export const packages: Translation = {
  states: [...PRESENCE, 'latest'],
  keys: ['provider', 'packages', 'version', 'source'],
  translate({ fields, state }) {
    fields.need('provider', 'packages');
    const provider = fields.choice('provider', ['apt', 'cargo', 'uv', 'brew']);
    const version = { key: 'version', value: state === 'latest' ? 'latest' : fields.get('version') };
    const names = fields.texts('packages');
    const drafts = (fields.list('packages') ?? []).map(
      (name, index): Draft => ({
        type: 'host.package',
        key: names[index],
        identity: ['name', 'manager'],
        declaredBy: names.length > 1 ? { key: 'packages', index } : undefined,
        ...specOf(fields, {
          name: { key: 'packages', value: name },
          manager: 'provider',
          ...(state !== 'absent' && { version, source: 'source' }),
          ...(provider === 'apt' && AS_ROOT),
        }),
      }),
    );
    return [...new Map(drafts.map((draft) => [draft.key, draft])).values()];
  },
};

export const service: Translation = {
  states: ['running', 'stopped', 'enabled', 'disabled'],
  keys: ['name', 'enabled', 'restart_on'],
  translate({ fields, state }) {
    fields.need('name');
    const isAboutBoot = state === 'enabled' || state === 'disabled';
    const writeEnabled = (enabled: Plain | undefined): Record<string, Plain | undefined> => ({
      ...(isAboutBoot && { state: enabled ? 'enabled' : 'disabled' }),
      ...((!isAboutBoot || fields.has('enabled')) && { enabled }),
    });
    const spec = specOf(fields, {
      name: 'name',
      running: {
        key: 'state',
        value: isAboutBoot ? undefined : state === 'running',
        write: (running) => ({ state: running ? 'running' : 'stopped' }),
      },
      enabled: { key: 'enabled', value: state !== 'disabled' && (fields.flag('enabled') ?? true), write: writeEnabled },
      onTrigger: { value: 'reload' },
    });
    return [{ type: 'host.service', identity: ['name'], restartsOn: ['triggers', 'restart_on'], ...spec }];
  },
};

export const cron: Translation = {
  states: PRESENCE,
  keys: ['name', 'schedule', 'command', 'owner'],
  translate({ fields, state }) {
    fields.need('name', ...(state === 'absent' ? [] : ['schedule', 'command']));
    const spec = specOf(fields, {
      name: 'name',
      user: { key: 'owner', value: fields.get('owner') ?? 'root' },
      ...(state !== 'absent' && { schedule: 'schedule', command: 'command' }),
      ...AS_ROOT,
    });
    return [{ type: 'host.cron', identity: ['name', 'user'], ...spec }];
  },
};

export const user: Translation = {
  states: PRESENCE,
  keys: ['name', 'uid', 'group', 'groups', 'shell', 'home', 'system_user', 'ssh_authorized_keys'],
  translate({ fields, state }) {
    fields.need('name');
    const own = {
      uid: { key: 'uid', value: fields.number('uid') },
      group: 'group',
      groups: listUnder(fields, 'groups'),
      createGroups: { value: fields.has('groups') || undefined },
      shell: 'shell',
      home: 'home',
      system: { key: 'system_user', value: fields.flag('system_user') || undefined },
    };
    const spec = specOf(fields, {
      name: 'name',
      ...(state === 'absent' ? { removeHome: { value: true } } : own),
      ...AS_ROOT,
    });
    const account = { type: 'host.user', identity: ['name'], ...spec };
    if (state === 'absent' || !fields.has('ssh_authorized_keys')) return [account];
    const keys = specOf(fields, { user: 'name', keys: listUnder(fields, 'ssh_authorized_keys'), ...AS_ROOT });
    return [account, { type: 'host.authorizedKeys', key: 'keys', declaredBy: { key: 'ssh_authorized_keys' }, ...keys }];
  },
};

export const mount: Translation = {
  states: ['mounted', 'unmounted', 'absent'],
  keys: ['path', 'source', 'fstype', 'options'],
  translate({ fields, state }) {
    fields.need('path', ...(state === 'mounted' ? ['source'] : []));
    checkAbsolute(fields, 'path');
    const own = {
      source: 'source',
      fstype: 'fstype',
      options: 'options',
      fstab: { value: state === 'unmounted' ? 'keep' : undefined },
      mounted: {
        key: 'state',
        value: state === 'mounted',
        write: (mounted: Plain | undefined) => ({ state: mounted ? 'mounted' : 'unmounted' }),
      },
    };
    return [{ type: 'host.mount', ...specOf(fields, { path: 'path', ...(state !== 'absent' && own) }) }];
  },
};

export const network: Translation = {
  states: PRESENCE,
  keys: ['port', 'protocol', 'action', 'from', 'name'],
  translate({ config, fields, state }) {
    fields.need('port');
    const port = fields.number('port');
    // forjar finds this out only from ufw, so configs in use have such rules.
    const obstacle =
      port === undefined || (port >= 1 && port <= 65_535)
        ? undefined
        : config.report.refuse(fields.entry.at('port'), 'invalid', '"port" must be from 1 to 65535', 'Correct it.');
    const spec = specOf(fields, {
      port: { key: 'port', value: obstacle || port === undefined ? UNKNOWN : port },
      protocol: {
        key: 'protocol',
        value: fields.choice('protocol', ['tcp', 'udp']) ?? fields.get('protocol') ?? 'tcp',
      },
      action: {
        key: 'action',
        value: fields.choice('action', ['allow', 'deny', 'reject']) ?? fields.get('action') ?? 'allow',
      },
      from: 'from',
      ...(state !== 'absent' && { comment: 'name' }),
      ...AS_ROOT,
    });
    return [{ type: 'host.firewall', identity: ['port', 'protocol', 'from'], ...spec, obstacle }];
  },
};
