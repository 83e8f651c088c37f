// sandbox-exec can refuse a path but not replace it, so the home is a temporary folder of links. Untested on a Mac.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isInside } from '../../project/project.ts';
import { realPath } from '../../system/files.ts';
import { listeningPorts } from '../network.ts';
import type { Rule } from '../policy/paths.ts';
import type { Policy } from '../policy/policy.ts';
import type { Wall } from './wall.ts';

export const sandboxExec = '/usr/bin/sandbox-exec';

export function macosWall(policy: Policy): Wall {
	const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fuel-')));
	const [home, temporary] = [join(folder, 'home'), join(folder, 'tmp')];
	for (const path of [home, temporary]) mkdirSync(path);
	// The deepest first, so that no link is made through another.
	for (const { path, source = path, access } of policy.rules.toReversed()) {
		const link = join(home, relative(policy.home, path));
		if (!['read', 'write'].includes(access) || !isInside(policy.home, path) || existsSync(link)) continue;
		mkdirSync(dirname(link), { recursive: true });
		symlinkSync(source, link);
	}
	const files = Object.entries(policy.files).map(([name, text]) => [join(home, name), text] as const);
	const closedPorts = listeningPorts().filter((port) => !policy.ports.includes(port));
	return {
		wall: [
			sandboxExec,
			'-p',
			profileOf([...policy.rules, { path: folder, access: 'write' }], policy.sockets, closedPorts),
		],
		ports: [0],
		files: Object.fromEntries(files.filter(([path]) => realPath(path) === path)),
		env: {
			HOME: home,
			TMPDIR: temporary,
			XDG_CACHE_HOME: policy.rules.find(({ path }) => path === policy.cache)?.source,
		},
		remove: () => rmSync(folder, { recursive: true, force: true }),
	};
}

/** The last rule that fits decides. The loopback is shared, so the ports that were open at the start are closed. */
function profileOf(rules: readonly Rule[], sockets: readonly string[], closedPorts: readonly number[]): string {
	const under = (path: string): string => `(subpath ${JSON.stringify(path)})`;
	const forPath = ({ path, access, source = path }: Rule): string[] => {
		if (access === 'write')
			return [`(allow file-read-data file-write* network-bind network-outbound ${under(source)})`];
		return [
			`(${access === 'read' ? 'allow' : 'deny'} file-read-data ${under(source)})`,
			`(deny file-write* ${under(source)})`,
		];
	};
	return [
		'(version 1) (allow default)',
		'(deny file-read-data file-write* network* signal appleevent-send lsopen)',
		'(deny mach-lookup (global-name "com.apple.SecurityServer") (global-name "com.apple.pasteboard.1"))',
		'(allow signal (target same-sandbox))',
		'(allow file-read-data (literal "/")) (allow file-read-data file-write* (subpath "/dev"))',
		'(allow network-bind network-inbound (local ip "*:*")) (allow network-outbound (remote ip "localhost:*"))',
		...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
		...rules.flatMap(forPath),
		...sockets.map((path) => `(allow network-outbound ${under(realPath(path))})`),
	].join('\n');
}
