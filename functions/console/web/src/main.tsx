import './styles/base.css';
import './styles/parts.css';
import './styles/forms.css';
import './styles/frame.css';
import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Problem } from './api/client';
import { equal } from './api/json';
import { App } from './shell/App';
import { chooseTheme, chosenTheme } from './shell/theme';

const queries = new QueryClient({
  defaultOptions: {
    // A browser that has no network still reaches a server on its own machine.
    queries: {
      networkMode: 'always',
      // The library's own would copy an exact number as if it were an object.
      structuralSharing: (before, after) => (equal(before, after) ? before : after),
      retry: (failures, error) => failures < 2 && error instanceof Problem && error.passes,
    },
    mutations: { networkMode: 'always' },
  },
});

chooseTheme(chosenTheme());
createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
