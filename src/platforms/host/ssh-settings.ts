import * as z from 'zod';

export interface SshSettings {
  readonly connection?: 'ssh' | 'local';
  readonly address?: string;
  readonly user?: string;
  readonly port?: number;
  readonly sudo?: boolean;
  readonly jump?: string;
  readonly sshConfig?: string;
  readonly identityFile?: string;
}

/** `ssh` pastes the address and the user into `ProxyCommand` and the like, so neither may hold shell syntax. */
const ADDRESS = /^[\w:[][\w.:%@+[\]-]*$/;
const JUMP = /^[\w[][\w.:%@,[\]-]*$/;
const USER = /^\w[\w.@\\-]*\$?$/;

const label = z.union([z.string(), z.number(), z.boolean()]);

export const sshSettingsSchema: z.ZodType = z.strictObject({
  connection: z
    .enum(['ssh', 'local'])
    .optional()
    .describe('`local`: it is the machine running trueup, by another name.'),
  address: z
    .string()
    .regex(ADDRESS, 'must be a host name, an IP address or a name from your SSH configuration')
    .optional()
    .describe("A host name, an IP address or a `Host` of your SSH configuration. Left out, the target's name."),
  user: z.string().regex(USER, 'must be a user name').optional().describe('Who to log in as.'),
  port: z.int().min(1).max(65_535).optional().describe('The port of the SSH server.'),
  sudo: z.boolean().optional().describe('Do everything as root, through a `sudo` that asks for no password.'),
  jump: z
    .string()
    .regex(JUMP, 'must be one or more of [user@]host[:port], with commas between')
    .optional()
    .describe('Hosts to go through, as for `ssh -J`.'),
  sshConfig: z.string().min(1).optional().describe('A file to use in place of `~/.ssh/config`.'),
  identityFile: z.string().min(1).optional().describe('The private key to log in with.'),
  labels: z
    .record(z.string(), z.union([label, z.array(label)]))
    .optional()
    .describe('Your own facts about the host.'),
});
