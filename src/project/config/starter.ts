import type { ProjectCommands } from '../detect-commands.ts';

/** It lies beside the configuration and is committed with it, so the pointer holds wherever Fuel is installed, or is not. */
export const schemaFileName = 'config.schema.json';

export function starterConfig(commands: ProjectCommands | undefined): string {
	const settings = (isKnown: boolean, ...lines: string[]): string =>
		lines.map((line) => (isKnown ? line : `# ${line}`)).join('\n');
	return `# yaml-language-server: $schema=./${schemaFileName}
# Fuel's settings for this project. Every key is optional.

# Commands that must pass before any task lands.
${settings(commands !== undefined, 'verify:', `  - ${commands?.verify ?? 'make test'}`)}

# A task runs in a checkout of its own, with a copy of your dependencies. setup runs there first.
${settings(commands?.setup !== undefined, 'workspace:', '  setup:', `    - ${commands?.setup ?? 'make install'}`, '  # link: [.env]')}

# When a task is given up.
# budget:
#   task: { iterations: 3, minutes: 60, usd: 10 }
`;
}
