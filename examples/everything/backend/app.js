import { App, CfnOutput, Duration, Stack } from 'aws-cdk-lib';
import { Queue } from 'aws-cdk-lib/aws-sqs';

const stack = new Stack(new App(), 'Shop');

const orders = new Queue(stack, 'Orders', {
  visibilityTimeout: Duration.seconds(30), // longer than a worker takes
});

new CfnOutput(stack, 'QueueUrl', { value: orders.queueUrl });
