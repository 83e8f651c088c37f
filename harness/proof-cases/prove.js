// Proves a repository's last commit in place, with no run around it.
import { execa } from 'execa';
import { configSchema } from '../../src/project/config/schema.ts';
import { proveWork } from '../../src/proof/prove-work.ts';
import { Git } from '../../src/system/git.ts';

/** `runs` lists the commands that the proof ran, with what for. It throws if the commit fails its checks. */
export async function proveCommit({ root, env, kept = [] }, { mutants = configSchema.parse({}).mutants, ...order }) {
	const git = new Git(root, { env });
	const [base, tip] = (await git.run(['rev-parse', 'HEAD^', 'HEAD'])).split('\n');
	const runs = [];
	let isTouched = true;
	const workspace = {
		git,
		prefix: '',
		emit: ({ text }) => runs.push({ text }),
		enter: () => (isTouched = true),
		rebuild: async () => undefined,
		async prepare() {
			if (isTouched) await git.run(['reset', '-q', '--hard']);
			if (isTouched) await git.run(['clean', '-qfdx', ...kept.flatMap((path) => ['-e', path])]);
			isTouched = false;
		},
		async run(command, signal, options) {
			const settings = { cwd: root, env: { ...env, ...options?.env }, extendEnv: false, stdin: 'ignore' };
			const child = execa(command, { ...settings, shell: true, all: true, reject: false, detached: true });
			const end = () => process.kill(-Number(child.pid), 'SIGKILL');
			signal.addEventListener('abort', end);
			const { failed, all: output } = await child;
			signal.removeEventListener('abort', end);
			signal.throwIfAborted();
			return Object.assign(runs.at(-1) ?? {}, { command, passed: !failed, output });
		},
	};
	const { signal } = new AbortController();
	for (const command of order.checks) {
		const { passed, output } = await workspace.run(command, signal);
		if (!passed) throw new Error(`The work fails its own check:\n${output}`);
	}
	return { ...(await proveWork(workspace, { base, tip, mutants, ...order }, signal)), runs };
}
