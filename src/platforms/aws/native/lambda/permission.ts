import type { Provider } from '../../provider.ts';
import { except } from '../shared.ts';

interface Statement {
  readonly Sid: string;
  readonly Action: string;
  readonly Principal: string | { readonly Service?: string; readonly AWS?: string };
  readonly Condition?: Readonly<Record<string, Readonly<Record<string, string>>>>;
}

const CONDITIONS = {
  SourceArn: 'aws:sourcearn',
  SourceAccount: 'aws:sourceaccount',
  PrincipalOrgID: 'aws:principalorgid',
  EventSourceToken: 'lambda:eventsourcetoken',
  FunctionUrlAuthType: 'lambda:functionurlauthtype',
  InvokedViaFunctionUrl: 'lambda:invokedviafunctionurl',
};

export const permission: Provider = {
  handles: `FunctionName Action Principal ${Object.keys(CONDITIONS).join(' ')}`,
  name: { property: 'Id', length: 100 },
  namedBy: '',
  create: ({ aws, props }) => aws.lambda('AddPermission', { ...except(props, 'Id'), StatementId: props.Id }),
  async read({ aws, id, props: { FunctionName } }) {
    const { Policy = '{}' } = await aws.lambda('GetPolicy', { FunctionName });
    const found = (JSON.parse(Policy) as { Statement?: Statement[] }).Statement?.find(({ Sid }) => Sid === id);
    if (found === undefined) return undefined;
    const { Action, Principal: who, Condition = {} } = found;
    const tests = new Map(
      Object.values(Condition).flatMap((each) =>
        Object.entries(each).map(([key, value]) => [key.toLowerCase(), value]),
      ),
    );
    const conditions = Object.fromEntries(Object.entries(CONDITIONS).map(([name, key]) => [name, tests.get(key)]));
    return {
      ...conditions,
      Id: id,
      FunctionName,
      Action,
      Principal: typeof who === 'string' ? who : (who.Service ?? who.AWS),
    };
  },
  delete: ({ aws, id, props: { FunctionName } }) => aws.lambda('RemovePermission', { FunctionName, StatementId: id }),
};
