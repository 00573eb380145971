declare module 'fs-native-extensions' {
  /** Locks the whole file, exclusively unless `shared`. False if another open file's lock is in the way. */
  export function tryLock(fd: number, options?: { readonly shared: boolean }): boolean;
  export function unlock(fd: number): void;
}
