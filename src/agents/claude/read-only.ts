// The launch under which Claude can read a repository and do nothing else. docs/enforcement.md says what each part closes.
import { secretPatterns, templatePatterns } from '../../project/secrets.ts';
import { serverName } from './control.ts';

export interface Launch {
	args: string[];
	env: NodeJS.ProcessEnv;
}

export const readTools = ['Read', 'Grep', 'Glob'];

/** Every read arrives at the client's `permit`, whatever the user's own settings allow. */
export function readOnlyLaunch(builtInTools: readonly string[], env: NodeJS.ProcessEnv): Launch {
	const deny = [
		...secretPatterns.map((pattern) => `Read(**/${pattern})`),
		...templatePatterns.map((pattern) => `Read(!**/${pattern})`),
	];
	const launch = isolatedLaunch(builtInTools, { permissions: { ask: readTools, deny } }, env);
	return {
		args: ['--allowedTools', `mcp__${serverName}`, ...launch.args],
		env: { ...launch.env, GIT_OPTIONAL_LOCKS: '0' },
	};
}

/** Only these tools and settings, and none of the repository's hooks, servers or commands. */
export function isolatedLaunch(builtInTools: readonly string[], settings: object, env: NodeJS.ProcessEnv): Launch {
	return {
		args: [
			['--tools', builtInTools.join(',')],
			['--permission-mode', 'default'],
			['--setting-sources', 'user'],
			['--settings', JSON.stringify({ disableAllHooks: true, ...settings })],
			['--strict-mcp-config', '--disable-slash-commands'],
		].flat(),
		env: {
			...env,
			// Else `@/any/path` in a message is read without asking.
			CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
			// Else it runs git, which starts programs that the repository's configuration names.
			CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
			CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
		},
	};
}
