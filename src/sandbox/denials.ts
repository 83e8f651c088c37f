// What the sandbox kept from a command, and the setting that would allow it. These are hints, and decide nothing.
import { statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isInside } from '../project/project.ts';
import { listeningPorts } from './network.ts';
import { followLinks, isShown, ruleFor } from './policy/paths.ts';
import type { Policy } from './policy/policy.ts';

export interface Denial {
	/** Undefined for credentials, Fuel's records and the team's deny rules, for which none is offered. */
	setting: `sandbox.${'read' | 'write' | 'hosts' | 'ports' | 'sockets' | 'env'}` | 'workspace.link' | undefined;
	/** As it goes into that setting's list. */
	value: string | number;
}

export interface Evidence {
	command: string;
	cwd: string;
	output: string;
	hasFailed: boolean;
	withheld: readonly string[];
	refusedHosts: readonly string[];
}

const fileComplaint =
	/no such file|not found|not exist|cannot|can't|could not|unable|denied|not permitted|read-only|\bE(NOENT|ACCES|ROFS|PERM)\b/i;
const writeComplaint = /read-only file system|\bEROFS\b/i;
const portComplaint = /refused|connect/i;
const defaultPorts: [RegExp, number][] = [
	[/postgres|psql/i, 5432],
	[/mysql|mariadb/i, 3306],
	[/redis/i, 6379],
];

/** The kernel tells nobody what it refused. So this takes what the output names, and checks that it is there outside. */
export function findDenials(policy: Policy, evidence: Evidence): Denial[] {
	const { command, cwd, output, hasFailed, withheld, refusedHosts } = evidence;
	// Browsers and update checks try many hosts that nobody misses.
	const hosts = refusedHosts.filter((host) => hasFailed || output.includes(host) || /\b403\b/.test(output));
	const lines = output.split('\n').map((line) => line.slice(0, 1000));
	const paths = lines
		.filter((line) => fileComplaint.test(line))
		.slice(-100)
		.flatMap((line) =>
			(line.match(/(?<=^|[\s=(:[])(\/|~\/)[^\s'"`‘’:,()\]]+|(?<=['"‘])[^'"‘’]+(?=['"’])|(?<=: )[^\s:]+(?=: )/g) ?? [])
				// A shell's complaint begins with its own path.
				.filter((path) => !line.startsWith(`${path}: `))
				.map((path) =>
					resolve(
						cwd,
						path.replace(/^~/, () => policy.home),
					),
				)
				.flatMap((path) => pathDenial(policy, path, writeComplaint.test(line)) ?? []),
		);
	const words = new Set(hasFailed ? `${command} ${output}`.match(/\w+/g) : []);
	const variables = withheld.filter((name) => words.has(name));
	return distinct([
		...hosts.map((value): Denial => ({ setting: 'sandbox.hosts', value })),
		...paths,
		...(portComplaint.test(output) ? closedPorts(policy, command, lines) : []).map(
			(value): Denial => ({ setting: 'sandbox.ports', value }),
		),
		...variables.map((value): Denial => ({ setting: 'sandbox.env', value })),
	]);
}

function closedPorts({ ports }: Policy, command: string, lines: string[]): number[] {
	const complaints = lines.filter((line) => portComplaint.test(line)).join('\n');
	const isRefused = /refused|(not|n't|failed to|unable to) connect/i.test(complaints);
	const named = new Set(`${command} ${lines.join('\n')}`.match(/(?<=(:|port\W{1,3}|', ))\d{4,5}\b/gi)?.map(Number));
	for (const [pattern, port] of defaultPorts) if (pattern.test(complaints)) named.add(port);
	return isRefused ? listeningPorts().filter((port) => named.has(port) && !ports.includes(port)) : [];
}

function pathDenial(policy: Policy, named: string, isWrite: boolean): Denial | undefined {
	const real = followLinks(named)?.real;
	const path = real ?? named;
	const rule = ruleFor(policy.rules, path);
	if (
		/^\/(dev|proc)(\/|$)/.test(path) ||
		(rule.access === 'write' && isShown(rule)) ||
		(!isWrite && (!real || isShown(rule)))
	)
		return undefined;
	// It is there inside too, as the way to something that is shown.
	if (!isWrite && policy.rules.some((inner) => isInside(path, inner.path))) {
		if (rule.access !== 'secret' || rule.path !== path) return undefined;
	}
	const shown = isInside(policy.home, path) ? join('~', relative(policy.home, path)) : path;
	const isDenied = rule.access === 'secret' || policy.deniedPaths.some((denied) => isInside(denied, path));
	if (isDenied || policy.secretPaths.some((secret) => isInside(secret, path)))
		return { setting: undefined, value: shown };
	const [root = ''] = policy.folders;
	if (policy.folders.some((folder) => isInside(folder, path) && !isInside(folder, policy.home))) {
		const isLinkable = !isWrite && isInside(root, path);
		return isLinkable
			? { setting: 'workspace.link', value: relative(root, path) }
			: { setting: undefined, value: shown };
	}
	if (rule.source) return undefined;
	if (real && statSync(real).isSocket()) return { setting: 'sandbox.sockets', value: shown };
	return { setting: isWrite ? 'sandbox.write' : 'sandbox.read', value: real ? shown : join(shown, '..') };
}

export function distinct(denials: readonly Denial[]): Denial[] {
	return [...new Map(denials.map((denial) => [`${denial.setting} ${denial.value}`, denial])).values()];
}

/** One sentence for each, for the model and the user. Empty for none. */
export function describeDenials(denials: readonly Denial[]): string {
	return denials
		.map(({ setting, value }) => {
			if (!setting) return `Fuel's sandbox keeps ${value} from a task's commands.`;
			const what = {
				'sandbox.read': `hides ${value}`,
				'sandbox.write': `refused a write to ${value}`,
				'sandbox.hosts': `refused a connection to ${value}`,
				'sandbox.ports': `has its own localhost, without your port ${value}`,
				'sandbox.sockets': `hides the socket ${value}`,
				'sandbox.env': `withholds the variable ${value}`,
				'workspace.link': `hides the checkout's ${value}`,
			}[setting];
			return `Fuel's sandbox ${what}. To allow it, add ${value} to ${setting} in .fuel/config.yaml.`;
		})
		.join('\n');
}

/** What a task can do once this is allowed. Say it wherever the setting is offered. */
export function consequenceOf({ setting, value }: Denial): string {
	if (setting === 'sandbox.sockets' && isContainerSocket(String(value)))
		return `${value} opens the whole sandbox: through a container, a task can read and change any of your files.`;
	return {
		'sandbox.read': `A task can then read ${value}, and show it to the model.`,
		'sandbox.write': `A task can then change or delete ${value}.`,
		'sandbox.hosts': `A task can then send your code to ${value}.`,
		'sandbox.ports': `A task can then use the server on port ${value}, and change or delete its data.`,
		'sandbox.sockets': `A task can then use the server at ${value}, and change or delete its data.`,
		'sandbox.env': `A task can then use ${value}, and show it to the model.`,
		'workspace.link': `A task can then read ${value}, use any secret in it, and show it to the model.`,
	}[setting ?? 'sandbox.read'];
}

export function isContainerSocket(path: string): boolean {
	return /docker|podman|containerd/.test(path);
}
