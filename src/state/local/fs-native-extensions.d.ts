declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on the whole file. False if another open file has it. */
  export function tryLock(fd: number, options?: { readonly shared: boolean }): boolean;
  export function unlock(fd: number): void;
}
