import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

export const doctor = command({
	name: 'doctor',
	group: 'Connect and set up',
	summary: 'Check Node, git, the database, the configuration, the plans and each agent',
	details:
		'Spends no tokens and changes nothing. Exits with 1 if something needs fixing; a warning alone exits with 0.',
	writes: false,
	load: (): Promise<CommandModule> => import('../doctor.ts'),
});

export const agentCommands: CommandSpec[] = [doctor];
