/** Where the reader is, kept in the address's fragment, which no server or proxy sees. */
import { type Cell, cell } from './cell.ts';
import { signIn } from './token.ts';

export const TABS = ['resources', 'graph', 'history'] as const;
export type Tab = (typeof TABS)[number];

export interface StackRoute {
  readonly view: 'stack';
  readonly stack: string;
  readonly tab: Tab;
  /** A resource's address, or an entry of the history. */
  readonly item: string | undefined;
}

/** `start`: the address names no view. */
export type Route = { readonly view: 'start' | 'stacks' | 'diagnostics' } | StackRoute;

export const STACKS_LINK = '#/stacks';
export const DIAGNOSTICS_LINK = '#/diagnostics';
const TOKEN_PREFIX = '#token=';

export const route: Cell<Route> = cell<Route>({ view: 'start' });

export function linkTo(stack: string, tab: Tab = 'resources', item?: string): string {
  return [STACKS_LINK, ...[stack, tab, ...(item === undefined ? [] : [item])].map(encodeURIComponent)].join('/');
}

/** Goes there with no new entry in the browser's history, as for each step through a list. */
export function moveTo(link: string): void {
  history.replaceState(null, '', link);
  route.set(routeOf(link));
}

export function followAddress(): void {
  addEventListener('hashchange', readAddress);
  readAddress();
}

function readAddress(): void {
  if (location.hash.startsWith(TOKEN_PREFIX)) {
    signIn(decoded(location.hash.slice(TOKEN_PREFIX.length)));
    history.replaceState(null, '', location.pathname + location.search);
  }
  route.set(routeOf(location.hash));
}

function routeOf(link: string): Route {
  const [, view, stack, tab, item] = link.split('/').map(decoded);
  if (view === 'stacks' && stack)
    return { view: 'stack', stack, tab: TABS.find((each) => each === tab) ?? 'resources', item };
  return { view: view === 'stacks' || view === 'diagnostics' ? view : 'start' };
}

/** An address that was typed may have a percent sign that stands for itself. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
