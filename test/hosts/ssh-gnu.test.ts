import { describeHostTypes } from '../conformance/host/suite.ts';
import { sshSite } from './bed.ts';

describeHostTypes('over SSH, as root, with dash and GNU tools', () => sshSite());
