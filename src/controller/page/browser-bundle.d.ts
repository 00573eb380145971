/** A folder's code for the browser, put into the bundle when it is built. */
declare module '*?browser' {
  export const script: string;
  export const style: string;
}
