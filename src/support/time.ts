/** `2026-01-31 09:30:00 UTC` from an ISO time. */
export function timeText(iso: string): string {
  return iso.replace('T', ' ').replace(/(?:\.\d+)?Z$/, ' UTC');
}
