import { resolve } from 'node:path';
import type { Aws } from '../client/aws.ts';
import { isRefusal, unlessMissing } from '../client/errors.ts';
import type { Call, Provider } from '../provider.ts';
import { type AssetSource, printedBy } from './file-asset.ts';
import { ownName } from './storage.ts';
import { ownSchema } from './types.ts';

type Asset = { readonly Repository: string; readonly Tag: string };
type Pairs = Readonly<Record<string, string>>;

interface Cache {
  readonly type: string;
  readonly params?: Pairs;
}

interface ImageSource extends AssetSource {
  readonly directory?: string;
  readonly dockerFile?: string;
  readonly dockerBuildTarget?: string;
  readonly dockerBuildArgs?: Pairs;
  readonly dockerBuildContexts?: Pairs;
  readonly dockerBuildSecrets?: Pairs;
  readonly dockerBuildSsh?: string;
  readonly dockerOutputs?: readonly string[];
  readonly networkMode?: string;
  readonly platform?: string;
  readonly cacheFrom?: readonly Cache[];
  readonly cacheTo?: Cache;
  readonly cacheDisabled?: boolean;
}

function buildFlags(source: ImageSource): string[] {
  const pairs = (map: Pairs = {}): string[] => Object.entries(map).map(([key, value]) => `${key}=${value}`);
  const cache = ({ type, params }: Cache): string => [`type=${type}`, ...pairs(params)].join();
  const flags = {
    file: source.dockerFile,
    target: source.dockerBuildTarget,
    'build-arg': pairs(source.dockerBuildArgs),
    'build-context': pairs(source.dockerBuildContexts),
    secret: Object.entries(source.dockerBuildSecrets ?? {}).map(([id, from]) => `id=${id},${from}`),
    ssh: source.dockerBuildSsh,
    output: source.dockerOutputs,
    network: source.networkMode,
    platform: source.platform,
    'cache-from': source.cacheFrom?.map(cache),
    'cache-to': source.cacheTo && cache(source.cacheTo),
  };
  const given = Object.entries(flags).flatMap(([flag, values = []]) =>
    [values].flat().map((value) => `--${flag}=${value}`),
  );
  return source.cacheDisabled ? [...given, '--no-cache'] : given;
}

async function read({ aws, props: { Repository, Tag } }: Call<Asset>): Promise<Asset> {
  await aws.ecr('DescribeImages', { repositoryName: Repository, imageIds: [{ imageTag: Tag }] });
  return { Repository, Tag };
}

/** Gives the registry's host. */
function signedIn(aws: Aws, docker: string): Promise<string> {
  return aws.once('docker login', async () => {
    const [{ authorizationToken = '', proxyEndpoint = '' } = {}] =
      (await aws.ecr('GetAuthorizationToken')).authorizationData ?? [];
    const [user, ...password] = Buffer.from(authorizationToken, 'base64').toString().split(':');
    aws.context.secrets.add(password.join(':'));
    await printedBy(
      aws,
      [docker, 'login', `--username=${user}`, '--password-stdin', proxyEndpoint],
      aws.context.cwd,
      password.join(':'),
    );
    return new URL(proxyEndpoint).host;
  });
}

export const imageAsset: Provider<Asset> = {
  handles: 'Repository Tag',
  schema: ownSchema({ Repository: 'text', Tag: 'text' }),
  fixed: 'Repository Tag',
  resumes: true,
  isKept: true,
  idOf: ({ props }) => `${props.Repository}:${props.Tag}`,
  async create(on) {
    const { aws, props, directives } = on;
    if (await unlessMissing(read(on))) return;
    if (props.Repository === ownName(aws, 'repository')) {
      await aws
        .ecr('CreateRepository', { repositoryName: props.Repository, imageTagMutability: 'IMMUTABLE' })
        .catch((error: unknown) => {
          if (!isRefusal(error, /AlreadyExists/)) throw error;
        });
    }
    const source = directives.source as unknown as ImageSource;
    const docker = aws.context.env.CDK_DOCKER || 'docker';
    const image = `${await signedIn(aws, docker)}/${props.Repository}:${props.Tag}`;
    const folder = resolve(source.folder, source.directory ?? '.');
    const build = source.executable
      ? ['tag', await printedBy(aws, source.executable, source.folder), image]
      : ['build', ...buildFlags(source), `--tag=${image}`, '.'];
    await printedBy(aws, [docker, ...build], folder);
    await printedBy(aws, [docker, 'push', image], folder);
  },
  read,
  delete: async () => {},
};
