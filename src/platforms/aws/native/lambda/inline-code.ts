import { zipOf } from '../../zip.ts';

const NODE_RESPONSE = `exports.SUCCESS = 'SUCCESS';
exports.FAILED = 'FAILED';
exports.send = (event, context, Status, Data, id, NoEcho = false) => {
  const { StackId, RequestId, LogicalResourceId } = event;
  const Reason = 'See the log stream ' + context.logStreamName;
  const PhysicalResourceId = id || context.logStreamName;
  const body = JSON.stringify({ Status, Reason, PhysicalResourceId, StackId, RequestId, LogicalResourceId, NoEcho, Data });
  const headers = { 'content-type': '', 'content-length': Buffer.byteLength(body) };
  return new Promise((done) => {
    require(event.ResponseURL.split(':')[0])
      .request(event.ResponseURL, { method: 'PUT', headers }, (reply) => done(void reply.resume()))
      .on('error', (error) => done(console.error(error)))
      .end(body);
  }).then(() => context.done?.());
};
`;

const PYTHON_RESPONSE = `import json
import urllib.request

SUCCESS = "SUCCESS"
FAILED = "FAILED"


def send(event, context, responseStatus, responseData, physicalResourceId=None, noEcho=False, reason=None):
    body = {key: event[key] for key in ("StackId", "RequestId", "LogicalResourceId")}
    body.update(
        Status=responseStatus,
        Reason=reason or "See the log stream " + context.log_stream_name,
        PhysicalResourceId=physicalResourceId or context.log_stream_name,
        NoEcho=noEcho,
        Data=responseData,
    )
    request = urllib.request.Request(event["ResponseURL"], json.dumps(body).encode(), {"content-type": ""}, method="PUT")
    urllib.request.urlopen(request).close()
`;

/** Inline code goes into a file called `index`, beside the module that CloudFormation supplies for answering it. */
export function inlineArchive(code: string, runtime: string): Uint8Array {
  const files = runtime.startsWith('python')
    ? { 'index.py': code, 'cfnresponse.py': PYTHON_RESPONSE }
    : { 'index.js': code, 'cfn-response.js': NODE_RESPONSE, 'node_modules/cfn-response.js': NODE_RESPONSE };
  return zipOf(
    Object.entries(files).map(([name, text]) => ({ name, content: Buffer.from(text), isExecutable: false })),
  );
}
