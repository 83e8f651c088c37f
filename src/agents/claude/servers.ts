// The user's MCP servers. Claude Code starts either all that it knows or those that it is given, so Fuel looks them up.
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { FuelError } from '../../system/errors.ts';
import type { Setup } from '../agent.ts';
import { topOf } from '../paths.ts';
import { readSettingsFile } from '../rules/settings.ts';

const holder = z.object({ mcpServers: z.record(z.string(), z.unknown()).optional() });
const fileSchema = holder.extend({ projects: z.record(z.string(), holder).optional() });

/** Their definitions by name, with Claude Code's own order of scopes: local, project, user. Throws if one is missing. */
export function findServers(
	names: readonly string[],
	{ cwd, checkout = cwd, env }: Pick<Setup, 'cwd' | 'checkout' | 'env'>,
): Record<string, unknown> {
	if (names.length === 0) return {};
	const user = read(join(env.CLAUDE_CONFIG_DIR || env.HOME || homedir(), '.claude.json'));
	const folders = [topOf(checkout), checkout];
	const scopes = [
		user,
		...folders.map((folder) => read(join(folder, '.mcp.json'))),
		...folders.map((folder) => user.projects?.[folder]),
	];
	const known = new Map(scopes.flatMap((scope) => Object.entries(scope?.mcpServers ?? {})));
	const missing = names.find((name) => !known.has(name));
	if (missing === undefined) return Object.fromEntries(names.map((name) => [name, known.get(name)]));
	throw new FuelError('no_mcp_server', `Claude Code has no MCP server ${JSON.stringify(missing)} for this project.`, {
		hint: `Add it with \`claude mcp add\`, or correct the agent's mcp_servers${known.size > 0 ? ` (it has ${[...known.keys()].join(', ')})` : ''}.`,
	});
}

function read(path: string): z.output<typeof fileSchema> {
	return readSettingsFile(path, fileSchema, 'MCP servers');
}
