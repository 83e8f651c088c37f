// Keeps keys out of everything that Fuel stores, also when a command prints the environment.
import type { Config } from '../project/config/schema.ts';
import type { Agent, AgentContext, AgentResult, Question } from './agent.ts';

export type Redact = (text: string) => string;

const keyName = /(^|_)(API_?KEY|ACCESS_KEY|SECRET(_KEY)?|TOKEN)(_BEDROCK)?$/i;
// A shorter value is a placeholder, as local servers take, and would match ordinary words.
const shortestKey = 12;

/** Replaces the value of every variable that an agent names, or whose name says it is a key, with that name. */
export function keyRedactor(config: Config, env: NodeJS.ProcessEnv): Redact {
	const named = Object.values(config.agents).map((settings) => settings.api_key_env);
	const keys = Object.entries(env)
		.filter(([name]) => named.includes(name) || keyName.test(name))
		.flatMap(([name, value = '']) => value.split('\n').map((line) => ({ name, key: line.trim() })))
		.filter(({ key }) => key.length >= shortestKey)
		.flatMap(({ name, key }) => [key, JSON.stringify(key).slice(1, -1)].map((form) => ({ name, form })))
		.sort((left, right) => right.form.length - left.form.length);
	return (text) => keys.reduce((rest, { name, form }) => rest.replaceAll(form, () => `[redacted ${name}]`), text);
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
		inspect: async (where) => redactAll(await agent.inspect(where), keyRedactor(config, where.env)),
		open(setup) {
			const [context, redact] = [agent.open(setup), keyRedactor(config, setup.env)];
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
