// Bubblewrap: an empty root with only the policy's paths in it, and namespaces for the network and for processes.
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isShown, type PathRules, type Rule, ruleFor } from '../policy/paths.ts';
import type { Policy } from '../policy/policy.ts';
import type { Wall } from './wall.ts';

export const namespaces = [
	['--unshare-user-try', '--unshare-pid', '--unshare-net', '--unshare-ipc'],
	['--die-with-parent', '--cap-drop', 'ALL'],
].flat();
export const devices = ['--dev', '/dev', '--proc', '/proc'];

export function linuxWall(bwrap: string, policy: Policy): Wall {
	const files = Object.entries(policy.files)
		.map(([name, text]) => [join(policy.home, name), text] as const)
		.filter(([path]) => ruleFor(policy.rules, path).access === 'scratch');
	return {
		wall: [bwrap, ...namespaces, ...devices, ...mounts(policy), '--'],
		ports: [0, ...policy.ports],
		files: Object.fromEntries(files),
		env: { TMPDIR: '/tmp' },
		remove: () => undefined,
	};
}

function mounts({ rules, links }: PathRules): string[] {
	const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
	const isEmptied = ({ access, path }: Rule): boolean => (access === 'closed' || access === 'secret') && isFolder(path);
	const mount = (rule: Rule): string[] => {
		const { path, access, source = path } = rule;
		if (access === 'read' || access === 'write') return [access === 'read' ? '--ro-bind' : '--bind', source, path];
		// No device can be opened through this mount, so reading it fails.
		return access === 'scratch' || isEmptied(rule) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
	};
	const isMissing = (link: string): boolean => {
		const outer = ruleFor(rules, dirname(link));
		return !isShown(outer) && !outer.source && !/^\/(dev|proc)\//.test(link);
	};
	return [
		...rules.flatMap(mount),
		...[...links].flatMap(([link, target]) => (isMissing(link) ? ['--symlink', target, link] : [])),
		...[...rules.filter(isEmptied).map(({ path }) => path), '/'].flatMap((path) => ['--remount-ro', path]),
	];
}
