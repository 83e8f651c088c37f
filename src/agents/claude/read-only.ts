// The launch under which Claude can read a repository and do nothing else. docs/enforcement.md says what each part closes.
import { secretPatterns, templatePatterns } from '../../project/secrets.ts';
import { serverName } from './control.ts';

export const readTools = ['Read', 'Grep', 'Glob'];

/** Every read arrives at the client's `permit`, whatever the user's own settings allow. */
export function readOnlyLaunch(
	builtInTools: readonly string[],
	env: NodeJS.ProcessEnv,
): { args: string[]; env: NodeJS.ProcessEnv } {
	const deny = [
		...secretPatterns.map((pattern) => `Read(**/${pattern})`),
		...templatePatterns.map((pattern) => `Read(!**/${pattern})`),
	];
	const settings = { disableAllHooks: true, permissions: { ask: readTools, deny } };
	return {
		args: [
			['--tools', builtInTools.join(',')],
			['--allowedTools', `mcp__${serverName}`],
			['--permission-mode', 'default'],
			['--setting-sources', 'user'],
			['--settings', JSON.stringify(settings)],
			['--strict-mcp-config', '--disable-slash-commands'],
		].flat(),
		env: {
			...env,
			// Else `@/any/path` in a message is read without asking.
			CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
			// Else it runs git, which starts programs that the repository's configuration names.
			CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
			CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
			GIT_OPTIONAL_LOCKS: '0',
		},
	};
}
