// Preloaded into Fuel: at its Nth rename or removal of a plan or a journal, the process dies or the call fails.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');

const [kind, step] = process.env.FAULT.split(' ');
let calls = 0;
for (const name of ['renameSync', 'rmSync']) {
	const real = fs[name];
	fs[name] = (...args) => {
		if (/[/\\](plans|journal)[/\\]/.test(args[0]) && ++calls === Number(step)) {
			if (kind === 'kill') process.kill(process.pid, 'SIGKILL');
			throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
		}
		return real(...args);
	};
}
syncBuiltinESMExports();
