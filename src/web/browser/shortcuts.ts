/** Runs `act` for a plain key press outside a field. It returns whether it took the key. */
export function onShortcut(act: (key: string) => boolean): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = (event.target as Element).matches("input, select, textarea");
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (act(event.key.toLowerCase())) event.preventDefault();
  });
}

/** Presses the enabled element whose `ariaKeyShortcuts` is this key, and returns whether there is one. */
export function pressByKey(key: string): boolean {
  const candidates = document.querySelectorAll<HTMLElement>("[aria-keyshortcuts]:enabled, a[aria-keyshortcuts]");
  const target = [...candidates].find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === key);
  if (target instanceof HTMLInputElement) target.focus();
  else target?.click();
  return target !== undefined;
}
