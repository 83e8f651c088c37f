// `npm run demo`: the real Fuel and the real Claude Code in a temporary repository, with a script in place of the model.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fuelBin, TestProject } from '../harness/test-project.js';
import { demoModel } from './model.js';
import { files } from './project.js';

const terminalSettings = Object.entries(process.env).filter(([name]) =>
	/^(TERM|COLORTERM|NO_COLOR|FORCE_COLOR|VISUAL|EDITOR)$/.test(name),
);
const repo = new TestProject(files);

async function fuel(...args) {
	console.log(`\n$ fuel ${args.join(' ')}`);
	const env = { ...repo.env, GIT_PAGER: 'cat', ...Object.fromEntries(terminalSettings) };
	const [code] = await once(
		spawn(process.execPath, [fuelBin, ...args], { cwd: repo.root, env, stdio: 'inherit' }),
		'exit',
	);
	process.exitCode = code ?? 1;
	return code === 0;
}

// Ctrl+C is Fuel's to handle, and the repository is removed afterwards.
process.on('SIGINT', () => {});
try {
	await repo.script(demoModel());
	repo.env.FUEL_SANDBOX = 'on';
	const sandbox = JSON.parse((await repo.fuel('doctor', '--json')).stdout).find(({ name }) => name === 'sandbox');
	if (sandbox.status === 'error') {
		repo.env.FUEL_SANDBOX = 'off';
		console.log(`The demo leaves out the sandbox. ${sandbox.message} ${sandbox.hint}\n`);
	}
	console.log(`This demo runs the real Fuel and the real Claude Code in a temporary repository.
The model is scripted: it needs no account, and plans a rate limit whatever you ask.

Type "Rate limit the API", pick the answers you like, and say yes twice.
Any other words get you a third task.`);
	if ((await fuel('plan')) && (await repo.json('ready')).length > 0) {
		await fuel('tree');
		if (await fuel('consume', '--jobs', '2')) {
			console.log(`\n$ git log --oneline\n${repo.git('log', '--oneline')}`);
			await fuel('diff', (await repo.json('epics'))[0].id);
			console.log(
				'\nThat was a scripted model, and its costs are made up. Run `fuel plan` in your own repository for a real one.',
			);
		}
	} else console.log('\nNo epic was released, so the demo ends here and its repository is removed.');
} finally {
	await repo.remove();
}
