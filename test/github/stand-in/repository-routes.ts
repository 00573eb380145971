import { createHash } from 'node:crypto';
import sodium, { ready } from 'libsodium-wrappers';
import type { Json } from './description.ts';
import { Answer, nextId, type Repository, refuse, same } from './model.ts';
import { type Call, counted, created, done, isHidden, type Routes, repositoryJson, teamJson } from './org-routes.ts';

const ROLES = ['pull', 'triage', 'push', 'maintain', 'admin'];
const shown = (role: string) => ({ pull: 'read', push: 'write' })[role] ?? role;
const digest = (text: string) => createHash('sha1').update(text).digest('hex');

/** The files of each commit that has been named. */
const commits = new Map<string, Map<string, string>>();
function commitOf(files: Map<string, string>) {
  const sha = digest(JSON.stringify([...files]));
  commits.set(sha, new Map(files));
  return { sha };
}

const keys = ready.then(() => sodium.crypto_box_keypair());

function protectionJson(put: Json) {
  const { required_status_checks: status, required_pull_request_reviews: reviews, restrictions, ...switches } = put;
  const checks = (status?.checks ?? status?.contexts.map((context: string) => ({ context })))?.map(
    ({ context, app_id = -1 }: Json) => ({ context, app_id: app_id < 0 ? null : app_id }),
  );
  return {
    ...Object.fromEntries(Object.entries(switches).map(([key, enabled]) => [key, { enabled }])),
    ...(status && {
      required_status_checks: { strict: status.strict, checks, contexts: checks.map(({ context }: Json) => context) },
    }),
    ...(reviews && { required_pull_request_reviews: reviews }),
    ...(restrictions && {
      restrictions: {
        users: restrictions.users.map((login: string) => ({ login })),
        teams: restrictions.teams.map((slug: string) => ({ slug })),
      },
    }),
  };
}

type Handler = (repository: Repository, call: Call) => Json;

const branchAt: Handler = ({ branches }, { path }) => branches.get(path.branch!) ?? refuse(404, 'Branch not found');
const protectionAt: Handler = (repository, call) =>
  branchAt(repository, call) && (repository.protections.get(call.path.branch!) ?? refuse(404, 'Branch not protected'));
const invitationAt: Handler = ({ invitations }, { path }) =>
  [...invitations].find(([, { id }]) => id === Number(path.invitation_id)) ?? refuse(404);

function commit(repository: Repository, { path: { path = '' }, body }: Call) {
  const { branches, settings, protections } = repository;
  if (branches.size === 0) branches.set((settings.default_branch = body.branch ?? 'main'), new Map());
  const files = branches.get(body.branch) ?? refuse(404, 'Branch not found');
  const { enforce_admins, required_pull_request_reviews } = protections.get(body.branch) ?? {};
  if (enforce_admins && required_pull_request_reviews) refuse(409, 'Changes must be made through a pull request.');
  if (body.sha !== (files.has(path) ? digest(files.get(path)!) : undefined)) refuse(409, `${path} does not match`);
  if (body.content === undefined) files.delete(path);
  else files.set(path, Buffer.from(body.content, 'base64').toString());
  return new Answer(body.sha ? 200 : 201, {});
}

