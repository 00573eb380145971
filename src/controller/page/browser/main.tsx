import { render } from 'preact';
import { App } from './app.tsx';
import { followAddress } from './data/route.ts';
import { keepFocus } from './focus.ts';
import { listenForShortcuts } from './shortcuts.ts';

const root = document.querySelector('#app') as HTMLElement;
followAddress();
listenForShortcuts();
keepFocus(root);
render(<App />, root);
