import { gitDirOf, type Project } from './project.ts';

/** The checkout's commit, if it has one. Git is asked because refs have several formats; this command starts no other program. */
export function headCommit({ gitRoot }: Project, env: NodeJS.ProcessEnv): string | undefined {
	if (gitRoot === undefined) return undefined;
	// Not imported: quick commands load this file.
	const { spawnSync } = process.getBuiltinModule('node:child_process');
	const args = [`--git-dir=${gitDirOf(gitRoot)}`, 'rev-parse', '--verify', '-q', 'HEAD'];
	// From the root folder, so that a relative entry in PATH finds no file of the project.
	const { status, stdout } = spawnSync('git', args, { cwd: '/', env, encoding: 'utf8' });
	return status === 0 ? stdout.trim() : undefined;
}
