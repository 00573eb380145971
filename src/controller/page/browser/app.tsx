import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { useCell } from './data/cell.ts';
import { type Live, live, outage, stayLive } from './data/live.ts';
import { reports } from './data/requests.ts';
import { linkTo, moveTo, type Route, route, STACKS_LINK } from './data/route.ts';
import { token } from './data/token.ts';
import { DiagnosticsView } from './diagnostics.tsx';
import { closeDialog, OpenDialog } from './dialogs/dialog.tsx';
import { Banner, Empty, Waiting } from './parts/notes.tsx';
import { Reports } from './reports.tsx';
import { SignIn } from './sign-in.tsx';
import { StackView } from './stack/stack.tsx';
import { StacksView } from './stacks.tsx';
import { TopBar } from './top-bar.tsx';
import { sentence } from './words.ts';

export function App(): VNode {
  const current = useCell(token);
  return current === null ? <SignIn /> : <SignedIn key={current} />;
}

function SignedIn(): VNode {
  const [state, place, why] = [useCell(live), useCell(route), useCell(outage)];
  const main = useRef<HTMLElement>(null);
  const title = place.view === 'stack' ? place.stack : place.view === 'diagnostics' ? 'Diagnostics' : 'Stacks';

  useLayoutEffect(stayLive, []);
  useLayoutEffect(() => () => reports.set([]), []);
  useLayoutEffect(() => {
    document.title = `${title} · trueup`;
    main.current?.focus({ preventScroll: true });
    return closeDialog;
  }, [title]);
  useEffect(() => {
    if (!state || place.view !== 'start') return;
    const [first, second] = state.stacks.keys();
    moveTo(first !== undefined && second === undefined ? linkTo(first) : STACKS_LINK);
  }, [state, place]);

  return (
    <>
      <TopBar place={place} session={state?.session} isLive={why === undefined} />
      <main ref={main} tabIndex={-1} aria-label={title}>
        {why !== undefined && (
          <Banner tone="failing" role="alert" title="Not connected, and trying again.">
            {state && 'What you see may be out of date.'}
            <p class="quiet">{sentence(why)}</p>
          </Banner>
        )}
        {state ? <View state={state} place={place} /> : <Waiting />}
      </main>
      <Reports />
      <OpenDialog />
    </>
  );
}

function View({ state, place }: { state: Live; place: Route }): VNode {
  if (place.view === 'start') return <Waiting />;
  if (place.view === 'diagnostics') return <DiagnosticsView />;
  if (place.view !== 'stack') return <StacksView state={state} />;
  const status = state.stacks.get(place.stack);
  if (status) return <StackView key={status.name} state={state} status={status} place={place} />;
  return (
    <Empty title={`There is no stack ${place.stack}`}>
      <a href={STACKS_LINK}>See all stacks</a>
    </Empty>
  );
}
