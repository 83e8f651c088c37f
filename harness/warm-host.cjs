// Runs the built `fuel` for each request, in this one process. warm-fuel.js says why.
const { writeSync } = require('node:fs');
const { PassThrough } = require('node:stream');

const [, , fuelBin, endMark] = process.argv;
// A command listens for these until its process ends.
const endings = ['SIGINT', 'SIGTERM', 'SIGHUP', 'exit'];

process.on('message', ({ args, cwd, env, input }) => {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env);
	process.chdir(cwd);
	process.argv = [process.execPath, fuelBin, ...args];
	Object.defineProperty(process, 'stdin', { value: new PassThrough().end(input), configurable: true });
	// The command ends when its own process would: once nothing is left to wait for.
	process.channel.unref();
	process.once('beforeExit', () => {
		for (const name of endings) process.removeAllListeners(name);
		for (const descriptor of [1, 2]) writeMark(descriptor, `${endMark}${process.exitCode ?? 0}\n`);
		process.exitCode = 0;
		process.channel.ref();
	});
	delete require.cache[fuelBin];
	require(fuelBin);
});

function writeMark(descriptor, text) {
	try {
		writeSync(descriptor, text);
	} catch (error) {
		if (error.code !== 'EAGAIN') throw error;
		setImmediate(writeMark, descriptor, text);
	}
}