const HANDLERS: Record<string, Handler> = {
  'GET ': (repository, { org }) => repositoryJson(org, repository),
  'PATCH ': (repository, { org, quirks, body: { name = repository.name, ...settings } }) => {
    if (org.repositories.some((other) => other !== repository && same(other.name, name)))
      refuse(422, 'name already exists on this account');
    if (settings.default_branch && !repository.branches.has(settings.default_branch))
      refuse(422, 'The branch was not found');
    if (name !== repository.name) repository.rename(name);
    for (const key of quirks.ignored ?? []) delete settings[key];
    Object.assign(repository.settings, settings);
    return repositoryJson(org, repository);
  },
  'DELETE ': ({ name }, { org }) => org.removeRepository(name),
  'PUT /topics': ({ settings }, { body }) => (settings.topics = body.names) && body,

  'GET /teams': ({ teams }, { quirks }) =>
    [...teams]
      .filter(([{ privacy }]) => !quirks.isOutsider || privacy !== 'secret')
      .map(([team, permission]) => ({ ...teamJson(team), permission })),
  'GET /collaborators': ({ collaborators, teams }, { org }) =>
    Array.from(collaborators, ([login, own]) => {
      const byTeams = [...teams]
        .filter(([team]) => org.membersOf(team).some((each) => same(each, login)))
        .map(([, role]) => role);
      const roles = [own, ...byTeams, ...(org.members.get(login)?.role === 'admin' ? ['admin'] : [])];
      return { ...org.account(login), role_name: shown(ROLES.findLast((role) => roles.includes(role)) ?? own) };
    }),
  'PUT /collaborators/{username}': ({ collaborators, invitations }, { org, path: { username = '' }, body }) => {
    if (org.isActive(username) || collaborators.has(username))
      return done(collaborators.set(username, body.permission));
    invitations.set(username, { id: nextId(), permissions: shown(body.permission) });
    return created(invitations.get(username));
  },
  'DELETE /collaborators/{username}': ({ collaborators }, { path }) => done(collaborators.delete(path.username!)),
  'GET /invitations': ({ invitations }, { org }) =>
    Array.from(invitations, ([login, invitation]) => ({ ...invitation, invitee: org.account(login) })),
  'PATCH /invitations/{invitation_id}': (repository, call) =>
    Object.assign(invitationAt(repository, call)[1], call.body),
  'DELETE /invitations/{invitation_id}': (repository, call) =>
    done(repository.invitations.delete(invitationAt(repository, call)[0])),

  'GET /branches': ({ branches, protections }, { query }) =>
    [...branches]
      .filter(([name]) => !query.has('protected') || protections.has(name))
      .map(([name, files]) => ({ name, commit: commitOf(files), protected: protections.has(name) })),
  'GET /branches/{branch}': (repository, call) => ({
    name: call.path.branch,
    commit: commitOf(branchAt(repository, call)),
  }),
  'POST /branches/{branch}/rename': (repository, call) => {
    const { branches, settings } = repository;
    branches.set(call.body.new_name, branchAt(repository, call)).delete(call.path.branch!);
    if (settings.default_branch === call.path.branch) settings.default_branch = call.body.new_name;
    return created({ name: call.body.new_name });
  },
  'POST /git/commits': () => created(commitOf(new Map())),
  'POST /git/refs': ({ branches }, { body }) => {
    const name = body.ref.replace('refs/heads/', '');
    if (branches.has(name)) refuse(422, 'Reference already exists');
    return branches.set(name, new Map(commits.get(body.sha))) && created({ ref: body.ref, object: { sha: body.sha } });
  },

  'GET /branches/{branch}/protection': (repository, call) => protectionJson(protectionAt(repository, call)),
  'PUT /branches/{branch}/protection': (repository, call) => {
    const put = {
      ...call.body,
      required_signatures: repository.protections.get(call.path.branch!)?.required_signatures ?? false,
    };
    return branchAt(repository, call) && repository.protections.set(call.path.branch!, put) && protectionJson(put);
  },
  'DELETE /branches/{branch}/protection': (repository, call) =>
    done(protectionAt(repository, call) && repository.protections.delete(call.path.branch!)),
  'POST /branches/{branch}/protection/required_signatures': (repository, call) => ({
    enabled: (protectionAt(repository, call).required_signatures = true),
  }),
  'DELETE /branches/{branch}/protection/required_signatures': (repository, call) =>
    done((protectionAt(repository, call).required_signatures = false)),

  'GET /contents/{path}': ({ files }, { path: { path = '' } }) => {
    const text = files.get(path) ?? refuse(404);
    return {
      type: 'file',
      path,
      encoding: 'base64',
      sha: digest(text),
      content: Buffer.from(text).toString('base64').replace(/.{60}/g, '$&\n'),
    };
  },
  'PUT /contents/{path}': commit,
  'DELETE /contents/{path}': commit,

  'GET /labels': ({ labels }) => Array.from(labels, ([name, label]) => ({ name, ...label })),
  'POST /labels': ({ labels }, { body: { name, ...label } }) =>
    labels.has(name) ? refuse(422, 'already_exists') : labels.set(name, label) && created({ name, ...label }),
  'PATCH /labels/{name}': ({ labels }, { path, body }) => Object.assign(labels.get(path.name!) ?? refuse(404), body),
  'DELETE /labels/{name}': ({ labels }, { path }) => done(labels.delete(path.name!) || refuse(404)),

  'GET /pages': ({ pages }) => pages ?? refuse(404),
  'POST /pages': (repository, { body }) =>
    repository.pages
      ? refuse(409, 'GitHub Pages is already enabled.')
      : created((repository.pages = { source: { branch: 'main', path: '/' }, ...body })),
  'PUT /pages': ({ pages }, { body }) => done(Object.assign(pages ?? refuse(404), body)),
  'DELETE /pages': (repository) => done((repository.pages = undefined)),

  'GET /actions/variables': ({ variables }) =>
    counted(
      'variables',
      Array.from(variables, ([name, value]) => ({ name, value })),
    ),
  'POST /actions/variables': ({ variables }, { body }) =>
    variables.has(body.name)
      ? refuse(409, 'Already exists')
      : variables.set(body.name.toUpperCase(), body.value) && created(),
  'PATCH /actions/variables/{name}': ({ variables }, { path: { name = '' }, body }) =>
    done(variables.has(name) ? variables.set(name, body.value) : refuse(404)),
  'DELETE /actions/variables/{name}': ({ variables }, { path }) => done(variables.delete(path.name!) || refuse(404)),
  'GET /actions/oidc/customization/sub': ({ oidc }) => oidc,
  'PUT /actions/oidc/customization/sub': (repository, { body }) => (repository.oidc = body) && created(),
};

