// Keeps keys out of everything that Fuel stores, also when a command prints the environment.
import type { Config } from '../project/config/schema.ts';
import { findProject } from '../project/project.ts';
import { knownSecrets, redact as redactSecrets } from '../sandbox/leaks.ts';
import type { Agent, AgentContext, AgentResult, Question } from './agent.ts';

export type Redact = (text: string) => string;

/** Replaces each secret that Fuel knows with its name. */
export function keyRedactor(cwd: string, config: Config, env: NodeJS.ProcessEnv): Redact {
	const secrets = knownSecrets(findProject(cwd), config, env).flatMap(({ name, value }) =>
		[...new Set([JSON.stringify(value).slice(1, -1), value])].map((form) => ({ name, value: form })),
	);
	return (text) => redactSecrets(text, secrets);
}

/** Redacts a stream a line at a time, as a key may be split between two pieces of it. */
export function redactLines(redact: Redact, write: (text: string) => void): { write(text: string): void; end(): void } {
	let held = '';
	return {
		write(text) {
			const end = text.lastIndexOf('\n') + 1;
			if (end > 0) write(redact(held + text.slice(0, end)));
			held = end > 0 ? text.slice(end) : held + text;
		},
		end() {
			if (held) write(redact(held));
			held = '';
		},
	};
}

/** The same agent, with no key in anything that it is told or says. */
export function withoutKeys(agent: Agent, config: Config): Agent {
	return {
		...agent,
		inspect: async (where) => redactAll(await agent.inspect(where), keyRedactor(where.cwd, config, where.env)),
		open(setup) {
			const [context, redact] = [agent.open(setup), keyRedactor(setup.checkout ?? setup.cwd, config, setup.env)];
			return {
				...context,
				ask: (question) => askWithoutKeys(context, question, redact),
				tell: (text) => context.tell(redact(text)),
			};
		},
	};
}

async function askWithoutKeys(context: AgentContext, question: Question, redact: Redact): Promise<AgentResult> {
	const logs = {
		stdout: redactLines(redact, (text) => question.log('stdout', text)),
		stderr: redactLines(redact, (text) => question.log('stderr', text)),
	};
	try {
		const result = await context.ask({
			...question,
			prompt: redact(question.prompt),
			log: (stream, text) => logs[stream].write(text),
			onEvent: (event) => question.onEvent(redactAll(event, redact)),
		});
		return redactAll(result, redact);
	} finally {
		logs.stdout.end();
		logs.stderr.end();
	}
}

/** Every text in a value, the names of its fields too. */
function redactAll<Value>(value: Value, redact: Redact): Value;
function redactAll(value: unknown, redact: Redact): unknown {
	if (typeof value === 'string') return redact(value);
	if (Array.isArray(value)) return value.map((item) => redactAll(item, redact));
	if (typeof value !== 'object' || value === null) return value;
	return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redactAll(item, redact)]));
}
