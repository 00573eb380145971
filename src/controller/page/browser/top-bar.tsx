import type { VNode } from 'preact';
import type { Session } from './data/live.ts';
import { DIAGNOSTICS_LINK, type Route, STACKS_LINK } from './data/route.ts';
import { signOut } from './data/token.ts';
import { openDialog } from './dialogs/dialog.tsx';
import { HelpDialog } from './dialogs/help.tsx';
import { Button } from './parts/button.tsx';
import { Logo } from './parts/icon.tsx';

export function TopBar(props: { place: Route; session: Session | undefined; isLive: boolean }): VNode {
  const { place, session, isLive } = props;
  const isDiagnostics = place.view === 'diagnostics';
  return (
    <header class="top">
      <Logo />
      <nav aria-label="Views">
        <a href={STACKS_LINK} aria-keyshortcuts="U" aria-current={!isDiagnostics}>
          Stacks
        </a>
        <a href={DIAGNOSTICS_LINK} aria-keyshortcuts="D" aria-current={isDiagnostics}>
          Diagnostics
        </a>
      </nav>
      {session && (
        <span class="session">
          <span class={`pulse wide ${isLive ? 'healthy' : 'failing'}`}>{isLive ? 'Live' : 'Offline'}</span>
          <span class="wide">{session.name}</span>
          {session.access === 'read' && <span class="tag">Read-only</span>}
        </span>
      )}
      <Button look="bare" icon="keys" label="Keyboard shortcuts" keys="?" onPress={() => openDialog(<HelpDialog />)} />
      <Button look="bare" icon="leave" label="Sign out" onPress={() => signOut()} />
    </header>
  );
}
