// Most of a short command's time goes to starting Node and compiling Fuel. Tests save that by running one command
// after another in the same process, each with its own arguments, environment, folder and input.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';

const hostFile = fileURLToPath(new URL('warm-host.cjs', import.meta.url));
const endMark = `\n${randomUUID()} `;
const hosts = new Set();

/** These variables are read only once in a process, and a file named `-` is read from the process's own input. */
export function needsOwnProcess(args, env) {
	return args.includes('-') || Object.keys(env).some((name) => /^(NODE_.*|TZ|FORCE_COLOR)$/.test(name));
}

/** Gives the result that a process of its own would give, and `stop` for a command that has not ended. */
export function runWarm(fuelBin, request) {
	// The oldest has compiled the most.
	const host = [...hosts].find(({ isBusy }) => !isBusy) ?? startHost(fuelBin);
	host.isBusy = true;
	const output = { stdout: '', stderr: '' };
	let isRunning = true;
	const result = new Promise((resolve) => {
		host.onClose = (code, signal) => resolve({ code, signal, ...output });
		host.onOutput = (name, text) => {
			output[name] += text;
			if (![output.stdout, output.stderr].every((all) => all.slice(-50).includes(endMark) && all.endsWith('\n')))
				return;
			const [[stdout, code], [stderr]] = [output.stdout.split(endMark), output.stderr.split(endMark)];
			host.isBusy = false;
			resolve({ code: Number(code), signal: null, stdout, stderr });
		};
	}).finally(() => (isRunning = false));
	host.child.send(request);
	return { result, stop: () => isRunning && host.child.kill('SIGKILL') && result };
}

// It ends by itself with the test process, when their channel closes.
function startHost(fuelBin) {
	const child = spawn(process.execPath, [hostFile, fuelBin, endMark], {
		cwd: '/',
		env: {},
		stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
		serialization: 'advanced',
	});
	const host = { child };
	hosts.add(host);
	for (const name of ['stdout', 'stderr'])
		child[name].setEncoding('utf8').on('data', (text) => host.onOutput(name, text));
	child.on('close', (code, signal) => {
		hosts.delete(host);
		host.onClose(code, signal);
	});
	return host;
}
