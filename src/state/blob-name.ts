export function checkBlobName(name: string): string {
  if (!/^[\w.-]+$/.test(name)) throw new Error(`${JSON.stringify(name)} is not the name of a blob`);
  return name;
}
