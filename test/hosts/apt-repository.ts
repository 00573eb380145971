import { onTestFinished } from 'vitest';
import { quote, quoteAll } from '../../src/platforms/host/command.ts';
import { onHost, unique } from './bed.ts';

export interface Deb {
  readonly name: string;
  /** `1.0` by default. */
  readonly version?: string;
  /** More fields, such as `Depends`, `Provides`, `Conflicts` or `Architecture` (`all` by default). */
  readonly control?: Readonly<Record<string, string>>;
  /** Content by absolute path. One that starts with `#!` is executable. */
  readonly files?: Readonly<Record<string, string>>;
  /** Likewise, for the files that dpkg treats as configuration. */
  readonly conffiles?: Readonly<Record<string, string>>;
  /** Shell code. */
  readonly scripts?: Readonly<Partial<Record<'preinst' | 'postinst' | 'prerm' | 'postrm', string>>>;
  /** Ships `NAME.service`, which only sleeps, and enables and starts it as Debian's daemons do. */
  readonly service?: boolean;
}

/** Small packages that are built on a bed host, and offered to its apt from a folder there. */
export class AptRepository {
  readonly #id = unique('repository-');
  readonly #names = new Set<string>();
  readonly #host: string;
  readonly folder = `/srv/${this.#id}`;

  constructor(host = 'host1') {
    this.#host = host;
  }

  /** A repository that is withdrawn when the running test ends. */
  static async offering(debs: readonly Deb[], host = 'host1') {
    const repository = new AptRepository(host);
    onTestFinished(() => repository.withdraw());
    await repository.add(debs);
    return repository;
  }

  /** The host's lists do not know of them until something refreshes those. */
  async add(debs: readonly Deb[]) {
    for (const { name } of debs) this.#names.add(name);
    await this.#sh(`
      mkdir -p ${this.folder}; cd ${this.folder}; touch Packages
      ${debs.map(buildScript).join('\n')}
      echo 'deb [trusted=yes] copy:${this.folder} ./' >/etc/apt/sources.list.d/${this.#id}.list`);
  }

  /** Purges its packages, whatever state they are in, and takes it off the host. */
  async withdraw() {
    await this.#sh(`
      known=
      for name in ${quoteAll(this.#names)}; do
        rm -f "/var/lib/dpkg/info/$name.prerm" "/var/lib/dpkg/info/$name.postrm" "/var/cache/apt/archives/$name"_*
        [ ! -e "/lib/systemd/system/$name.service" ] || systemctl disable --now "$name.service" || true
        known="$known$(dpkg-query -W -f '\${binary:Package} ' "$name" 2>/dev/null || true)"
      done
      [ -z "$known" ] || dpkg --purge --force-all $known
      rm -rf ${this.folder} /etc/apt/sources.list.d/${this.#id}.list /var/lib/apt/lists/*${this.#id}*`);
  }

  #sh(script: string) {
    return onHost('sh -e', { host: this.#host, input: Buffer.from(`{ ${script}\n} </dev/null`) });
  }
}

function buildScript(given: Deb): string {
  const { name, version = '1.0', control, files, conffiles = {}, scripts = {} } = given.service ? daemon(given) : given;
  const fields = {
    Package: name,
    Version: version,
    Architecture: 'all',
    Maintainer: 'trueup',
    Description: 'for a test',
    ...control,
  };
  const stanza = Object.entries(fields).map(([field, value]) => `${field}: ${value}\n`);
  const tree = {
    ...files,
    ...conffiles,
    '/DEBIAN/control': stanza.join(''),
    '/DEBIAN/conffiles': Object.keys(conffiles).reduce((list, path) => `${list}${path}\n`, ''),
    ...Object.fromEntries(
      Object.entries(scripts).map(([when, code]) => [`/DEBIAN/${when}`, `#!/bin/sh -e\n${code}\n`]),
    ),
  };
  const writes = Object.entries(tree).map(([path, content]) => {
    const mode = content.startsWith('#!') ? 755 : 644;
    return `printf %s ${quote(content)} | install -D -m ${mode} /dev/stdin ${quote(`tree${path}`)}`;
  });
  const file = `${unique('')}.deb`;
  return `${writes.join('\n')}
    dpkg-deb --build -Znone tree ${file} >/dev/null
    sum=$(sha256sum <${file})
    printf %s ${quote(stanza.join(''))} >>Packages
    printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' ${file} $(wc -c <${file}) \${sum%% *} >>Packages
    rm -r tree`;
}

function daemon(deb: Deb): Deb {
  const unit = `${deb.name}.service`;
  const text =
    '[Service]\nExecStart=/bin/sleep infinity\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n';
  return {
    ...deb,
    files: { [`/lib/systemd/system/${unit}`]: text, ...deb.files },
    scripts: {
      postinst: `systemctl daemon-reload; systemctl enable --now ${unit}`,
      prerm: `[ "$1" != remove ] || systemctl disable --now ${unit}`,
      ...deb.scripts,
    },
  };
}
