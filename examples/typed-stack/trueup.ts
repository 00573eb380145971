import { aws, host, kubernetes, outputs, params, secrets, stack, targets } from 'trueup/stack';

stack({ name: 'shop', environments: { prod: { params: { replicas: 6 } } } });

const { replicas } = params({ replicas: 2 });
const { dbPassword } = secrets({ dbPassword: { env: 'DB_PASSWORD' } });
const { web1, cluster, cloud } = targets({
  web1: { type: 'host', address: 'web1.example.com', user: 'deploy', sudo: true },
  cluster: { type: 'kubernetes', context: 'prod' },
  cloud: { type: 'aws', region: 'eu-west-1' },
});

const orders = aws.SQS.Queue('orders', { VisibilityTimeout: 60 }, { target: cloud });

const config = host.file(
  'config',
  { path: '/etc/shop.conf', mode: '0640', content: `queue = ${orders.outputs.QueueUrl}\npassword = ${dbPassword}\n` },
  { target: web1 },
);
host.service('shop', { name: 'shop', running: true }, { target: web1, triggers: [config] });

const labels = { app: 'worker' };
kubernetes.apps.v1.Deployment(
  'worker',
  {
    metadata: { name: 'worker' },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: {
        metadata: { labels },
        spec: {
          containers: [
            { name: 'worker', image: 'worker:1.4', env: [{ name: 'QUEUE', value: orders.outputs.QueueUrl }] },
          ],
        },
      },
    },
  },
  { target: cluster },
);

outputs({ queue: orders.outputs.Arn });
