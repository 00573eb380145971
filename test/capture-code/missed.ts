/** By app, the cases that expect an edit which capture does not make. */
export const MISSED: Readonly<Record<string, readonly string[]>> = {};
