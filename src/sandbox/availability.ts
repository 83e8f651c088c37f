// Whether commands run in the sandbox on this machine. Nothing in a repository has a say in that.
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { readIfPresent, writeFileAtomic } from '../system/files.ts';
import { findProgram, runProcess } from '../system/processes.ts';
import { devices, namespaces } from './walls/linux.ts';
import { sandboxExec } from './walls/macos.ts';

export interface Obstacle {
	message: string;
	fix: string;
}

/** Gives the text of a file of the system, or undefined if there is none. */
type ReadSystem = (path: string) => string | undefined;

const installers: [RegExp, string][] = [
	[/debian|ubuntu/, 'apt-get install'],
	[/fedora|rhel|centos|amzn/, 'dnf install'],
	[/arch/, 'pacman -S'],
	[/suse/, 'zypper install'],
	[/alpine/, 'apk add'],
];

/** Exists once the user has chosen to go without. */
export function waiverFile(env: NodeJS.ProcessEnv): string {
	return join(env.XDG_STATE_HOME || join(env.HOME || homedir(), '.local', 'state'), 'fuel', 'no-sandbox');
}

export function isSwitchedOff(env: NodeJS.ProcessEnv): boolean {
	const value = env.FUEL_SANDBOX?.trim().toLowerCase() || 'on';
	if (value === 'on' || value === 'off') return value === 'off';
	throw new FuelError('usage', `FUEL_SANDBOX must be on or off, not ${JSON.stringify(env.FUEL_SANDBOX)}.`, {
		exitCode: 2,
	});
}

export function isSandboxOn(env: NodeJS.ProcessEnv): boolean {
	return !isSwitchedOff(env) && !existsSync(waiverFile(env));
}

/** Call before the first model call. It throws unless the sandbox starts or the user goes without. */
export async function requireSandbox(
	env: NodeJS.ProcessEnv,
	ask?: (question: string) => Promise<boolean>,
): Promise<void> {
	if (isSwitchedOff(env)) return;
	const obstacle = await findObstacle(env);
	// The answer was for a machine where it could not start.
	if (!obstacle) return rmSync(waiverFile(env), { force: true });
	if (!isSandboxOn(env)) return;
	const question = `${obstacle.message}\n${obstacle.fix}\nWithout it, a task's commands have all your rights. Go without it on this machine?`;
	if (!(await ask?.(question))) throw refusal(obstacle);
	writeFileAtomic(waiverFile(env), `${obstacle.message}\n`);
}

export function refusal({ message, fix }: Obstacle): FuelError {
	return new FuelError('no_sandbox', `${message} No command was run.`, {
		hint: `${fix}\nTo give a task's commands all your rights instead, pass --no-sandbox or set FUEL_SANDBOX=off.`,
	});
}

/** Tries it with an empty command. */
export async function findObstacle(env: NodeJS.ProcessEnv): Promise<Obstacle | undefined> {
	const isMac = process.platform === 'darwin';
	const program = findProgram(isMac ? sandboxExec : 'bwrap', env);
	if (!program) return explainObstacle(undefined);
	const args = isMac ? ['-p', '(version 1) (allow default)'] : [...namespaces, '--ro-bind', '/', '/', ...devices];
	const { exitCode, stderr } = await runProcess(program, [...args, '/bin/sh', '-c', ':'], { cwd: '/', env: {} });
	if (exitCode === 0) return undefined;
	if (isMac)
		return { message: `The sandbox can't start: ${stderr.trim()}`, fix: 'Run Fuel outside any other sandbox.' };
	return explainObstacle({ program, words: stderr.trim() });
}

/** `failure` is undefined when bubblewrap is not installed. */
export function explainObstacle(
	failure: { program: string; words: string } | undefined,
	read: ReadSystem = (path) => readIfPresent(path)?.toString(),
): Obstacle {
	if (!failure) {
		const system = (read('/etc/os-release')?.match(/^ID(_LIKE)?=.*/gm) ?? []).join();
		const command = installers.find(([pattern]) => pattern.test(system))?.[1];
		return {
			message: 'The sandbox needs bubblewrap, which is not installed.',
			fix: command ? `Run: sudo ${command} bubblewrap` : "Install your system's bubblewrap package.",
		};
	}
	const has = (setting: string, value: string): boolean => read(`/proc/sys/${setting}`)?.trim() === value;
	const because = (fix: string): Obstacle => ({ message: `The sandbox can't start (${failure.words}).`, fix });
	if (read('/.dockerenv') !== undefined || read('/run/.containerenv') !== undefined)
		return because(
			'This container forbids namespaces. Start it with: --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined',
		);
	if (has('kernel/apparmor_restrict_unprivileged_userns', '1'))
		return because(
			`AppArmor forbids its namespaces. Run:\n  echo 'abi <abi/4.0>, profile fuel-bwrap ${failure.program} flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/fuel-bwrap && sudo apparmor_parser -r /etc/apparmor.d/fuel-bwrap`,
		);
	if (has('kernel/unprivileged_userns_clone', '0'))
		return because('User namespaces are off. Run: sudo sysctl -w kernel.unprivileged_userns_clone=1');
	if (has('user/max_user_namespaces', '0'))
		return because('User namespaces are off. Run: sudo sysctl -w user.max_user_namespaces=15000');
	return because('Run Fuel where user namespaces are allowed: outside any other sandbox, and on Windows in WSL 2.');
}
