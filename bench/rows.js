import * as aws from './aws.js';
import * as claims from './claims.js';
import * as cpln from './cpln.js';
import { fleetOf } from './fleet.js';
import * as kube from './kubernetes.js';
import { timed } from './measure.js';
import * as mirror from './mirror.js';
import * as mixed from './mixed.js';
import * as tofu from './opentofu.js';
import { HOST_BED, jobsOverSsh } from './ssh.js';
import * as trueup from './trueup.js';

const planOf1000 = trueup.emptyPlan(1000);
const overSsh = jobsOverSsh(200);
const [hundred, thousand] = [fleetOf(100), fleetOf(1000)];
const kubePlanOf1000 = kube.emptyPlan(1000);
const kubeApplyOf1000 = kube.emptyApply(1000);

/**
 * A target is `faster` (at least that many times), `within` (at most that many times the peer's time) or `seconds`,
 * and may bound `megabytes` and `calls`.
 * A row has a `job` and its peer's, which take turns, or else one `measure` for both.
 */
export const ROWS = [
  {
    id: 'plan',
    work: '1,000 files, plan with nothing to do',
    job: planOf1000,
    peer: { name: 'OpenTofu', job: tofu.emptyPlan(1000) },
    target: { faster: 25 },
    extraRuns: 10,
    needs: tofu.OPENTOFU,
  },
  {
    id: 'apply',
    work: '1,000 files, first apply',
    job: trueup.firstApply(1000),
    peer: { name: 'OpenTofu', job: tofu.firstApply(1000) },
    target: { faster: 10 },
    needs: tofu.OPENTOFU,
  },
  {
    id: 'large-plan',
    work: '10,000 files, plan with nothing to do',
    job: trueup.emptyPlan(10_000),
    peer: { name: '1,000 files', job: planOf1000 },
    target: { within: 10, megabytes: 300 },
  },
  {
    id: 'large-apply',
    work: '10,000 files, first apply',
    job: trueup.firstApply(10_000),
    peer: { name: '1,000 files', job: trueup.firstApply(1000) },
    target: { within: 10, megabytes: 300 },
  },
  {
    id: 'capture',
    work: 'Capture of 100 edits among 1,000 files',
    job: trueup.capture(100, 1000),
    peer: { name: 'one plan', job: planOf1000 },
    target: { within: 4 },
  },
  {
    id: 'ssh-plan',
    work: '200 files over SSH, plan with nothing to do',
    job: overSsh.emptyPlan,
    peer: { name: 'one ssh', job: overSsh.hashing },
    target: { within: 2.5 },
    needs: HOST_BED,
  },
  {
    id: 'ssh-apply',
    work: '200 files over SSH, first apply',
    job: overSsh.firstApply,
    peer: { name: 'one ssh', job: overSsh.hashing },
    target: { within: 8 },
    needs: HOST_BED,
  },
  {
    id: 'host-plan',
    work: '200 mixed resources on a host, plan with nothing to do',
    job: mixed.planOfOne,
    peer: { name: 'ssh true', job: mixed.bareLogin },
    target: { within: 4 },
    extraRuns: 10,
    needs: HOST_BED,
  },
  {
    id: 'host-ansible',
    work: '200 mixed resources on a host, plan with nothing to do',
    job: mixed.planOfOne,
    peer: { name: 'ansible-core', job: mixed.ansibleRun },
    target: { faster: 50 },
    runs: 1,
    needs: mixed.HOST_BED_AND_ANSIBLE,
  },
  {
    id: 'ten-hosts',
    work: 'The same on 10 hosts',
    job: mixed.planOfTen,
    peer: { name: 'ten logins and a plan of one', job: mixed.tenLoginsAndOnePlan },
    target: { within: 1.5 },
    needs: mixed.TEN_HOSTS,
  },
  {
    id: 'fleet-apply',
    work: '1,000 stand-in hosts of 100 files, first apply',
    job: thousand.firstApply,
    peer: { name: '100 hosts', job: hundred.firstApply },
    target: { within: 10, megabytes: 1000 },
    runs: 1,
  },
  {
    id: 'fleet-plan',
    work: '1,000 stand-in hosts of 100 files, plan with nothing to do',
    job: thousand.emptyPlan,
    peer: { name: '100 hosts', job: hundred.emptyPlan },
    target: { within: 10, megabytes: 1000 },
    runs: 1,
  },
  {
    id: 'kube-plan',
    work: '1,000 ConfigMaps, plan with nothing to do',
    job: kubePlanOf1000,
    peer: { name: 'kubectl diff', job: kube.kubectlDiff(1000) },
    target: { faster: 10 },
    extraRuns: 10,
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-reapply',
    work: '1,000 ConfigMaps, apply with nothing to do',
    job: kubeApplyOf1000,
    peer: { name: 'kubectl apply', job: kube.kubectlEmptyApply(1000) },
    target: { faster: 5 },
    extraRuns: 10,
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-apply',
    work: '1,000 ConfigMaps, first apply',
    job: kube.firstApply(1000),
    peer: { name: 'kubectl apply', job: kube.kubectlFirstApply(1000) },
    target: { within: 1 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-large-plan',
    work: '10,000 ConfigMaps, plan with nothing to do',
    job: kube.emptyPlan(10_000),
    peer: { name: '1,000 ConfigMaps', job: kubePlanOf1000 },
    target: { within: 10, megabytes: 500 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-large-reapply',
    work: '10,000 ConfigMaps, apply with nothing to do',
    job: kube.emptyApply(10_000),
    peer: { name: '1,000 ConfigMaps', job: kubeApplyOf1000 },
    target: { within: 10, megabytes: 500 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-large-apply',
    work: '10,000 ConfigMaps, first apply',
    job: kube.firstApply(10_000),
    peer: { name: '1,000 ConfigMaps', job: kube.firstApply(1000) },
    target: { within: 10, megabytes: 500 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'kube-few',
    work: '10 ConfigMaps in a namespace of 10,000, plan with nothing to do',
    job: kube.emptyPlan(10, { others: 9990 }),
    peer: { name: 'the 10 alone', job: kube.emptyPlan(10) },
    target: { within: 1.25 },
    extraRuns: 10,
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'mirror-edit',
    work: 'From the reply to an edit until its commit is on the remote, 95th percentile',
    measure: mirror.latency,
    peer: { name: 'git commit and git push' },
    target: { seconds: 1 },
    isAudited: true,
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'mirror-large',
    work: 'The same in a folder of 10,000 files, median',
    measure: mirror.largeFolder,
    peer: { name: '1,000 files' },
    target: { within: 2 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'mirror-snapshot',
    work: 'A first snapshot of 10,000 ConfigMaps',
    measure: mirror.firstSnapshot,
    peer: { name: 'kubectl get -o yaml' },
    target: { within: 3, megabytes: 500 },
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'mirror-flood',
    work: '200 edits a second for a minute, a commit for each',
    measure: mirror.flood,
    peer: { name: 'the edits; the first half' },
    target: { within: 1.1, growth: 1.1 },
    isAudited: true,
    needs: kube.CLUSTER_BED,
  },
  {
    id: 'aws-deploy',
    work: 'A CDK app of 50 resources, first deploy, CPU time',
    measure: aws.firstDeploy,
    peer: { name: 'bare SDK' },
    target: { within: 1.5, calls: 220 },
    needs: aws.AWS_BED,
  },
  {
    id: 'aws-plan',
    work: 'The same, plan with nothing to do, CPU time',
    measure: aws.reading('plan'),
    peer: { name: 'bare SDK' },
    target: { calls: 150 },
    needs: aws.AWS_BED,
  },
  {
    id: 'aws-drift',
    work: 'The same, full drift, CPU time',
    measure: aws.reading('drift'),
    peer: { name: 'bare SDK' },
    target: { calls: 190 },
    needs: aws.AWS_BED,
  },
  {
    id: 'aws-slow',
    work: 'The same, first deploy with 100 ms a call and slow creates',
    measure: aws.slowDeploy,
    peer: { name: 'critical path' },
    target: { within: 1.3 },
    needs: aws.AWS_BED,
  },
  {
    id: 'aws-large',
    work: '500 resources, first deploy, CPU time',
    measure: aws.largeDeploy,
    peer: { name: '50 resources' },
    target: { within: 10, megabytes: 500, callGrowth: 10 },
    needs: aws.AWS_BED,
  },
  {
    id: 'workspaces',
    work: '20 workspaces, plan with nothing to do',
    job: tofu.workspacesPlan(20),
    peer: { name: 'a loop of tofu plan', job: tofu.loopOfPlans(20) },
    target: { faster: 1 },
    needs: tofu.OPENTOFU,
  },
  {
    id: 'github-plan',
    work: '500 repositories and 50 teams, plan with a warm cache',
    measure: claims.gitHubPlans,
    peer: { name: 'no cache' },
    target: { calls: 100 },
    needs: claims.GITHUB_DESCRIPTION,
  },
  {
    id: 'claims',
    work: '2,000 claims, validate',
    job: claims.validate,
    peer: { name: 'bare parse', job: claims.bareParse },
    target: { within: 3 },
    extraRuns: 10,
  },
  ...['plan', 'lint'].flatMap((job) => [
    {
      id: `cpln-${job}`,
      work: `1,000 workloads, ${job}`,
      measure: cpln.measure([job, 1000], ['bare', 1000]),
      peer: { name: 'bare script' },
      target: { within: 3 },
      extraRuns: 10,
    },
    {
      id: `cpln-large-${job}`,
      work: `10,000 workloads, ${job}`,
      measure: cpln.measure([job, 10_000], [job, 1000]),
      peer: { name: '1,000 workloads' },
      target: { within: 10 },
    },
  ]),
  {
    id: 'version',
    work: 'trueup --version',
    job: trueup.version,
    peer: { name: 'node -e 0', job: () => timed([process.execPath, '-e', '0']) },
    target: { within: 2 },
    // So short a command is easily disturbed.
    extraRuns: 20,
  },
];