for (const store of ['actions', 'codespaces', 'dependabot']) {
  const handlers: Record<string, Handler> = {
    [`GET /${store}/secrets`]: ({ secrets }) =>
      counted(
        'secrets',
        Array.from(secrets[store]!.keys(), (name) => ({ name })),
      ),
    [`GET /${store}/secrets/public-key`]: async () => ({
      key_id: store,
      key: Buffer.from((await keys).publicKey).toString('base64'),
    }),
    [`PUT /${store}/secrets/{secret_name}`]: async ({ secrets }, { path, body }) => {
      const { publicKey, privateKey } = await keys;
      if (body.key_id !== store) refuse(422, 'Bad key');
      secrets[store]!.set(
        path.secret_name!.toUpperCase(),
        sodium.crypto_box_seal_open(Buffer.from(body.encrypted_value, 'base64'), publicKey, privateKey, 'text'),
      );
    },
    [`DELETE /${store}/secrets/{secret_name}`]: ({ secrets }, { path }) =>
      done(secrets[store]!.delete(path.secret_name!) || refuse(404)),
  };
  Object.assign(HANDLERS, handlers);
}

function on(method: string, handler: Handler) {
  return (call: Call) => {
    const {
      org,
      path: { repo = '' },
      body,
      quirks,
    } = call;
    const visible = org.repositories.filter((each) => !isHidden(each, quirks));
    const repository = visible.find(({ name }) => same(name, repo));
    if (repository === undefined) {
      const { id } = visible.find(({ formerNames }) => formerNames.some((name) => same(name, repo))) ?? refuse(404);
      return new Answer(method === 'GET' ? 301 : 307, 'Moved Permanently', { location: `/repositories/${id}` });
    }
    const isReopening = body?.archived === false && Object.keys(body).length === 1;
    if (repository.settings.archived && method !== 'GET' && !isReopening && handler !== HANDLERS['DELETE '])
      refuse(403, 'Repository was archived so is read-only.');
    return handler(repository, call);
  };
}

export const REPOSITORY_ROUTES: Routes = {
  ...Object.fromEntries(
    Object.entries(HANDLERS).map(([route, handler]) => [
      route.replace(' ', ' /repos/{owner}/{repo}'),
      on(route.split(' ')[0]!, handler),
    ]),
  ),
  'PUT /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}': on('PUT', ({ teams }, { org, path, body }) =>
    done(teams.set(org.team(path.team_slug!), body.permission)),
  ),
  'DELETE /orgs/{org}/teams/{team_slug}/repos/{owner}/{repo}': on('DELETE', ({ teams }, { org, path }) =>
    done(teams.delete(org.team(path.team_slug!))),
  ),
};
