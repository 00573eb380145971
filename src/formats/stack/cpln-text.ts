const KINDS =
  'org|agent|auditctx|secret|cloudaccount|location|mk8s|image|user|serviceaccount|group|gvc|identity|volumeset|dbcluster|workload|policy|ipset|domain|quota';

/** At the top of a YAML document or of a list's item, or anywhere in JSON. */
const KIND = new RegExp(
  String.raw`(?:^\uFEFF?(?:[- ] {1,3}|[[{][^\n]*?)?["']?kind["']?|"kind")\s*:\s*["']?(?:${KINDS})["']?\s*(?:$|[,}#])`,
  'm',
);
const LIST = /^\uFEFF?\s{0,4}["']?kind["']?\s*:\s*["']?(?:list|queryresult)\b/m;
const FOREIGN_KEY =
  /^\uFEFF?(?:- |\{ ?)?["']?(?:apiVersion|resources|include|params|targets|machines)["']?\s*:|"(?:apiVersion|Resources)"\s*:|"type"\s*:\s*"cpln\./m;

/** Whether a file holds Control Plane's manifests. It is not parsed, so that a broken one gets its real errors. */
export const mentionsManifest = (text: string): boolean =>
  (KIND.test(text) || LIST.test(text)) && !FOREIGN_KEY.test(text);
