/** Short ways to write templates. */
export const ref = (Ref: string) => ({ Ref });
export const att = (id: string, name = 'Arn') => ({ 'Fn::GetAtt': [id, name] });
export const sub = (text: string) => ({ 'Fn::Sub': text });
export const tags = (map: Record<string, unknown>) => Object.entries(map).map(([Key, Value]) => ({ Key, Value }));

export const resource = (type: string, Properties: object = {}, more: object = {}) => ({
  Type: type.startsWith('Custom::') ? type : `AWS::${type}`,
  Properties,
  ...more,
});

export const policy = (...Statement: object[]) => ({ Version: '2012-10-17', Statement });
export const allow = (Action: unknown, Resource: unknown = '*', more: object = {}) => ({
  Effect: 'Allow',
  Action,
  Resource,
  ...more,
});
export const trust = (Service: string) => policy({ Effect: 'Allow', Principal: { Service }, Action: 'sts:AssumeRole' });
export const role = (service = 'lambda', more: object = {}) =>
  resource('IAM::Role', { AssumeRolePolicyDocument: trust(`${service}.amazonaws.com`), ...more });

export const lambda = (more: object = {}) =>
  resource('Lambda::Function', {
    Role: att('Role'),
    Runtime: 'nodejs22.x',
    Handler: 'index.handler',
    Code: { ZipFile: 'exports.handler = 1' },
    ...more,
  });

export const table = (more: object = {}) =>
  resource('DynamoDB::Table', {
    KeySchema: [{ AttributeName: 'id', KeyType: 'HASH' }],
    AttributeDefinitions: [{ AttributeName: 'id', AttributeType: 'S' }],
    BillingMode: 'PAY_PER_REQUEST',
    ...more,
  });

export const parameter = (Value: unknown, more: object = {}) =>
  resource('SSM::Parameter', { Type: 'String', Value, ...more });
