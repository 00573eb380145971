import { type FormatFixture, formatChecks } from '../../src/conformance/index.ts';
import { describeChecks } from './run.ts';

export { declarationAt, withEdits } from '../../src/conformance/sources.ts';

export function describeFormat(name: string, fixture: FormatFixture) {
  describeChecks(name, formatChecks(fixture));
}
