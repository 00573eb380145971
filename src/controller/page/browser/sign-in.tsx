import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useCell } from './data/cell.ts';
import { signIn, tokenProblem } from './data/token.ts';
import { Logo } from './parts/icon.tsx';

export function SignIn(): VNode {
  const problem = useCell(tokenProblem);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    document.title = 'Sign in · trueup';
    field.current?.focus();
  }, []);

  function submit(event: Event): void {
    event.preventDefault();
    signIn(field.current?.value.trim() ?? '');
  }

  return (
    <main class="sign-in" tabIndex={-1}>
      <form class="card" onSubmit={submit}>
        <Logo />
        <h1>Sign in</h1>
        <label class="field">
          Token
          <input ref={field} type="password" required autocomplete="off" aria-describedby="token-note" />
        </label>
        {problem && (
          <p class="failing toned" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="button primary">
          Sign in
        </button>
        <p id="token-note" class="quiet">
          Use a token that the server was given, or the link that it printed. It is kept until you close this tab.
        </p>
      </form>
    </main>
  );
}
