// The launch under which Claude can read a repository and do nothing else.
import { secretPatterns, templatePatterns } from '../../project/secrets.ts';
import { denyFlags } from './hooks.ts';

export interface Launch {
	args: string[];
	env: NodeJS.ProcessEnv;
}

export type LaunchSettings = Record<string, unknown> & { env?: Record<string, string> };

export const readTools = ['Read', 'Grep', 'Glob'];
export const webTools = ['WebFetch', 'WebSearch'];

// It changes nothing beside a system prompt of Fuel's. A Claude Code that is too old does not know it, and so ends
// at once: it would otherwise say its version only after it has run git.
const versionGate = '--exclude-dynamic-system-prompt-sections';

const isolation = {
	// Else `@/any/path` in a message is read without asking.
	CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
	// Else it runs git, which starts programs that the repository's configuration names.
	CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
	CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
};

/** Every read arrives at the client's `permit`, whatever the user's own settings allow. */
export function readOnlyLaunch(
	builtInTools: readonly string[],
	env: NodeJS.ProcessEnv,
	settings: LaunchSettings = {},
): Launch {
	const deny = [
		...secretPatterns.map((pattern) => `Read(**/${pattern})`),
		...templatePatterns.map((pattern) => `Read(!**/${pattern})`),
	];
	const launch = isolatedLaunch(builtInTools, { ...settings, permissions: { ask: [...readTools, ...webTools] } }, env);
	return {
		args: [...denyFlags(deny), versionGate, ...launch.args],
		env: { ...launch.env, GIT_OPTIONAL_LOCKS: '0' },
	};
}

/** Only these tools and settings, and none of the repository's hooks, servers or commands. */
export function isolatedLaunch(
	builtInTools: readonly string[],
	settings: LaunchSettings,
	env: NodeJS.ProcessEnv,
): Launch {
	const fixed = { ...isolation, ...settings.env };
	return {
		args: [
			['--tools', builtInTools.join(',')],
			['--permission-mode', 'default'],
			['--setting-sources', 'user'],
			// The user's settings outrank the environment, and these outrank both.
			['--settings', JSON.stringify({ disableAllHooks: true, ...settings, env: fixed })],
			['--strict-mcp-config', ...(builtInTools.includes('Skill') ? [] : ['--disable-slash-commands'])],
		].flat(),
		env: { ...env, ...fixed },
	};
}
