declare module 'fs-native-extensions' {
  /** Takes an exclusive lock on the whole file. False if another open file has it. */
  export function tryLock(fd: number): boolean;
  export function waitForLock(fd: number): Promise<void>;
  export function unlock(fd: number): void;
}
