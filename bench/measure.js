// Timing, shared by every group. A command that fails or gives the wrong answer throws, so it never counts as fast.
import { spawn } from 'node:child_process';
import { fuelBin } from '../harness/test-project.js';

/** Runs a program in the sandbox to its end. Gives `{ms, stdout}`. `onOutput` hears each piece as it comes. */
export function timed(sandbox, [program, ...args], { onOutput } = {}) {
	return new Promise((resolve, reject) => {
		const [output, errors] = [[], []];
		const start = performance.now();
		const child = spawn(program, args, { cwd: sandbox.root, env: sandbox.env, stdio: ['ignore', 'pipe', 'pipe'] });
		child.stdout.on('data', (piece) => {
			output.push(piece);
			onOutput?.(piece);
		});
		child.stderr.on('data', (piece) => errors.push(piece));
		child.on('error', reject).on('close', (code, signal) => {
			const ms = performance.now() - start;
			const stdout = Buffer.concat(output).toString();
			if (code === 0) return resolve({ ms, stdout });
			const words = `${stdout.slice(-1000)}${Buffer.concat(errors).toString().slice(-1000)}`;
			return reject(new Error(`${[program, ...args].join(' ')} ended with ${code ?? signal}:\n${words}`));
		});
	});
}

export const fuel = (...args) => [process.execPath, fuelBin, ...args];
export const emptyNode = [process.execPath, '-e', '0'];

/** The milliseconds of a command whose output has to match `expected`. */
export async function timeOf(sandbox, command, expected) {
	const { ms, stdout } = await timed(sandbox, command);
	if (!expected.test(stdout))
		throw new Error(`${command.join(' ')} did not print ${expected}:\n${stdout.slice(0, 1000)}`);
	return ms;
}

// A child's peak counts what it shared with its parent before exec, so the parent has to be smaller than Node.
const peakScript = `import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))`;

/** The peak resident memory of a command, in MB. */
export async function peakMemory(sandbox, command) {
	return Number((await timed(sandbox, ['python3', '-c', peakScript, ...command])).stdout) / 1e6;
}

/**
 * Takes each sample in turn, round after round, so that a change in the machine's load reaches them all alike.
 * Gives each one's median by its name. A sample that gives several numbers in an object gets the median of each.
 */
export async function medians(samples, { rounds, warmUps = 1 }) {
	const taken = Object.entries(samples).map(([name, take]) => ({ name, take, values: [] }));
	for (let round = -warmUps; round < rounds; round++) {
		for (const { take, values } of taken) {
			const value = await take();
			if (round >= 0) values.push(value);
		}
	}
	return Object.fromEntries(taken.map(({ name, values }) => [name, median(values)]));
}

export function median(values) {
	if (typeof values[0] === 'object')
		return Object.fromEntries(Object.keys(values[0]).map((key) => [key, median(values.map((value) => value[key]))]));
	return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}
