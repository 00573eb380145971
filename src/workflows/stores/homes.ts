import type { Context } from '../../model/context.ts';
import { fail } from '../../model/diagnostic.ts';
import { Unreachable } from '../../model/platform.ts';
import type { Home } from '../../state/shared/store.ts';
import { settingsAt } from './address.ts';

/** For an address other than `local`. A relative kubeconfig starts at `folder`. */
export async function connectHome(address: string, folder: string, context: Context): Promise<Home> {
  const { stateName, ...place } = settingsAt(address);
  const { type, bucket = '', prefix = '', namespace = '', name = '', lockSeconds, ...settings } = place;
  const timing = { lockMs: lockSeconds && lockSeconds * 1000 };
  try {
    if (type === 's3') {
      const { clientsFor } = await import('../../platforms/aws/client/aws.ts');
      const { s3Home } = await import('../../state/shared/s3.ts');
      return s3Home(await clientsFor(settings, context), bucket, prefix, timing);
    }
    const { connectApi } = await import('../../platforms/kubernetes/client/connect.ts');
    const { kubernetesHome } = await import('../../state/shared/kubernetes.ts');
    const api = await connectApi({ name: 'state', stack: name, root: folder, folder, settings }, context);
    const home = kubernetesHome(api, namespace, name, timing);
    return stateName === undefined ? home : { ...home, open: () => home.open(stateName), names: async () => [] };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    const reason = error.message.replace(/\b(on )?the target\b/g, (_, on = '') => `${on}the state`);
    return fail(`cannot use the state in ${address}: ${reason}`);
  }
}
