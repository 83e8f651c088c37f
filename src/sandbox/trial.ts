// For `fuel doctor`: a real command behind the project's own wall.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { realPath } from '../system/files.ts';
import { consequenceOf, isContainerSocket } from './denials.ts';
import { expand, placesOf } from './policy/policy.ts';
import { Sandbox, type SandboxOptions } from './sandbox.ts';

/** Throws if it does not start, or does not hold. Gives what is wrong with the `sandbox` settings. */
export async function trySandbox(options: Pick<SandboxOptions, 'project' | 'config' | 'env'>): Promise<string[]> {
	const folder = realPath(mkdtempSync(join(tmpdir(), 'fuel-doctor-')));
	const [cwd, outside] = [join(folder, 'tree'), join(folder, 'outside')];
	try {
		mkdirSync(cwd);
		writeFileSync(outside, '');
		const sandbox = new Sandbox({ ...options, cwd, write: [cwd], caches: join(folder, 'caches') });
		const ran = await sandbox.run(['/bin/sh', '-c', 'git init -q && { rm -f "$0"; true; }', outside]);
		if (ran.exitCode !== 0) throw new FuelError('no_sandbox', `git does not work in the sandbox: ${ran.stderr.trim()}`);
		if (!existsSync(outside))
			throw new FuelError('no_sandbox', `A command in the sandbox deleted a file in ${tmpdir()}.`, {
				hint: 'Take that folder out of sandbox.write.',
			});
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
	return warningsAbout(options);
}

function warningsAbout({ project, config, env }: Pick<SandboxOptions, 'project' | 'config' | 'env'>): string[] {
	const { home } = placesOf(project, env);
	const missing = (['read', 'write', 'sockets'] as const).flatMap((key) =>
		config.sandbox[key]
			.filter((path) => !existsSync(expand(path, project.root, home)))
			.map((path) => `sandbox.${key} names ${path}, which does not exist.`),
	);
	const engines = config.sandbox.sockets.filter(isContainerSocket);
	return [...missing, ...engines.map((value) => consequenceOf({ setting: 'sandbox.sockets', value }))];
}
