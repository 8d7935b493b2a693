const key = 'agentforge:theme';

/** light, dark, or '' to follow the system. */
export const chosenTheme = (): string => localStorage.getItem(key) ?? '';

export function chooseTheme(theme: string): void {
  localStorage.setItem(key, theme);
  document.documentElement.dataset.theme = theme;
}
