import type { Need } from '../../model/need.ts';
import type { Inquiry } from '../../model/platform.ts';
import { signInNeeds } from '../../support/needs.ts';
import type { Org } from './org.ts';

export function gitHubNeeds(inquiry: Inquiry<Org>): Need[] {
  const { token, app } = inquiry.target.settings;
  const { GITHUB_APP_ID, GITHUB_APP_PEM_FILE, GITHUB_TOKEN } = inquiry.context.env;
  const variable = GITHUB_APP_ID && GITHUB_APP_PEM_FILE ? 'GITHUB_APP_ID' : GITHUB_TOKEN ? 'GITHUB_TOKEN' : 'GH_TOKEN';
  return signInNeeds(inquiry, {
    name: 'GitHub token',
    source: `from ${(token ?? app) ? 'the target' : variable}`,
    hints: {
      credential: 'Put a current token in GITHUB_TOKEN, or an App in GITHUB_APP_ID and GITHUB_APP_PEM_FILE.',
      target: 'Check the organisation\'s name, GITHUB_API_URL or the target\'s "url", and the network to it.',
    },
  });
}
