import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';
import splitWords from 'string-argv';
import { findProgram } from '../system/processes.ts';

// An opener that is still running after this long is the browser itself.
const patienceMs = 1500;

/** Says whether a browser took the address. */
export async function openBrowser(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
	for (const [name = '', ...args] of openers(env)) {
		const program = findProgram(name, env);
		const withUrl = args.some((arg) => arg.includes('%s')) ? args.map((arg) => arg.replace('%s', url)) : [...args, url];
		if (program && (await starts(program, withUrl, env))) return true;
	}
	return false;
}

// $BROWSER is a list like PATH, of programs or of command lines in which %s stands for the address.
function openers(env: NodeJS.ProcessEnv): string[][] {
	if (env.BROWSER === 'none') return [];
	if (env.BROWSER)
		return env.BROWSER.split(delimiter).map((entry) => (findProgram(entry, env) ? [entry] : splitWords(entry)));
	if (process.platform === 'darwin') return env.SSH_CONNECTION ? [] : [['open']];
	// With no display, xdg-open would start a text browser.
	return [...(env.WSL_DISTRO_NAME ? [['wslview']] : []), ...(env.DISPLAY || env.WAYLAND_DISPLAY ? [['xdg-open']] : [])];
}

// Unlike every other program that Fuel starts, the user's browser has to outlive it.
function starts(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<boolean> {
	return new Promise((resolve) => {
		const child = spawn(program, args, { env, detached: true, stdio: 'ignore' });
		child.once('error', () => resolve(false));
		child.once('exit', (code) => resolve(code === 0));
		child.unref();
		setTimeout(() => resolve(true), patienceMs).unref();
	});
}
