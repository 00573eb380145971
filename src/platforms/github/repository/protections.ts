import { equal, type PlainMap } from '../../../model/value.ts';
import { writeEntries } from '../edit.ts';
import type { Look } from '../org.ts';
import { branchPath, unlessUnprotected } from './branches.ts';
import { type Part, type Repository, readEntries } from './part.ts';

interface Actors {
  readonly users?: readonly { readonly login: string }[];
  readonly teams?: readonly { readonly slug: string }[];
  readonly apps?: readonly { readonly slug: string }[];
}

const OTHER_SWITCHES = [
  'required_linear_history',
  'allow_force_pushes',
  'allow_deletions',
  'block_creations',
  'lock_branch',
  'allow_fork_syncing',
] as const;

type Switch =
  (typeof OTHER_SWITCHES)[number] | 'enforce_admins' | 'required_signatures' | 'required_conversation_resolution';

interface Protection extends Partial<Record<Switch, { readonly enabled?: boolean }>> {
  readonly required_status_checks?: {
    readonly strict?: boolean;
    readonly contexts: readonly string[];
    readonly checks?: readonly { readonly context: string; readonly app_id: number | null }[];
  };
  readonly required_pull_request_reviews?: {
    readonly required_approving_review_count?: number;
    readonly require_code_owner_reviews: boolean;
    readonly dismiss_stale_reviews: boolean;
    readonly require_last_push_approval?: boolean;
    readonly dismissal_restrictions?: Actors;
    readonly bypass_pull_request_allowances?: Actors;
  };
  readonly restrictions?: Actors;
}

const placeOf = (repository: Repository, branch: string): string => `${branchPath(repository, branch)}/protection`;

const protectionOf = (look: Look, repository: Repository, branch: string): Promise<Protection | undefined> =>
  look.get<Protection>(placeOf(repository, branch)).catch(unlessUnprotected);

function rulesOf(protection: Protection): PlainMap {
  const { required_status_checks: checks, required_pull_request_reviews: reviews } = protection;
  return {
    statusChecks: [...new Set(checks?.contexts)],
    requiredReviewersCount: reviews?.required_approving_review_count ?? 0,
    requiredCodeownersReviewers: reviews?.require_code_owner_reviews ?? false,
    enforceAdmins: protection.enforce_admins?.enabled ?? false,
    requireSignedCommits: protection.required_signatures?.enabled ?? false,
    requireConversationResolution: protection.required_conversation_resolution?.enabled ?? false,
  };
}

const namesOf = (actors: Actors | undefined): object | undefined =>
  actors && {
    users: actors.users?.map(({ login }) => login) ?? [],
    teams: actors.teams?.map(({ slug }) => slug) ?? [],
    apps: actors.apps?.map(({ slug }) => slug) ?? [],
  };

/**
 * The request replaces the whole protection, so it repeats every rule that is not ours to declare.
 * GitHub refuses `contexts` together with `checks`.
 */
function bodyOf(rules: PlainMap, old: Protection): object {
  const { required_status_checks: oldChecks, required_pull_request_reviews: reviews } = old;
  const contexts = rules.statusChecks as string[];
  const checks = contexts.flatMap((context) => {
    const bound = oldChecks?.checks?.filter((each) => each.context === context) ?? [];
    // -1 is any App, where leaving it out would have GitHub pick one.
    return bound.length > 0 ? bound.map(({ app_id }) => ({ context, app_id: app_id ?? -1 })) : [{ context }];
  });
  return {
    ...Object.fromEntries(OTHER_SWITCHES.map((key) => [key, old[key]?.enabled])),
    required_status_checks:
      contexts.length > 0 || oldChecks?.strict
        ? { strict: oldChecks?.strict ?? false, ...(oldChecks?.checks?.length ? { checks } : { contexts }) }
        : null,
    required_pull_request_reviews:
      reviews || rules.requiredReviewersCount || rules.requiredCodeownersReviewers
        ? {
            required_approving_review_count: rules.requiredReviewersCount,
            require_code_owner_reviews: rules.requiredCodeownersReviewers,
            dismiss_stale_reviews: reviews?.dismiss_stale_reviews,
            require_last_push_approval: reviews?.require_last_push_approval,
            dismissal_restrictions: namesOf(reviews?.dismissal_restrictions),
            bypass_pull_request_allowances: namesOf(reviews?.bypass_pull_request_allowances),
          }
        : null,
    enforce_admins: rules.enforceAdmins,
    required_conversation_resolution: rules.requireConversationResolution,
    restrictions: namesOf(old.restrictions) ?? null,
  };
}

export const protections: Part = {
  key: 'protections',
  async read(look, repository, scope) {
    const found = await readEntries(scope.names('protections', String), async (branch) => {
      const protection = await protectionOf(look, repository, branch);
      return protection && rulesOf(protection);
    });
    return { value: { protections: found } };
  },
  write: (repository, edit) =>
    writeEntries<PlainMap>(edit, 'protections', {
      same: String,
      async put(branch, rules) {
        const { api, look } = edit;
        const place = placeOf(repository, branch);
        const now = await api.send<Protection>(
          'PUT',
          place,
          bodyOf(rules, (await protectionOf(look, repository, branch)) ?? {}),
        );
        if (!equal(rulesOf(now).requireSignedCommits, rules.requireSignedCommits))
          await api.send(rules.requireSignedCommits ? 'POST' : 'DELETE', `${place}/required_signatures`);
      },
      remove: (branch) => edit.api.send('DELETE', placeOf(repository, branch)),
    }),
};
